"""A list of URLs: one a line, or a table with a column of them."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import takewhile

from taintcrawl.errors import TaintcrawlError
from taintcrawl.importers.model import Remark
from taintcrawl.importers.watches import Watch

_SEPARATORS = "\t;,|"
_URL = re.compile(r"https?://\S+", re.IGNORECASE)
_NAMED_URL = re.compile(rf"(?P<url>{_URL.pattern})(?:\s+#?(?P<name>.*))?", re.IGNORECASE)
_URL_HEADINGS = ("url", "urls", "src", "link", "address", "href", "website", "source")
_NAME_HEADINGS = ("title", "name", "page", "label")
_MOST_ROWS_ABOVE = 20
_Row = tuple[int, list[str]]


def read_url_list(text: str, where: str, *, named_as_table: bool) -> Iterator[Watch | Remark]:
    rows = _rows(text, named_as_table)
    first = next((index for index, (_, cells) in enumerate(rows) if _holds_url(cells)), None)
    if first is None or first > _MOST_ROWS_ABOVE:
        raise TaintcrawlError(
            "not a format that can be imported: expected Title.wiki, a MediaWiki XML dump, urlwatch or "
            "webchanges jobs, a changedetection.io backup, or a list of http or https URLs"
        )
    header = next((row for row in reversed(rows[:first]) if _is_header(row[1], rows[first][1])), None)
    headings = [cell.lower() for cell in header[1]] if header else []
    sample = rows[first][1]
    url_columns = [column for column, cell in enumerate(sample) if _is_url(cell)]
    url_column = next((c for c in _columns(headings, _URL_HEADINGS) if c in url_columns), url_columns[0])
    width = max(len(cells) for _, cells in rows[first:])
    others = [column for column in range(width) if column not in url_columns]
    worded = [column for column in others if not _cell(sample, column).isdigit()]
    name_column = next((c for c in (*_columns(headings, _NAME_HEADINGS), *worded) if c != url_column), None)
    used: set[int] = set()
    for row in rows:
        line, cells = row
        if row is header or (header and cells == header[1]):
            continue
        place = f"{where}, line {line}"
        url = _cell(cells, url_column)
        if "://" not in url[:12]:
            yield Remark(place, "skipped: no URL that starts with http:// or https://")
        elif header and any(cells[len(headings) :]) and len(headings) > 1:
            yield Remark(
                place, "skipped: more cells than the header has; quote a cell that holds the separator"
            )
        else:
            used.update(column for column, cell in enumerate(cells) if cell)
            yield Watch(place, url, "" if name_column is None else _cell(cells, name_column))
    for column in sorted(used - {url_column, name_column}):
        heading = _cell(header[1], column) if header else ""
        yield Remark(where, f"not carried over: column {repr(heading) if heading else column + 1}")


def _rows(text: str, named_as_table: bool) -> list[_Row]:
    lines = ["" if line.lstrip().startswith("#") else line for line in text.split("\n")]
    if separator := _separator(lines, named_as_table):
        return _table(lines, separator)
    rows = []
    for number, line in enumerate(lines, 1):
        if line := line.strip().strip('"'):
            named = _NAMED_URL.fullmatch(line)
            rows.append((number, [named["url"], (named["name"] or "").strip()] if named else [line]))
    return rows


def _separator(lines: list[str], named_as_table: bool) -> str | None:
    """A comma or semicolon may be part of a URL, so it takes evidence to make one the separator."""
    with_urls = [line.strip() for line in lines if _URL.search(line)][:200]
    for line in takewhile(lambda line: not _URL.search(line), lines):
        for separator in _SEPARATORS:
            cells = [cell.strip(' "').lower() for cell in line.split(separator)]
            if _columns(cells, _URL_HEADINGS):
                return separator if len(cells) > 1 else None
    separator = max(_SEPARATORS, key=lambda each: _fit(with_urls, each))
    split, _ = _fit(with_urls, separator)
    if split and not all(_is_plain(line, separator) for line in with_urls):
        return separator
    outside_query = any(separator in line.partition("?")[0] for line in with_urls)
    return separator if named_as_table and (split == len(with_urls) or outside_query) else None


def _is_plain(line: str, separator: str) -> bool:
    """Whether the line is a URL, perhaps with a name after a space."""
    named = _NAMED_URL.fullmatch(line)
    if not named or not named["name"]:
        return bool(named)
    url = named["url"]
    return "\t" not in line and not url.endswith(separator) and separator not in url.partition("?")[0]


def _fit(lines: list[str], separator: str) -> tuple[int, int]:
    """How many lines this separator splits into a URL and more, and how seldom it leaves a stray mark."""
    split = stray = 0
    for line in lines:
        try:
            cells = [
                cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            ]
        except csv.Error:
            continue
        split += len(cells) > 1 and _holds_url(cells)
        stray += any(mark in cell for cell in cells if _is_url(cell) for mark in _SEPARATORS)
    return split, -stray


def _table(lines: list[str], separator: str) -> list[_Row]:
    reader = csv.reader(io.StringIO("\n".join(lines)), delimiter=separator, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise TaintcrawlError(f"line {reader.line_num} is not valid CSV: {error}") from error
    return [row for row in rows if any(row[1])]


def _is_header(cells: list[str], first_entry: list[str]) -> bool:
    named = any(cell.lower() in _URL_HEADINGS for cell in cells)
    return named or (
        len(cells) == len(first_entry) > 1 and all(cells) and not any("." in cell for cell in cells)
    )


def _columns(headings: list[str], wanted: tuple[str, ...]) -> list[int]:
    return [headings.index(name) for name in wanted if name in headings]


def _cell(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


def _is_url(cell: str) -> bool:
    return bool(_URL.fullmatch(cell))


def _holds_url(cells: list[str]) -> bool:
    return any(map(_is_url, cells))
