"""The styles of an XLSX workbook (ECMA-376, part 1, 18.8)."""

import io
import posixpath
import re
import zipfile
from functools import cache, lru_cache

from lxml import etree

from taintcrawl.documents.markup import local_name
from taintcrawl.documents.model import Element
from taintcrawl.documents.tables.grid import STRUCK, Grid
from taintcrawl.documents.text import raised
from taintcrawl.documents.workbooks import (
    WHITE,
    Hidden,
    Sheet,
    Style,
    StyledSheet,
    Styling,
    with_members,
)
from taintcrawl.documents.workbooks.number_format import BUILT_IN, may_mask

_ROW = re.compile(rb"<(?:\w+:)?row\b([^<>]*)>")
_CELL = re.compile(rb"<(?:\w+:)?c\b([^<>]*)>")
_PLACE = re.compile(rb"""\br\s*=\s*["']([A-Za-z]{0,3})(\d{1,9})""")
_HIDDEN_LINE = re.compile(rb"""<(?:\w+:)?(row|col)\b[^<>]*?\bhidden\s*=\s*["'](?:1|true)[^<>]*>""")
_BOUND = re.compile(rb"""\b(r|min|max|outlineLevel)\s*=\s*["'](\d{1,9})""")
_FORMULA = re.compile(
    rb"<(?:\w+:)?c\b([^<>]*)>\s*<(?:\w+:)?f\b(?:[^<>]*/>|[^<]*</(?:\w+:)?f>)\s*(?:<(?:\w+:)?v>([^<]*))?"
)
_TEXT_RESULT = re.compile(rb"""\bt\s*=\s*["'](?:str|inlineStr)""")
_MOST_COLUMNS = 16_384
_STYLE = re.compile(rb"""\bs\s*=\s*["'](\d{1,9})""")


class XlsxStyling(Styling):
    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        self._names = {name.lower(): name for name in self._archive.namelist()}
        self._part = cache(self._read_part)
        self._sheet_xml = lru_cache(1)(self._read_sheet)
        self._styles = cache(self._read_styles)

    def with_raised_marks(self) -> bytes:
        changed = {}
        for lowered, name in self._names.items():
            is_text = lowered.endswith(".xml") and ("sharedstrings" in lowered or "worksheets/" in lowered)
            if is_text and b"superscript" in (content := self._archive.read(name)):
                root = _parse(content)
                for run in root.iter("{*}r"):
                    text = run.find("{*}t")
                    if text is not None and run.find("{*}rPr/{*}vertAlign[@val='superscript']") is not None:
                        text.text = raised(text.text or "")
                changed[name] = etree.tostring(root, encoding="utf-8")
        return with_members(self.data, changed)

    def correct(self, sheet: Sheet) -> None:
        content = self._sheet_xml(sheet.name)
        if not re.search(rb"</(?:\w+:)?f>", content):
            return
        settings = self._part("xl/workbook.xml").find("{*}calcPr")
        is_left_to_readers = settings is None or settings.get("fullCalcOnLoad") in ("1", "true")
        formulas = [
            (place, cell[2])
            for cell in _FORMULA.finditer(content)
            if (place := _PLACE.search(cell[1])) and (cell[2] or not _TEXT_RESULT.search(cell[1]))
        ]
        are_zeros_false = is_left_to_readers and all(result in (None, b"", b"0") for _, result in formulas)
        for place, result in formulas:
            if not result or are_zeros_false:
                sheet.mark_uncalculated(int(place[2]) - 1, _column_number(place[1]))

    def grid(self, sheet: Sheet) -> Grid:
        styles, content = self._styles(), self._sheet_xml(sheet.name)
        rows = cache(lambda: _row_ranges(content))
        is_plain = all(style == Style() for style in styles)

        def style_at(row: int, column: int) -> Style:
            number = 0 if is_plain or row not in rows() else _style_number(content, rows()[row], column)
            return styles[number] if number < len(styles) else Style()

        properties = self._part("xl/workbook.xml").find("{*}workbookPr")
        from_1904 = properties is not None and properties.get("date1904") in ("1", "true")
        seen = StyledSheet(sheet, style_at, _hidden_lines(content), from_1904=from_1904)
        return seen.grid(may_mask=any(may_mask(style.code) for style in styles))

    def _read_part(self, name: str) -> Element:
        return _parse(self._archive.read(self._names[name]) if name in self._names else b"<none/>")

    def _read_styles(self) -> list[Style]:
        root = self._part("xl/styles.xml")
        codes = BUILT_IN | {
            int(each.get("numFmtId", "0")): each.get("formatCode", "General")
            for each in root.iterfind("{*}numFmts/{*}numFmt")
        }
        fonts = dict(enumerate(root.iterfind("{*}fonts/{*}font")))
        return [
            Style(
                codes.get(int(style.get("numFmtId", "0")), "General"),
                sum(int(each.get("indent", "0")) for each in style.iterfind("{*}alignment")),
                ""
                if (font := fonts.get(int(style.get("fontId", "0")))) is None
                else _font_doubt(font, is_filled=style.get("fillId", "0") != "0"),
            )
            for style in root.iterfind("{*}cellXfs/{*}xf")
        ]

    def _read_sheet(self, name: str) -> bytes:
        targets = {
            each.get("Id"): each.get("Target", "") for each in self._part("xl/_rels/workbook.xml.rels")
        }
        for sheet in self._part("xl/workbook.xml").iter("{*}sheet"):
            if sheet.get("name") == name:
                target = next(targets[value] for key, value in sheet.items() if local_name(key) == "id")
                path = posixpath.normpath(posixpath.join("/xl", target)).lstrip("/").lower()
                return self._archive.read(self._names.get(path) or self._names[path.removeprefix("xl/")])
        return b""


def _parse(content: bytes) -> Element:
    return etree.fromstring(content, etree.XMLParser(resolve_entities=False, huge_tree=True))


def _row_ranges(content: bytes) -> dict[int, tuple[int, int]]:
    """Where each row stands in a sheet's XML. Few cells are ever shown, so the rest is not parsed."""
    ranges = {}
    number, start = -1, 0
    for row in _ROW.finditer(content):
        ranges[number] = (start, row.start())
        place = _PLACE.search(row[1])
        number, start = int(place[2]) - 1 if place else number + 1, row.end()
    ranges[number] = (start, len(content))
    return ranges


def _hidden_lines(content: bytes) -> Hidden:
    rows, columns, folded_rows, folded_columns = (set[int]() for _ in range(4))
    is_filtered = b"filterColumn" in content
    for line in _HIDDEN_LINE.finditer(content) if b"hidden" in content else ():
        numbers = {name: int(number) for name, number in _BOUND.findall(line[0])}
        is_folded = numbers.get(b"outlineLevel", 0) > 0
        if line[1] == b"row":
            (folded_rows if is_folded or is_filtered else rows).add(numbers.get(b"r", 0) - 1)
        else:
            run = range(numbers.get(b"min", 0) - 1, min(numbers.get(b"max", 0), _MOST_COLUMNS))
            (folded_columns if is_folded else columns).update(run)
    return Hidden(rows, columns, folded_rows, folded_columns)


def _font_doubt(font: Element, *, is_filled: bool) -> str:
    strike, colour = font.find("{*}strike"), font.find("{*}color")
    if strike is not None and strike.get("val") not in ("0", "false"):
        return STRUCK
    is_white = (
        colour is not None
        and colour.get("tint") is None
        and (colour.get("rgb", "").upper().endswith("FFFFFF") or colour.get("theme") == "0")
    )
    return WHITE if is_white and not is_filled else ""


def _style_number(content: bytes, row: tuple[int, int], wanted: int) -> int:
    column = -1
    for cell in _CELL.finditer(content, *row):
        place = _PLACE.search(cell[1])
        column = _column_number(place[1]) if place else column + 1
        if column == wanted:
            style = _STYLE.search(cell[1])
            return int(style[1]) if style else 0
    return 0


@cache
def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters.upper():
        number = number * 26 + letter - ord("A") + 1
    return number - 1
