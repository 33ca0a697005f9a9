"""Reviewing taints: the inbox, and clearing, accepting and repairing."""

import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from msgspec import structs
from sqlalchemy import ColumnElement, Connection

from taintcrawl.config import Config
from taintcrawl.directives.model import OUTSIDE_KEY, Directive
from taintcrawl.directives.rewrite import rewritten
from taintcrawl.directives.scan import find_directives
from taintcrawl.directives.titles import normalize_title
from taintcrawl.directives.values import Claim
from taintcrawl.errors import EditConflictError, EditElsewhereError, NotFoundError, TaintcrawlError
from taintcrawl.features import hooks
from taintcrawl.services.choices import can_accept
from taintcrawl.services.reads import reads
from taintcrawl.store import editing, figures, inbox, reopenings, schema, taints, views
from taintcrawl.store.browsing import holder_of
from taintcrawl.store.database import Database
from taintcrawl.store.directives import save_states
from taintcrawl.store.figure_uses import shows_figures
from taintcrawl.store.frozen import frozen_pages
from taintcrawl.store.kept import kept_in
from taintcrawl.store.pages import Revision, current_revision
from taintcrawl.store.quotes import accept_quote, follow_figures
from taintcrawl.store.stored_directives import load_directives
from taintcrawl.store.tags import tags_in_use
from taintcrawl.store.taints import Resolution, StoredTaint


@dataclass(frozen=True, slots=True)
class Inbox:
    counts: dict[str, int]  # by cause, whichever cause is chosen
    groups: list[inbox.Group]
    seen: inbox.Moment
    has_pages: bool
    tags: list[str]  # all that are in use
    frozen: tuple[int, list[str]]  # how many pages have a figure that is no longer updated, and the first few


@dataclass(frozen=True, slots=True)
class Selection:
    """These taints, the groups that those lead, and all that the filter shows up to an id."""

    chosen: inbox.Filter
    ids: Sequence[int] = ()
    groups: Sequence[int] = ()
    all_through: int | None = None
    seen: inbox.Moment | None = None  # when the reviewer was shown them


@dataclass(frozen=True, slots=True)
class Decided:
    count: int
    left: int  # selected, but not changed
    at: float
    overtaken: int = 0  # recorded as reviewed, though a newer taint has taken their place
    kept: int = 0  # keys that were accepted, but had no figure to publish


get_taint = reads(taints.get_taint)
steps_of = reads(taints.steps_of)
reopenings_of = reads(reopenings.reopenings_of)


@reads
def open_inbox(
    connection: Connection, chosen: inbox.Filter, through: int, limit: int, *, by_size: bool
) -> Inbox:
    groups = (inbox.list_groups_by_size if by_size else inbox.list_groups)(connection, chosen, through, limit)
    return Inbox(
        inbox.count_by_cause(connection, replace(chosen, cause=None)),
        groups,
        inbox.moment_now(connection),
        bool(groups or connection.execute(schema.pages.select().limit(1)).first()),
        tags_in_use(connection),
        frozen_pages(connection, limit),
    )


@reads
def list_open(
    connection: Connection, chosen: inbox.Filter, through: int, limit: int, *, by_size: bool
) -> list[StoredTaint]:
    return (inbox.list_open_by_size if by_size else inbox.list_open)(connection, chosen, through, limit)


@reads
def list_group(
    connection: Connection, newest: StoredTaint, chosen: inbox.Filter, through: int, limit: int
) -> tuple[list[StoredTaint], inbox.Moment]:
    return inbox.list_open(connection, chosen, through, limit, newest), inbox.moment_now(connection)


@reads
def has_open_taint(connection: Connection, directive: int | None) -> bool:
    return bool(taints.open_causes(connection, [directive or 0]))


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
        count = taints.clear_taints(connection, ids, by, now)
        same = schema.taints.c.cleared_at == now, schema.taints.c.superseded_by.is_not(None)
        overtaken = len(list(taints.taints_where(connection, *same)))
        missed = len({*selection.ids, *selection.groups} - ids)
        return Decided(count, len(ids) - count - overtaken + missed, now, overtaken)


def accept_selection(database: Database, selection: Selection, by: str) -> Decided:
    """A taint with a repair is left open, as its held value is likely to be another figure."""
    with database.write() as connection:
        ids, count, kept = _selected(connection, selection), 0, 0
        for taint in [taints.get_taint(connection, each) for each in sorted(ids)]:
            if taint.cleared_at is None and not taint.evidence.repair and can_accept(connection, taint):
                kept += _keys_without_figure(connection, taint)
                count += _clear(connection, [taint], by, accept=True)
        return Decided(count, len(ids | set(selection.groups)) - count, time.time(), kept=kept)


def _keys_without_figure(connection: Connection, taint: StoredTaint) -> int:
    holds = figures.holds_of(connection, taint.dataset, taint.id) if taint.dataset else {}
    return sum(hold.figure is None for hold in holds.values())


def _selected(connection: Connection, selection: Selection) -> set[int]:
    """What was open when the reviewer was shown it, and is open still or has been superseded since."""
    seen = selection.seen or inbox.Moment(max([*selection.groups, selection.all_through or 0]), sys.maxsize)
    filters = [selection.chosen]
    if seen.taint < inbox.newest_id(connection):
        filters.append(replace(selection.chosen, superseded_after=seen.taint))
    ids = set(selection.ids)
    for chosen in filters:
        ids.update(inbox.ids_in_groups(connection, chosen, selection.groups))
        if selection.all_through is not None:
            ids.update(inbox.ids_matching(connection, chosen, selection.all_through))
    return ids - inbox.reopened_since(connection, seen)


@reads
def open_among(connection: Connection, selection: Selection) -> list[StoredTaint]:
    found = (taints.get_taint(connection, each) for each in sorted(_selected(connection, selection)))
    return [taint for taint in found if taint.cleared_at is None]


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


def accept_taint(database: Database, taint_id: int, by: str) -> Decided:
    """Write an open taint's held values, and clear it. `count` is 0 if it held only keys without a figure."""
    with database.write() as connection:
        taint = _still_open(connection, taint_id)
        has_value, kept = can_accept(connection, taint), _keys_without_figure(connection, taint)
        _clear(connection, [taint], by, accept=True)
        return Decided(int(has_value), 0, time.time(), kept=kept)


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
            figures.accept_keys(connection, name, figures.holds_of(connection, name, taint.id), by, now)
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
        _promise(connection, taint, now)
        taints.clear_taints(connection, [taint_id], by, now, Resolution.REPAIRED)
        return current_revision(connection, page.title)


def repair_selection(
    database: Database, config: Config, selection: Selection, by: str
) -> tuple[Decided, set[str]]:
    """Also returns the sources that are now due. A page that cannot be repaired is left as it is."""
    chosen, sources, count = open_among(database, selection), set[str](), 0
    for taint in chosen:
        with suppress(EditConflictError, EditElsewhereError):
            if taint.evidence.repair:
                apply_repair(database, config, taint.id, by, None)
                count, sources = count + 1, sources | {taint.source or ""}
    return Decided(count, len(chosen) - count, time.time()), sources - {""}


def _promise(connection: Connection, taint: StoredTaint, now: float) -> None:
    """The reviewer was shown what the repair reads. If the source has moved on since, its value is held."""
    failure = taint.evidence.after.failure
    for stored in (
        load_directives(connection, [taint.directive or 0]) if failure and failure.repair_reads else ()
    ):
        assert failure
        promise = Claim.promise(failure.repair_reads)
        save_states(connection, {stored.id: structs.replace(stored.state, claims=(promise,))}, now)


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
