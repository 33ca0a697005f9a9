"""The stages of a check, one function each. Pipelines, `try` and a replay all run these, in this order."""

import dataclasses
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from msgspec.structs import replace

from taintcrawl.checking.changes.digest import DIGEST_RULES, digests_of
from taintcrawl.checking.changes.straying import may_stray
from taintcrawl.checking.changes.weighing import Weight, weigh_hops, weigh_values
from taintcrawl.checking.extraction import extract, filter_items, given_values, read_again
from taintcrawl.checking.guards import guard_values
from taintcrawl.checking.hops import (
    LoginPageError,
    digest_failed_hop,
    digest_last_hop,
    find_repair,
    read_link,
)
from taintcrawl.checking.model import Cause, CheckFailedError, Extraction, Outcome
from taintcrawl.checking.state import Failure, HeldKeys, Hop, Observation, StoredDirective, values_differ
from taintcrawl.checking.verdict import BROKEN_SELECTOR, Verdict, content_of, fingerprint
from taintcrawl.config import Config
from taintcrawl.directives.model import Directive
from taintcrawl.documents.error_pages import replaced_by_error_page
from taintcrawl.figures.model import FIGURE_RULES
from taintcrawl.figures.releases import Release
from taintcrawl.figures.wording import are_labelled
from taintcrawl.steps.model import Link

T = TypeVar("T")

_SHORT_LIST = 10_000  # characters


class Workers(Protocol):
    """Calls `function(*documents, *arguments)` where it can do no harm."""

    config: Config

    async def run(self, function: Callable[..., T], documents: Sequence[Hop], *arguments: Any) -> T: ...


@dataclass(slots=True)
class Check:
    """One run of one directive, as far as it has come."""

    stored: StoredDirective
    is_recheck: bool = False
    given: tuple[str, ...] | None = None  # the values that a spider has found itself
    hops: list[Hop] = field(default_factory=list)
    values: Extraction | None = None
    failure: Failure | None = None
    release: Release | None = None  # what a dataset has read
    last_release: Release | None = None  # read again, if its stored figures were made under older rules
    held_keys: HeldKeys | None = None
    repair: Directive | None = None
    weight: Weight = Weight()  # noqa: RUF009 - a tuple
    first_look: tuple[Hop, ...] = ()  # what a recheck is checking
    is_read: bool = False  # the last hop's bytes have been read, by this check or an earlier one
    is_from_cache: bool = False  # an answer came from the HTTP cache, so it is no check of the source

    @property
    def needs_reading(self) -> bool:
        return not self.is_read and self.failure is None

    @property
    def is_as_before(self) -> bool:
        """Whether an earlier check has read the same bytes under the same rules, so no stage has work."""
        is_old = self.is_read and not self.is_recheck and self.stored.state.rules == DIGEST_RULES
        return is_old and not self.has_changed_watch

    @property
    def has_changed_watch(self) -> bool:
        baseline = self.stored.state.baseline
        if self.failure or not baseline or self.stored.directive.extracting:
            return False
        ignores = self.stored.directive.ignores
        return any(
            (old.digest, old.url) != (new.digest, new.url)
            or old.differs_in_noise(new)
            or (old.snapshot != new.snapshot and any(map(may_stray, ignores)))
            for old, new in zip(baseline, self.hops, strict=False)
        )

    def observation(self) -> Observation:
        return Observation(
            tuple(self.hops), self.values, self.failure, *self.weight, held_keys=self.held_keys
        )


def earlier_reading(check: Check, hop: Hop, config: Config) -> Observation | None:
    """The stored run, if any, that read these very bytes as its next hop."""
    state, index = check.stored.state, len(check.hops)
    if state.rules != DIGEST_RULES or state.must_read:
        return None
    if index < len(state.baseline) and hop.has_same_bytes(state.baseline[index]):
        return Observation(state.baseline, state.values)
    failed = state.last_failed_run
    if failed and index < len(failed.hops) and hop.has_same_bytes(failed.hops[index]):
        limits_changed = failed.failure and failed.failure.limits and failed.failure.limits != _limits(config)
        return None if limits_changed else failed
    return None


async def follow(check: Check, hop: Hop, earlier: Observation | None, workers: Workers) -> Link | None:
    """Add a hop to the chain. Returns the link to the next one, or None where the chain ends."""
    index, directive = len(check.hops), check.stored.directive
    is_last = index == directive.last_hop
    check.hops.append(hop)
    if earlier:
        read = earlier.hops[index]
        check.hops[index] = replace(hop, digest=read.digest, left_out=read.left_out, followed=read.followed)
        if is_last or (earlier.failure and earlier.failure.hop == index):
            check.values, check.failure, check.is_read = earlier.values, earlier.failure, True
    elif not is_last:
        try:
            followed, digest = await workers.run(read_link, [hop], directive, index)
            check.hops[index] = replace(hop, followed=followed, digest=digest)
        except CheckFailedError as error:
            await fail(check, error, workers)
    followed_link = check.hops[index].followed
    return followed_link.link if followed_link and not check.failure else None


async def digest(check: Check, workers: Workers) -> None:
    """Digest the last hop. A follow has already digested its own, while the document was at hand."""
    directive = check.stored.directive
    if check.stored.state.rules != DIGEST_RULES:
        check.stored = await _under_current_rules(check.stored, workers)
    # With an extract the values alone decide, so only a scope is left to check.
    if check.needs_reading and (directive.scope or not directive.extracting):
        try:
            found = await workers.run(digest_last_hop, check.hops[-1:], directive)
            check.hops[-1] = replace(check.hops[-1], digest=found.content, left_out=found.left_out)
        except CheckFailedError as error:
            await fail(check, error, workers)


async def extract_values(check: Check, workers: Workers) -> None:
    directive, current, limit = check.stored.directive, check.stored.state.values, workers.config.max_items
    if not (check.needs_reading and directive.extracting):
        return
    try:
        if directive.key_column:
            from taintcrawl.checking.read_dataset import read_release

            most = workers.config.max_keys
            series = frozenset(check.stored.state.series)
            check.values, check.release = await workers.run(
                read_release, check.hops[-1:], directive, most, series
            )
            if current and current.rules != FIGURE_RULES and (baseline := check.stored.state.baseline):
                with suppress(CheckFailedError):  # the snapshot has been pruned
                    _, check.last_release = await workers.run(read_release, baseline[-1:], directive, most)
        elif check.given is None:
            visible_only = frozenset(current.matched_visible if current else ())
            check.values = await workers.run(extract, check.hops[-1:], directive, limit, visible_only)
        else:
            check.values = await workers.run(given_values, check.hops[-1:], directive, limit, check.given)
    except CheckFailedError as error:
        await fail(check, error, workers)


async def filter_values(check: Check, workers: Workers) -> None:
    """Drop the items that `include` and `exclude` rule out, and hold a list that fails a guard."""
    if not check.needs_reading or check.values is None or check.release:
        return
    found, check.values, directive = check.values, None, check.stored.directive
    try:
        has_filter = directive.includes or directive.excludes
        check.values = await workers.run(filter_items, [], found, directive) if has_filter else found
        if reason := await _objection(check, check.values, workers):
            raise CheckFailedError(Cause.GUARD, reason)
    except CheckFailedError as error:
        await fail(check, error, workers)


async def add_evidence(check: Check, workers: Workers) -> None:
    """Add what a reviewer will want: the weight of a change, or a repair for a selector that has broken."""
    failure, stored, directive = check.failure, check.stored, check.stored.directive
    with suppress(CheckFailedError):  # a change that cannot be weighed counts as real
        if check.has_changed_watch:
            check.weight = await weigh_hops(stored, check.hops, check.first_look, workers)
        elif failure is None:
            if directive.has_conditions and check.values and values_differ(stored.state.values, check.values):
                check.weight = await weigh_values(stored, check.values, workers)
        # Only a recheck opens such a taint, so the first look need not pay for a repair.
        elif (
            check.is_recheck
            and stored.state.baseline
            and failure.cause in (*BROKEN_SELECTOR, Cause.GUARD)
            and not directive.spider
            and not (directive.key_column and failure.hop == directive.last_hop)
            and failure.hop < min(len(stored.state.baseline), len(check.hops))
        ):
            pairs = list(zip(stored.state.baseline, check.hops, strict=False))
            if found := await workers.run(find_repair, pairs[failure.hop], directive, failure.hop):
                check.repair, check.failure = found.directive, replace(failure, repair_reads=found.values)


async def read(check: Check, workers: Workers) -> None:
    """All the stages after the last hop, for whoever has no pipelines to run them."""
    for stage in (digest, extract_values, filter_values, add_evidence):
        await stage(check, workers)
    check.is_read = True


def hops_to_recheck(check: Check, verdict: Verdict) -> frozenset[int]:
    """The hops to fetch once more before the verdict's findings are believed. Often none."""
    doubted = {finding.failure.hop for finding in verdict.findings if finding.needs_recheck}
    directive = check.stored.directive
    if (
        directive.browser
        and verdict.outcome is Outcome.UPDATED
        and not directive.route.legs[-1].ends_with_wait
    ):
        # It may be a placeholder. A recheck waits longer for the page to settle.
        doubted.add(directive.last_hop)
    if not doubted or check.is_recheck or check.is_from_cache:
        return frozenset()
    # One bad answer early in the chain can be the cause of a finding further on.
    pairs = enumerate(zip(check.stored.state.baseline, check.hops, strict=False))
    return frozenset(doubted | {index for index, (old, new) in pairs if not old.has_same_bytes(new)})


async def _objection(check: Check, new: Extraction, workers: Workers) -> str | None:
    directive, state = check.stored.directive, check.stored.state
    old = state.values
    if old and old.rules != FIGURE_RULES and state.baseline and not directive.spider:
        with suppress(CheckFailedError):  # the snapshot has been pruned
            old = await workers.run(read_again, state.baseline[-1:], directive, old)
            check.stored = replace(check.stored, state=replace(state, values=old))
    has_passed = bool(old and state.baseline and old.items == new.items)  # or a person has accepted them
    if has_passed and old and old.reads == new.reads:
        return None
    if directive.expect in (None, "number") and sum(map(len, new.items)) < _SHORT_LIST:
        reason = guard_values(directive, old, new, has_passed)
    else:  # only a stranger's regex or a long list needs a worker
        reason = await workers.run(guard_values, [], directive, old, new, has_passed)
    if reason or not (old and state.baseline) or has_passed:
        return reason
    if not are_labelled(new.figures):
        with suppress(CheckFailedError):
            return await workers.run(replaced_by_error_page, [state.baseline[-1], check.hops[-1]])
    return None


def _limits(config: Config) -> tuple[float, ...]:
    sizes = (config.max_items, config.max_keys, config.max_response_bytes, config.max_worker_bytes)
    return config.selector_timeout, config.parse_timeout, *sizes


async def fail(check: Check, error: CheckFailedError, workers: Workers) -> None:
    """The latest hop could not be read. Its digest tells later checks if the finding is the same."""
    index, hop, directive = len(check.hops) - 1, check.hops[-1], check.stored.directive
    cause = error.cause
    if cause is Cause.EXTRACT_FAILED and index < directive.last_hop:
        cause = Cause.FOLLOW_FAILED
    limits = _limits(workers.config) if cause is Cause.BLOCKED else ()
    check.failure = Failure(cause, error.detail, hop.url, index, limits=limits)
    if hop.digest is None and cause in BROKEN_SELECTOR:
        try:
            check.hops[index] = replace(hop, digest=await workers.run(digest_failed_hop, [hop], directive))
        except LoginPageError as login_page:
            check.failure = Failure(login_page.cause, login_page.detail, hop.url, index)
        except CheckFailedError:
            pass


async def _under_current_rules(stored: StoredDirective, workers: Workers) -> StoredDirective:
    """Read the baseline's snapshots again, so that an upgrade taints nothing and shifts no value."""

    async def again(hop: Hop, index: int, is_last: bool) -> Hop:
        if hop.followed and not (stored.directive.spider or stored.directive.key_column):
            with suppress(CheckFailedError):  # a newer release that was listed all along is no news
                followed, _ = await workers.run(read_link, [hop], stored.directive, index)
                hop = replace(hop, followed=dataclasses.replace(hop.followed, later=followed.later))
        if hop.digest is not None:
            with suppress(CheckFailedError):  # it will count as changed, which is the safe side
                found = await workers.run(digests_of, [hop], stored.directive, is_last)
                return replace(hop, digest=found.content, left_out=found.left_out * is_last)
        return hop

    state, last = stored.state, stored.directive.last_hop
    baseline = tuple([await again(hop, index, index == last) for index, hop in enumerate(state.baseline)])
    findings, failed = dict(state.findings), state.last_failed_run
    failure = failed.failure if failed else None
    if failed and failure and failure.cause in BROKEN_SELECTOR and failure.hop < len(failed.hops):
        broken = await again(failed.hops[failure.hop], failure.hop, False)
        findings[failure.cause] = fingerprint(content_of(broken))
    if state.values and baseline and not (stored.directive.spider or stored.directive.key_column):
        with suppress(CheckFailedError):  # the snapshot has been pruned
            values = await workers.run(read_again, baseline[-1:], stored.directive, state.values)
            state = replace(state, values=values)
    state = replace(state, baseline=baseline, findings=findings, last_failed_run=None, rules=DIGEST_RULES)
    return replace(stored, state=state)
