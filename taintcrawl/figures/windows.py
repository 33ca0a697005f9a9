"""The part of an HTML table that says what one of its cells is. Reading all of a long table is slow."""

from itertools import islice

from taintcrawl.documents.model import Element
from taintcrawl.documents.tables.cell import Cell
from taintcrawl.documents.tables.columns import side_by_side
from taintcrawl.documents.tables.html import grid_of, table_lines
from taintcrawl.documents.tables.layout import find_layouts
from taintcrawl.documents.tables.model import Table

_TOP = 5  # rows, among which the headings stand
_NEAR = 4  # rows on each side
_SMALL = 16  # rows
_GROUP_REACH = 300  # rows


def cell_in_window(own: Element, holder: Element, headings: list[Element]) -> Cell | None:
    """`own` is a cell of the table `holder`, which stands under `headings`."""
    grid = grid_of(holder, headings, _rows_round(own, holder))
    for layout in find_layouts(grid):
        for columns in side_by_side(grid, layout) or [[]]:
            table = Table(grid, layout, columns)
            for row, line in enumerate(table.rows):
                for column, each in enumerate(table.columns):
                    if grid.element and grid.element(line.number, each.number) is own:
                        return Cell(table, row, column)
    return None


def _rows_round(own: Element, holder: Element) -> list[Element]:
    lines, line = table_lines(holder), own.getparent()
    # A cell that spans rows would run on over the rows that are left out.
    if len(lines) <= _SMALL or line not in lines or holder.xpath("boolean(.//tr[td]/*[@rowspan > 1])"):
        return lines
    at = lines.index(line)
    first = max(at - _NEAR, 0)
    # A row with one cell, or with no <td>, names a group or repeats the headings.
    above = islice(reversed(range(first)), _GROUP_REACH)
    marking = (each for each in above if len(lines[each]) < 2 or lines[each].find("td") is None)
    top = range(max(_TOP, len(holder.findall("thead/tr")) + 2))
    kept = {*top, *islice(marking, 2), *range(first, at + _NEAR + 1), len(lines) - 2, len(lines) - 1}
    return [lines[each] for each in sorted(kept) if each < len(lines)]
