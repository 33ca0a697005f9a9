"""What a reviewer can still do about a taint, and taking a decision back."""

import time
from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import Connection

from taintcrawl.errors import EditConflictError
from taintcrawl.services.reads import reads
from taintcrawl.store import figures, inbox, schema, taints
from taintcrawl.store.browsing import holder_of
from taintcrawl.store.database import Database
from taintcrawl.store.pages import Revision, current_revision
from taintcrawl.store.quotes import can_accept_quote
from taintcrawl.store.reopenings import reopen
from taintcrawl.store.stored_directives import load_directives
from taintcrawl.store.taints import Resolution, StoredTaint


@dataclass(frozen=True, slots=True)
class Choices:
    taint: StoredTaint
    holder: Revision | None  # the page that holds its directive, unless that has been removed
    shown: tuple[str, ...] | None  # the values that the page has now
    can_accept: bool
    can_repair: bool
    can_reopen: bool
    alike: list[int]  # the open taints of its group, in order
    seen: inbox.Moment


@reads
def choices_for(connection: Connection, taint_id: int, chosen: inbox.Filter) -> Choices:
    taint = taints.get_taint(connection, taint_id)
    stored = next(iter(load_directives(connection, [taint.directive or 0])), None)
    holder = holder_of(connection, taint.directive)
    is_open, broken = taint.cleared_at is None, taint.evidence.directive
    is_still_broken = bool(
        stored
        and broken
        and stored.directive.key() == broken.key()
        and (stored.state.findings or stored.state.failures)
    )
    return Choices(
        taint,
        current_revision(connection, holder) if holder else None,
        stored.state.values.items if stored and stored.state.values else None,
        can_accept=is_open and can_accept(connection, taint),
        can_repair=is_open and is_still_broken and bool(taint.evidence.repair and holder),
        can_reopen=_can_reopen(connection, taint),
        alike=inbox.ids_alike(connection, chosen, taint) if is_open else [],
        seen=inbox.moment_now(connection),
    )


def can_accept(connection: Connection, taint: StoredTaint) -> bool:
    """Whether it holds a value that is still the source's latest."""
    if taint.quote:
        return can_accept_quote(connection, taint)
    if taint.dataset:
        return any(hold.figure for hold in figures.holds_of(connection, taint.dataset, taint.id).values())
    stored = load_directives(connection, [taint.directive or 0])
    return taint.held is not None and any(taints.still_holds(taint, each.state) for each in stored)


def reopen_taints(database: Database, ids: Iterable[int], by: str) -> int:
    """Undo clearing these. Raises EditConflictError, and changes nothing, if one cannot be reopened."""
    with database.write() as connection:
        found = [taints.get_taint(connection, each) for each in ids]
        for taint in found:
            if not _can_reopen(connection, taint):
                raise EditConflictError(f"taint {taint.id} cannot be reopened: {_why_not(taint)}")
            reopen(connection, [taint], by, time.time())
        return len(found)


def undo_clearing(database: Database, by: str, at: float) -> int:
    """Reopen what that reviewer cleared at that moment, unless a newer taint has taken its place."""
    with database.write() as connection:
        found = list(
            taints.taints_where(
                connection, schema.taints.c.cleared_at == at, schema.taints.c.cleared_by == by
            )
        )
        taken = taints.open_causes(connection, {taint.directive for taint in found if taint.directive})
        undone = [each for each in found if _is_undoable(each) and (each.directive, each.cause) not in taken]
        reopen(connection, undone, by, time.time())
        return len(undone)


def _is_undoable(taint: StoredTaint) -> bool:
    return (
        taint.cleared_by is not None
        and not taint.superseded_by
        and taint.resolution in (None, Resolution.CLEARED)
    )


def _can_reopen(connection: Connection, taint: StoredTaint) -> bool:
    taken = taints.open_causes(connection, [taint.directive or 0])
    return _is_undoable(taint) and (taint.directive, taint.cause) not in taken


def _why_not(taint: StoredTaint) -> str:
    if taint.cleared_at is None:
        return "it is open"
    return (
        taint.verdict
        if taint.resolution not in (None, Resolution.CLEARED)
        else "a newer taint has taken its place"
    )
