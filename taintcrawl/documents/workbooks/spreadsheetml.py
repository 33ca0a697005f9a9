"""SpreadsheetML 2003, the XML that many offices serve as an XLS file."""

import datetime
from collections.abc import Iterable, Iterator
from contextlib import suppress

from taintcrawl.documents.markup import local_name
from taintcrawl.documents.model import Element, UnreadableDocumentError
from taintcrawl.documents.tables.grid import STRUCK, Grid, Span
from taintcrawl.documents.text import raised
from taintcrawl.documents.workbooks import Hidden, Sheet, Style, StyledSheet, stored_text
from taintcrawl.documents.workbooks.number_format import BUILT_IN
from taintcrawl.errors import LimitError

_SS = "{urn:schemas-microsoft-com:office:spreadsheet}"
_MOST_CELLS = 5_000_000
_NAMED_FORMATS = {
    "General Number": 0,
    "Fixed": 2,
    "Standard": 4,
    "Currency": 7,
    "Euro Currency": 7,
    "Percent": 10,
    "Scientific": 11,
    **dict.fromkeys(("General Date", "Long Date", "Medium Date", "Short Date"), 14),
    **dict.fromkeys(("Long Time", "Medium Time", "Short Time"), 21),
}


def is_workbook(root: Element) -> bool:
    return root.tag == f"{_SS}Workbook"


def grids(root: Element) -> Iterator[Grid]:
    try:
        styles = {_get(each, "ID"): _style(each) for each in root.iterfind(f"{_SS}Styles/{_SS}Style")}
        for worksheet in root.iterchildren(f"{_SS}Worksheet"):
            if worksheet.find(f"{_SS}Table/{_SS}Row/{_SS}Cell") is not None:
                yield _grid(worksheet, styles)
    except ValueError as error:
        raise UnreadableDocumentError(f"corrupt SpreadsheetML workbook: {error}") from None


def _grid(worksheet: Element, styles: dict[str, Style]) -> Grid:
    rows = list(_placed(worksheet.iterfind(f"{_SS}Table/{_SS}Row"), "Span"))
    columns = list(_placed(worksheet.iterfind(f"{_SS}Table/{_SS}Column"), "Span"))
    cells = {
        (run.start, across.start): cell
        for run, row in rows
        for across, cell in _placed(row.iterchildren(f"{_SS}Cell"), "MergeAcross")
    }
    height, width = (max(axis) + 1 for axis in zip(*cells, strict=True))
    if height * width > _MOST_CELLS:
        raise LimitError(f"a sheet spans more than {_MOST_CELLS:,} cells")
    values = [[_value(cells.get((row, column))) for column in range(width)] for row in range(height)]
    spans = [
        Span(*place, *size)
        for place, cell in cells.items()
        if (size := (int(_get(cell, "MergeDown") or 0) + 1, int(_get(cell, "MergeAcross") or 0) + 1))
        != (1, 1)
    ]
    is_hidden = "Hidden" in worksheet.findtext("{*}WorksheetOptions/{*}Visible", "")
    texts = [[stored_text(value).strip() for value in row] for row in values]
    sheet = Sheet(_get(worksheet, "Name"), values, texts, 0, 0, spans, is_hidden)
    for place, cell in cells.items():
        if _get(cell, "Formula") and cell.find(f"{_SS}Data") is None:
            sheet.mark_uncalculated(*place)
    of_rows, of_columns = (
        {at: line for run, line in lines for at in run[:_MOST_CELLS]} for lines in (rows, columns)
    )

    def style_at(row: int, column: int) -> Style:
        holders = (cells.get((row, column)), of_rows.get(row), of_columns.get(column))
        name = next(
            (name for each in holders if each is not None and (name := _get(each, "StyleID"))), "Default"
        )
        return styles.get(name, Style())

    hidden = (
        {at for at, line in lines.items() if _get(line, "Hidden") == "1"} for lines in (of_rows, of_columns)
    )
    return StyledSheet(sheet, style_at, Hidden(*hidden)).grid()


def _placed(elements: Iterable[Element], extent: str) -> Iterator[tuple[range, Element]]:
    """Each element follows the one before it, unless it has an Index."""
    start = 0
    for element in elements:
        start = max(int(_get(element, "Index") or 0) - 1, start)
        run = range(start, start + int(_get(element, extent) or 0) + 1)
        yield run, element
        start = run.stop


def _get(element: Element, name: str) -> str:
    return element.get(f"{_SS}{name}") or element.get(name, "")


def _value(cell: Element | None) -> object:
    if cell is None or (data := cell.find(f"{_SS}Data")) is None or _get(data, "Type") == "Error":
        return ""
    text = _text(data)
    with suppress(ValueError):
        if _get(data, "Type") == "Number":
            return float(text)
        if _get(data, "Type") == "DateTime":
            return datetime.datetime.fromisoformat(text).replace(tzinfo=None)
    return text


def _text(element: Element) -> str:
    text = (element.text or "") + "".join(
        _text(each) + (each.tail or "") for each in element.iterchildren("*")
    )
    return raised(text) if local_name(str(element.tag)) == "Sup" else text


def _style(style: Element) -> Style:
    parts = {local_name(str(each.tag)): each for each in style.iterchildren("*")}
    code, indent, strike = (
        _get(parts[part], name) if part in parts else ""
        for part, name in (("NumberFormat", "Format"), ("Alignment", "Indent"), ("Font", "StrikeThrough"))
    )
    code = BUILT_IN[_NAMED_FORMATS[code]] if code in _NAMED_FORMATS else code
    return Style(code or "General", int(indent or 0), STRUCK if strike == "1" else "")
