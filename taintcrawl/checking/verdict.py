"""The outcome of a check: the old state and what was seen go in, the new state and any finding come out."""

import hashlib
from dataclasses import dataclass
from enum import Enum, auto

from msgspec.structs import replace

from taintcrawl.checking.changes.learning import remember
from taintcrawl.checking.claims import doubt_about_values, is_confirmed
from taintcrawl.checking.model import Cause, Extraction, Outcome
from taintcrawl.checking.recency import (
    comparable_date,
    date_of,
    older_release,
    older_values,
    passed_over,
)
from taintcrawl.checking.rendering import failed_request
from taintcrawl.checking.state import (
    Failure,
    Hop,
    Observation,
    State,
    StoredDirective,
    is_new_figure,
    values_differ,
)
from taintcrawl.directives.parameters import provided_parameters
from taintcrawl.directives.render import Values
from taintcrawl.documents.urls import stable_url

FAILURES_BEFORE_TAINT = 3
CHANGES_REMEMBERED = 8
BROKEN_SELECTOR = (Cause.FOLLOW_FAILED, Cause.EXTRACT_FAILED)
_RECHECKED = (*BROKEN_SELECTOR, Cause.CHANGED, Cause.GUARD, Cause.GONE, Cause.MISSING_PARAMETER)
REFUSED_STATUSES = (401, 403)


class Novelty(Enum):
    NEW = auto()
    FURTHER = auto()  # still broken, on a page that has changed again: an open taint covers it
    REPEAT = auto()


@dataclass(frozen=True, slots=True)
class Finding:
    failure: Failure
    fingerprint: str = ""
    novelty: Novelty = Novelty.NEW

    @property
    def needs_recheck(self) -> bool:
        doubtful = self.failure.cause in _RECHECKED or self.failure.status in REFUSED_STATUSES
        return doubtful and self.novelty is not Novelty.REPEAT


@dataclass(frozen=True, slots=True)
class Verdict:
    outcome: Outcome  # unless a finding makes it `tainted`
    state: State
    findings: tuple[Finding, ...] = ()
    minor: Failure | None = None  # a change that is recorded, but opens no taint
    error: Failure | None = None  # the transient one, if the outcome is `error`


def objection_to(stored: StoredDirective, seen: Observation) -> Failure | None:
    """Why a run, or the way that it came to its values, cannot be trusted."""
    state = stored.state
    failure = (stored.directive.browser and failed_request(stored, seen)) or seen.failure
    return (
        failure
        or _lost_pages(state, seen)
        or _broken_off(state, seen)
        or older_values(state, seen)
        or older_release(state, seen)
    )


def judge(stored: StoredDirective, seen: Observation, now: float) -> Verdict:
    state, failure = stored.state, objection_to(stored, seen)
    if failure and failure.cause is Cause.UNREACHABLE:
        return _transient_error(state, failure)
    if stored.directive.key_column and seen.values:
        failure = None  # a dataset has held its keys instead
    elif failure and failure.cause is Cause.GUARD and seen.values and is_confirmed(stored, seen.values):
        failure, seen = None, replace(seen, failure=None)
    if failure := failure or _lost_parameters(stored, seen) or _not_the_authors(stored, seen):
        return _failed_run(state, seen, failure)

    after = _adopt(state, seen, now)
    findings, minor = [], None
    if event := passed_over(state.baseline, seen.hops):
        findings.append(Finding(event))
    if seen.held_keys:
        held = seen.failure_at_end(Cause.GUARD, seen.held_keys.detail)
        findings.append(Finding(held, f"dataset:{stored.directive.name}"))
    is_compared = not (stored.directive.extracting or findings or state.starts_reviewed)
    if is_compared and (event := _change(state.baseline, seen)):
        if event.cause is Cause.NEW:
            findings.append(Finding(event))
        elif seen.minor:
            minor = replace(event, detail=": ".join(filter(None, ("minor", seen.minor, seen.change_summary))))
        else:
            findings.append(Finding(event))
            after = _with_change(after, now)
    if state.parts or seen.varying:
        after = replace(after, parts=remember(state.parts, seen.varying))
    if gap := _unfilled(stored, seen):
        finding = _compare(state, gap, gap.detail)
        findings.append(finding)
        after = replace(after, findings={gap.cause: finding.fingerprint})
    is_new = is_new_figure(stored.directive, state.values, seen.values)
    outcome = Outcome.UPDATED if is_new else Outcome.UNCHANGED
    return Verdict(outcome, after, tuple(findings), minor)


def as_judged(seen: Observation, verdict: Verdict) -> Observation:
    """The run, with whatever the verdict holds against it as its failure."""
    held_for = (
        each.failure for each in verdict.findings if each.failure.cause not in (Cause.NEW, Cause.CHANGED)
    )
    return replace(seen, failure=verdict.error or seen.failure or next(held_for, None))


def accept(stored: StoredDirective, held: Observation, now: float) -> State:
    """The state once a person has accepted held values, with any parameters that they leave unfilled."""
    seen = replace(held, failure=None)
    return judge(replace(stored, state=_adopt(stored.state, seen, now)), seen, now).state


def _adopt(state: State, seen: Observation, now: float) -> State:
    """The state once this run is the baseline."""
    differ = values_differ(state.values, seen.values)
    dated = date_of(seen)
    if not differ and dated is not None and (earlier := comparable_date(state, seen)) is not None:
        dated = max(dated, earlier)
    after = State(
        baseline=seen.hops,
        values=seen.values,
        dated=dated,
        rules=state.rules,
        since=state.since or now,
        changes=state.changes,
        series=state.series,
    )
    return _with_change(after, now) if differ and state.values else after


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]


def content_of(hop: Hop) -> tuple[str, str]:
    return stable_url(hop.url), hop.digest or hop.snapshot


def _with_change(state: State, now: float) -> State:
    return replace(state, changes=(*state.changes, now)[-CHANGES_REMEMBERED:])


def _transient_error(state: State, failure: Failure) -> Verdict:
    # A repair's promise is for the check that goes with it. What comes later is an ordinary update.
    claims = tuple(each for each in state.claims if not each.is_promise)
    state = replace(state, failures=state.failures + 1, claims=claims)
    if state.failures != FAILURES_BEFORE_TAINT:
        return Verdict(Outcome.ERROR, state, error=failure)
    detail = f"{FAILURES_BEFORE_TAINT} checks in a row failed; the last: {failure.detail}"
    return Verdict(Outcome.ERROR, state, (Finding(replace(failure, detail=detail)),), error=failure)


def _failed_run(state: State, seen: Observation, failure: Failure) -> Verdict:
    if seen.values is not None:
        subject: object = seen.values.items
    elif failure.cause in BROKEN_SELECTOR and failure.hop < len(seen.hops):
        subject = content_of(seen.hops[failure.hop])
    else:
        subject = stable_url(failure.url)
    finding = _compare(state, failure, subject)
    if _has_other_units(state.last_failed_run, seen):  # so that accepting takes what the source shows now
        finding = Finding(failure, finding.fingerprint)
    findings = {**state.findings, failure.cause: finding.fingerprint}
    return Verdict(
        Outcome.UNCHANGED, replace(state, last_failed_run=seen, findings=findings, failures=0), (finding,)
    )


def _has_other_units(before: Observation | None, seen: Observation) -> bool:
    old, new = before and before.values, seen.values
    if not (old and new and (old.rules, old.items) == (new.rules, new.items)):
        return False
    return [each.units for each in old.figures] != [each.units for each in new.figures]


def _compare(state: State, failure: Failure, subject: object) -> Finding:
    mark = fingerprint(subject)
    reported = state.findings.get(failure.cause)
    if reported == mark:
        return Finding(failure, mark, Novelty.REPEAT)
    further = reported is not None and failure.cause in BROKEN_SELECTOR
    return Finding(failure, mark, Novelty.FURTHER if further else Novelty.NEW)


def _change(baseline: tuple[Hop, ...], seen: Observation) -> Failure | None:
    hops = seen.hops
    if not baseline:
        return Failure(
            Cause.NEW, "first check: compare the page with its source", hops[-1].url, len(hops) - 1
        )
    for index, (old, new) in enumerate(zip(baseline, hops, strict=True)):
        if old.url != new.url and stable_url(old.url) != stable_url(new.url):
            return Failure(Cause.CHANGED, f"the chain now leads here, not to {old.url}", new.url, index)
        if old.digest != new.digest:
            return Failure(Cause.CHANGED, seen.change_summary or "the content changed", new.url, index)
    if seen.change_summary or seen.minor:  # in what a rule or an ignore keeps out of the digests
        others = (
            at
            for at, (old, new) in enumerate(zip(baseline, hops, strict=True))
            if old.snapshot != new.snapshot
        )
        index = max(others, default=len(hops) - 1)
        return Failure(Cause.CHANGED, seen.change_summary or "the content changed", hops[index].url, index)
    return None


def _lost_pages(state: State, seen: Observation) -> Failure | None:
    """A `pages=` selector that has broken finds no next link, just as if the list ended there."""
    for index, (old, new) in enumerate(zip(state.baseline, seen.hops, strict=False)):
        if len(old.pages) > len(new.pages) > 0 and values_differ(state.values, seen.values):
            detail = (
                f"pages finds no next link on page {len(new.pages)}, where there were {len(old.pages)} pages"
            )
            return Failure(Cause.GUARD, detail, new.url, index)
    return None


def _broken_off(state: State, seen: Observation) -> Failure | None:
    """HTTP cannot tell where a body has no stated length. Of a web page, a proxy may pass on half."""
    old, new = state.values and state.values.page, seen.values and seen.values.page
    if not (old and new and old.is_closed and new.ends_in_value and values_differ(state.values, seen.values)):
        return None
    if old.is_html and new.is_html:
        return seen.failure_at_end(
            Cause.GUARD, "the page breaks off before its end, so a value may be cut short"
        )
    if not (old.is_html or new.is_html) and seen.hops[-1].has_no_length:
        detail = "the file has no stated length and ends inside a figure, so it may have been cut short"
        return seen.failure_at_end(Cause.GUARD, detail)
    return None


def _missing(stored: StoredDirective, values: Extraction | None) -> set[str]:
    if not stored.required_parameters or values is None:
        return set()
    return set(stored.required_parameters) - provided_parameters(
        stored.directive, Values(values.items, values.names)
    )


def _no_item_for(names: set[str], seen: Observation) -> Failure:
    listed = ", ".join("{{{" + name + "}}}" for name in sorted(names))
    return seen.failure_at_end(Cause.MISSING_PARAMETER, f"there is no item for {listed}, and no default")


def _lost_parameters(stored: StoredDirective, seen: Observation) -> Failure | None:
    """A list that has shrunk may also have shifted, so it is held."""
    if stored.state.values is None:
        return None
    lost = _missing(stored, seen.values) - _missing(stored, stored.state.values)
    return _no_item_for(lost, seen) if lost else None


def _not_the_authors(stored: StoredDirective, seen: Observation) -> Failure | None:
    reason = seen.values and doubt_about_values(stored, seen.values, seen.hops[-1].url)
    return seen.failure_at_end(Cause.GUARD, reason) if reason else None


def _unfilled(stored: StoredDirective, seen: Observation) -> Failure | None:
    if stored.lacks_template:
        return seen.failure_at_end(
            Cause.BAD_DIRECTIVE, f"the page {stored.directive.template} does not exist"
        )
    missing = _missing(stored, seen.values)
    return _no_item_for(missing, seen) if missing else None
