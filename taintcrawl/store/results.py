"""Writing what checks found: outcome, values, taints and baseline together."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace
from sqlalchemy import Connection, bindparam, select

from taintcrawl.checking.addresses import lying_urls, new_address, repair_by_move
from taintcrawl.checking.model import Cause, Outcome
from taintcrawl.checking.schedule import LONGEST, next_interval
from taintcrawl.checking.state import Evidence, Failure, Observation, StoredDirective
from taintcrawl.checking.verdict import Finding, Novelty, Verdict, judge
from taintcrawl.directives.model import Directive
from taintcrawl.figures.settling import Settlement
from taintcrawl.records import CheckResult
from taintcrawl.store.database import Database
from taintcrawl.store.figure_uses import flag_faults
from taintcrawl.store.figures import record_release
from taintcrawl.store.minor import MinorChange, add_minor_changes
from taintcrawl.store.pages import create_targets
from taintcrawl.store.quotes import follow_checks, follow_figures
from taintcrawl.store.readings import Update, add_readings
from taintcrawl.store.schema import directives
from taintcrawl.store.source_notes import note_lie, note_move
from taintcrawl.store.sql import rows_among, storable, to_json
from taintcrawl.store.taints import StoredTaint, open_causes, open_taints

OVERTAKEN = "another crawl or an edit came first"
FROM_CACHE = "an answer came from the HTTP cache"

_BY_ID = directives.update().where(directives.c.id == bindparam("directive"))


@dataclass(slots=True)
class Checked:
    stored: StoredDirective
    seen: Observation
    verdict: Verdict
    repair: Directive | None = None
    is_from_cache: bool = False
    settlement: Settlement | None = None  # of a dataset's release
    began: float = 0  # when the checks that it was planned with began


def record_checks(connection: Connection, checks: Sequence[Checked], now: float) -> list[CheckResult]:
    query = select(directives.c.id, directives.c.version)
    versions = dict(rows_among(connection, query, directives.c.id, (c.stored.id for c in checks)))
    # Another process has recorded its own check, or a person has edited or accepted, since these were read.
    current = [check for check in checks if versions.get(check.stored.id) == check.stored.version]
    results = [
        unrecorded(check.stored, OVERTAKEN)
        for check in checks
        if versions.get(check.stored.id) != check.stored.version
    ]

    already_open = open_causes(connection, [check.stored.id for check in current if check.verdict.findings])
    new_taints: list[StoredTaint] = []
    for check in current:
        opening, result = _weigh(check, already_open)
        new_taints += (_taint(check, finding, now) for finding in opening)
        results.append(result)

    updated = [
        Update(c.stored, c.verdict.state, c.seen.change_summary, bool(c.seen.minor or c.settlement))
        for c in current
        if c.verdict.outcome is Outcome.UPDATED
    ]
    aimed = {
        c.stored.page
        for c in current
        if c.stored.directive.dst and (c.verdict.findings or c.verdict.outcome is Outcome.UPDATED)
    }
    create_targets(connection, aimed, now)
    add_readings(connection, updated, now)
    open_taints(connection, new_taints)
    for check in current:
        if check.settlement:
            record_release(connection, check.stored, check.settlement, now)
            if check.settlement.number == 1:  # keys are never dropped, so none can become unknown later
                flag_faults(connection, [str(check.stored.directive.name)], now)
    add_minor_changes(connection, [_minor(c, c.verdict.minor, now) for c in current if c.verdict.minor])
    _save_states(connection, current, now)
    _note_addresses(connection, current, now)
    _follow_quotes(connection, current, now)
    return results


def _follow_quotes(connection: Connection, checks: Sequence[Checked], now: float) -> None:
    if named := [(name, check) for check in checks if (name := check.stored.directive.name)]:
        moved = {
            name for name, check in named if check.settlement or check.verdict.state != check.stored.state
        }
        follow_figures(connection, moved, now, min(check.began or now for _, check in named))
        follow_checks(connection, {name for name, _ in named} - moved, now)


def expected_result(database: Database, check: Checked) -> CheckResult:
    """What `record_checks` will make of a check, unless another crawl or an edit comes first."""
    if check.is_from_cache:
        return unrecorded(check.stored, FROM_CACHE)
    if all(finding.novelty is Novelty.NEW for finding in check.verdict.findings):
        return _weigh(check, set())[1]
    with database.read() as connection:
        return _weigh(check, open_causes(connection, [check.stored.id]))[1]


def failed_check(stored: StoredDirective, failure: Failure) -> Checked:
    """A check that came to no document."""
    seen = Observation(failure=failure)
    return Checked(stored, seen, judge(stored, seen, time.time()))


def unrecorded(stored: StoredDirective, reason: str) -> CheckResult:
    return _result(stored, Outcome.UNCHANGED, None, f"not recorded: {reason}")


def _weigh(check: Checked, already_open: set[tuple[int, str]]) -> tuple[list[Finding], CheckResult]:
    """The findings that open a taint, and the result."""
    opening, standing = [], []
    for finding in check.verdict.findings:
        is_open = (check.stored.id, finding.failure.cause.value) in already_open
        opens = finding.novelty is Novelty.NEW or (finding.novelty is Novelty.FURTHER and not is_open)
        if opens:
            opening.append(finding)
        if opens or (is_open and check.verdict.outcome is not Outcome.UPDATED):
            standing.append(finding.failure)
    if standing:
        return opening, _result(check.stored, Outcome.TAINTED, standing[0].cause, standing[0].detail)
    return opening, _result(check.stored, check.verdict.outcome, None, _problem(check) or _remark(check))


def _save_states(connection: Connection, checks: Sequence[Checked], now: float) -> None:
    quiet: list[dict[str, Any]] = []
    moved: list[dict[str, Any]] = []
    for check in checks:
        row = {"directive": check.stored.id, "checked_at": now, "due_at": _due_at(check, now)}
        if check.verdict.state == check.stored.state:
            quiet.append(row)
        else:
            state, version = to_json(check.verdict.state), check.stored.version + 1
            moved.append({**row, "state": state, "version": version, "problem": _problem(check)})
    for rows in (quiet, moved):
        if rows:
            connection.execute(_BY_ID, rows)


def _note_addresses(connection: Connection, checks: Sequence[Checked], now: float) -> None:
    for check in checks:
        before, source = check.stored.state, check.stored.source
        if (address := new_address(check.verdict.state)) != new_address(before):
            note_move(connection, source, address, now)
        for url in lying_urls(before, check.seen):
            note_lie(connection, source, url, now)


def _due_at(check: Checked, now: float) -> float | None:
    if not check.stored.scheduled:
        return None
    due_at = now + next_interval(check.stored.directive.every, check.verdict.state, now)
    if check.seen.failure and check.seen.failure.retry_at:
        return max(due_at, min(check.seen.failure.retry_at, now + LONGEST))
    return due_at


def _problem(check: Checked) -> str | None:
    if check.verdict.error:
        return storable(check.verdict.error.detail)
    lasting = [
        finding.failure
        for finding in check.verdict.findings
        if finding.fingerprint and not check.seen.held_keys
    ]
    return storable(f"{lasting[0].cause}: {lasting[0].detail}") if lasting else None


def _remark(check: Checked) -> str | None:
    if check.verdict.minor:
        return check.verdict.minor.detail
    if check.settlement and check.settlement.published:
        return check.settlement.headline(str(check.stored.directive.name))
    if check.verdict.outcome is Outcome.UPDATED:
        return f"minor: {check.seen.minor}" if check.seen.minor else check.seen.change_summary
    if (address := new_address(check.verdict.state)) not in ("", new_address(check.stored.state)):
        return f"it has moved for good to {address}"
    return None


def _minor(check: Checked, change: Failure, now: float) -> MinorChange:
    stored = check.stored
    evidence = Evidence(
        stored.directive, Observation(stored.state.baseline), Observation(check.seen.hops), change.hop
    )
    return MinorChange(stored.id, stored.page, change.detail, evidence, now)


def _result(
    stored: StoredDirective, outcome: Outcome, cause: Cause | None, detail: str | None
) -> CheckResult:
    return CheckResult(
        stored.page, stored.source, stored.directive.src, outcome.value, cause and cause.value, detail
    )


def _taint(check: Checked, finding: Finding, now: float) -> StoredTaint:
    stored, failure, hops = check.stored, finding.failure, check.seen.hops
    is_failed_run = check.verdict.state.last_failed_run is check.seen
    return StoredTaint(
        page=stored.page,
        cause=failure.cause,
        detail=failure.detail,
        opened_at=now,
        url=failure.url,
        directive=stored.id,
        source=stored.source,
        fingerprint=finding.fingerprint,
        snapshot=hops[failure.hop].snapshot if failure.hop < len(hops) else None,
        evidence=Evidence(
            directive=stored.directive,
            before=Observation(stored.state.baseline, stored.state.values),
            after=replace(check.seen, failure=failure) if is_failed_run else check.seen,
            hop=failure.hop,
            repair=check.repair or repair_by_move(stored, failure),
        ),
    )
