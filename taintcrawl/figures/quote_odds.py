"""The odds that a quoted figure is one cell of a table, is a misquote of it, or is not in the table at all.

The weights are logarithms of odds. They were fitted on two thirds of the tables of docs/accuracy.md.
"""

import heapq
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from itertools import product
from math import exp, log
from operator import mul
from typing import NamedTuple

from taintcrawl.figures.mentions import Mentions, Zone, word_key
from taintcrawl.figures.quoted_cells import Axis, Naming, QuotedTable
from taintcrawl.quantities.labels import TOTALS
from taintcrawl.quantities.numbers import last_digit
from taintcrawl.quantities.quotes import Quote
from taintcrawl.quantities.units import multipliers_in
from taintcrawl.quantities.words import listed

Place = tuple[int, int]
Anchors = Mapping[Quote, Place]  # the cells that the sentence's other figures were found in


class Support(NamedTuple):
    """What speaks for a cell apart from its labels."""

    base: float = 1
    size: float = 0  # the logarithm of the number of cells. Where no period is named, a series counts less.
    topic: float = 0  # the share of the sentence's words that the table has
    title: float = 0  # the share of the title's words that the sentence or its context has
    is_change: float = 0  # the figure is worded as a change, and the table does not use that word
    anchored: float = 0  # the share of the other figures that the table has
    unanchored: float = 0
    same_row: float = 0
    same_column: float = 0
    apart: float = 0  # it shares neither with any of them
    taken: float = 0  # it is the cell of another figure
    in_order: float = 0  # in a list of figures, its label is named in the same turn; -1 if not
    same_group: float = 0  # its row stands under the same heading as another figure's
    negated: float = 0  # its labels have a word such as "not", or its clause has, but not both
    finer: float = 0  # it has more digits than the author wrote
    coarser: float = 0
    same_unit: float = 0
    other_unit: float = 0
    no_percent: float = 0  # the figure is a percentage, as other columns are, but not this one
    unexplained: float = 0  # words of its clause that are labels of other rows or columns


NAMING_WEIGHTS = Naming(
    own=0.4,
    shared=0.3,
    other=1.6,
    context=-0.4,
    rarity=0.8,
    beside=1.0,
    whole=-0.3,
    unnamed=-1.2,
    unsaid=1.0,
    margin=-2.3,
    displaced=0.3,
    own_period=4.0,
    shared_period=1.5,
    other_period=1.6,
    context_period=1.0,
    wrong_period=-0.1,
)
WEIGHTS = Support(
    base=-1.3,
    size=-1.0,
    topic=4.1,
    title=2.4,
    is_change=-0.5,
    anchored=0.2,
    unanchored=-1.1,
    same_row=1.3,
    same_column=1.8,
    apart=-1.6,
    taken=-5.2,
    in_order=3.1,
    same_group=1.5,
    negated=-1.0,
    finer=-1.1,
    coarser=-2.5,
    same_unit=0.1,
    other_unit=-3.2,
    no_percent=-1.6,
    unexplained=-1.3,
)
IN_TABLE = 3.3  # times the fitted odds, as an author cites a source for its figures
NEAR_MISS = 7.2  # the odds of a number that is near the cell's, against those of any number
NEAR = 0.25  # the share by which a misquoted or revised figure is off, at most
FAR_OFF = 0.004  # the odds that it is off by more
MOST_PRECISE = 3000  # beyond this, a longer number is no better evidence that the labels do not matter
_NEGATIONS = frozenset(map(word_key, listed("labels", "negations")))
_MOST_PLACES = 60  # of the best-named cells with a like number
_BEST = 6  # rows, and columns


class Odds(NamedTuple):
    """Against the figure's not being in the table, whose odds are 1."""

    fitting: dict[Place, float]  # that it is this cell
    near: dict[Place, float]  # that it is meant for this cell, which has another number
    far: float

    @property
    def total(self) -> float:
        return sum(self.fitting.values()) + sum(self.near.values()) + self.far


def dot(weights: Sequence[float], values: Sequence[float]) -> float:
    return float(sum(map(mul, weights, values)))


class Weighing:
    """One figure against one table."""

    def __init__(self, table: QuotedTable, mentions: Mentions) -> None:
        mentions = table.columns.without_strangers(table.rows.without_strangers(mentions))
        self.table, self.mentions = table, mentions
        self.rows, self.columns = table.rows.namings(mentions), table.columns.namings(mentions)
        self._row_marks = list(
            map({each: dot(NAMING_WEIGHTS, each) for each in set(self.rows)}.__getitem__, self.rows)
        )
        self._column_marks = [dot(NAMING_WEIGHTS, each) for each in self.columns]
        self._periods = max(table.rows.period_count, table.columns.period_count, 1)
        self._own = {word for word, each in mentions.words.items() if each.zone is Zone.OWN}
        self._labelled = self._own & (table.rows.vocabulary | table.columns.vocabulary) - table.title_words

    def of_table(self, anchors: Anchors, others: int) -> Support:
        table, words = self.table, self.mentions.words
        said = {word for word, each in words.items() if each.zone is not Zone.CONTEXT and word.isalpha()}
        known = table.rows.vocabulary | table.columns.vocabulary | table.title_words
        is_undated = all(each.zone is Zone.CONTEXT for each in self.mentions.periods.values())
        return Support(
            size=log(len(table.numbers) + 1) - log(self._periods) / 2 * is_undated,
            topic=len(said & known) / (len(said) + 1),
            title=len(table.title_words & words.keys()) / (len(table.title_words) + 1),
            is_change=self.mentions.quote.is_change,
            anchored=len(anchors) / others if others else 0,
            unanchored=bool(others) and not anchors,
        )

    def of_cell(self, place: Place, anchors: Anchors, table: Support) -> Support:
        (row, column), quote = place, self.mentions.quote
        unit = self.table.unit(row, column)
        unit -= multipliers_in(unit)
        same_row, same_column = (any(each[at] == place[at] for each in anchors.values()) for at in (0, 1))
        rows, size = self.table.table.rows, abs(quote.readings[0]).scaleb(quote.power)
        amount = min(self.table.amounts(place, quote), key=lambda each: abs(abs(each) - size))
        named = self.table.rows.words_at(row) | self.table.columns.words_at(column)
        return table._replace(
            same_row=same_row,
            same_column=same_column,
            apart=bool(anchors) and not (same_row or same_column),
            taken=place in anchors.values(),
            in_order=max(-1, min(1, sum(self._turns(place, anchors)))),
            same_group=bool(groups := rows[row].groups)
            and any(rows[each].groups == groups for each, _ in anchors.values()),
            negated=bool(named & _NEGATIONS) != bool(self._own & _NEGATIONS),
            finer=quote.is_rounded_from(amount),
            coarser=last_digit(amount) > last_digit(quote.readings[0]).scaleb(quote.power),
            same_unit=bool(unit & quote.unit),
            other_unit=bool(unit and not unit & quote.unit and (quote.unit or "%" in unit)),
            no_percent=quote.is_percent and not unit and self.table.has_percentages,
            unexplained=min(len(self._labelled - named), 4),
        )

    def _turns(self, place: Place, anchors: Anchors) -> Iterator[int]:
        """Of "men and women (45% and 50%)", the first figure goes with the first label."""
        for other in filter(anchors.__contains__, self.mentions.listed_with):
            for at, axis in enumerate((self.table.rows, self.table.columns)):
                own, its = place[at], anchors[other][at]
                mine, theirs = self._named_at(axis, own, its), self._named_at(axis, its, own)
                if own != its and mine is not None and theirs is not None:
                    yield 1 if (mine < theirs) == (self.mentions.quote < other) else -1

    def _named_at(self, axis: Axis, position: int, beside: int) -> int | None:
        words, periods = self.mentions.words, self.mentions.periods
        found = [words[each] for each in axis.words_at(position) - axis.words_at(beside) if each in words]
        if (period := axis.periods[position]) in periods and period != axis.periods[beside]:
            found += [periods[period]] if period else []
        return next((each.position for each in sorted(found) if each.position >= 0), None)

    def mark(self, place: Place) -> float:
        return self._row_marks[place[0]] + self._column_marks[place[1]]

    def best_places(self) -> list[Place]:
        rows = heapq.nlargest(_BEST, range(len(self.rows)), key=self._row_marks.__getitem__)
        columns = heapq.nlargest(_BEST, self.table.value_columns, key=self._column_marks.__getitem__)
        return sorted(
            filter(self.table.numbers.__contains__, product(rows, columns)), key=self.mark, reverse=True
        )

    def labels_at(self, place: Place) -> tuple[frozenset[str], ...]:
        """The words of its row and of its column, which are the same for every period of a series."""
        return frozenset(self.table.rows.words_at(place[0])), frozenset(self.table.columns.words_at(place[1]))

    def last_day(self, place: Place) -> date:
        period = self.table.rows.periods[place[0]] or self.table.columns.periods[place[1]]
        return period.last if period else date.min

    def is_dated(self, place: Place) -> bool:
        """Whether the sentence names its period."""
        namings = self.rows[place[0]], self.columns[place[1]]
        return any(each.own_period or each.shared_period or each.other_period for each in namings)

    def is_named(self, place: Place, *, fully: bool = False) -> bool:
        """Whatever the odds: not if the sentence is about another period, or says nothing of its row.

        With `fully`, its period must be named too, if the table has several.
        """
        row, column = self.rows[place[0]], self.columns[place[1]]
        if row.wrong_period or column.wrong_period:
            return False
        is_undated = not (self.is_dated(place) or row.context_period or column.context_period)
        if fully and is_undated and self._periods > 1:
            return False
        # "Oslo had 690,000 cars" does not contradict a table of its people.
        topic = self.table.caption_words
        if fully and topic and topic.isdisjoint(self.mentions.words) and not (column.own or column.shared):
            return False
        return self._names_row(place[0])

    def _names_row(self, row: int) -> bool:
        """By its most telling label, or its group. A total needs no naming, nor what the title is about."""
        table, naming = self.table, self.rows[row]
        words = table.rows.rarest_words(table.table.rows[row].labels)
        if naming.eclipsed and len(table.rows.labels[row]) == 1:
            return False
        if not words.isdisjoint(self.mentions.words) and not (naming.displaced and naming.context):
            return True
        in_named_group = (
            len(table.table.rows[row].labels) < 2 and naming.own + naming.shared + naming.other > 0
        )
        is_implied = not (words and naming.unnamed) or words & TOTALS or words <= table.caption_words
        return in_named_group or (bool(is_implied) and not (words and naming.displaced))

    def _best(self, places: Iterable[Place]) -> list[Place]:
        return heapq.nlargest(_MOST_PLACES, places, key=self.mark)

    def _odds_of(self, place: Place, anchors: Anchors, table: Support) -> float:
        return exp(self.mark(place) + dot(WEIGHTS, self.of_cell(place, anchors, table)))

    def odds(self, anchors: Anchors, others: int) -> Odds:
        table, quote = self.table, self.mentions.quote
        setting = self.of_table(anchors, others)
        fitting = {}
        close = filter(
            lambda each: table.fits(each, quote), self._best(table.near(quote, 1 / quote.precision))
        )
        for place in close:
            fitting[place] = min(3 * quote.precision, MOST_PRECISE) * self._odds_of(place, anchors, setting)
        by_series: dict[object, Place] = {}
        for place in self._best(table.near(quote, 2 * NEAR)):
            sizes = (abs(float(each)) / 10.0**quote.power for each in table.amounts(place, quote))
            gaps = (abs(size - abs(float(own))) - NEAR * size for size in sizes for own in quote.readings)
            if min(gaps) <= 0 and not table.fits(place, quote):
                # The periods of a series that the sentence does not name count as one.
                is_named = self._periods < 2 or self.is_dated(place)
                by_series.setdefault(place if is_named else self.labels_at(place), place)
        near = {place: NEAR_MISS * self._odds_of(place, anchors, setting) for place in by_series.values()}
        every = sum(map(exp, self._row_marks)) * sum(
            exp(self._column_marks[at]) for at in table.value_columns
        )
        return Odds(fitting, near, FAR_OFF * every * exp(dot(WEIGHTS, setting)))
