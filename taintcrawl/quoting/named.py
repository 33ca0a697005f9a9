"""The figures that go by one name: those of a dataset, or the one value of another directive."""

from bisect import bisect_right
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from urllib.parse import quote

from msgspec.structs import replace

from taintcrawl.checking.model import Cause
from taintcrawl.checking.state import StoredDirective
from taintcrawl.directives.figure_calls import plain_key
from taintcrawl.directives.spelling import EXACT
from taintcrawl.figures.model import Figure
from taintcrawl.figures.order import days_of
from taintcrawl.figures.releases import Doubt, Entry, Origin
from taintcrawl.figures.showing import amount_of
from taintcrawl.quantities.periods import Period, read_period


@dataclass(frozen=True, slots=True)
class Fault:
    cause: Cause | None  # None if time may mend it, so that it opens no taint
    detail: str


@dataclass
class Named:
    """Those of a directive without key= are under the empty key."""

    name: str
    dataset: StoredDirective | None
    singles: list[StoredDirective]
    has_releases: bool
    entries: dict[str, Entry] = field(default_factory=dict)
    origins: dict[int, Origin] = field(default_factory=dict)
    waiting: dict[str, int] = field(default_factory=dict)  # the open taint that holds a key
    reading: int = 0  # of a directive without key=
    _sizes: dict[str, list[Decimal]] = field(default_factory=dict, init=False, repr=False, compare=False)

    def stored_key(self, key: str) -> str:
        """A page has composed letters, and a source may not."""
        return key if key in self.entries else self._decomposed.get(key, key)

    @cached_property
    def _decomposed(self) -> dict[str, str]:
        return {plain_key(key): key for key in self.entries if not key.isascii()}

    def fault(self, key: str | None) -> Fault | None:
        """None for a key stands for all of them."""
        is_dataset = self.dataset or self.has_releases
        if key and self.has_releases and self.stored_key(key) not in self.entries:
            return Fault(Cause.MISSING_PARAMETER, f"the dataset {self.name} has no key {key!r}")
        if key != "" and self.singles and not is_dataset:
            return Fault(Cause.BAD_DIRECTIVE, f"{self.name} has no key=, so FIGURE takes no key")
        if key == "" and is_dataset and not self.singles:
            return Fault(Cause.BAD_DIRECTIVE, f"{self.name} is a dataset, so FIGURE needs a key")
        if key == "" and len(self.singles) > 1:
            pages = ", ".join(sorted({each.page for each in self.singles})[:5])
            return Fault(
                Cause.BAD_DIRECTIVE, f"{len(self.singles)} directives are named {self.name} ({pages})"
            )
        return None if is_dataset or self.singles else Fault(None, f"no directive is named {self.name}")

    def passed_over(self, key: str | None) -> str:
        """Why the key is held, if no open taint lists it."""
        entry = self.entries.get(key := self.stored_key(key or ""))
        return entry.hold.reason if entry and entry.hold and key not in self.waiting else ""

    def readers(self, key: str | None) -> list[StoredDirective]:
        return self.singles if key == "" else [self.dataset] if self.dataset else []

    def origin(self, entry: Entry) -> Origin:
        assert entry.figure
        return self.origins[entry.figure.release]

    def path(self, key: str | None) -> str:
        """Of its evidence in the web interface."""
        if key == "":
            return f"/readings/{self.reading}"
        return f"/datasets/{quote(self.name)}" + (f"/figure?key={quote(key, safe='')}" if key else "")

    @cached_property
    def present_keys(self) -> list[str]:
        """Without those that the source has dropped, once a person has seen that."""
        return [
            key
            for key, entry in sorted(self.entries.items())
            if key and (key in self.waiting or not entry.hold or entry.hold.doubt is not Doubt.VANISHED)
            if entry.figure or key in self.waiting
        ]

    def entry_at(self, key: str, period: str) -> Entry | None:
        """With the figure for that period of the key's series, or its newest. None if there is none."""
        entry = self.entries.get(self.stored_key(key))
        if not (entry and entry.figure and period):
            return entry if entry and entry.figure else None
        label, series = read_period(period), series_of(entry)
        for index, figure in enumerate(series):
            if label and any(_is_for(figure, each) for each in label.readings if each):
                return Entry(entry.label, figure, previous=series[index - 1] if index else None)
        return None

    def has_series(self, key: str) -> bool:
        """Whether the key's earlier periods have been read. That waits until a page asks for them."""
        entry = self.entries.get(self.stored_key(key))
        return not key or bool(entry and entry.series)

    @cached_property
    def has_all_series(self) -> bool:
        return all(map(self.has_series, self.present_keys))

    def rank(self, figure: Figure, period: str) -> int | None:
        """From the largest. Equal figures share a rank. None for no number, or if the others are unknown."""
        if not figure.number or (period and not self.has_all_series):
            return None
        if period not in self._sizes:
            entries = (self.entry_at(key, period) for key in self.present_keys)
            sizes = (full_size(each.figure) for each in entries if each and each.figure)
            self._sizes[period] = sorted(size for size in sizes if size is not None)
        return len(self._sizes[period]) - bisect_right(self._sizes[period], full_size(figure) or 0) + 1


def series_of(entry: Entry) -> list[Figure]:
    """A key's figures, oldest first."""
    series = (each for each in (entry.previous, *entry.series, entry.figure) if each)
    known = {each.period_end: each for each in series}
    release = entry.figure.release if entry.figure else 0  # which is the evidence for them all
    return [replace(known[end], release=release) for end in sorted(known)]


def full_size(figure: Figure) -> Decimal | None:
    """With its source's multiplier. A percentage stays the number that was published."""
    amount = amount_of(figure)
    return amount.number.scaleb(max(amount.power, 0), EXACT) if amount else None


def _is_for(figure: Figure, period: Period) -> bool:
    """A witness has only its last day."""
    first, last = days_of(period)
    return figure.period_end == last and figure.period_start in (first, "")
