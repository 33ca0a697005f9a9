"""The headings of a table's columns, and which columns hold labels, periods and values."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise

from taintcrawl.documents.tables.grid import Grid
from taintcrawl.documents.tables.layout import Layout
from taintcrawl.quantities import words
from taintcrawl.quantities.cells import is_code_like, is_figure, is_missing, is_period
from taintcrawl.quantities.marks import bare, label_key
from taintcrawl.quantities.periods import read_part, read_period
from taintcrawl.quantities.series import counted_by, spelt_out
from taintcrawl.quantities.units import read_unit

_SAMPLE_ROWS = 300
_CODE, _YEAR, _TIME, _RELEASE, _UNIT, _STATUS = (
    re.compile(words.KNOWN["headings"][name])
    for name in ("code", "year", "time", "release", "unit", "status")
)
_PADDED = re.compile(r"0\d+")
_DAY = words.listed("headings", "day")


class Role(Enum):
    VALUE = auto()
    LABEL = auto()
    PERIOD = auto()  # a label that dates its row
    UNIT = auto()
    STATUS = auto()
    NOTE = auto()  # a cube's attribute: it can find a row, but is no part of what the figure is

    @property
    def names_row(self) -> bool:
        return self not in (Role.STATUS, Role.NOTE)


@dataclass(slots=True)
class Column:
    number: int  # in the grid
    headings: tuple[str, ...]  # from the top
    role: Role = Role.VALUE
    counts: str = ""  # "m" if its plain numbers are months, "q" for quarters, "w" for weeks, "d" for days


def find_columns(grid: Grid, layout: Layout) -> list[Column]:
    rows = grid.rows
    width = max(len(rows[number]) for number in (*layout.header, *layout.body))
    used = {column for number in layout.header for column, text in enumerate(rows[number]) if text}
    if unheaded := set(range(width)) - used:
        used |= {
            column
            for number in layout.body
            for column, text in enumerate(rows[number])
            if text and column in unheaded
        }
    headings = _headings(grid, layout, sorted(used))
    columns = [Column(number, headings[number]) for number in sorted(used)]
    _assign_roles(grid, layout, columns)
    return columns


def side_by_side(grid: Grid, layout: Layout) -> list[list[Column]]:
    """The columns of each table, where new labels after a gap or a repeated heading start another."""
    lowest = grid.rows[layout.header[-1]] if layout.header else [""]
    repeats_stub = bool(lowest[0]) and lowest[0] in lowest[2:]  # as the columns of a newspaper do
    if grid.is_records or not (
        repeats_stub or any(_has_second_stub(grid.rows[at]) for at in layout.body[:5])
    ):
        return []
    columns = find_columns(grid, layout)
    parts = [columns[:1]]
    for at, column in enumerate(columns[1:], 1):
        is_apart = column.number > columns[at - 1].number + 1 or column.headings == columns[0].headings != ()
        is_stub = column.role in (Role.LABEL, Role.PERIOD) and is_apart
        if is_stub and all(
            any(each.role is Role.VALUE for each in side) for side in (parts[-1], columns[at:])
        ):
            parts.append([])
        parts[-1].append(column)
    return parts


def _has_second_stub(row: list[str]) -> bool:
    return any(
        not gap and text and (is_period(text) or not is_figure(text)) for gap, text in pairwise(row[2:])
    )


def shown_label(grid: Grid, row: int, column: int) -> str:
    """A label's text. One that is a number takes its format, which may pad a code or make it a month."""
    text = grid.rows[row][column] if column < len(grid.rows[row]) else ""
    if grid.shown and not grid.element and text[:1].isdecimal():
        shown = grid.shown(row, column)
        # Where the format hides the century or swaps day and month, the stored date is the surer one.
        return (
            text if re.match(r"\d{4}-\d\d-\d\d", text) and not re.search(r"[^\W\d]|^\d{4}", shown) else shown
        )
    return text


def _headings(grid: Grid, layout: Layout, used: list[int]) -> dict[int, tuple[str, ...]]:
    lines = {row: {column: shown_label(grid, row, column) for column in used} for row in layout.header}
    merged = set()
    for span in grid.spans:
        if text := lines.get(span.row, {}).get(span.column):
            for column in used:
                if span.column <= column < span.column + span.width:
                    lines[span.row][column] = text
                    merged |= {(row, column) for row in lines if span.row <= row < span.row + span.height}
    if not grid.is_records and not grid.element:
        for upper, lower in pairwise(lines):
            if not any(row == upper for row, _ in merged):
                _move_to_first_columns(lines[upper], lines[lower])
    found: dict[int, list[str]] = {column: [] for column in used}
    borders: set[int] = set()  # where a heading further up starts
    for position, (row, line) in enumerate(lines.items()):
        below = [lines[each] for each in layout.header[position + 1 :]]
        spread = ""
        starts = set()
        # A unit that stands alone under a row of periods, below the first, is that of them all.
        filled = [column for column in used if line[column]]
        is_unit_row = position > 0 and filled == used[1:2] and bool(read_unit(line[used[1]]))
        is_unit_row = is_unit_row and any(
            all(is_period(each[column]) for column in used[1:]) for each in lines.values()
        )
        for column in used:
            text = line[column]
            has_lower = any(each[column] for each in below)
            if text or column in borders or column - 1 not in line or (row, column) in merged:
                # An unmerged heading is written once, over the first of its columns.
                is_unmerged = (row, column) not in merged and not grid.is_records and not grid.element
                spread = text if is_unmerged and column != used[0] else ""
                if text != line.get(column - 1):
                    starts.add(column)
            elif has_lower:
                text = spread
            if is_unit_row and column != used[0]:
                text = line[used[1]]
            if text and text not in found[column]:
                found[column].append(text)
        borders |= starts
    return {column: tuple(" ".join(text.split()) for text in texts) for column, texts in found.items()}


def _move_to_first_columns(upper: dict[int, str], lower: dict[int, str]) -> None:
    """A year may be typed over the middle of its columns. The headings that repeat under it show which."""
    starts = [column for column, text in upper.items() if text and lower[column]]
    starts = [column for column in starts if column != next(iter(upper))]
    if len(widths := {after - before for before, after in pairwise(starts)}) != 1:
        return
    width = widths.pop()
    for shift in range(width):
        groups = {tuple(lower.get(start - shift + at, "") for at in range(width)) for start in starts}
        first = read_part(bare(lower.get(starts[0] - shift, "")))
        # Q3 Q4 Q1 Q2 repeats too, where a table starts and ends in the middle of a year.
        if len(groups) == 1 and all(groups.pop()) and (first is None or first.number == 1):
            for start in starts if shift and not upper[starts[0] - shift] else ():
                upper[start - shift], upper[start] = upper[start], ""
            return


def _assign_roles(grid: Grid, layout: Layout, columns: list[Column]) -> None:
    body = layout.body
    # An odd stride, as rows often repeat in pairs, fours or twelves.
    picked = body if len(body) <= _SAMPLE_ROWS else body[:20] + body[20 :: len(body) // _SAMPLE_ROWS | 1]
    sample = [row for row in map(grid.rows.__getitem__, picked) if sum(map(bool, row)) > 1]
    only_value = grid.value_column
    if only_value is None:
        only_value = next(
            (each.number for each in columns if "OBS_VALUE" in map(str.upper, each.headings)), None
        )
    cells = {
        each.number: [
            row[each.number] for row in sample if each.number < len(row) and not is_missing(row[each.number])
        ]
        for each in columns
    }
    titles = [*grid.titles, *(" ".join(grid.rows[number]) for number in layout.titles)]
    for column in columns:
        if column.number != only_value and column.number in grid.roles:
            column.role = grid.roles[column.number]
        elif column.number != only_value and len(columns) > 1:
            is_label = only_value is not None or (
                column is columns[0] and not _holds_values(column, cells[column.number])
            )
            column.role = _role(column, cells[column.number], titles, is_label=is_label)
    values = [column for column in columns if column.role is Role.VALUE]
    if only_value is None and len(values) > 1:
        _find_numeric_labels(grid, body, columns, cells)
    elif not values:
        # Figures that happen to look like years or codes, or that stand first.
        numeric = [each for each in (columns[-1], columns[0]) if all(map(is_figure, cells[each.number]))]
        for column in sorted(numeric, key=lambda each: each.role is Role.PERIOD)[:1]:
            column.role = Role.VALUE


def _holds_values(first: Column, cells: list[str]) -> bool:
    """The first column names the rows, unless it is all figures and headed by a period."""
    return all(map(is_figure, cells)) and any(map(is_period, first.headings[-1:]))


def _role(column: Column, cells: list[str], titles: list[str], *, is_label: bool) -> Role:
    names = [words.fold(bare(text)) for text in column.headings]
    if any(_STATUS.fullmatch(name) for name in names):
        return Role.STATUS
    # Whatever stands under a period is its value: were it a label, `latest` would pass it over.
    if not is_label and any(is_period(text) and read_period(bare(text)) for text in column.headings[-1:]):
        return Role.VALUE
    if not cells:
        return Role.LABEL if is_label else Role.VALUE
    counts = counted_by(names) or "d" * any(name in _DAY for name in names)
    if names == ["mm"] and set(cells) == set(map(str, range(1, 13))):
        counts = "m"  # and no millimetres
    if counts and all(text.isdecimal() and int(text[:4]) <= 53 for text in cells):
        column.counts = counts
        return Role.PERIOD
    is_numeric = 2 * sum(map(is_figure, cells)) > len(cells)
    is_code = any(_CODE.fullmatch(name) for name in names)
    is_time = names_time(column) or bool(counts)
    if is_numeric and not is_label and any(read_period(name) for name in names):
        return Role.VALUE
    # Figures under no heading of time are periods only if they repeat.
    if is_numeric and not (is_time or is_label or is_code) and len(cells) < 2 * len(set(cells)):
        return Role.LABEL if any(map(_PADDED.fullmatch, cells)) else Role.VALUE
    distinct = set(spelt_out(cells, column.headings, titles))
    parts = {text for text in distinct if read_part(bare(text))}
    dated = sum(bool(read_period(bare(text))) for text in distinct)
    # Region II, the money stock M3 and the country MAR only look like parts of a year.
    has_other_codes = any(text.isupper() and len(text) == 3 for text in distinct - parts)
    is_one_code = (len(parts) == 1 or has_other_codes) and all(map(str.isupper, parts))
    if dated or is_time or not names or not (is_one_code or all(map(is_code_like, parts))):
        dated += len(parts)
    if 2 * dated > len(distinct) and (is_time or not (is_code and is_numeric)):
        is_pure = all(map(is_period, distinct))
        if is_time or is_label or not is_numeric or (is_pure and len(cells) >= 2 * len(distinct)):
            return Role.PERIOD
    if not is_numeric and any(_UNIT.fullmatch(name) for name in names):
        return Role.UNIT
    is_padded = any(map(_PADDED.fullmatch, cells))
    return (
        Role.LABEL
        if is_label or not is_numeric or is_padded or (is_code and all(map(str.isdecimal, cells)))
        else Role.VALUE
    )


def _find_numeric_labels(
    grid: Grid, body: list[int], columns: list[Column], cells: dict[int, list[str]]
) -> None:
    """Whole numbers that repeat are labels, if the rows cannot be told apart without them."""
    rows = [row for row in map(grid.rows.__getitem__, body[:2000]) if len(row) > columns[-1].number]
    for column in [each for each in columns if each.role is Role.VALUE][:-1]:
        labels = [each.number for each in columns if each.role is not Role.VALUE]
        texts = cells[column.number]
        if not all(map(str.isdecimal, texts)) or any(read_period(bare(text)) for text in column.headings):
            return
        keys = {tuple(label_key(row[number]) for number in labels) for row in rows}
        if 2 * len(keys) > len(rows) or 2 * len({row[column.number] for row in rows}) > len(rows):
            return
        column.role = Role.LABEL


def names_release(column: Column) -> bool:
    """When a figure was published is not the period that it is about."""
    return any(_RELEASE.search(name) for name in map(words.fold, column.headings))


def names_time(column: Column) -> bool:
    return any(
        _YEAR.fullmatch(name) or _TIME.search(name) for name in map(words.fold, map(bare, column.headings))
    )
