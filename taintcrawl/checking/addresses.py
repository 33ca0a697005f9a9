"""What two runs of a chain tell about its URLs: whose validators have lied, and where it has moved."""

from dataclasses import replace

from taintcrawl.checking.state import Failure, Hop, Observation, State, StoredDirective, values_differ
from taintcrawl.directives.model import Directive
from taintcrawl.documents.urls import stable_url
from taintcrawl.failures import Cause


def lying_urls(state: State, seen: Observation) -> list[str]:
    """Those whose content, link or value has changed under the same validators. Bytes alone are no lie."""
    return [
        page.url
        for index, (old, new) in enumerate(zip(state.baseline, seen.hops, strict=False))
        if old.snapshot != new.snapshot and _says_otherwise(state, seen, index)
        for earlier, page in zip(old.pages or (old,), new.pages or (new,), strict=False)
        if _was_hidden(earlier, page)
    ]


def _was_hidden(old: Hop, new: Hop) -> bool:
    is_as_before = (old.url, old.validators) == (new.url, new.validators)
    return bool(new.validators) and is_as_before and old.snapshot != new.snapshot


def _says_otherwise(state: State, seen: Observation, index: int) -> bool:
    old, new = state.baseline[index], seen.hops[index]
    if seen.failure and seen.failure.hop == index:
        return seen.failure.cause in (Cause.FOLLOW_FAILED, Cause.EXTRACT_FAILED, Cause.GUARD)
    if (
        old.followed
        and new.followed
        and stable_url(old.followed.link.url) != stable_url(new.followed.link.url)
    ):
        return True
    if state.values:
        return index == len(state.baseline) - 1 and values_differ(state.values, seen.values)
    return old.digest != new.digest and not seen.minor


def new_address(state: State) -> str:
    """Where the landing page was redirected for good when the chain last worked."""
    first = state.baseline[0] if state.baseline else None
    return (first.pages[0] if first.pages else first).moved_to if first else ""


def repair_by_move(stored: StoredDirective, failure: Failure) -> Directive | None:
    """The directive with its new address, once the old one no longer leads there."""
    address = new_address(stored.state)
    is_lost = failure.cause in (Cause.GONE, Cause.UNREACHABLE) and failure.url == stored.directive.src
    return replace(stored.directive, src=address) if address and is_lost else None
