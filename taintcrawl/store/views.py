"""A page as its readers get it: rendered with its values, beside its open taints."""

from collections.abc import Iterable

from sqlalchemy import Connection, select

from taintcrawl.directives.calls import expand_templates
from taintcrawl.directives.format import format_directive
from taintcrawl.directives.render import Feed, Rendered, render_page
from taintcrawl.records import Page, Taint, iso_time
from taintcrawl.store.figure_uses import templates_for
from taintcrawl.store.frozen import frozen_directives
from taintcrawl.store.kept import kept_by_title
from taintcrawl.store.pages import Revision, current_revision, current_revisions
from taintcrawl.store.readings import current_readings
from taintcrawl.store.schema import directives
from taintcrawl.store.slots import quote_directives, with_figures
from taintcrawl.store.stored_directives import decode_state
from taintcrawl.store.taints import StoredTaint, get_taint, taints_of_page


def feeds_of(
    connection: Connection, title: str, *, looks_back: bool = False
) -> tuple[dict[str, Feed], list[Feed]]:
    """A page's own directives by key, and those aimed at it. A feed's `ref` is the id of its reading."""
    found = quote_directives(connection, [title], looks_back=looks_back)
    feeds = {key: quoted.feed for (_, key), quoted in found.items() if quoted.feed}
    own = {key: feed for key, feed in feeds.items() if not feed.directive.dst}
    return own, [feed for feed in feeds.values() if feed.directive.dst]


def render(connection: Connection, revision: Revision) -> Rendered:
    own, aimed = feeds_of(connection, revision.title, looks_back="show" in revision.text)
    wanted = {feed.directive.template for feed in (*own.values(), *aimed) if feed.directive.template}
    templates = {title: found.text for title, found in current_revisions(connection, wanted).items()}
    kept = kept_by_title(connection, [revision.title, *templates])
    text = expand_templates(revision.text, templates_for(connection, [revision.text]))
    rendered = render_page(text, revision.title, own=own, aimed=aimed, templates=templates, kept=kept)
    return with_figures(connection, revision.title, rendered)


def taints_shown_on(connection: Connection, title: str, rendered: Rendered) -> list[StoredTaint]:
    """A page's own taints, and those that hold a figure which it shows. Oldest first."""
    own = taints_of_page(connection, title)
    others = [
        get_taint(connection, each)
        for each in {each for each, _ in rendered.holds} - {taint.id for taint in own}
    ]
    return sorted([*own, *others], key=lambda taint: taint.id)


def waiting_values(connection: Connection, title: str) -> list[str]:
    """What a page shows for directives that have been edited, and have not been read since."""
    query = select(directives.c.id, directives.c.state).where(directives.c.page == title)
    rows = connection.execute(query.order_by(directives.c.id))
    edited = [row.id for row in rows if (state := decode_state(row.state)).values and not state.baseline]
    return [item for each in current_readings(connection, edited).values() for item in each.extraction.items]


def frozen_figures(
    connection: Connection, title: str, rendered: Rendered, shown: Iterable[StoredTaint]
) -> list[str]:
    """Those that none of the taints which are shown on the page is open for."""
    waiting = [taint for taint in shown if taint.cleared_at is None]
    reported = [taint.directive for taint in waiting if not taint.dataset]
    quotes = {taint.quote for taint in waiting}
    kept = (reason for subject, reason in rendered.kept if subject not in quotes)
    return [*frozen_directives(connection, title, rendered.readers, reported), *kept]


def view_page(connection: Connection, title: str) -> Page:
    revision = current_revision(connection, title)
    rendered = render(connection, revision)
    shown = taints_shown_on(connection, title, rendered)
    taints = [view_taint(taint) for taint in shown if taint.cleared_at is None]
    return Page(
        title,
        rendered.text,
        list(rendered.values),
        bool(taints),
        taints,
        revision.text,
        revision.number,
        waiting=waiting_values(connection, title),
        frozen=frozen_figures(connection, title, rendered, shown),
    )


def view_taint(taint: StoredTaint) -> Taint:
    held, repair, failure = taint.held, taint.evidence.repair, taint.evidence.after.failure
    return Taint(
        id=taint.id,
        cause=taint.cause.value,
        url=taint.url,
        detail=taint.detail,
        opened=iso_time(taint.opened_at),
        held=None if held is None else list(held),
        repair=format_directive(repair) if repair else None,
        repair_values=list(failure.repair_reads) if repair and failure and failure.repair_reads else None,
    )
