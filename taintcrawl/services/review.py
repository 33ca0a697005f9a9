"""Reviewing taints: the inbox, and clearing, accepting and repairing."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import ColumnElement, Connection

from taintcrawl.config import Config
from taintcrawl.directives.model import OUTSIDE_KEY, Directive
from taintcrawl.directives.rewrite import rewritten
from taintcrawl.directives.scan import find_directives
from taintcrawl.directives.titles import normalize_title
from taintcrawl.errors import EditConflictError, NotFoundError, TaintcrawlError
from taintcrawl.features import hooks
from taintcrawl.services.choices import can_accept
from taintcrawl.services.reads import reads
from taintcrawl.store import editing, figures, inbox, schema, taints, views
from taintcrawl.store.browsing import holder_of
from taintcrawl.store.database import Database
from taintcrawl.store.figure_uses import shows_figures
from taintcrawl.store.kept import kept_in
from taintcrawl.store.pages import Revision, current_revision
from taintcrawl.store.quotes import accept_quote, follow_figures
from taintcrawl.store.tags import tags_in_use
from taintcrawl.store.taints import Resolution, StoredTaint


@dataclass(frozen=True, slots=True)
class Inbox:
    counts: dict[str, int]  # by cause, whichever cause is chosen
    groups: list[inbox.Group]
    newest: int
    has_pages: bool
    tags: list[str]  # all that are in use


@dataclass(frozen=True, slots=True)
class Selection:
    """These taints, the groups that those lead, and all that the filter shows up to an id."""

    chosen: inbox.Filter
    ids: Sequence[int] = ()
    groups: Sequence[int] = ()
    all_through: int | None = None


@dataclass(frozen=True, slots=True)
class Decided:
    count: int
    left: int  # selected, but not changed
    at: float


get_taint = reads(taints.get_taint)
steps_of = reads(taints.steps_of)


@reads
def open_inbox(
    connection: Connection, chosen: inbox.Filter, through: int, limit: int, *, by_size: bool
) -> Inbox:
    groups = (inbox.list_groups_by_size if by_size else inbox.list_groups)(connection, chosen, through, limit)
    return Inbox(
        inbox.count_by_cause(connection, replace(chosen, cause=None)),
        groups,
        inbox.newest_id(connection),
        bool(groups or connection.execute(schema.pages.select().limit(1)).first()),
        tags_in_use(connection),
    )


@reads
def list_open(
    connection: Connection, chosen: inbox.Filter, through: int, limit: int, *, by_size: bool
) -> list[StoredTaint]:
    return (inbox.list_open_by_size if by_size else inbox.list_open)(connection, chosen, through, limit)


@reads
def list_group(
    connection: Connection, newest: StoredTaint, chosen: inbox.Filter, through: int, limit: int
) -> list[StoredTaint]:
    return inbox.list_open(connection, chosen, through, limit, newest)


def measure_changes(database: Database, config: Config, seconds: float) -> int:
    """Get ready to sort by size, for about so long. Returns how many taints are left."""
    return sum(measure(database, config, seconds) for measure in hooks("measure_changes"))


def clear_taints(database: Database, ids: Iterable[int], by: str) -> int:
    """Returns how many of them were open."""
    with database.write() as connection:
        return taints.clear_taints(connection, ids, by, time.time())


def clear_selection(database: Database, selection: Selection, by: str) -> Decided:
    with database.write() as connection:
        ids, now = _selected(connection, selection), time.time()
        missed = len({*selection.ids, *selection.groups} - ids)
        count = taints.clear_taints(connection, ids | set(selection.groups), by, now)
        return Decided(count, len(ids) - count + missed, now)


def accept_selection(database: Database, selection: Selection, by: str) -> Decided:
    """A taint with a repair is left open, as its held value is likely to be another figure."""
    with database.write() as connection:
        ids, count = _selected(connection, selection), 0
        for taint in [taints.get_taint(connection, each) for each in sorted(ids)]:
            if taint.cleared_at is None and not taint.evidence.repair and can_accept(connection, taint):
                count += _clear(connection, [taint], by, accept=True)
        return Decided(count, len(ids | set(selection.groups)) - count, time.time())


def _selected(connection: Connection, selection: Selection) -> set[int]:
    ids = {*selection.ids, *inbox.ids_in_groups(connection, selection.chosen, selection.groups)}
    if selection.all_through is not None:
        ids.update(inbox.ids_matching(connection, selection.chosen, selection.all_through))
    return ids


def clear_matching(database: Database, chosen: inbox.Filter, by: str) -> int:
    with database.write() as connection:
        ids = inbox.ids_matching(connection, chosen, inbox.newest_id(connection))
        return taints.clear_taints(connection, ids, by, time.time())


def clear_page(
    database: Database,
    title: str,
    by: str,
    *,
    taint: int | None,
    accept: bool,
    chosen: inbox.Filter | None = None,
) -> int:
    """Clear a page's taints, or one of them. `accept` writes their held values."""
    with database.write() as connection:
        revision = current_revision(connection, normalize_title(title))
        title = revision.title
        conditions = [schema.taints.c.page == title, *(chosen or inbox.Filter()).conditions()]
        found = [each for each in taints.taints_where(connection, *conditions) if taint in (None, each.id)]
        shown = _review_shown_figures(connection, revision, conditions[1:], taint, by, accept=accept)
        if shown:
            accept = accept and any(each.held for each in found)
            return shown + _clear(connection, found, by, accept=accept)
        if taint is not None and not found:
            named = [each for each in taints.taints_of_page(connection, title) if each.id == taint]
            if not named:
                raise NotFoundError(f"{title} has no taint {taint}")
            if named[0].superseded_by:
                return _clear(
                    connection, [_still_open(connection, taint)] if accept else named, by, accept=accept
                )
        return _clear(connection, found, by, accept=accept)


def _review_shown_figures(
    connection: Connection,
    page: Revision,
    conditions: Sequence[ColumnElement[bool]],
    only: int | None,
    by: str,
    *,
    accept: bool,
) -> int:
    """Settle the held figures that a page shows, and no others. Returns the number of their taints."""
    holds = views.render(connection, page).holds if shows_figures(connection, page.title) else frozenset()
    ids = {taint for taint, _ in holds if only in (None, taint)}
    others = schema.taints.c.id.in_(ids), schema.taints.c.page != page.title
    chosen = list(taints.taints_where(connection, *others, *conditions))
    for taint in chosen:
        if name := taint.dataset:
            keys = [key for holder, key in holds if holder == taint.id]
            if accept:
                figures.accept_keys(connection, name, keys, by, time.time())
            else:
                figures.pass_over(connection, name, keys)
            if taint.id not in figures.waiting_keys(connection, name).values():
                taints.clear_taints(connection, [taint.id], by, time.time())
            follow_figures(connection, [name], time.time())
        else:
            _clear(connection, [taint], by, accept=accept)
    return len(chosen)


def accept_taint(database: Database, taint_id: int, by: str) -> StoredTaint:
    """Write an open taint's held values, and clear it."""
    with database.write() as connection:
        taint = _still_open(connection, taint_id)
        _clear(connection, [taint], by, accept=True)
        return taint


def _clear(connection: Connection, chosen: Sequence[StoredTaint], by: str, *, accept: bool) -> int:
    now = time.time()
    accepted = [taint.id for taint in chosen if accept and can_accept(connection, taint)]
    if accept:
        _accept(connection, chosen, by, now)
    count = taints.clear_taints(connection, accepted, by, now, Resolution.ACCEPTED)
    count += taints.clear_taints(connection, [taint.id for taint in chosen], by, now)
    names = {each.name for taint in chosen if (each := taint.evidence.directive) and each.name}
    follow_figures(connection, names, now)
    return count


def _accept(connection: Connection, chosen: Sequence[StoredTaint], by: str, now: float) -> None:
    own = [taint for taint in chosen if not (taint.dataset or (taint.quote and taint.held))]
    if len(own) == len(chosen) or any(taint.held for taint in own):
        taints.accept_held(connection, own, by, now)
    for taint in chosen:
        if name := taint.dataset:
            keys = [
                key for key, holder in figures.waiting_keys(connection, name).items() if holder == taint.id
            ]
            figures.accept_keys(connection, name, keys, by, now)
        elif taint.quote:
            accept_quote(connection, taint, now)


def _holder_revision(connection: Connection, taint: StoredTaint) -> Revision | None:
    """The page that holds the taint's directive, unless that has been removed."""
    holder = holder_of(connection, taint.directive)
    return current_revision(connection, holder) if holder else None


def apply_repair(
    database: Database, config: Config, taint_id: int, by: str, based_on: int | None
) -> Revision:
    """Rewrite the directive where it stands, and clear the taint. The directive is then due."""
    now = time.time()
    with database.write() as connection:
        taint = _still_open(connection, taint_id)
        broken, repair = taint.evidence.directive, taint.evidence.repair
        if broken is None or repair is None:
            raise TaintcrawlError(f"taint {taint_id} proposes no repair")
        page = _holder_revision(connection, taint)
        text = _repaired(connection, page, broken, repair, config.max_follows) if page else None
        if page is None or text is None or text == page.text:
            raise EditConflictError("the directive has been edited or removed since the repair was proposed")
        draft = replace(editing.draft_page(page.title, text, config), keeps_baselines=True)
        editing.refuse_if_kept_elsewhere(connection, page.title)
        editing.put_page(connection, draft, by, now, based_on=based_on)
        taints.clear_taints(connection, [taint_id], by, now, Resolution.REPAIRED)
        return current_revision(connection, page.title)


def _repaired(
    connection: Connection, page: Revision, broken: Directive, repair: Directive, max_follows: int
) -> str:
    found = find_directives(
        page.text, page.title, max_follows=max_follows, kept=kept_in(connection, page.title)
    )
    # The options that a key leaves out may have been edited since.
    replacements = [
        (each, replace(repair, **{name: getattr(old, name) for name in OUTSIDE_KEY}))
        for each in found
        if (old := each.directive) and old.key() == broken.key()
    ]
    return rewritten(page.text, replacements)


def _still_open(connection: Connection, taint_id: int) -> StoredTaint:
    taint = taints.get_taint(connection, taint_id)
    if taint.superseded_by:
        raise EditConflictError(
            f"taint {taint_id} is out of date: taint {taint.superseded_by} has superseded it"
        )
    if taint.cleared_at is not None:
        raise EditConflictError(f"taint {taint_id} is already cleared: {taint.verdict}")
    return taint
