"""The stage that weighs a change: is it minor, and does it meet the directive's conditions?"""

import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

from taintcrawl.checking.changes.conditions import rule_on_values
from taintcrawl.checking.changes.diffs import summarise_noise
from taintcrawl.checking.changes.learning import learn
from taintcrawl.checking.changes.minor import Weighed, weigh_change
from taintcrawl.checking.changes.straying import may_stray, why_strayed
from taintcrawl.checking.model import Extraction
from taintcrawl.checking.state import Hop, Part, StoredDirective
from taintcrawl.documents.urls import stable_url

T = TypeVar("T")


class Runner(Protocol):
    async def run(self, function: Callable[..., T], documents: Sequence[Hop], *arguments: Any) -> T: ...


class Weight(NamedTuple):
    summary: str | None = None
    minor: str | None = None  # why it is too small to taint or alert for
    varying: tuple[Part, ...] = ()


async def weigh_values(stored: StoredDirective, new: Extraction, workers: Runner) -> Weight:
    old = stored.state.values
    ruling = await workers.run(rule_on_values, [], stored.directive, old.items if old else (), new.items)
    if ruling.is_met or stored.directive.digest_page:
        return Weight(ruling.note if ruling.is_met else None)
    return Weight(minor=ruling.note)


async def weigh_hops(
    stored: StoredDirective, hops: Sequence[Hop], first_look: Sequence[Hop], workers: Runner
) -> Weight:
    """`first_look` is what a recheck is checking."""
    directive, baseline, now = stored.directive, stored.state.baseline, time.time()
    if len(baseline) != len(hops):
        return Weight()

    async def weigh(old: Hop, new: Hop, index: int) -> Weighed:
        return await workers.run(weigh_change, [old, new], directive, index, index == len(hops) - 1, now)

    if any(map(may_stray, directive.ignores)):
        for index, (old, new) in enumerate(zip(baseline, hops, strict=True)):
            is_last = index == len(hops) - 1
            if old.snapshot != new.snapshot and (
                why := await workers.run(why_strayed, [old, new], directive, is_last)
            ):
                return Weight(why)

    changes, restless = [], set[str]()
    for index, (old, new) in enumerate(zip(baseline, hops, strict=True)):
        if old.digest == new.digest:
            continue
        changes.append(weighed := await weigh(old, new, index))
        first = first_look[index] if index < len(first_look) else None
        if (
            first
            and first.digest not in (old.digest, new.digest, None)
            and weighed.spots
            and not weighed.is_large
        ):
            # Three different values: two alone are a change between the looks, or two servers out of step.
            steps = [await weigh(old, first, index), await weigh(first, new, index)]
            restless |= {spot.key for spot in steps[0].spots} & {spot.key for spot in steps[1].spots}
    if not changes and baseline[-1].differs_in_noise(hops[-1]) and not _has_moved(baseline, hops):
        summary = await workers.run(summarise_noise, [baseline[-1], hops[-1]], directive)
        return Weight(summary, "only hidden text, a relative time or the like changed")
    if not changes:
        has_unmet = directive.has_conditions and not directive.digest_page and _has_moved(baseline, hops)
        return Weight(minor="only the address has changed" if has_unmet else None)

    real = [each for each in changes if not each.is_minor_by_structure]
    reasons = [reason for each in changes for reason in each.reasons]
    varying, is_learned = learn(stored.state.parts, [spot for each in real for spot in each.spots], restless)
    if any(each.is_large for each in real):
        varying, is_learned = tuple(part for part in varying if part.how and part.history), False
    summary = next((each.summary for each in (*real, *changes) if each.summary), None)
    if (is_learned or not real) and (directive.has_conditions or not _has_moved(baseline, hops)):
        reasons += [f"a part that varies by itself ({part.label})" for part in varying[:2]]
        return Weight(
            summary, f"only {' and '.join(dict.fromkeys(reasons)) or 'the layout'} changed", varying
        )
    if met := next((each for each in real if each.ruling.is_met), None):
        return Weight("; ".join(filter(None, (met.ruling.note, met.summary))) or None, None, varying)
    return Weight(summary, real[-1].ruling.note if real else None, varying)


def _has_moved(baseline: Sequence[Hop], hops: Sequence[Hop]) -> bool:
    return any(
        old.url != new.url and stable_url(old.url) != stable_url(new.url)
        for old, new in zip(baseline, hops, strict=True)
    )
