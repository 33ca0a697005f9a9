"""Which cell of a table an author means. Each row and column is weighed by how well the sentence names it."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache, cached_property, lru_cache
from math import log
from typing import NamedTuple

from taintcrawl.documents.tables.cell import Cell
from taintcrawl.documents.tables.columns import Role
from taintcrawl.documents.tables.model import Table
from taintcrawl.figures.mentions import Mentions, Zone, keyed_words, word_key
from taintcrawl.quantities.cells import is_period
from taintcrawl.quantities.dating import Dating
from taintcrawl.quantities.numbers import read_number, shared_mark
from taintcrawl.quantities.periods import Period
from taintcrawl.quantities.quotes import Quote
from taintcrawl.quantities.units import Unit, multipliers_in, power_of, read_unit, unit_beside
from taintcrawl.quantities.words import listed

_UNSAID = frozenset(map(word_key, listed("quoting", "unsaid")))
_MARGINS = frozenset(map(word_key, listed("quoting", "margins")))
_BESIDE = 30  # characters
_HALF_NAMED = 0.5
_CODE = re.compile(r"[A-Z\d_.-]{1,8}")
_POWERS = (0, 2, 3, 6, 9)


class Naming(NamedTuple):
    """How a sentence names one row or column. Each part is summed over its labels."""

    own: float = 0  # the share of a label's telling words that stand in the figure's clause
    shared: float = 0
    other: float = 0
    context: float = 0
    rarity: float = 0  # that share, times how few rows have the label
    beside: float = 0  # the share that stands within a few words of the figure
    whole: float = 0  # labels whose words all stand in the sentence
    unnamed: float = 0  # labels of which no word stands anywhere
    unsaid: float = 0  # labels such as "Total"
    margin: float = 0  # labels such as "confidence interval", which the sentence does not name
    displaced: float = 0  # labels that it does not name, while it names another in their place
    eclipsed: float = 0  # labels of which it has a stray word, while it names another in their place
    own_period: float = 0
    shared_period: float = 0
    other_period: float = 0  # it is named, for another figure
    context_period: float = 0
    wrong_period: float = 0  # the sentence names others of this table, or only others


class _Label(NamedTuple):
    words: dict[str, float]  # each with its share of what tells the label from the others
    rarity: float
    is_unsaid: bool
    initials: str


class Axis:
    """The rows or the columns of a table, with what their labels say."""

    def __init__(self, labels: Sequence[tuple[str, ...]], datings: Sequence[Dating | None]) -> None:
        self.periods = [each.label.period if each and each.label else None for each in datings]
        self._known = set(self.periods) - {None}
        self.period_count = len(self._known)
        self.labels = [tuple(dict.fromkeys(filter(_is_worded, each))) for each in labels]
        self._kinds = set(zip(self.labels, self.periods, strict=True))
        self._depths = defaultdict[str, set[int]](set)  # counted from a row's last label
        for each in set(self.labels):
            for depth, label in enumerate(reversed(each)):
                self._depths[label].add(depth)
        counts = Counter(label for each in self.labels for label in each)
        words = {label: _words_of(label) for label in counts}
        having = Counter[str]()
        for label, count in counts.items():
            having.update(dict.fromkeys(words[label], count))
        size = len(labels) + 1
        self._read = {}
        for label, count in counts.items():
            weights = {word: log(size / min(having[word], size - 1)) + 0.1 for word in words[label]}
            shares = {word: weight / sum(weights.values()) for word, weight in weights.items()}
            self._read[label] = _Label(
                shares,
                log(size / count),
                not shares.keys() - _UNSAID,
                "".join(key[0] for key, _ in keyed_words(label)),
            )
        self.vocabulary = frozenset(having)

    def words_at(self, position: int) -> set[str]:
        return {word for label in self.labels[position] for word in self._read[label].words}

    def rarest_words(self, labels: Sequence[str]) -> set[str]:
        read = (self._read[label] for label in labels if label in self._read)
        return next((set(each.words) for each in sorted(read, key=lambda each: -each.rarity)), set())

    def without_strangers(self, mentions: Mentions) -> Mentions:
        """In a sentence that names another row, "World Bank" does not name the row "World"."""
        strangers = [
            name
            for name in mentions.names
            if len(name) > 1
            and name & self.vocabulary
            and not any(name <= each.words.keys() for each in self._read.values())
        ]
        if not strangers:
            return mentions
        words = {
            word: each for word, each in mentions.words.items() if not any(word in name for name in strangers)
        }
        said = {word for word, each in words.items() if each.zone is not Zone.CONTEXT}
        depths = {
            depth
            for label, each in self._read.items()
            if each.words.keys() & mentions.words.keys() - words.keys()
            for depth in self._depths[label]
        }
        names_another = any(
            each.words.keys() <= said and not each.is_unsaid and depths & self._depths[label]
            for label, each in self._read.items()
        )
        return mentions._replace(words=words) if names_another else mentions

    def namings(self, mentions: Mentions) -> list[Naming]:
        by_label = {label: _label_naming(each, mentions) for label, each in self._read.items()}
        by_period = {each: self._period_naming(each, mentions) for each in self._known if each}
        named = {
            label for label, each in by_label.items() if each.own > 0.99 and not self._read[label].is_unsaid
        }
        taken = {depth for label in named for depth in self._depths[label]}

        @cache
        def of_labels(labels: tuple[str, ...]) -> list[Naming]:
            parts = []
            for depth, label in enumerate(reversed(labels)):
                naming, read = by_label[label], self._read[label]
                if depth in taken and not (naming.own or naming.shared or naming.other):
                    naming = naming._replace(displaced=1)
                elif depth in taken and naming.own + naming.shared + naming.other < _HALF_NAMED:
                    naming = naming._replace(eclipsed=1)
                elif naming.context > 0.99 and read.words.keys() <= mentions.subject:
                    naming = Naming(own=1, rarity=read.rarity, whole=1)
                parts.append(naming)
            return parts

        combined = {}
        for labels, period in self._kinds:
            parts = [*of_labels(labels), *([by_period[period]] if period else [])]
            combined[labels, period] = parts[0] if len(parts) == 1 else _sum(tuple(parts))
        return [combined[key] for key in zip(self.labels, self.periods, strict=True)]

    def _period_naming(self, period: Period, mentions: Mentions) -> Naming:
        zones = [each.zone for named, each in mentions.periods.items() if _is_named_by(period, named)]
        nearest = min((each.zone for each in mentions.periods.values()), default=Zone.CONTEXT)
        zone = min(zones, default=None)
        return Naming(
            own_period=zone is Zone.OWN,
            shared_period=zone is Zone.SHARED,
            other_period=zone is Zone.OTHER,
            context_period=zone is Zone.CONTEXT,
            wrong_period=nearest < Zone.OTHER and (zone is None or zone is Zone.CONTEXT),
        )


@lru_cache(maxsize=4096)
def _sum(parts: tuple[Naming, ...]) -> Naming:
    return Naming(*map(sum, zip(Naming(), *parts, strict=True)))


def _is_named_by(period: Period, named: Period) -> bool:
    """A year names the financial year that ends in it, and a day the year that it falls in."""
    if period.frequency == 6:
        return named.first.year == period.first.year or named.last.year == period.last.year
    if period.frequency == 5 and named.frequency == 5:
        is_split = period.first.year != period.last.year or named.first.year != named.last.year
        return period.last.year == named.last.year or (is_split and period.first.year == named.first.year)
    is_end_of_range = named.frequency == 6 and period.last.year in (named.first.year, named.last.year)
    return is_end_of_range or period == named or (period.first <= named.first and named.last <= period.last)


def _is_worded(label: str) -> bool:
    return bool(label) and not is_period(label) and bool(_words_of(label))


@lru_cache(maxsize=65_536)
def _words_of(label: str) -> frozenset[str]:
    return frozenset(key for key, _ in keyed_words(label) if not re.fullmatch(r"(?:19|20)\d\d", key))


@cache
def _unnamed(is_unsaid: bool, is_margin: bool) -> Naming:
    return Naming(unnamed=not is_unsaid, unsaid=is_unsaid, margin=is_margin)


def _label_naming(label: _Label, mentions: Mentions) -> Naming:
    if label.words.keys().isdisjoint(mentions.words) and label.initials not in mentions.initials:
        return _unnamed(label.is_unsaid, not _MARGINS.isdisjoint(label.words))
    shares, beside, quote = [0.0] * len(Zone), 0.0, mentions.quote
    for word, share in label.words.items():
        if mention := mentions.initials.get(label.initials) or mentions.words.get(word):
            shares[mention.zone] += share
            is_beside = quote.start - _BESIDE < mention.position < quote.end + _BESIDE
            beside += share * (is_beside and mention.zone is Zone.OWN)
    said = sum(shares[: Zone.CONTEXT])
    return Naming(
        own=shares[Zone.OWN],
        shared=shares[Zone.SHARED],
        other=shares[Zone.OTHER],
        context=shares[Zone.CONTEXT],
        rarity=label.rarity * (shares[Zone.OWN] + shares[Zone.SHARED]),
        beside=beside,
        margin=not said and not _MARGINS.isdisjoint(label.words),
        whole=said > 0.99,
        unsaid=label.is_unsaid and not said,
    )


class QuotedTable:
    """A table, made ready for sentences to be matched against it."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.value_columns = [at for at, each in enumerate(table.columns) if each.role is Role.VALUE]
        self._units: dict[tuple[tuple[str, ...], int], Unit] = {}

    @cached_property
    def rows(self) -> Axis:
        table = self.table
        places = [at for at, each in enumerate(table.label_columns) if each.role.names_row]
        labels = [[*row.groups, *(row.labels[at] for at in places)] for row in table.rows]
        # A code beside a name says nothing more.
        named = [tuple([text for text in each if not _CODE.fullmatch(text)] or each) for each in labels]
        return Axis(named, [table.row_dating(at) for at in range(len(labels))])

    @cached_property
    def columns(self) -> Axis:
        table = self.table
        is_cube = table.grid.value_column is not None
        labels = [() if is_cube or each.role is not Role.VALUE else each.headings for each in table.columns]
        return Axis(labels, [table.column_dating(at) for at in range(len(labels))])

    @cached_property
    def has_percentages(self) -> bool:
        return any("%" in read_unit(text) for each in self.table.columns for text in each.headings)

    @cached_property
    def signed_columns(self) -> frozenset[int]:
        return frozenset(column for (_, column), number in self.numbers.items() if number < 0)

    @cached_property
    def caption_words(self) -> frozenset[str]:
        return frozenset[str]().union(*map(_words_of, self.table.titles))

    @cached_property
    def title_words(self) -> frozenset[str]:
        headings = (text for each in self.table.label_columns for text in each.headings)
        return self.caption_words.union(*map(_words_of, headings))

    @cached_property
    def numbers(self) -> dict[tuple[int, int], Decimal]:
        table, found = self.table, {}
        for column in self.value_columns:
            texts = (
                table.value_text(row, column) and table.text(row, column) for row in range(len(table.rows))
            )
            readings = list(map(read_number, texts))
            mark = shared_mark(readings) or "."
            for row, each in enumerate(readings):
                if each and not table.doubt(row, column):
                    stored = table.number(row, column)
                    found[row, column] = (
                        each.get(mark, next(iter(each.values()))) if stored is None else stored
                    )
        return found

    @cached_property
    def _by_size(self) -> tuple[list[float], list[tuple[int, int]]]:
        ranked = sorted((abs(float(number)), place) for place, number in self.numbers.items())
        return [size for size, _ in ranked], [place for _, place in ranked]

    def unit(self, row: int, column: int) -> Unit:
        table = self.table
        text = table.raw_text(row, column)
        own = (
            unit_beside(re.sub(r"[\d.,]", " ", text)) if not text[-1:].isdecimal() or text[0] > "9" else None
        )
        key = (*table.rows[row].groups, *self.rows.labels[row]), column
        if key not in self._units:
            self._units[key] = read_unit(Cell(table, row, column).unit)
        # The multiplier of "5.6 million" is part of its number already.
        return (
            self._units[key] - multipliers_in(self._units[key]) | own - multipliers_in(own)
            if own
            else self._units[key]
        )

    def amounts(self, place: tuple[int, int], quote: Quote) -> Iterator[Decimal]:
        """The cell's number in each way in which the author may have counted it."""
        number, unit = self.numbers[place], self.unit(*place)
        yield number.scaleb(power_of(unit))
        if power_of(unit) and not quote.power:
            yield number  # as in a table of the author's own, under the same heading
        if quote.is_percent and not unit and abs(number) <= 1:
            yield number.scaleb(2)

    def fits(self, place: tuple[int, int], quote: Quote) -> bool:
        return any(
            quote.fits(each, is_signed=place[1] in self.signed_columns) for each in self.amounts(place, quote)
        )

    def near(self, quote: Quote, share: float) -> set[tuple[int, int]]:
        """The cells whose size, under some multiplier, is within this share of the quote."""
        sizes, places = self._by_size
        found: set[tuple[int, int]] = set()
        for reading in quote.readings:
            for power in _POWERS:
                size = abs(float(reading)) * 10.0 ** (quote.power - power)
                found.update(
                    places[bisect_left(sizes, size * (1 - share)) : bisect_right(sizes, size * (1 + share))]
                )
        return found
