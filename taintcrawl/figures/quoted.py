"""Finding the figure that an author quotes. A false find is worse than none."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import permutations
from typing import NamedTuple

from taintcrawl.documents.model import Document
from taintcrawl.documents.tables.cell import Cell
from taintcrawl.figures.mentions import Zone, mentions_of, quote_of, sentence_of, siblings_of
from taintcrawl.figures.model import Figure
from taintcrawl.figures.outcomes import Ambiguous, Derived, Found, Missing, Other, Outcome
from taintcrawl.figures.places import Located, Places
from taintcrawl.figures.quote_odds import IN_TABLE, Odds, Place, Weighing
from taintcrawl.figures.quoted_cells import QuotedTable
from taintcrawl.figures.quoted_text import QuotedText
from taintcrawl.quantities.quotes import Quote
from taintcrawl.quantities.units import power_of

SUPPORTED = 0.8  # the least probability for each verdict
ONE_CELL = 0.6  # of that, for the likeliest of the cells that fit
DIFFERS = 0.6
_ANCHORED = 0.5
_MOST_SIBLINGS = 20


class _Weighed(NamedTuple):
    weighing: Weighing
    anchors: dict[Quote, Place]
    odds: Odds


class _Tables:
    def __init__(self, document: Document) -> None:
        self.tables = [each for each in map(QuotedTable, document.view(Places).tables) if each.numbers]
        self._anchors: dict[tuple[QuotedTable, Figure], Place | None] = {}

    def _anchor(self, table: QuotedTable, figure: Figure) -> Place | None:
        """Where the figure is, by its own words alone."""
        if (table, figure) not in self._anchors:
            quote, place = quote_of(figure), None
            if any(table.fits(at, quote) for at in table.near(quote, 1 / quote.precision)):
                odds = Weighing(table, mentions_of(figure)).odds({}, 0)
                best = max(odds.fitting, key=odds.fitting.__getitem__, default=None)
                place = best if best and odds.fitting[best] > _ANCHORED * (1 + odds.total) else None
            self._anchors[table, figure] = place
        return self._anchors[table, figure]

    def weigh(self, wanted: Figure) -> Iterator[_Weighed]:
        siblings = siblings_of(wanted)[:_MOST_SIBLINGS]
        for table in self.tables:
            anchors = {quote_of(each): place for each in siblings if (place := self._anchor(table, each))}
            weighing = Weighing(table, mentions_of(wanted))
            yield _Weighed(weighing, anchors, weighing.odds(anchors, len(siblings)))


def locate_quote(wanted: Figure, document: Document) -> Outcome:
    places, mentions = document.view(Places), mentions_of(wanted)
    weighed = list(document.view(_Tables).weigh(wanted))
    in_table = _in_tables(weighed, places)
    if isinstance(in_table, Found):
        return in_table
    text = document.view(QuotedText)
    passage = text.best(mentions, sentence_of(wanted))
    if passage and any(
        mentions.quote.fits(each.scaleb(passage.quote.power)) for each in passage.quote.readings
    ):
        return Found(text.located(passage))
    if isinstance(in_table, Other):
        return in_table
    has_own_cell = sum(sum(each.odds.near.values()) for each in weighed) > 1 / IN_TABLE
    if not has_own_cell and (
        derived := next(filter(None, (_derived(each, places) for each in weighed)), None)
    ):
        return derived
    if passage:
        return Other(text.located(passage))
    if isinstance(in_table, Missing) and (elsewhere := next(_fitting(wanted, document, weighed), None)):
        return Missing(f"the source has that number, but under other words: {elsewhere.figure.describe()}")
    return in_table


def places_fitting(wanted: Figure, document: Document) -> Iterator[Located]:
    """Every place that the quote may have been rounded from, the likeliest first. A person will choose."""
    return _fitting(wanted, document, document.view(_Tables).weigh(wanted))


def _fitting(wanted: Figure, document: Document, weighed: Iterable[_Weighed]) -> Iterator[Located]:
    places, quote = document.view(Places), quote_of(wanted)
    cells = [
        (odds, Cell(each.weighing.table.table, *place))
        for each in weighed
        for place, odds in each.odds.fitting.items()
    ]
    yield from (places.of_cell(cell) for _, cell in sorted(cells, key=lambda each: -each[0]))
    text = document.view(QuotedText)
    found = (text.located(each) for each in text.passages if quote.fits(each.number))
    yield from (each for each in found if not each.cell)


def _in_tables(weighed: list[_Weighed], places: Places) -> Found | Other | Ambiguous | Missing:
    total = 1 / IN_TABLE + sum(each.odds.total for each in weighed)

    def ranked(kind: str) -> list[tuple[float, Weighing, Place]]:
        found = [
            (odds / total, each.weighing, place)
            for each in weighed
            for place, odds in getattr(each.odds, kind).items()
        ]
        return sorted(found, key=lambda each: -each[0])

    def located(weighing: Weighing, place: Place) -> Located:
        return places.of_cell(Cell(weighing.table.table, *place))

    fitting, near = ranked("fitting"), ranked("near")
    if (chance := sum(each for each, _, _ in fitting)) >= SUPPORTED:
        _, weighing, place = fitting[0]
        # A series that has had this value for years, or a table that the page repeats.
        alike = [each for each in fitting if each[1].labels_at(each[2]) == weighing.labels_at(place)]
        if sum(each for each, _, _ in alike) < ONE_CELL * chance:
            return Ambiguous([located(*each[1:]) for each in fitting[:3]])
        if weighing.is_named(place):
            likeliest = [each for each in alike if each[0] >= 0.99 * fitting[0][0]]
            return Found(located(*max(likeliest, key=lambda each: each[1].last_day(each[2]))[1:]))
    if near and near[0][0] >= DIFFERS and near[0][1].is_named(near[0][2], fully=True):
        return Other(located(*near[0][1:]))
    return Missing("the source does not have that number")


def _derived(weighed: _Weighed, places: Places) -> Derived | None:
    """A difference, a change in per cent or a ratio of two cells that the sentence names too."""
    weighing, table = weighed.weighing, weighed.weighing.table
    quote = weighing.mentions.quote
    if not quote.is_change or quote.precision < 2:
        return None
    for first, second in permutations(
        dict.fromkeys((*weighed.anchors.values(), *_named_periods(weighing))), 2
    ):
        if first[0] != second[0] and first[1] != second[1]:
            continue
        old, new = (table.numbers[each].scaleb(power_of(table.unit(*each))) for each in (first, second))
        results: dict[str, Decimal] = {}
        if not quote.is_percent:
            results["difference"] = new - old
        if old and quote.is_percent:
            results["change"] = 100 * (new - old) / old
        if old and not quote.unit and new > old:
            results["ratio"] = new / old
        for operation in (name for name, result in results.items() if result and quote.fits(result)):
            cells = (places.of_cell(Cell(table.table, *each)) for each in (first, second))
            return Derived(operation, *cells)
    return None


def _named_periods(weighing: Weighing) -> list[Place]:
    """The two cells of the best-named series, where the sentence names two of its periods."""
    if sum(each.zone is not Zone.CONTEXT for each in weighing.mentions.periods.values()) not in (1, 2):
        return []
    named = [
        place
        for place in weighing.best_places()
        if weighing.is_named(place, fully=True) and weighing.is_dated(place)
    ]
    series = [place for place in named if weighing.labels_at(place) == weighing.labels_at(named[0])]
    return series if len(series) == 2 and any(weighing.labels_at(series[0])) else []
