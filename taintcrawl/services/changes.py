"""What changed at the source, for a taint or for a page."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from taintcrawl.checking.changes.diffs import Passage, compare_with_noise
from taintcrawl.checking.model import Cause, CheckFailedError
from taintcrawl.checking.state import Evidence, Hop, StoredDirective
from taintcrawl.config import Config
from taintcrawl.directives.model import Directive
from taintcrawl.documents.urls import stable_url
from taintcrawl.errors import NotFoundError
from taintcrawl.records import iso_time
from taintcrawl.sandbox.pool import Sandbox
from taintcrawl.store.database import Database
from taintcrawl.store.minor import MinorChange, minor_changes_where
from taintcrawl.store.offline import with_sandbox
from taintcrawl.store.pages import current_revision
from taintcrawl.store.readings import Reading, history
from taintcrawl.store.schema_review import minor_changes
from taintcrawl.store.stored_directives import directives_of_page
from taintcrawl.store.taints import StoredTaint, steps_of, taints_of_page

MOST_STEPS = 20  # that get a diff of their own, counted from the latest


@dataclass(frozen=True, slots=True)
class Step:
    """One of the findings that a taint stands for."""

    taint: int
    time: str
    detail: str
    passages: Sequence[Passage] = ()


@dataclass(frozen=True, slots=True)
class HopChange:
    hop: int
    old_url: str
    url: str
    passages: Sequence[Passage]
    unavailable: str | None = None  # why there is no diff
    taint: int | None = None
    minor: str | None = None  # why it opened no taint
    steps: Sequence[Step] = ()  # oldest first, if there was more than one


@dataclass(frozen=True, slots=True)
class Comparison:
    """Two versions of a hop."""

    directive: Directive
    index: int
    old: Hop
    new: Hop
    taint: int | None = None
    minor: str | None = None
    steps: Sequence[StoredTaint] = ()


def taint_changes(database: Database, config: Config, taint: StoredTaint) -> list[HopChange]:
    """One entry for each hop that has changed since the last review."""
    with database.read() as connection:
        pairs = _pairs_of(connection, taint)
    return compare_each(database, config, [pairs])[0]


def minor_change(database: Database, config: Config, change_id: int) -> tuple[MinorChange, list[HopChange]]:
    with database.read() as connection:
        found = minor_changes_where(connection, minor_changes.c.id == change_id)
    if not found:
        raise NotFoundError(f"there is no minor change {change_id}")
    return found[0], compare_each(database, config, [minor_comparisons(found[0])])[0]


def page_changes(database: Database, config: Config, title: str) -> list[HopChange]:
    """The changes behind the open taints; with none open, each directive's latest change, minor or not."""
    with database.read() as connection:
        current_revision(connection, title)
        taints = taints_of_page(connection, title)
        pairs = [pair for each in taints if each.cleared_at is None for pair in _pairs_of(connection, each)]
        if all(each.cleared_at is not None or each.cause is Cause.NEW for each in taints) and not pairs:
            readings = list(history(connection, title))
            for stored in directives_of_page(connection, title):
                pairs += _latest_change(connection, stored, taints, readings)
    return compare_each(database, config, [pairs])[0]


def _latest_change(
    connection: Connection,
    stored: StoredDirective,
    taints: Sequence[StoredTaint],
    readings: Sequence[Reading],
) -> list[Comparison]:
    own = [
        Hop(each.url, each.snapshot, each.content_type) for each in readings if each.directive == stored.id
    ]
    if len(own) > 1:
        return [Comparison(stored.directive, stored.directive.last_hop, own[-2], own[-1])]
    changed = (
        each for each in reversed(taints) if each.directive == stored.id and comparisons(each.evidence)
    )
    taint = next(changed, None)
    wanted = (minor_changes.c.page == stored.page, minor_changes.c.directive == stored.id)
    for minor in minor_changes_where(connection, *wanted, limit=1):
        if taint is None or minor.seen_at > taint.opened_at:
            return minor_comparisons(minor)
    return _pairs_of(connection, taint) if taint else []


def comparisons(evidence: Evidence) -> list[Comparison]:
    return [
        Comparison(evidence.directive, index, old, new)
        for index, (old, new) in enumerate(zip(evidence.before.hops, evidence.after.hops, strict=False))
        if evidence.directive and not old.has_same_bytes(new)
    ]


def minor_comparisons(minor: MinorChange) -> list[Comparison]:
    return [replace(pair, minor=minor.detail) for pair in comparisons(minor.evidence)]


def _pairs_of(connection: Connection, taint: StoredTaint) -> list[Comparison]:
    evidence, steps = taint.evidence, steps_of(connection, taint)
    return [
        Comparison(evidence.directive, index, old, new, taint.id, steps=own)
        for index, (old, new) in enumerate(zip(evidence.before.hops, evidence.after.hops, strict=False))
        for own in [steps if len(steps) > 1 and index == evidence.hop else ()]
        # A source that has flapped back has no whole change to show, but it has steps.
        if evidence.directive and (own or not old.has_same_bytes(new))
    ]


def compare_each(
    database: Database, config: Config, groups: Sequence[Sequence[Comparison]]
) -> list[list[HopChange]]:
    async def compare_all(sandbox: Sandbox) -> list[list[HopChange]]:
        return [[await _compare_one(sandbox, pair) for pair in pairs] for pairs in groups]

    def shows_something(change: HopChange) -> bool:
        has_moved = stable_url(change.url) != stable_url(change.old_url)
        return bool(change.passages or change.unavailable or change.steps or change.minor or has_moved)

    return [list(filter(shows_something, changes)) for changes in with_sandbox(database, config, compare_all)]


async def _compare_one(sandbox: Sandbox, pair: Comparison) -> HopChange:
    final = pair.index == pair.directive.last_hop
    steps, old = [], pair.old
    for count, taint in enumerate(pair.steps, 1):
        step = Step(taint.id, iso_time(taint.opened_at), taint.detail)
        new = (taint.evidence.after.hops[pair.index :] or (old,))[0]
        if count > len(pair.steps) - MOST_STEPS:
            with suppress(CheckFailedError):  # pruned
                step = replace(
                    step, passages=await sandbox.run(compare_with_noise, [old, new], pair.directive, final)
                )
        steps.append(step)
        old = new
    change = HopChange(pair.index, pair.old.url, pair.new.url, [], None, pair.taint, pair.minor, steps)
    try:
        return replace(
            change,
            passages=await sandbox.run(compare_with_noise, [pair.old, pair.new], pair.directive, final),
        )
    except CheckFailedError as error:
        return replace(change, unavailable=error.detail)
