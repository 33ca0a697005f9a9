"""Which of a release's figures are published, and which are held for a person."""

import heapq
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from msgspec.structs import replace

from taintcrawl.checking.figures.model import (
    Change,
    Dataset,
    Doubt,
    Entry,
    Figure,
    Hold,
    Origin,
    Release,
    Row,
)
from taintcrawl.checking.figures.numbers import relative_change
from taintcrawl.checking.figures.reuse import reused_keys
from taintcrawl.directives.model import Directive
from taintcrawl.directives.wikitext import quote
from taintcrawl.identity.labels import is_other_title
from taintcrawl.quantities.marks import label_key
from taintcrawl.quantities.periods import differ_in_length

_LARGEST_SHOWN = 3
_UNSEEN = Entry()
_VANISHED = Hold(Doubt.VANISHED, "it is no longer in the source")


@dataclass(frozen=True, slots=True)
class Settlement:
    """What one release does to a dataset."""

    number: int
    origin: Origin
    entries: dict[str, Entry]  # those that change
    published: list[str]  # the keys that get a new figure
    newly_held: list[str]
    waiting: dict[str, Entry]  # every held key that a person has yet to look at
    summary: str  # such as "2026K1, 348 updated, 2 held"
    remarks: str  # why all are held, or the new keys and the largest changes

    def applied_to(self, dataset: Dataset) -> Dataset:
        origin = self.origin if self.published else dataset.origin
        return Dataset(dataset.entries | self.entries, frozenset(self.waiting), self.number, origin)

    def headline(self, name: str) -> str:
        return "; ".join(filter(None, (f"{name}: {self.summary}", self.remarks)))


def settle(directive: Directive, dataset: Dataset, release: Release, stale: str | None) -> Settlement:
    """`stale` is a reason to take the release for an older one than the last."""
    old, number = dataset.entries, dataset.releases + 1
    limit = None if directive.max_change is None else Decimal(repr(directive.max_change))
    age = _seconds_later(directive, dataset.origin, release.origin)
    stale = stale or ("the file is dated before the last release" if age < 0 else None)
    fresh: dict[str, Figure] = {}
    revised: dict[str, Figure | None] = {}
    holds = dict.fromkeys((key for key in old if key not in release.rows), _VANISHED)
    reused = reused_keys(old, release.rows)
    for key, row in release.rows.items():
        entry, figure = old.get(key, _UNSEEN), _figure_of(row)
        shown, standing = entry.figure, entry.hold
        if figure and shown and figure.is_same(shown) and _has_same_unit(figure, shown):
            if _has_revised_previous(entry, row, limit):
                revised[key] = row.previous
            continue  # it has passed before, or a person has accepted it
        if row.hold:
            holds[key] = row.hold
        elif figure and shown and (reason := reused.get(key) or _doubt(shown, figure, limit)):
            holds[key] = Hold(Doubt.DOUBTFUL, reason, figure)
        elif figure and standing and age <= 0 and _is_held_as_stale(standing, figure):
            holds[key] = standing  # the chain has led to the same old file again
        elif figure:
            fresh[key] = figure
    objection = stale or next(_objections(directive, dataset, release, holds), None)
    if objection:
        holds |= {
            key: Hold(Doubt.STALE if stale else Doubt.DOUBTFUL, objection, figure)
            for key, figure in fresh.items()
        }
        fresh, revised = {}, {}

    continues = dataset.origin is None or dataset.origin.selection == release.origin.selection
    entries, newly_held = {}, []
    for key, figure in fresh.items():
        entry = old.get(key, _UNSEEN) if continues else _UNSEEN
        entries[key] = publish(
            entry, replace(figure, release=number), release.rows[key].label, release.rows[key].previous
        )
    for key, hold in holds.items():
        entry = old.get(key) or Entry(release.rows[key].label)
        if not (entry.hold and entry.hold.is_same(hold)):
            if hold.figure:
                row, held = release.rows[key], replace(hold.figure, release=number)
                hold = Hold(hold.doubt, hold.reason, held, row.previous, row.label)
            entries[key] = replace(entry, hold=hold)
            newly_held.append(key)
    for key, entry in old.items():
        if entry.hold and key not in holds and key not in fresh:
            entries[key] = replace(entry, hold=None)
    for key, previous in revised.items():
        entries[key] = replace(entries.get(key) or old[key], previous=previous)
    listed = dataset.waiting.union(newly_held)
    waiting = {key: entries.get(key) or old[key] for key in sorted(holds) if key in listed}
    published = {key: entries[key] for key in fresh}
    remarks = f"all are held, because {objection}" if objection and waiting else _remarks(published, dataset)
    summary = summarise(published, waiting, is_first=not dataset.releases)
    return Settlement(number, release.origin, entries, list(fresh), newly_held, waiting, summary, remarks)


def publish(entry: Entry, figure: Figure, label: str, previous: Figure | None = None) -> Entry:
    """The entry once pages show this figure. `previous` is the period before, by the same release."""
    shown = entry.figure
    change = change_between(shown, figure)
    previous = previous or {Change.REVISION: entry.previous, Change.OLDER_PERIOD: None}.get(change, shown)
    if previous and not _has_same_unit(figure, previous):
        previous = None
    return Entry(label, figure, change, shown, previous)


def change_between(old: Figure | None, new: Figure) -> Change:
    if old is None:
        return Change.NEW_KEY
    if not (old.period_end and new.period_end):
        return Change.CHANGED
    if (old.period_start, old.period_end) == (new.period_start, new.period_end):
        return Change.REVISION
    return Change.NEW_PERIOD if new.period_end >= old.period_end else Change.OLDER_PERIOD


def summarise(published: Mapping[str, Entry], held: Mapping[str, Entry], *, is_first: bool = False) -> str:
    """Such as "2026K1, 348 updated, 2 held" or "2025K4, 3 revised"."""
    figures = [entry.figure for entry in published.values()]
    figures = figures or [entry.hold.figure for entry in held.values() if entry.hold]
    periods = Counter(figure.period for figure in figures if figure)
    words = {
        Change.NEW_KEY: "read" if is_first else "new",
        Change.REVISION: "revised",
        Change.OLDER_PERIOD: "set back",
    }
    counts = Counter(words.get(entry.change, "updated") for entry in published.values())
    counts["held"] = len(held)
    parts = [
        *(period for period, _ in periods.most_common(1)),
        *(
            f"{counts[word]:,} {word}"
            for word in ("read", "updated", "revised", "set back", "new", "held")
            if counts[word]
        ),
    ]
    return ", ".join(filter(None, parts))


def named(key: str, entry: Entry) -> str:
    return f"{key} {entry.label[:60]}".strip()


def _figure_of(row: Row) -> Figure | None:
    return row.hold.figure if row.hold else row.figure


def _has_revised_previous(entry: Entry, row: Row, limit: Decimal | None) -> bool:
    old, new = entry.previous, row.previous
    if not (new and entry.figure and _has_same_unit(new, entry.figure)):
        return False
    return old is None or not (old.is_same(new) or _doubt(old, new, limit))


def _seconds_later(directive: Directive, old: Origin | None, new: Origin) -> float:
    """0 if it cannot be told. A printed date compares across releases; Last-Modified only for one URL."""
    if old and old.released_at and new.released_at and (directive.date or old.url == new.url):
        return new.released_at - old.released_at
    return 0


def _is_held_as_stale(hold: Hold, figure: Figure) -> bool:
    return hold.doubt is Doubt.STALE and hold.figure is not None and hold.figure.is_same(figure)


def _other_unit(old: Figure, new: Figure) -> str | None:
    return (
        None if _has_same_unit(old, new) else f"the unit was {quote(old.unit)} and is now {quote(new.unit)}"
    )


def _doubt(old: Figure, new: Figure, limit: Decimal | None) -> str | None:
    if reason := _other_unit(old, new):
        return reason
    if new.period_end < old.period_end:
        return f"its period has gone back from {quote(old.period)} to {quote(new.period or 'none')}"
    if differ_in_length((old.period_start, old.period_end), (new.period_start, new.period_end)):
        return (
            f"its period was {quote(old.period)} and is now {quote(new.period)}, which is of another length"
        )
    if old.text == new.text and old.number and new.number and Decimal(old.number) != Decimal(new.number):
        return f"{quote(new.text)} was read as {old.number} and is now {new.number}: check the decimal mark"
    if old.number and not new.number:
        return f"it was the number {quote(old.text)} and is now {quote(new.text)}"
    if limit is None or old.text == new.text:
        return None
    if not (old.number and new.number):
        return f"{quote(old.text)} → {quote(new.text)} cannot be checked against max-change"
    if abs(change := relative_change(old.number, new.number)) <= limit:
        return None
    size = f"{change:+.1%}" if change.is_finite() else "a change from zero"
    return f"{old.text} → {new.text} is {size}, past max-change={(limit * 100).normalize():f}%"


def _objections(
    directive: Directive, dataset: Dataset, release: Release, holds: Mapping[str, Hold]
) -> Iterator[str]:
    if directive.count is not None and len(release.rows) != directive.count:
        yield f"count={directive.count}, but there are {len(release.rows):,} keys"
    for key in filter(release.rows.__contains__, holds):
        entry, figure = dataset.entries.get(key, _UNSEEN), _figure_of(release.rows[key])
        # A key that comes back after a gap may have missed a change that was accepted meanwhile.
        is_back = entry.hold and not entry.hold.figure
        if entry.figure and figure and not is_back and (reason := _other_unit(entry.figure, figure)):
            yield reason
    before, after = dataset.origin, release.origin
    if before and before.selection == after.selection:
        if is_other_title(before.title, after.title):
            yield f"the table is titled {quote(after.title)}, and no longer {quote(before.title)}"
        for label in set(after.loose_labels) - set(before.loose_labels):
            yield f"the directive's labels now fit {quote(label)}, which may be another series"
    # Keys that are known to have gone, or that never had a figure, say nothing about this release.
    live = [
        key
        for key, entry in dataset.entries.items()
        if entry.figure and (key in dataset.waiting or not entry.hold or entry.hold.figure)
    ]
    if not live:
        live = [key for key, row in release.rows.items() if _figure_of(row)]
    if 2 * len(failed := [key for key in live if key in holds]) > len(live):
        yield f"{len(failed):,} of {len(live):,} keys fail ({failed[0]}: {holds[failed[0]].reason})"


def _has_same_unit(one: Figure, other: Figure) -> bool:
    if one.unit == other.unit:
        return True
    return _plain_unit(one.unit, one.period, one.period_end) == _plain_unit(
        other.unit, other.period, other.period_end
    )


@lru_cache(maxsize=1024)
def _plain_unit(unit: str, period: str, period_end: str) -> str:
    """A heading such as "2026, thousands" names the figure's own period beside its unit."""
    return label_key(unit.replace(period, "").replace(period_end[:4], ""))


def _remarks(published: Mapping[str, Entry], dataset: Dataset) -> str:
    moves = (
        (abs(change), change, key)
        for key, entry in published.items()
        if entry.figure and entry.replaced and entry.figure.number and entry.replaced.number
        if (change := relative_change(entry.replaced.number, entry.figure.number)) and change.is_finite()
    )
    largest = [
        f"{named(key, published[key])} {change:+.1%}"
        for _, change, key in heapq.nlargest(_LARGEST_SHOWN, moves)
    ]
    new = [key for key, entry in published.items() if entry.change is Change.NEW_KEY and dataset.releases]
    shown = [named(key, published[key]) for key in new[:_LARGEST_SHOWN]] + ["…"] * (len(new) > _LARGEST_SHOWN)
    parts = (("new keys", shown), ("largest changes", largest))
    return "; ".join(f"{what}: {', '.join(texts)}" for what, texts in parts if texts)
