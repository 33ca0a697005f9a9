"""A release from a document. It runs in a worker, and needs nothing from earlier releases."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import islice

from msgspec.structs import replace as replace_fields

from taintcrawl.checking.doubts import doubts_about
from taintcrawl.checking.extraction import extract, member_for
from taintcrawl.checking.model import Cause, CheckFailedError, Extraction
from taintcrawl.checking.reads import query_of
from taintcrawl.checking.verdict import fingerprint
from taintcrawl.directives.figure_calls import ALL_KEYS, plain_key
from taintcrawl.directives.model import Directive
from taintcrawl.directives.wikitext import quote
from taintcrawl.documents.markup import tree_text
from taintcrawl.documents.model import Document
from taintcrawl.documents.tables.keyed import Dated, KeyedCells, Place, find_keyed_cells
from taintcrawl.documents.tables.messages import NoSuchCellError, listed
from taintcrawl.documents.text import collapse
from taintcrawl.figures.guards import unexpected
from taintcrawl.figures.judging import has_same_unit
from taintcrawl.figures.model import Figure
from taintcrawl.figures.order import days_of, is_later
from taintcrawl.figures.places import Places
from taintcrawl.figures.releases import Doubt, Origin, Release, Row, Withheld
from taintcrawl.quantities.cells import is_missing
from taintcrawl.quantities.labels import all_stems
from taintcrawl.quantities.numbers import is_ambiguous, shared_mark, sure_number
from taintcrawl.selectors.clock import restart_reading_clock
from taintcrawl.selectors.explain import error_page_note
from taintcrawl.selectors.items import Item

_LONGEST_TEXT = 1000
_ROWS_SAMPLED = 2000
_KEYS_PER_CLOCK = 25_000  # so that no dataset within the limit on keys runs out of time


def read_release(
    document: Document, directive: Directive, max_keys: int, series: Collection[str] = ()
) -> tuple[Extraction, Release]:
    """The release, and what `extract` tells of its document: the date, and whether it is an error page.

    The keys in `series` are read with all their periods.
    """
    assert directive.key_column
    member, query = member_for(document, directive), query_of(directive)
    try:
        found = find_keyed_cells(member, query, directive.key_column)
    except NoSuchCellError as error:
        raise CheckFailedError(Cause.EXTRACT_FAILED, f"{error}{error_page_note(member)}") from None
    if len(found.places) > max_keys:
        detail = f"the dataset has {len(found.places):,} keys, more than TAINTCRAWL_MAX_KEYS ({max_keys:,})"
        raise CheckFailedError(Cause.BLOCKED, detail)
    reader = _RowReader(member, found, directive)
    names = {key: each.name(row) for each in found.tables for row, key in each.keys.items()}
    rows = {}
    for number, key in enumerate(found.places, 1):
        rows[_clean(key)] = reader.row(key, _clean(names[key]))
        if not number % _KEYS_PER_CLOCK:
            restart_reading_clock()
    for key, places in _places_of_series(found, series).items():
        rows[_clean(key)] = reader.with_periods(rows[_clean(key)], found.places[key], places)
    about = extract(document, replace(directive, key_column=None, rows=(), columns=(), table=None), 1)
    table = found.tables[0].table
    title = _clean(next(iter(table.titles), table.name))
    selection = fingerprint(directive.key_column, query)
    return about, Release(rows, Origin(title=title, file=directive.file, selection=selection))


class _RowReader:
    def __init__(self, document: Document, found: KeyedCells, directive: Directive) -> None:
        self._document = document
        self._found, self._expect = found, directive.expect
        self._places = document.view(Places)
        self._alike: dict[object, Figure] = {}
        self._numbers = {table: number for number, table in enumerate(self._places.tables)}
        numbers = [sure_number(_text(places[0])) for places in found.places.values() if len(places) == 1]
        self._mark = directive.decimal_mark or shared_mark(numbers)
        if not self._mark and any(map(is_ambiguous, numbers)):
            self._mark = shared_mark(map(sure_number, _other_periods(found)))
        self._blank = Withheld(
            Doubt.BLANK, f"it is blank in {found.latest[0]}" if found.latest else "it is blank"
        )

    def row(self, key: str, label: str) -> Row:
        places = self._found.places[key]
        if len(places) > 1:
            reason = f"it stands {len(places)} times, with {listed(map(_text, places))}"
            return Row(label, hold=Withheld(Doubt.DOUBLED, reason))
        if not places or is_missing(text := _text(places[0])):
            return Row(label, hold=self._blank)
        figure = self._with_series(places[0], self._figure(places[0], self._found.latest, text))
        previous = None
        # A release often revises the period before, and a change must be counted from that.
        if (
            len(earlier := self._found.earlier_places[key]) == 1
            and (before := _text(earlier[0]))
            and not _doubt(earlier[0])
        ):
            previous = self._figure(earlier[0], self._found.earlier, before).shown()
        previous = previous if previous and previous.number else None
        if reason := self._reason_to_doubt(places[0], figure, text):
            return Row(label, hold=Withheld(Doubt.DOUBTFUL, reason, figure), previous=previous)
        return Row(label, figure, None, previous)

    def with_periods(self, row: Row, own: list[Place], places: list[Place]) -> Row:
        """A period that stands twice, or is in doubt, is left out."""
        if not (latest := row.figure or (row.hold and row.hold.figure)):
            return row
        by_period: dict[str, list[Figure]] = {}
        for place in places:
            if (text := _text(place)) and not _doubt(place) and _words_of(place) == _words_of(own[0]):
                figure = self._figure(place, None, text).shown()
                if figure.number and figure.period_end and is_later(latest, figure):
                    by_period.setdefault(figure.period_end, []).append(figure)
        earlier = (found[0] for _, found in sorted(by_period.items()) if len(found) == 1)
        series = (*(each for each in earlier if has_same_unit(each, latest)), latest.shown())
        return replace_fields(row, series=series)

    def _figure(self, place: Place, dated: Dated | None, text: str) -> Figure:
        """Cells of one column that differ only in their key share their labels, which are dear to read."""
        each, row, column = place
        table, unit, own = each.table, each.unit(row, column), (each.keys[row], each.name(row))
        figures, (written, period) = self._places.figures_of(table), dated or each.period(row, column)
        _, labels, groups = table.rows[row]
        others = tuple(label for label in labels if label not in own)
        kind = table, column, unit, written, groups, others, own[0].isdecimal()
        may_share = period and not table.grid.element and text[-1:].isdecimal()
        if may_share and kind in self._alike:
            figure = figures.with_value(self._alike[kind], row, column, text, self._mark, unit)
        else:
            figure = figures.figure(row, column, text, mark=self._mark, unit=unit)
            if period or table.dating(row, column):  # else its title may have dated it
                written, (first, last) = _clean(written) if period else "", days_of(period)
                figure = replace_fields(figure, period=written, period_start=first, period_end=last)
            # The key says which row it is, and reuse.py watches the name beside it.
            figure = replace_fields(figure, rows=tuple(label for label in figure.rows if label not in own))
            if may_share:
                self._alike[kind] = figure
        return replace_fields(figure, place=(self._numbers[table], row, column))

    def _with_series(self, place: Place, figure: Figure) -> Figure:
        each, row, column = place
        figures, is_latest = self._places.figures_of(each.table), self._found.latest is not None
        series = figures.series(row, column, is_latest=is_latest)
        headline = self._places.headline if self._places.headline in figure.titles else ""
        return replace_fields(figure, headline=headline, **series._asdict())

    def _reason_to_doubt(self, place: Place, figure: Figure, text: str) -> str:
        if doubt := _doubt(place):
            return f"it shows {quote(text)}, but {doubt}"
        if doubts := doubts_about(self._document, [Item(text)]):
            return f"it shows {quote(text)}, but {doubts[0]}"
        if not figure.number and (options := sure_number(text)):
            either = " or ".join(f"{each:f}" for each in options.values())
            return f"{quote(text)} could be {either}: add decimal=. or decimal=,"
        if "\ufffd" in text:
            return f"{quote(text)} has unreadable characters"
        hold = unexpected(text, self._expect)
        return f"it {hold.detail}" if hold else ""


def _places_of_series(found: KeyedCells, keys: Collection[str]) -> dict[str, list[Place]]:
    places: dict[str, list[Place]] = {}
    for each in found.tables if keys else ():
        for row, key in each.keys.items():
            if ALL_KEYS in keys or plain_key(key) in keys:
                places.setdefault(key, []).extend((each, row, column) for column in each.columns)
    return places


def _words_of(place: Place) -> object:
    """What its period's label says besides: "2023 target" is of another series than "2024"."""
    dating = place[0].table.dating(*place[1:])
    return dating and all_stems(dating.written)


def _text(place: Place) -> str:
    each, row, column = place
    return _clean(each.table.value_text(row, column) and each.table.text(row, column))


def _doubt(place: Place) -> str:
    each, row, column = place
    return each.table.doubt(row, column)


def _other_periods(found: KeyedCells) -> Iterator[str]:
    """The texts of all that fits the labels, whatever its period."""
    for each in found.tables:
        for column in each.columns:
            yield from (each.table.text(row, column) for row in islice(each.keys, _ROWS_SAMPLED))


def _clean(text: str) -> str:
    return (text if text.isprintable() else collapse(tree_text(text)))[:_LONGEST_TEXT]
