"""The labels by which a directive can name a cell."""

import re
from collections.abc import Iterator
from contextlib import suppress

from taintcrawl.documents.model import Document
from taintcrawl.documents.tables.cell import Cell
from taintcrawl.documents.tables.columns import Role
from taintcrawl.documents.tables.lookup import LATEST, Query, find_cell, find_regions
from taintcrawl.documents.tables.messages import NoSuchCellError
from taintcrawl.documents.tables.model import Table
from taintcrawl.quantities.cells import is_figure
from taintcrawl.quantities.dates import TIME, YEAR, without_dates
from taintcrawl.quantities.marks import unmarked

_LONGEST_LABEL = 200


def queries_for(document: Document, cell: Cell) -> Iterator[Query]:
    """Those that find exactly this cell, with `latest` first where that fits."""
    table, row = cell.table, cell.table.rows[cell.row]
    own = table.columns[cell.column]
    labels = [
        text
        for column, text in zip(table.label_columns, row.labels, strict=True)
        if column is not own and column.role is not Role.STATUS
    ]
    # A name outlasts a rank or a code.
    rows = [*sorted(labels, key=is_figure), *reversed(row.groups)]
    # The lowest heading says most, unless it is only a unit.
    columns = [] if table.grid.value_column is not None else list(table.steady_headings(cell.column)[::-1])
    columns.sort(key=lambda text: text.strip("()") in cell.unit or "%" in text)
    by_row, by_column = table.row_dating(cell.row), table.column_dating(cell.column)
    choices = [(Query(), rows, columns)]
    if by_row:
        choices.insert(
            0, (Query(rows=(LATEST,)), [text for text in rows if text not in by_row.written], columns)
        )
    elif by_column:
        undated = [text for text in columns if text not in by_column.written]
        rest = [by_column.label.rest] if by_column.label and by_column.label.rest else []
        choices.insert(0, (Query(columns=(LATEST,)), rows, undated + rest))
    for start, row_labels, headings in choices:
        steady = [[_without_live_figures(each) for each in axis] for axis in (row_labels, headings)]
        query = _narrowed(document, cell, start, *map(_typed, steady))
        if not query and steady != [row_labels, headings]:
            query = _narrowed(document, cell, start, _typed(row_labels), _typed(headings))
        if query:
            yield query


def _without_live_figures(label: str) -> str:
    """`Total (including 65 visitors)` will read otherwise tomorrow."""
    return re.sub(r"(?<=[\w.:]) ?\([^()]*(?:\d[^()]* |[^()] [^()]*\d)[^()]*\)\W*$", "", label)


def names_of(table: Table) -> list[str]:
    """For `table=`. A title without a figure or a date is likelier to stay."""
    titles = sorted([table.name, *table.titles], key=lambda text: bool(re.search(r"\d{3}", text)))
    return list(dict.fromkeys(_typed([*map(_without_its_date, titles), *titles])))


def _without_its_date(title: str) -> str:
    """The longest run of its words that names no day, month or year."""
    parts = re.split(rf"\0+|(?<!\d){YEAR}(?!\d)", without_dates(TIME.sub("\0", title), "\0"))
    longest = max(parts, key=lambda part: len(re.findall(r"[^\W\d]", part))).strip(" ,:;-–—(/")
    return longest if len(parts) > 1 and re.search(r"[^\W\d]{3}", longest) else title


def _typed(labels: list[str]) -> list[str]:
    plain = (unmarked(label) for label in labels if len(label) <= _LONGEST_LABEL)
    return [label for label in plain if label and label.lower() != LATEST]


def _narrowed(
    document: Document, cell: Cell, start: Query, rows: list[str], columns: list[str]
) -> Query | None:
    """The first label of each axis, and as few of the others as single the cell out."""
    query = Query((*rows[:1], *start.rows), (*columns[:1], *start.columns))
    if not query.rows and len(cell.table.rows) > 1:
        return None
    steps = [
        *(("rows", each) for each in rows[1:]),
        *(("columns", each) for each in columns[1:]),
        *(("table", each) for each in names_of(cell.table)[:6]),
    ]
    for axis, label in [("", ""), *steps]:
        narrower = Query(
            (label, *query.rows) if axis == "rows" else query.rows,
            (label, *query.columns) if axis == "columns" else query.columns,
            label if axis == "table" else query.table,
        )
        if axis and not _is_closer(document, cell, narrower, query):
            continue
        query = narrower
        with suppress(NoSuchCellError):
            if find_cell(document, query).cell == cell and query != Query():
                return query
    return None


def _is_closer(document: Document, cell: Cell, narrower: Query, query: Query) -> bool:
    """Fewer cells fit, or the other query has passed the cell over, as `Total` does `Male, Total`."""
    count, _ = _fitting(document, cell, narrower)
    wider, has_cell = _fitting(document, cell, query)
    return count > 0 and (count < wider or not has_cell)


def _fitting(document: Document, cell: Cell, query: Query) -> tuple[int, bool]:
    with suppress(NoSuchCellError):
        regions = find_regions(document, query)
        own = (each for each in regions if each.table is cell.table)
        has_cell = any(cell.column in each.columns and cell.row in each.rows for each in own)
        return sum(len(each.rows) * len(each.columns) for each in regions), has_cell
    return 0, False
