"""Rows of cells as an HTML table, and the rows of a CSV file."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from lxml import etree

from taintcrawl.documents.markup import add_element
from taintcrawl.documents.model import Element, UnreadableDocumentError

# On a tie the comma loses: in `Oslo;1,5` it is a decimal mark.
_SEPARATORS = "\t;|,"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)
_SAMPLE_CHARACTERS = 65_536
_SAMPLE_ROWS = 200
_MAX_TITLE_ROWS = 12

# The response limit is the only bound on a cell.
csv.field_size_limit(2**31 - 1)


def find_separator(source: str, *, min_share: float) -> str | None:
    """The separator that gives the most rows one width, if that is at least `min_share` of them."""
    if declared := _SEPARATOR_LINE.match(source):
        return declared[1]
    best, best_share = None, 0.0
    for separator in _SEPARATORS:
        sample = islice(_reader(source[:_SAMPLE_CHARACTERS], separator), _SAMPLE_ROWS)
        # A row with one filled cell may be a title that was padded to any width.
        widths = [len(row) for row in sample if sum(map(bool, row)) >= min(len(row), 2) and any(row)]
        split = [index for index, width in enumerate(widths) if width > 1]
        if not split:
            continue
        rows = Counter(widths[index] for index in split).most_common(1)[0][1]
        share = rows / len(widths)
        # Titles above the table and notes below it do not count against it, but a lone line is no table.
        titles_and_notes = min(len(widths) - (split[-1] - split[0] + 1), _MAX_TITLE_ROWS)
        enough = not min_share or (rows > 1 and rows / (len(widths) - titles_and_notes) >= min_share)
        if enough and share > best_share:
            best, best_share = separator, share
    return best


def csv_rows(source: str, separator: str) -> list[list[str]]:
    if declared := _SEPARATOR_LINE.match(source):
        source = source[declared.end() :]
    try:
        return list(_reader(source.rstrip("\x1a"), separator))
    except (csv.Error, ValueError) as error:
        raise UnreadableDocumentError(f"corrupt CSV: {error}") from None


def _reader(source: str, separator: str) -> Iterable[list[str]]:
    return csv.reader(io.StringIO(source), delimiter=separator, skipinitialspace=separator != " ")


def add_table(body: Element, rows: Iterable[Sequence[str]]) -> Element:
    """Add a table in which titles, empty rows and empty margins do not shift any cell's position."""
    grid = [[cell.strip() for cell in row] for row in rows]
    filled = {column for row in grid for column, cell in enumerate(row) if cell}
    left, right = min(filled, default=0), max(filled, default=0) + 1
    table = etree.SubElement(body, "table")
    start = _first_table_row(grid, left) if right - left > 1 else 0
    if titles := [" ".join(filter(None, row)) for row in grid[:start] if any(row)]:
        caption = etree.SubElement(table, "caption")
        for title in titles:
            add_element(caption, "p", title)
    grid = [row for row in grid[start:] if any(row)]
    filled = {column for row in grid for column, cell in enumerate(row) if cell}
    left, right = min(filled, default=0), max(filled, default=0) + 1
    # Short rows are padded, unless one stray long row would multiply the size of the table.
    padded = (right - left) * len(grid) <= 4 * sum(map(len, grid))
    for row in grid:
        line = etree.SubElement(table, "tr")
        cells = row[left:right]
        for cell in cells + [""] * (right - left - len(cells) if padded else 0):
            add_element(line, "td", cell)
    return table


def _first_table_row(grid: list[list[str]], left: int) -> int:
    """Skip lone cells at the left, and a block of "name, value" notes that an empty row sets apart."""
    top = grid[: _MAX_TITLE_ROWS + 1]
    start = next((index for index, row in enumerate(top) if any(row[left + 1 :])), 0)
    wide = next((index for index, row in enumerate(top) if any(row[left + 2 :])), 0)
    return wide if wide > start and not any(top[wide - 1]) else start
