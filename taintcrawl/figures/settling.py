"""Which of a release's figures are published, and which are held for a person."""

import heapq
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from msgspec.structs import replace

from taintcrawl.directives.model import Directive
from taintcrawl.directives.wikitext import quote
from taintcrawl.figures.judging import has_same_unit, is_as_stored, judge_keys
from taintcrawl.figures.model import Figure, Hold, Reason, Rules, Setting
from taintcrawl.figures.moves import past_max_change
from taintcrawl.figures.releases import Change, Dataset, Doubt, Entry, Origin, Release, Row, Withheld
from taintcrawl.figures.reuse import reused_keys
from taintcrawl.quantities.numbers import relative_change

_LARGEST_SHOWN = 3
_UNSEEN = Entry()
_VANISHED = Withheld(Doubt.VANISHED, "it is no longer in the source")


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


def settle(
    directive: Directive, dataset: Dataset, release: Release, rules: Rules, stale: str | None
) -> Settlement:
    """`stale` is a reason to take the release for an older one than the last."""
    old, number = dataset.entries, dataset.releases + 1
    age = _seconds_later(directive, dataset.origin, release.origin)
    stale = stale or ("the file is dated before the last release" if age < 0 else None)
    continues = dataset.origin is None or dataset.origin.selection == release.origin.selection
    doubts = judge_keys(old, release, rules, is_same_selection=continues)
    doubts = (dict(_revised_too_far(old, release, rules)) if continues else {}) | doubts
    fresh, unchanged, holds = _sort_keys(old, release, doubts, is_newer=age > 0)
    if objection := stale or next(_objections(directive, dataset, release, holds, doubts), None):
        doubt = Doubt.STALE if stale else Doubt.DOUBTFUL
        holds |= {key: Withheld(doubt, objection, figure) for key, figure in fresh.items()}
        fresh, unchanged = {}, []

    published = {}
    for key, figure in fresh.items():
        entry, row = old.get(key, _UNSEEN) if continues else _UNSEEN, release.rows[key]
        published[key] = publish(entry, replace(figure, release=number), row.label, row.previous, row.series)
    held = _newly_held(old, release, holds, number)
    entries = {
        key: replace(entry, hold=None) for key, entry in old.items() if entry.hold and key not in holds
    }
    for key in unchanged:
        if (entry := _refreshed(entries.get(key) or old[key], release.rows[key], rules)) != old[key]:
            entries[key] = entry
    entries |= published | held
    listed = dataset.waiting.union(held)
    waiting = {key: entries.get(key) or old[key] for key in sorted(holds) if key in listed}
    remarks = f"all are held, because {objection}" if objection and waiting else _remarks(published, dataset)
    summary = summarise(published, waiting, is_first=not dataset.releases)
    return Settlement(number, release.origin, entries, list(fresh), list(held), waiting, summary, remarks)


def _revised_too_far(old: Mapping[str, Entry], release: Release, rules: Rules) -> Iterator[tuple[str, Hold]]:
    """Pages show the earlier periods of these keys too."""
    for key, row in release.rows.items():
        known = {each.period_end: each for each in old[key].series} if row.series and key in old else {}
        for figure in row.series[:-1] if known else ():
            if (was := known.get(figure.period_end)) and (hold := past_max_change(was, figure, rules)):
                yield key, Hold(hold.reason, f"{hold.detail}, for {figure.period}")


def _joined(old: tuple[Figure, ...], new: tuple[Figure, ...]) -> tuple[Figure, ...]:
    """A period stays when it leaves the source's table, unless the unit has changed."""
    first = new[0] if new else None
    return (
        *(
            each
            for each in old
            if first and each.period_end < first.period_end and has_same_unit(each, first)
        ),
        *new,
    )


def _sort_keys(
    old: Mapping[str, Entry], release: Release, doubts: Mapping[str, Hold], *, is_newer: bool
) -> tuple[dict[str, Figure], list[str], dict[str, Withheld]]:
    """Into those with a new figure that has passed, those that are unchanged, and those that are held."""
    fresh, unchanged = {}, []
    holds = dict.fromkeys((key for key in old if key not in release.rows), _VANISHED)
    reused = reused_keys(old, release.rows)
    for key, row in release.rows.items():
        entry, figure = old.get(key, _UNSEEN), row.hold.figure if row.hold else row.figure
        shown, standing = entry.figure, entry.hold
        if key in doubts:
            holds[key] = Withheld(Doubt.DOUBTFUL, f"it {doubts[key].detail}", figure)
        elif figure and shown and figure.is_same(shown) and has_same_unit(figure, shown):
            unchanged.append(key)  # it has passed before, or a person has accepted it
        elif row.hold:
            holds[key] = row.hold
        elif key in reused:
            holds[key] = Withheld(Doubt.DOUBTFUL, reused[key], figure)
        elif figure and standing and _still_stands(standing, shown, figure, is_newer=is_newer):
            holds[key] = standing
        elif figure:
            fresh[key] = figure
    return fresh, unchanged, holds


def _still_stands(hold: Withheld, shown: Figure | None, figure: Figure, *, is_newer: bool) -> bool:
    """The chain has led to the same old file again, or the labels that it was held against are not known."""
    is_unknown = shown is not None and shown.setting is Setting.NONE
    is_same = hold.figure is not None and hold.figure.is_same(figure)
    return is_same and (is_unknown or (hold.doubt is Doubt.STALE and not is_newer))


def _newly_held(
    old: Mapping[str, Entry], release: Release, holds: Mapping[str, Withheld], number: int
) -> dict[str, Entry]:
    entries = {}
    for key, hold in holds.items():
        entry = old.get(key) or Entry(release.rows[key].label)
        if not (entry.hold and entry.hold.is_same(hold)):
            if hold.figure:
                row, held = release.rows[key], replace(hold.figure, release=number)
                hold = Withheld(hold.doubt, hold.reason, held, row.previous, row.label, row.series)
            entries[key] = replace(entry, hold=hold)
    return entries


def _refreshed(entry: Entry, row: Row, rules: Rules) -> Entry:
    """A figure that stays takes this release's labels and witnesses, and its period before."""
    shown, figure, old, new = entry.figure, row.figure, entry.previous, row.previous
    assert shown
    if figure and not is_as_stored(shown, figure):
        entry = replace(entry, figure=replace(figure, place=shown.place, release=shown.release))
    if row.series or entry.series:
        entry = replace(entry, series=_joined(entry.series, row.series))
    if not (new and has_same_unit(new, shown)):
        return entry
    is_doubtful = old and (new.period_end < old.period_end or past_max_change(old, new, rules))
    return entry if is_doubtful or (old and old.is_same(new)) else replace(entry, previous=new)


def publish(
    entry: Entry, figure: Figure, label: str, previous: Figure | None = None, series: tuple[Figure, ...] = ()
) -> Entry:
    """The entry once pages show this figure. `previous` is the period before, by the same release."""
    shown = entry.figure and entry.figure.shown()
    change = change_between(shown, figure)
    previous = previous or {Change.REVISION: entry.previous, Change.OLDER_PERIOD: None}.get(change, shown)
    if previous and not has_same_unit(figure, previous):
        previous = None
    return Entry(label, figure, change, shown, previous, None, _joined(entry.series, series))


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


def _seconds_later(directive: Directive, old: Origin | None, new: Origin) -> float:
    """0 if it cannot be told. A printed date compares across releases; Last-Modified only for one URL."""
    if old and old.released_at and new.released_at and (directive.date or old.url == new.url):
        return new.released_at - old.released_at
    return 0


def _objections(
    directive: Directive,
    dataset: Dataset,
    release: Release,
    holds: Mapping[str, Withheld],
    doubts: Mapping[str, Hold],
) -> Iterator[str]:
    if directive.count is not None and len(release.rows) != directive.count:
        yield f"count={directive.count}, but there are {len(release.rows):,} keys"
    for key, doubt in doubts.items():
        # A key that comes back after a gap may have missed a change that was accepted meanwhile.
        entry, new = dataset.entries.get(key, _UNSEEN), release.rows[key].figure
        if (
            doubt.reason is Reason.UNIT
            and entry.figure
            and new
            and not (entry.hold and not entry.hold.figure)
        ):
            was, now = quote(entry.figure.unit), quote(new.unit)
            yield f"{key} {doubt.detail}" if was == now else f"the unit was {was} and is now {now}"
    # Keys that are known to have gone, or that never had a figure, say nothing about this release.
    live = [
        key
        for key, entry in dataset.entries.items()
        if entry.figure and (key in dataset.waiting or not entry.hold or entry.hold.figure)
    ]
    if not live:
        live = [key for key, row in release.rows.items() if row.figure or (row.hold and row.hold.figure)]
    if 2 * len(failed := [key for key in live if key in holds]) > len(live):
        yield f"{len(failed):,} of {len(live):,} keys fail ({failed[0]}: {holds[failed[0]].reason})"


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
