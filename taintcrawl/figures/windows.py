"""The part of an HTML table that says what one of its cells is. Reading all of a long table is slow."""

from itertools import islice

from lxml import etree

from taintcrawl.documents.model import Element
from taintcrawl.documents.tables.cell import Cell
from taintcrawl.documents.tables.columns import side_by_side
from taintcrawl.documents.tables.html import grid_of, seen_lines
from taintcrawl.documents.tables.layout import find_layouts
from taintcrawl.documents.tables.model import Table

_TOP = 3  # rows, among which the headings stand
_NEAR = 3  # rows on each side
_SMALL = 12  # rows
_GROUP_REACH = 300  # rows
_SECTIONS = etree.XPath("thead/tr | tbody/tr | tr | tfoot/tr")
_SPANS_ROWS = etree.XPath("boolean(.//@rowspan[. > 1][../../td])")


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


def _rows_round(own: Element, holder: Element) -> list[Element] | None:
    """None for all of them. A cell that spans rows would run on over those that are left out."""
    lines, line = _SECTIONS(holder), own.getparent()
    if (
        len(lines) <= _SMALL
        or line not in lines
        or holder.find("thead/th") is not None
        or _SPANS_ROWS(holder)
    ):
        return None
    at = lines.index(line)
    first = max(at - _NEAR, 0)
    # A row with one cell, or with no <td> at its end, names a group or repeats the headings.
    above = islice(reversed(range(first)), _GROUP_REACH)
    marking = (each for each in above if len(lines[each]) < 2 or lines[each][-1].tag == "th")
    top = range(_TOP + len(holder.findall("thead/tr")))
    kept = {*top, *islice(marking, 2), *range(first, at + _NEAR + 1), len(lines) - 1}
    return seen_lines(lines[each] for each in sorted(kept) if each < len(lines))
