"""Signs that a chain has not led to the newest release of the same series."""

import re
from datetime import UTC, datetime

from taintcrawl.checking.model import Cause
from taintcrawl.checking.state import Failure, Hop, Observation, State, values_differ
from taintcrawl.documents.urls import stable_url

_YEAR = re.compile(r"(?<![\w:])(?:19|20)\d\d(?!\d)")


def passed_over(baseline: tuple[Hop, ...], hops: tuple[Hop, ...]) -> Failure | None:
    for index, (old, new) in enumerate(zip(baseline, hops, strict=False)):
        if not (old.followed and new.followed and new.followed.later):
            continue
        has_moved = stable_url(old.followed.link.url) != stable_url(new.followed.link.url)
        if has_moved and len(new.followed.later) <= len(old.followed.later):
            continue  # it keeps its distance, as a follow for the release before the newest does
        known = {stable_url(link.url) for link in (old.followed.link, *old.followed.later)}
        for link in new.followed.later:
            if stable_url(link.url) not in known:
                chosen = new.followed.link
                detail = (
                    f'the follow {"now" if has_moved else "still"} takes "{chosen.label or chosen.url}", '
                    f'but "{link.label}" ({link.url}) looks newer. Start the follow with latest: to '
                    "take the newest release, or with fixed: to stay on this one"
                )
                return Failure(Cause.GUARD, detail, new.url, index)
    return None


def date_of(seen: Observation) -> float | None:
    if seen.values is None:
        return None
    return seen.hops[-1].modified if seen.values.released is None else seen.values.released


def comparable_date(state: State, seen: Observation) -> float | None:
    """A printed date compares across releases; Last-Modified only for one URL."""
    if not (state.baseline and seen.values):
        return None
    if seen.values.released is not None or state.baseline[-1].url == seen.hops[-1].url:
        return state.dated
    return None


def older_values(state: State, seen: Observation) -> Failure | None:
    if not values_differ(state.values, seen.values):
        return None
    current, new = comparable_date(state, seen), date_of(seen)
    if current is None or new is None or new >= current:
        return None
    new_day, current_day = (f"{datetime.fromtimestamp(t, UTC):%Y-%m-%d %H:%M}" for t in (new, current))
    return seen.failure_at_end(
        Cause.GUARD, f"the new values are dated {new_day}, the current ones {current_day}"
    )


def older_release(state: State, seen: Observation) -> Failure | None:
    """The links have changed order, and the follow has gone back from a release that is still listed."""
    if not values_differ(state.values, seen.values):
        return None
    for index, (old, new) in enumerate(zip(state.baseline, seen.hops, strict=False)):
        if not (old.followed and new.followed):
            continue
        left, taken = old.followed.link, new.followed.link
        # Without a year, December would look later than the January that follows it.
        is_dated = _YEAR.search(left.url if left.label == taken.label else left.label)
        if is_dated and any(stable_url(link.url) == stable_url(left.url) for link in new.followed.later):
            detail = (
                f'the follow now takes "{taken.label or taken.url}", '
                f'but "{left.label}" ({left.url}), which it took before, looks newer'
            )
            return Failure(Cause.GUARD, detail, new.url, index)
    return None
