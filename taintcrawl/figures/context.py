"""What the rest of a document adds to a figure: its series, its neighbours and its twins."""

import re
from collections.abc import Iterator
from itertools import islice

from lxml import etree
from msgspec.structs import replace

from taintcrawl.documents.tables.cell import Cell
from taintcrawl.documents.text import visible_text
from taintcrawl.figures.from_records import with_other_records
from taintcrawl.figures.model import Figure, Setting, Witness, clipped
from taintcrawl.figures.order import is_same_time
from taintcrawl.figures.places import LONGEST_LINE, Located, Places
from taintcrawl.figures.wording import context_of
from taintcrawl.quantities.labels import has_content, is_same_label, stems_of
from taintcrawl.quantities.shapes import Shape, shape_of, spans_of

_MOST_TWINS = 4
_MOST_TRIED = 8  # other places where a label stands
_MOST_CELLS = 200  # that hold a word of the label
_CELLS_READING = etree.XPath("//text()[contains(., $word)]/ancestor::*[self::td or self::th][1]")


def with_context(places: Places, found: Located) -> Figure:
    """For a figure that a selector has read, which may have slipped to another."""
    figure, places = found.figure, places.holding(found.element)
    if found.cell:
        figure = with_series(places, found.cell, figure)
    elif figure.setting is Setting.RECORD and found.element is not None:
        return with_other_records(figure, found.element, found.attribute)
    if places.is_large or shape_of(figure.text) is Shape.TEXT or not figure.rows:
        return figure
    others = _cells_like(places, found) if found.cell else _phrases_like(places, found)
    twins = (each for each in others if stems_of(each.labels) == stems_of(figure.labels))
    kept = islice((each for each in twins if is_same_time(each, figure)), _MOST_TWINS)
    return replace(figure, twins=tuple(Witness(context_of(each), clipped(each.text)) for each in kept))


def with_series(places: Places, cell: Cell, figure: Figure, *, is_latest: bool = False) -> Figure:
    figures = places.figures_of(cell.table)
    return replace(
        figure,
        rows=figures.steady_labels(cell.row, cell.column) if is_latest else figure.rows,
        neighbours=figures.neighbours(cell.row, cell.column),
        **figures.series(cell.row, cell.column, is_latest=is_latest)._asdict(),
    )


def _cells_like(places: Places, found: Located) -> Iterator[Figure]:
    """Under the same headings, in the other rows that have its first label."""
    assert found.cell
    label = found.figure.rows[0]
    if places.is_html and found.element is not None:
        own = found.element.getparent()
        word = _longest_word(label)
        holding = _CELLS_READING(found.element, word=word) if places.document.source.count(word) != 1 else []
        others = (each for each in holding[:_MOST_CELLS] if each.getparent() is not own)
        stubs = {each: text for each in others if is_same_label(text := visible_text(each), label)}
        # Labels that differ only in a date are the same, so a series has many.
        windows = map(places.window_at, sorted(stubs, key=lambda each: stubs[each] != label)[:_MOST_TRIED])
        rows = ((each.table, each.row) for each in windows if each)
    else:
        labelled = (
            (table, at) for table in places.tables for at, row in enumerate(table.rows) if label in row.labels
        )
        rows = (each for each in labelled if each != (found.cell.table, found.cell.row))
    for table, row in islice(rows, _MOST_TRIED):
        if (column := places.figures_of(table).column_headed(found.figure.columns, row)) is not None:
            yield places.of_cell(Cell(table, row, column)).figure


def _phrases_like(places: Places, found: Located) -> Iterator[Figure]:
    """In the lines where its longest label stands again, and next to a line that is only that label."""
    label = max(found.figure.rows, key=len)
    word = _longest_word(label)
    source = places.document.source
    if not has_content(label) or (found.offset < 0 and source.count(word) == 1):
        return
    page, own = places.text, places.in_whole_page(found)
    numbers: dict[int, None] = {}
    start = page.text.find(label)
    while start >= 0 and len(numbers) < 3 * _MOST_TRIED:
        number, end = page.line_at(start), start + len(label)
        if not (page.text[end : end + 1].isalnum() or page.text[start - 1 : start].isalnum()):
            is_alone = len(page.lines[number]) <= len(label) + 2
            numbers |= dict.fromkeys((number - 1, number + 1) if is_alone else (number,))
        start = page.text.find(label, end)
    for number in (each for each in numbers if 0 <= each < len(page.lines)):
        line, first = page.lines[number][:LONGEST_LINE], page.line_starts[number]
        for start, end in spans_of(shape_of(found.figure.text), line)[: 3 * _MOST_TRIED]:
            if not first + start <= own.offset + len(own.figure.text) or first + end < own.offset:
                yield places.at(first + start, line[start:end]).figure


def _longest_word(label: str) -> str:
    return str(max(re.findall(r"[^\W\d]+", label) or label.split(), key=len, default=""))
