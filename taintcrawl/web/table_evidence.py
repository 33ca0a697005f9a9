"""Tables as harmless HTML, for a document that is not a web page."""

from collections.abc import Callable, Iterator, Sequence
from html import escape
from itertools import islice, product

from taintcrawl.documents.tables.cell import Cell
from taintcrawl.documents.tables.columns import Role
from taintcrawl.documents.tables.model import Table

_ROWS_EACH_SIDE = 50
_COLUMNS_EACH_SIDE = 12
_MOST_NOTES = 20
MOST_CELLS = 40_000


def table_html(cell: Cell) -> str:
    """The rows and columns round the cell, which is marked, with all their labels."""
    table = cell.table
    rows = range(max(cell.row - _ROWS_EACH_SIDE, 0), min(cell.row + _ROWS_EACH_SIDE + 1, len(table.rows)))
    near = sorted(
        {cell.column, *(at for at in _value_columns(table) if abs(at - cell.column) <= _COLUMNS_EACH_SIDE)}
    )
    return _html(table, rows, near, lambda *place: " data-marked" * (place == (cell.row, cell.column)))


def tables_html(tables: Sequence[Table]) -> list[str]:
    """To click on. Each cell has a number, which `numbered_cell` understands."""
    numbers = iter(range(MOST_CELLS))
    return [_html(*part, lambda *_: f' data-n="{next(numbers)}"') for part in _parts(tables)]


def numbered_cell(tables: Sequence[Table], number: int) -> Cell | None:
    cells = (
        Cell(table, *place) for table, rows, columns in _parts(tables) for place in product(rows, columns)
    )
    return next(islice(cells, min(number, MOST_CELLS), None), None)


def _parts(tables: Sequence[Table]) -> Iterator[tuple[Table, range, list[int]]]:
    """The first rows of each table, as many as there is room for."""
    room = MOST_CELLS
    for count, table in enumerate(tables):
        columns = _value_columns(table)
        rows = range(min(len(table.rows), room // (len(tables) - count) // max(len(columns), 1)))
        room -= len(rows) * len(columns)
        yield table, rows, columns


def _value_columns(table: Table) -> list[int]:
    return [at for at, column in enumerate(table.columns) if column.role is Role.VALUE]


def _html(table: Table, rows: range, columns: Sequence[int], attributes: Callable[[int, int], str]) -> str:
    titles = "<br>".join(escape(text) for text in (table.name, *table.titles) if text)
    headings = "".join(f"<th>{'<br>'.join(map(escape, table.columns[at].headings))}</th>" for at in columns)
    parts = [f"<table><caption>{titles}</caption><tr><td></td>{headings}</tr>"]
    for row in rows:
        labels = " · ".join(filter(None, (*table.rows[row].groups, *table.rows[row].labels)))
        parts.append(f"<tr><th>{escape(labels)}</th>")
        parts += (f"<td{attributes(row, at)}>{escape(table.text(row, at))}</td>" for at in columns)
        parts.append("</tr>")
    parts.append(f"</table><p><em>Rows {rows.start + 1:,} to {rows.stop:,} of {len(table.rows):,}.</em></p>")
    return "".join(parts + [f"<p>{escape(note)}</p>" for note in table.notes[:_MOST_NOTES]])


def has_figures(tables: Sequence[Table]) -> bool:
    return any(table.rows and _value_columns(table) for table in tables)
