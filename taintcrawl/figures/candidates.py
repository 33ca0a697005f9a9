"""The figures of a document whose labels have something in common with those of a wanted one."""

import re
from collections.abc import Iterator
from itertools import islice

from taintcrawl.documents.model import Document
from taintcrawl.documents.tables.cell import Cell
from taintcrawl.documents.tables.model import Table
from taintcrawl.figures.from_records import fields_named, figure_in_record
from taintcrawl.figures.from_text import RANK
from taintcrawl.figures.model import Figure, Setting
from taintcrawl.figures.places import LONGEST_LINE, Located, Places
from taintcrawl.quantities.cells import is_missing
from taintcrawl.quantities.labels import PERIOD, likeness, stems_of
from taintcrawl.quantities.shapes import RANGE, Shape, shape_of, spans_of
from taintcrawl.quantities.words import fold

_MOST_ALIKE = 3  # different wordings, on each axis
_MOST_CELLS = 3000
_MOST_LABELS = 400
_MOST_IN_TEXT = 150


def figures_like(wanted: Figure, places: Places) -> list[Located]:
    """Those of the same shape, each place once."""
    shape = shape_of(wanted.text)
    found = {each.cell or each[1:]: each for each in _candidates(wanted, places, shape)}
    return [each for each in found.values() if shape_of(each.figure.text) is shape]


def _candidates(wanted: Figure, places: Places, shape: Shape) -> Iterator[Located]:
    if wanted.setting is Setting.RECORD:
        for element, text, attribute in fields_named(places.document.tree, wanted.columns[0]):
            yield Located(figure_in_record(element, text, attribute), element, attribute=attribute)
        return
    for table in places.tables:
        yield from map(places.of_cell, _cells_like(wanted, places, table))
    if places.is_html or (places.document.has_html_tree and wanted.setting is Setting.TEXT):
        yield from map(places.in_whole_page, islice(_in_text(wanted, places, shape), _MOST_IN_TEXT))


def _cells_like(wanted: Figure, places: Places, table: Table) -> Iterator[Cell]:
    figures, last = places.figures_of(table), len(table.columns) - 1
    by_row = [figures.row_labels(row, last) for row in range(len(table.rows))]
    by_column = [() if table.grid.value_column is not None else each.headings for each in table.columns]
    if wanted.setting is Setting.TABLE:
        rows, columns = _most_alike(wanted.rows, by_row), _most_alike(wanted.columns, by_column)
        columns = columns if wanted.columns else list(range(last + 1))[:4]  # it may have gained headings
    else:
        rows, columns = _most_alike(wanted.labels, by_row), _most_alike(wanted.labels, by_column)
        if rows or columns:
            rows, columns = rows or list(range(len(by_row)))[:3], columns or list(range(last + 1))[:4]
    # The ends hold the newest periods.
    most = max(_MOST_CELLS // max(len(columns), 1) // 2, 1)
    if len(rows) > 2 * most:
        same = [row for row in rows[most:-most] if by_row[row] == wanted.rows]
        rows = [*rows[:most], *same[:most], *rows[-most:]]
    for row in rows:
        yield from (Cell(table, row, at) for at in columns if not is_missing(table.raw_text(row, at)))


def _most_alike(wanted: tuple[str, ...], labels: list[tuple[str, ...]]) -> list[int]:
    if not stems_of(wanted):
        return [at for at, own in enumerate(labels) if not stems_of(own)]
    scores = {own: round(likeness(wanted, own), 1) for own in _likeliest(wanted, list(dict.fromkeys(labels)))}
    best = sorted({score for score in scores.values() if score}, reverse=True)[:_MOST_ALIKE]
    least = max(best[-1], best[0] - 0.3) if best else 2
    return [at for at, own in enumerate(labels) if scores.get(own, 0) >= least]


def _likeliest(wanted: tuple[str, ...], labels: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """Taking every label of a long table apart would be slow, so its rarest word narrows them down."""
    if len(labels) <= _MOST_LABELS:
        return labels
    texts = [fold(" ".join(own)) for own in labels]
    holding = (
        [own for own, text in zip(labels, texts, strict=True) if stem in text] for stem in stems_of(wanted)
    )
    found = min(filter(None, holding), key=len, default=labels)
    half = _MOST_LABELS // 2
    return [*found[:half], *found[-half:], *(own for own in found if own == wanted)]


def _folded_lines(document: Document) -> list[str]:
    return [fold(line[:LONGEST_LINE]) for line in document.view(Places).text.lines]


def _in_text(wanted: Figure, places: Places, shape: Shape) -> Iterator[Located]:
    page, stems = places.text, stems_of(wanted.labels)
    hints = [re.escape(stem) for stem in stems - {PERIOD}] or [r"\d{4}"] * len(stems)
    if not hints:
        return
    pattern = re.compile("|".join(hints))
    hits = [len(set(pattern.findall(line))) for line in places.document.view(_folded_lines)]
    # A figure on a line of its own is labelled by a line near it.
    scores = [
        max(hits[max(at - 2, 0) : at + 3]) if len(line) < 40 else hits[at]
        for at, line in enumerate(page.lines)
    ]
    least = max((max(scores) + 1) // 2, 1)
    for number in sorted((at for at, hit in enumerate(scores) if hit >= least), key=lambda at: -scores[at]):
        line = page.lines[number][:LONGEST_LINE]
        for start, end in _values_in(line, shape, wanted):
            found = places.at(page.line_starts[number] + start, line[start:end])
            # Two cells, "121" and "100", read like one number in the text of their row.
            is_row = found.element is not None and found.element.tag == "tr"
            if shape is Shape.TEXT or not (
                is_row or (found.cell and any(map(str.strip, found.figure.around)))
            ):
                yield found


def _values_in(line: str, shape: Shape, wanted: Figure) -> list[tuple[int, int]]:
    if shape is Shape.TEXT:
        label, colon, _ = line.partition(": ")
        return [(len(label) + 2 if colon else 0, len(line))] if len(line) < 2 * len(wanted.text) + 60 else []
    if shape is Shape.NUMBER and RANGE.fullmatch(wanted.text):
        return [each.span() for each in RANGE.finditer(line)]
    # A value that was read with its unit is sought with it.
    unit = re.sub(r"^.*\d", "", wanted.text) if shape is Shape.NUMBER else ""
    sign = re.sub(r"[-−+]?\d.*", "", wanted.text) if shape is Shape.NUMBER else ""
    return [
        (start - len(sign) * line.endswith(sign, 0, start), end + len(unit) * line.startswith(unit, end))
        for start, end in spans_of(shape, line)
        if start or not RANK.match(line) or wanted.around[1].startswith((".", ")"))
    ]
