"""A release from a document. It runs in a worker, and needs nothing from earlier releases."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from taintcrawl.checking.extraction import extract, member_for
from taintcrawl.checking.figures.model import Doubt, Figure, Hold, Origin, Release, Row
from taintcrawl.checking.figures.numbers import readings_of, settled, shared_mark, unit_in_value
from taintcrawl.checking.model import Cause, CheckFailedError, Extraction
from taintcrawl.checking.verdict import fingerprint
from taintcrawl.directives.model import Directive
from taintcrawl.directives.options import REGEX_PREFIX
from taintcrawl.directives.wikitext import quote
from taintcrawl.documents.markup import tree_text
from taintcrawl.documents.model import Document
from taintcrawl.documents.tables.cell_text import is_missing, status_flag
from taintcrawl.documents.tables.keyed import Dated, KeyedCells, Place, find_keyed_cells
from taintcrawl.documents.tables.lookup import Query
from taintcrawl.documents.tables.messages import NoSuchCellError, listed
from taintcrawl.documents.tables.model import document_tables
from taintcrawl.documents.text import collapse
from taintcrawl.quantities.dates import AmbiguousDateError, parse_date
from taintcrawl.quantities.marks import bare, label_key
from taintcrawl.quantities.periods import read_period
from taintcrawl.selectors.clock import selector_clock
from taintcrawl.selectors.explain import error_page_note
from taintcrawl.selectors.syntax import compile_regex

_LONGEST_TEXT = 1000
_ROWS_SAMPLED = 2000


def read_release(document: Document, directive: Directive, max_keys: int) -> tuple[Extraction, Release]:
    """The release, and what `extract` tells of its document: the date, and whether it is an error page."""
    assert directive.key_column
    member = member_for(document, directive)
    query = Query(directive.rows, directive.columns, directive.table)
    try:
        found = find_keyed_cells(member, query, directive.key_column)
    except NoSuchCellError as error:
        raise CheckFailedError(Cause.EXTRACT_FAILED, f"{error}{error_page_note(member)}") from None
    if len(found.places) > max_keys:
        detail = f"the dataset has {len(found.places):,} keys, more than TAINTCRAWL_MAX_KEYS ({max_keys:,})"
        raise CheckFailedError(Cause.BLOCKED, detail)
    rows = _read_rows(member, found, directive)
    if fits := _expectation(directive.expect):
        with selector_clock():
            rows |= {
                key: _doubtful(row, f"{quote(row.figure.text)} does not fit expect={directive.expect}")
                for key, row in rows.items()
                if row.figure and not fits(row.figure)
            }
    about = extract(document, replace(directive, key_column=None, rows=(), columns=(), table=None), 1)
    table = found.tables[0].table
    loose = {_without_period(label) for each in found.tables for label in each.loose_labels}
    origin = Origin(
        title=_clean(next(iter(table.titles), table.name)),
        file=directive.file,
        selection=fingerprint(directive.key_column, query),
        loose_labels=tuple(sorted(loose)),
    )
    return about, Release(rows, origin)


def _read_rows(document: Document, found: KeyedCells, directive: Directive) -> dict[str, Row]:
    texts = {key: _text(places[0]) for key, places in found.places.items() if len(places) == 1}
    readings = {key: readings_of(text) for key, text in texts.items()}
    mark = directive.decimal_mark or shared_mark(readings.values())
    if not mark and not all(settled(each, None) for each in readings.values() if each):
        mark = shared_mark(map(readings_of, _other_periods(found)))
    reader = _FigureReader(document, mark)
    names = {key: each.name(row) for each in found.tables for row, key in each.keys.items()}
    blank = Hold(Doubt.BLANK, f"it is blank in {found.latest[0]}" if found.latest else "it is blank")
    rows = {}
    for key, places in found.places.items():
        label = _clean(names[key])
        if len(places) > 1:
            reason = f"it stands {len(places)} times, with {listed(map(_text, places))}"
            row = Row(label, hold=Hold(Doubt.DOUBLED, reason))
        elif not places or (not readings[key] and is_missing(texts[key])):
            row = Row(label, hold=blank)
        else:
            text, options = texts[key], readings[key]
            figure = reader.read(places[0], text, options, found.latest)
            row = Row(label, figure, None, reader.read_earlier(found, key))
            if doubt := _doubt(places[0]):
                row = _doubtful(row, f"it shows {quote(text)}, but {doubt}")
            elif options and not figure.number:
                either = " or ".join(options.values())
                row = _doubtful(row, f"{quote(text)} could be {either}: add decimal=. or decimal=,")
            elif "\ufffd" in text:
                row = _doubtful(row, f"{quote(text)} has unreadable characters")
        rows[_clean(key)] = row
    return rows


class _FigureReader:
    def __init__(self, document: Document, decimal_mark: str) -> None:
        self._mark = decimal_mark
        self._numbers = {table: number for number, table in enumerate(document.view(document_tables))}

    def read(self, place: Place, text: str, options: dict[str, str], dated: Dated | None) -> Figure:
        each, row, column = place
        stored = each.table.number(row, column)
        number = settled(options, self._mark) if stored is None else f"{stored:f}"
        return Figure(
            text,
            number,
            *_days(dated or each.period(row, column)),
            _clean(each.unit(row, column)) or (unit_in_value(text) if options else ""),
            _clean(each.status(row)) or ("" if text[-1].isdecimal() else status_flag(text)),
            (self._numbers[each.table], row, column),
        )

    def read_earlier(self, found: KeyedCells, key: str) -> Figure | None:
        """A release often revises the period before, and a change must be counted from that."""
        places = found.earlier_places[key]
        if len(places) != 1 or _doubt(places[0]) or not (text := _text(places[0])):
            return None
        figure = self.read(places[0], text, readings_of(text), found.earlier)
        return figure if figure.number else None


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


@lru_cache(maxsize=1024)
def _days(dated: Dated) -> tuple[str, str, str]:
    written, period = dated
    return (_clean(written), period.first.isoformat(), period.last.isoformat()) if period else ("", "", "")


def _clean(text: str) -> str:
    return (text if text.isprintable() else collapse(tree_text(text)))[:_LONGEST_TEXT]


def _doubtful(row: Row, reason: str) -> Row:
    return Row(row.label, hold=Hold(Doubt.DOUBTFUL, reason, row.figure), previous=row.previous)


def _without_period(label: str) -> str:
    found = read_period(bare(label))
    return label_key(found.rest if found else bare(label))


def _expectation(expect: str | None) -> Callable[[Figure], object] | None:
    if expect is None:
        return None
    if expect in ("number", "date"):
        return (lambda figure: figure.number) if expect == "number" else _is_date
    pattern = REGEX_PREFIX.sub("", expect)
    regex = compile_regex(pattern)
    is_anchored = re.search(r"^(?:\(\?\w+\))?\^|(?<!\\)\$$", pattern)
    return lambda figure: (regex.search if is_anchored else regex.fullmatch)(figure.text)


def _is_date(figure: Figure) -> bool:
    try:
        parse_date(figure.text)
    except ValueError as error:
        return isinstance(error, AmbiguousDateError)
    return True
