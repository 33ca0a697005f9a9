"""CSV and its like, with a tab, semicolon, bar or comma between cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from taintcrawl.documents.model import Document, Format, Kind, TreeType, UnreadableDocumentError
from taintcrawl.documents.plain_tables import MAX_TITLE_ROWS, plain_table, tree_of
from taintcrawl.documents.sniff import Body
from taintcrawl.documents.tables.grid import Grid
from taintcrawl.documents.text import CELL
from taintcrawl.quantities.cells import is_number_with_comma, is_period

# On a tie the comma loses: in `Oslo;1,5` it is a decimal mark.
_SEPARATORS = "\t;|,"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)
_GROUPED_NUMBER = re.compile(rf"(?<=[^{CELL}\n] )\d{{1,3}}(?:{CELL}\d{{3}}(?!\d))+")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")  # StringIO would hold four bytes for each character
_SAMPLE_CHARACTERS = 65_536
_SAMPLE_ROWS = 200
_END = "\ud802"  # a last line of our own, which a quote that never closes swallows

# The response limit is the only bound on a cell.
csv.field_size_limit(2**31 - 1)


def _read(body: Body) -> Document | None:
    is_declared = Kind.CSV in body.text_kinds
    if not is_declared and Kind.TEXT not in body.text_kinds:
        return None
    separator = find_separator(body.source, min_share=0 if is_declared else 0.8)
    if separator is None and not is_declared:
        return None
    if separator == "," and _is_one_column(body.source):
        separator = ";"
    rows = read_rows(body.source, separator or ",")
    return body.document(CSV, lambda: tree_of([plain_table(None, rows)]), parsed=(rows, separator or ","))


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
        titles_and_notes = min(len(widths) - (split[-1] - split[0] + 1), MAX_TITLE_ROWS)
        enough = not min_share or (rows > 1 and rows / (len(widths) - titles_and_notes) >= min_share)
        if enough and share > best_share:
            best, best_share = separator, share
    return best


def _is_one_column(source: str) -> bool:
    """One heading over lines such as `2,75`: the commas belong to the numbers."""
    heading, *lines = (line.strip() for line in source.strip().split("\n", _SAMPLE_ROWS)[:_SAMPLE_ROWS])
    with_comma = [line for line in lines if "," in line]
    if "," in heading or not with_comma or not all(map(is_number_with_comma, with_comma)):
        return False
    if all(is_period(line.partition(",")[0]) for line in with_comma):
        raise UnreadableDocumentError(
            f"ambiguous CSV: {with_comma[0]!r} under the one heading {heading[:40]!r} may be "
            "a year and a value, or one number with a decimal comma"
        )
    return True


def read_rows(source: str, separator: str) -> list[list[str]]:
    declared = _SEPARATOR_LINE.match(source)
    text = source[declared.end() if declared else 0 :].rstrip("\x1a").removesuffix("\n")
    try:
        rows = [list(map(str.strip, row)) for row in _reader(f"{text}\n{_END}", separator)]
    except (csv.Error, ValueError) as error:
        raise UnreadableDocumentError(f"corrupt CSV: {error}") from None
    if len(rows) != text.count("\n") + 2 or rows[-1] != [_END]:
        _check_quotes(source, separator)
    return rows[:-1]


def _check_quotes(source: str, separator: str) -> None:
    """A stray quote runs on to the end, or to the next stray quote, and takes the rows between with it."""
    mark = re.escape(separator)
    for cell in re.finditer(
        rf'(?:^|(?<={mark})) *"((?:[^"]++|"")*+)("?)( *[^{mark}\n ]?)', source, re.MULTILINE
    ):
        if not cell[2] or ("\n" in cell[1] and cell[3].strip("\x1a ")):
            line = source.count("\n", 0, cell.start()) + 1
            raise UnreadableDocumentError(f"corrupt CSV: the quote that opens on line {line} never closes")


def _reader(source: str, separator: str) -> Iterable[list[str]]:
    return csv.reader(
        (line[0] for line in _LINE.finditer(source)), delimiter=separator, skipinitialspace=separator != " "
    )


def _grids(document: Document) -> Iterator[Grid]:
    from taintcrawl.documents.tables.sdmx import csv as sdmx

    yield sdmx.grid(document.parsed[0]) or Grid(document.parsed[0], is_delimited=True)


def _delimited_source(document: Document) -> str:
    parts = document.source.split('"')
    parts[::2] = [part.replace(document.parsed[1], CELL) for part in parts[::2]]
    if document.parsed[1] == ",":  # lines such as `Men 1,234` only look like CSV
        parts[::2] = [
            _GROUPED_NUMBER.sub(lambda number: number[0].replace(CELL, ","), part) for part in parts[::2]
        ]
    return '"'.join(parts)


CSV = Format(
    kind=Kind.CSV,
    read=_read,
    grids=_grids,
    plain_tables=lambda document: [plain_table(None, document.parsed[0])],
    delimited_source=_delimited_source,
    tree_type=TreeType.CELLS,
)
