"""The stage between reading a dataset and judging its check. It needs the stored figures."""

import dataclasses

from msgspec.structs import replace

from taintcrawl.checking.guards import rules_of
from taintcrawl.checking.model import Cause
from taintcrawl.checking.recency import date_of
from taintcrawl.checking.stages import Check
from taintcrawl.checking.state import HeldKeys
from taintcrawl.checking.verdict import fingerprint, objection_to
from taintcrawl.figures.releases import Dataset, Release
from taintcrawl.figures.settling import Settlement, named, settle

_KEYS_LISTED = 500
_KEYS_IN_DETAIL = 3


def settle_check(check: Check, dataset: Dataset) -> Settlement | None:
    """Decide each key, and leave in the check what its verdict needs. None for a transient error.

    A directive's state holds only a summary and a token, so an unchanged dataset costs no more than a value.
    """
    assert check.release and check.values
    state, directive, hop = check.stored.state, check.stored.directive, check.hops[-1]
    token = fingerprint(hop.snapshot, dataset.releases)
    check.values = dataclasses.replace(check.values, release=token)
    seen = check.observation()
    origin = replace(
        check.release.origin,
        url=hop.url,
        snapshot=hop.snapshot,
        content_type=hop.content_type,
        released_at=date_of(seen),
    )
    stale = objection_to(check.stored, seen)
    if stale and stale.cause is Cause.UNREACHABLE:
        return None
    if check.last_release:
        dataset = _with_figures_of(check.last_release, dataset)
    release = replace(check.release, origin=origin)
    result = settle(directive, dataset, release, rules_of(directive), stale.detail if stale else None)
    headline = f"{directive.name}: {result.summary}"
    if result.published or not (state.values and state.values.release):
        check.values = dataclasses.replace(check.values, items=(headline.removesuffix(": "),))
    else:
        check.values = dataclasses.replace(
            check.values, items=state.values.items, release=state.values.release
        )
    if result.newly_held:
        waiting = list(result.waiting.items())
        lines = [
            f"{named(key, entry)}: {entry.hold.reason}" for key, entry in waiting[:_KEYS_LISTED] if entry.hold
        ]
        reasons = lines[:_KEYS_IN_DETAIL] + ["…"] * (len(lines) > _KEYS_IN_DETAIL)
        detail = f"{headline} ({'; '.join(reasons)})" if result.published or not result.remarks else headline
        check.held_keys = HeldKeys("; ".join(filter(None, (detail, result.remarks))), tuple(lines))
    return result


def _with_figures_of(release: Release, dataset: Dataset) -> Dataset:
    """Stored figures take their labels and witnesses from the release that was read again."""
    entries = dict(dataset.entries)
    for key, row in release.rows.items():
        entry = entries.get(key)
        if entry and entry.figure and row.figure and row.figure.text == entry.figure.text and not entry.hold:
            figure = replace(row.figure, place=entry.figure.place, release=entry.figure.release)
            entries[key] = replace(entry, figure=figure)
    return replace(dataset, entries=entries)
