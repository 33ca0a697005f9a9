"""Finding the tables in a grid: which rows are titles, headings, figures and notes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from taintcrawl.documents.tables.grid import Grid
from taintcrawl.quantities.cells import is_figure, is_missing, is_period
from taintcrawl.quantities.marks import bare

_MAX_HEADER_ROWS = 15


@dataclass(slots=True)
class Layout:
    """The numbers of a table's rows in its grid."""

    titles: list[int] = field(default_factory=list)
    header: list[int] = field(default_factory=list)
    body: list[int] = field(default_factory=list)
    notes: list[int] = field(default_factory=list)


def find_layouts(grid: Grid) -> list[Layout]:
    """Tables may stand one above the other. A new row of headings starts the next."""
    rows = grid.rows
    if grid.is_records and grid.header_rows is not None:
        body = list(range(grid.header_rows, len(rows)))
        return [Layout(header=list(range(grid.header_rows)), body=body)] if body else []
    layouts: list[Layout] = []
    pending: list[int] = []
    marked = grid.header_rows or _end_of_series_notes(rows)
    if marked:
        titles = [
            number
            for number in range(marked)
            if _filled(rows[number]) == [0] and not any(len(_filled(row)) > 1 for row in rows[:number])
        ]
        layouts.append(Layout(titles, [number for number in range(marked) if number not in titles]))
    left = min(
        (next(column for column, text in enumerate(row) if text) for row in rows if any(row)), default=0
    )
    start = marked or _end_of_preamble(rows)
    for number in range(start, len(rows)):
        current = layouts[-1] if layouts else None
        if not _is_data(rows, number, left, pending, current):
            pending.append(number)
            continue
        if current is None:
            layouts.append(_new_table(rows, pending, number, left))
            layouts[-1].titles[:0] = [each for each in range(start) if any(rows[each])]
        elif pending and (restart := _restart(rows, pending, current, left)) is not None:
            _close(rows, current, pending[:restart])
            layouts.append(_new_table(rows, pending[restart:], number, left))
            layouts[-1].titles = layouts[-1].titles or current.titles
        elif pending:
            current.body += (each for each in pending if any(rows[each]))
        layouts[-1].body.append(number)
        pending = []
    if not layouts:
        return list(_text_table(rows, pending))
    _close(rows, layouts[-1], pending)
    return [layout for layout in layouts if layout.body]


def _filled(row: Sequence[str]) -> list[int]:
    return [column for column, text in enumerate(row) if text]


def _end_of_series_notes(rows: list[list[str]]) -> int:
    """Above dated rows, lines such as `Unit`, `No. Obs` and `Series ID` are headings, figures or not."""
    top = rows[: _MAX_HEADER_ROWS + 2]
    first = next((number for number, row in enumerate(top) if row and is_period(row[0])), 0)
    if first < 3 or not all(len(_filled(row)) > 1 for row in top[1 : first + 1]):
        return 0
    ends_in_words = not any(is_figure(text) for text in top[first - 1]) and not is_missing(top[first - 1][-1])
    return first if ends_in_words and all(row and is_period(row[0]) for row in top[first : first + 2]) else 0


def _end_of_preamble(rows: list[list[str]]) -> int:
    """Lines such as `Last updated, 2020-03-18`, which an empty row sets apart from a wider table."""
    comments = sum(1 for _ in takewhile(lambda row: "".join(row[:1]).startswith("#"), rows))
    if 1 < comments < len(rows) and not any(map(is_figure, rows[comments])):
        return comments  # and the headings are not among them
    end = figures = 0
    for number, row in enumerate(rows[: 2 * _MAX_HEADER_ROWS]):
        if len(filled := _filled(row)) > 2:
            # Without an empty row, several of them end where a full row of headings starts.
            pairs = sum(_filled(each) == [0, 1] for each in rows[end:number])
            return (
                number
                if pairs > 1
                and len(filled) > 3
                and filled[0] == 0
                and not any(is_figure(text) and not is_period(text) for text in row)
                else end
            )
        figures += len(filled) == 2 and is_figure(row[filled[1]]) and not is_period(row[filled[1]])
        if figures > 1:
            break
        end = end if filled else number + 1
    return 0


def _is_data(
    rows: list[list[str]], number: int, left: int, pending: list[int], current: Layout | None
) -> bool:
    row = rows[number]
    cells = [text for text in row[left + 1 :] if text]
    if not cells:
        return False
    last = next((text for text in reversed(cells) if is_figure(text)), None)
    if last is None:
        # Before any figures, the F of "M, F" is a heading rather than a mark.
        is_begun = current is not None or (
            bool(pending) and not cells[-1].isalpha() and all(map(is_missing, cells[1:]))
        )
        return bool(row[left]) and is_missing(cells[-1]) and is_begun
    is_year = last[:2] in ("18", "19", "20") and not last[4:5].isdecimal() and is_period(last)
    if current is not None and not pending and not is_year:
        return True
    figures = [text for text in cells if is_figure(text)]
    headed = current.header if current else [each for each in pending if len(_filled(rows[each])) > 1]
    if all(map(is_period, figures)):
        return not _are_period_headings(
            row, [rows[each] for each in headed], left, current is None, bool(pending)
        )
    return not (current is None and _counts_columns(figures) and not (headed and row[left]))


def _are_period_headings(
    row: list[str], header: list[list[str]], left: int, is_first: bool, is_set_apart: bool
) -> bool:
    """Whether cells such as 2004 and 2005 are years that head columns, rather than figures."""
    years = _years(row[left + 1 :])
    steps = {after - before for before, after in pairwise(years)}
    is_series = bool(steps) and (steps <= {0, 1} or steps <= {0, -1} or (len(steps) == 1 and len(years) > 2))
    has_own_label = bool(row[left]) and all(row[left : left + 1] != each[left : left + 1] for each in header)
    above = [year for each in header for year in _years(each[left + 1 :])]
    if is_first:
        # It is a row of figures if the headings so far already tell all its columns apart.
        names = ["".join(header[-1][at : at + 1]) for at in _filled(row) if at > left] if header else [""]
        return not (has_own_label and all(names) and len(set(names)) == len(names))
    if not has_own_label:
        return is_series or (bool(above) and bool(row[left] or is_set_apart or steps))
    return is_series and steps != {0} and is_set_apart and (len(years) > 2 or bool(above))


def _years(cells: list[str]) -> list[int]:
    return [int(text[:4]) for text in cells if len(text) > 3 and text[:4].isdecimal() and is_period(text)]


def _counts_columns(figures: list[str]) -> bool:
    """Headings such as 1, 2, 3: column numbers, ages or months."""
    numbers = [int(text.strip("()")) for text in figures if re.fullmatch(r"\(?\d{1,3}\)?", text)]
    steps = [
        1 if (before, after) in ((4, 1), (12, 1)) else after - before for before, after in pairwise(numbers)
    ]
    return len(numbers) == len(figures) > 2 and min(numbers) <= 3 and min(steps) == 1 and max(steps) <= 2


def _new_table(rows: list[list[str]], lead: list[int], first: int, left: int) -> Layout:
    """Share out the rows above the first figures among titles, headings and the body."""
    lead = [number for number in lead if any(rows[number])]
    figure_columns = [column for column, text in enumerate(rows[first]) if column > left and is_figure(text)]
    wide = [number for number in lead if any(rows[number][left + 1 :])]
    over_figures = [
        number
        for number in wide
        if not figure_columns
        or any(text.isalpha() or not is_missing(text) for text in rows[number][figure_columns[0] :])
    ]
    if not wide:
        # A label just above the figures may name the first group of rows as well as the table.
        return Layout(titles=lead, body=lead[-1:] if lead[-1:] == [first - 1] else [])
    top, bottom = wide[0], (over_figures or wide)[-1]
    if len(wide) > _MAX_HEADER_ROWS or not figure_columns:
        bottom = top
    elif len(_filled(rows[top])) == len(rows[top]) > 2:
        # Under one full row of headings, records may start with text in a column of figures.
        bottom = max(
            number
            for number in wide
            if number == top
            or (
                number <= bottom
                and any("".join(rows[number][column : column + 1]) for column in figure_columns)
            )
        )
    header = [number for number in lead if top <= number <= bottom]
    return Layout(
        [number for number in lead if number < top], header, [number for number in lead if number > bottom]
    )


def _restart(rows: list[list[str]], pending: list[int], current: Layout, left: int) -> int | None:
    """Where in these rows without figures the next table's titles or headings start, if anywhere."""
    if not current.body:
        return None
    sample = rows[current.body[-1]]
    columns = [
        column
        for column, text in enumerate(sample)
        if column > left and (is_figure(text) or is_missing(text))
    ]
    for position, number in enumerate(pending):
        row = rows[number]
        texts = [row[column] for column in columns if column < len(row) and not is_missing(row[column])]
        if not texts or (len(_filled(row)) == 1 and len(columns) > 1):
            continue
        is_set_apart = position > 0 and len(_filled(rows[pending[position - 1]])) <= 1
        is_repeat = any(row[left] == "".join(rows[each][left : left + 1]) != "" for each in current.header)
        if is_set_apart or is_repeat or all(is_period(bare(text)) for text in texts):
            while position and len(_filled(rows[pending[position - 1]])) <= 1:
                position -= 1
            # Lines that touch the table above and not the one below are its notes.
            gap = next((at for at in range(position, len(pending)) if not any(rows[pending[at]])), position)
            return gap if pending[gap] < number else position
    return None


def _close(rows: list[list[str]], layout: Layout, trailing: list[int]) -> None:
    """Of the rows after the last figures, those with several cells are the table's, up to its footnotes."""
    footnotes = next((at for at in range(1, len(trailing)) if _starts_footnotes(rows, trailing[at])), None)
    wide = (at + 1 for at, number in enumerate(trailing[:footnotes]) if len(_filled(rows[number])) > 1)
    end = max(wide, default=0)
    layout.body += (number for number in trailing[:end] if any(rows[number]))
    layout.notes += (number for number in trailing[end:] if any(rows[number]))


def _starts_footnotes(rows: list[list[str]], number: int) -> bool:
    """A row such as `1, "Excludes tobacco."`, which a gap or a title sets apart from the figures."""
    row = rows[number]
    return _filled(row) == [0, 1] and row[0] == "1" and " " in row[1] and len(_filled(rows[number - 1])) < 2


def _text_table(rows: list[list[str]], numbers: list[int]) -> Iterator[Layout]:
    """A table without figures beside its labels. Its first row is its headings."""
    numbers = [number for number in numbers if any(rows[number])]
    top = next((number for number in numbers if len(_filled(rows[number])) > 1), numbers[0] if numbers else 0)
    if body := [number for number in numbers if number > top]:
        yield Layout([number for number in numbers if number < top], [top], body)
