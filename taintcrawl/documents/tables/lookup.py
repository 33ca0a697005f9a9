"""Finding the one cell that `table=`, `row=` and `column=` name."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from taintcrawl.documents.formats.opaque import unread_type
from taintcrawl.documents.model import Document, Kind
from taintcrawl.documents.tables.cell import Cell
from taintcrawl.documents.tables.columns import Role
from taintcrawl.documents.tables.labels import Fit, LabelIndex, Match
from taintcrawl.documents.tables.latest import newest
from taintcrawl.documents.tables.messages import NoSuchCellError, ambiguous, listed, nearest, quoted
from taintcrawl.documents.tables.model import Table, document_tables
from taintcrawl.quantities.cells import is_missing
from taintcrawl.quantities.marks import label_key
from taintcrawl.quantities.periods import Period
from taintcrawl.quantities.succession import moved_on

LATEST = "latest"
_MOST_CANDIDATES = 2_000_000


@dataclass(frozen=True, slots=True)
class Query:
    rows: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    table: str | None = None

    @property
    def latest_row(self) -> bool:
        return any(label.lower() == LATEST for label in self.rows)

    @property
    def latest_column(self) -> bool:
        return any(label.lower() == LATEST for label in self.columns)


class Region(NamedTuple):
    """The rows and columns of one table that fit a query's labels, before `latest` is applied."""

    table: Table
    rows: list[int]
    columns: list[int]
    matches: list[Match]  # one for each label, the rows' first


class Found(NamedTuple):
    cell: Cell
    written_period: str
    period: Period | None


def find_cell(document: Document, query: Query) -> Found:
    """Raises NoSuchCellError, which says what is there instead, unless exactly one cell with a value fits."""
    regions = find_regions(document, query)
    if sum(len(region.rows) * len(region.columns) for region in regions) > _MOST_CANDIDATES:
        raise NoSuchCellError(f"more than {_MOST_CANDIDATES:,} cells fit: add a row= or a column=")
    cells = [
        Cell(table, row, column) for table, rows, columns, _ in regions for row in rows for column in columns
    ]
    period: Period | None = None
    written: tuple[str, ...] = ()
    if query.latest_row or query.latest_column:
        cells, written, period = newest(cells, by_row=query.latest_row, by_column=query.latest_column)
    if len(cells) > 1:
        raise ambiguous(cells)
    cell = cells[0]
    if is_missing(cell.table.raw_text(cell.row, cell.column)) and not cell.doubt:
        shown = f"it shows {quoted(cell.text)}" if cell.text else "it is blank"
        raise NoSuchCellError(
            f"the cell at {listed((*cell.row_labels, *cell.headings))} has no value: {shown}"
        )
    if doubt := cell.doubt:
        raise NoSuchCellError(
            f"the cell at {listed((*cell.row_labels, *cell.headings))} shows {quoted(cell.text)}, but {doubt}"
        )
    if period is None and (dating := cell.dating) and dating.label:
        written, period = dating.written, dating.label.period
    return Found(cell, " ".join(written), period)


def find_regions(document: Document, query: Query) -> list[Region]:
    """What fits in each table, leaving out a table in which the labels fit less well than in another."""
    tables = _named_tables(document, query.table, moves_on=query.latest_row or query.latest_column)
    rows, columns = (
        [label for label in axis if label.lower() != LATEST] for axis in (query.rows, query.columns)
    )
    regions = [region for table in tables if (region := _region(table, rows, columns))]
    if not regions:
        raise _no_region(tables, rows, columns)
    fits = [[match.fit for match in region.matches] for region in regions]
    best = [min(each) for each in zip(*fits, strict=True)]
    return [region for region, fit in zip(regions, fits, strict=True) if fit == best] or regions


def _table_index(document: Document) -> LabelIndex:
    return LabelIndex([(table.name, *table.titles) for table in document.view(document_tables)])


def _named_tables(document: Document, name: str | None, *, moves_on: bool) -> list[Table]:
    tables = document.view(document_tables)
    if document.kind == Kind.BYTES:
        raise NoSuchCellError(unread_type(document))
    if not tables:
        raise NoSuchCellError(f"no table was found in this {document.kind} document")
    if name is None:
        return [table for table in tables if not table.grid.is_hidden] or tables
    index = document.view(_table_index)
    if match := index.find(name):
        return [tables[position] for position in sorted(match.positions)]
    # Under `latest`, "Sales 18 May" is followed by "Sales 19 May", but not by "Sales June".
    later = [each for each in tables if moves_on and any(moved_on(name, title) for title in each.titles)]
    if later:
        return later
    raise NoSuchCellError(f"no table is named {quoted(name)}{nearest(name, index.labels, 'names')}")


def _region(table: Table, wanted_rows: Sequence[str], wanted_columns: Sequence[str]) -> Region | None:
    columns, column_matches = _columns(table, wanted_columns)
    rows, row_matches = _rows(table, wanted_rows) if columns else ([], [])
    return Region(table, rows, columns, row_matches + column_matches) if rows else None


def _columns(table: Table, wanted: Sequence[str]) -> tuple[list[int], list[Match]]:
    matches = [match for label in wanted if (match := table.column_index.find(label))]
    if len(matches) < len(wanted):
        return [], []
    positions = _common(matches) if matches else list(range(len(table.columns)))
    values = [at for at in positions if table.columns[at].role is Role.VALUE]
    positions = values or (positions if matches or len(positions) == 1 else positions[1:])
    if not matches and len(positions) > 1:
        filled = [at for at in positions if at not in table.empty_columns]
        return filled or positions, matches
    return _least_labelled(positions, [table.columns[at].headings for at in positions], matches), matches


def _rows(table: Table, wanted: Sequence[str]) -> tuple[list[int], list[Match]]:
    matches = [match for label in wanted if (match := _row_match(table, label))]
    if len(matches) < len(wanted):
        return [], []
    if not matches:
        return list(range(len(table.rows))), []
    positions = _common(matches)
    # A label that is given twice must stand in the row twice, as "total" does for both age and sex.
    for match, count in Counter(matches).items() if len(matches) > 1 else ():
        if count > 1:
            positions = [
                at for at in positions if sum(text in match.labels for text in _labels(table, at)) >= count
            ]
    # A blank row looks like the heading of a group, so the rows below it need a label of their own.
    own = [at for at in positions if any(at in match.own for match in matches)]
    dated = [
        at for at in positions if not any(at in match.own for match in matches) and _is_only_dated(table, at)
    ]
    if dated:
        return dated, matches
    return _least_labelled(own, [_labels(table, at) for at in own], matches), matches


def _is_only_dated(table: Table, row: int) -> bool:
    dating = table.row_dating(row)
    return dating is not None and set(filter(None, table.rows[row].labels)) <= set(dating.written)


def _labels(table: Table, row: int) -> tuple[str, ...]:
    return (*table.rows[row].groups, *table.rows[row].labels)


def _row_match(table: Table, wanted: str) -> Match | None:
    """`sex: total` is the label "total" in the column "sex", unless a label is written like that."""
    match = table.row_index.find(wanted)
    heading, colon, label = wanted.partition(":")
    if not colon or (match and match.fit is Fit.EQUAL) or not (within := table.row_index.find(label.strip())):
        return match
    places = [
        at
        for at, column in enumerate(table.label_columns)
        if label_key(heading) in map(label_key, column.headings)
    ]
    rows = frozenset(
        row for row in within.own if any(table.rows[row].labels[at] in within.labels for at in places)
    )
    return Match(within.fit, within.labels, rows, rows) if rows else match


def _common(matches: Iterable[Match]) -> list[int]:
    smallest, *others = sorted((match.positions for match in matches), key=len)
    return sorted(smallest.intersection(*others))


def _least_labelled(positions: list[int], labels: list[tuple[str, ...]], matches: list[Match]) -> list[int]:
    """No further label can name a total that stands above its parts, so it wins when it is named in full."""
    if len(positions) < 2 or not matches:
        return positions
    named = frozenset({""}).union(*(match.labels for match in matches if match.fit is Fit.EQUAL))
    complete = [at for at, texts in zip(positions, labels, strict=True) if named.issuperset(texts)]
    return complete or positions


def _no_region(tables: list[Table], rows: Sequence[str], columns: Sequence[str]) -> NoSuchCellError:
    for label in rows:
        if not any(_row_match(table, label) for table in tables):
            known = (text for table in tables for text in table.row_index.labels)
            hint = (
                "; a column is, so try column="
                if any(table.column_index.find(label) for table in tables)
                else ""
            )
            return NoSuchCellError(
                f"no row is labelled {quoted(label)}{hint}{nearest(label, known, 'labels')}"
            )
    with_rows = [table for table in tables if _rows(table, rows)[0]]
    if not with_rows:
        return NoSuchCellError(f"no row has all of the labels {listed(rows)}")
    for label in columns:
        if not any(table.column_index.find(label) for table in with_rows):
            known = (text for table in with_rows for text in table.column_index.labels)
            return NoSuchCellError(f"no column is headed {quoted(label)}{nearest(label, known, 'headings')}")
    return NoSuchCellError(f"no column has all of the headings {listed(columns)}")
