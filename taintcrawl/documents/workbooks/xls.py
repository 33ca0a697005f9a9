"""The styles of an XLS workbook, as xlrd reads them."""

import io
from functools import cached_property
from typing import Any

import xlrd

from taintcrawl.documents.model import UnreadableDocumentError
from taintcrawl.documents.tables.grid import STRUCK, Grid
from taintcrawl.documents.text import raised
from taintcrawl.documents.workbooks import Hidden, Sheet, Style, StyledSheet, Styling
from taintcrawl.documents.workbooks.number_format import BUILT_IN, may_mask

_SUPERSCRIPT = 1


class XlsStyling(Styling):
    @cached_property
    def _book(self) -> Any:
        """None if xlrd, which is stricter than the reader of values, refuses the file."""
        try:
            return xlrd.open_workbook(
                file_contents=self.data,
                formatting_info=True,
                on_demand=True,
                ragged_rows=True,
                logfile=io.StringIO(),
                ignore_workbook_corruption=True,
            )
        except Exception:  # it has no common class for a malformed file
            return None

    def _sheet(self, name: str) -> Any:
        try:
            return self._book.sheet_by_name(name)
        except Exception:
            return None

    def correct(self, sheet: Sheet) -> None:
        fonts = self._book.font_list if self._book else ()
        raised_fonts = {number for number, font in enumerate(fonts) if font.escapement == _SUPERSCRIPT}
        if not raised_fonts or (styled := self._sheet(sheet.name)) is None:
            return
        for (row, column), runs in styled.rich_text_runlist_map.items():
            text = str(styled.cell_value(row, column))
            if not text.strip():
                continue
            for (start, font), (end, _) in zip(runs, [*runs[1:], (len(text), 0)], strict=True):
                if font in raised_fonts:
                    text = text[:start] + raised(text[start:end]) + text[end:]
            sheet.rows[row - sheet.top][column - sheet.left] = text.strip()

    def grid(self, sheet: Sheet) -> Grid:
        book, styled = self._book, self._sheet(sheet.name)
        if styled is None and book is not None and book.xf_list:
            raise UnreadableDocumentError(
                f"corrupt spreadsheet: the formats of {sheet.name!r} cannot be read"
            )

        def style_at(row: int, column: int) -> Style:
            try:
                style = book.xf_list[styled.cell_xf_index(row, column)]
                code = book.format_map[style.format_key].format_str
                doubt = STRUCK if book.font_list[style.font_index].struck_out else ""
            except (LookupError, AttributeError):
                return Style()
            return Style(_code(style.format_key, code), style.alignment.indent_level, doubt)

        hidden = Hidden() if styled is None else _hidden(styled)
        codes = [each.format_str or "" for each in book.format_map.values()] if book else []
        seen = StyledSheet(sheet, style_at, hidden, from_1904=bool(book and book.datemode))
        return seen.grid(may_mask=any(may_mask(code or "0") for code in codes))


def _code(key: int, stored: str | None) -> str:
    """An XLS file spells out the built-in formats that have a currency."""
    is_own = key in (5, 6, 7, 8, 41, 42, 43, 44)
    return (stored if is_own else BUILT_IN.get(key)) or stored or "General"


def _hidden(sheet: Any) -> Hidden:
    rows, columns = (
        {number: bool(line.outline_level) for number, line in lines.items() if line.hidden}
        for lines in (sheet.rowinfo_map, sheet.colinfo_map)
    )
    # xlrd does not tell whether a filter hides a row.
    return Hidden((), {number for number, is_folded in columns.items() if not is_folded}, rows, columns)
