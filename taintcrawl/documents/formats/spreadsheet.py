"""XLSX, XLS and ODS workbooks. Paths read a table of raw values for each sheet."""

import io
import re
import zipfile
from collections.abc import Iterator

from lxml import etree

from taintcrawl.documents.formats.zip import ZIP_ERRORS
from taintcrawl.documents.model import (
    Document,
    Format,
    Kind,
    TreeType,
    UnreadableDocumentError,
    too_large,
)
from taintcrawl.documents.plain_tables import PlainTable, plain_table, tree_of
from taintcrawl.documents.sniff import OLE_MAGIC, ZIP_MAGIC, Body
from taintcrawl.documents.tables.grid import Grid, Span
from taintcrawl.documents.workbooks import Sheet, Styling, stored_text
from taintcrawl.documents.workbooks.limits import BYTES_PER_CELL, check_archive
from taintcrawl.errors import MissingExtraError

_ODS_TYPE = b"application/vnd.oasis.opendocument.spreadsheet"
# The records BOF, WriteProtect and FilePass of [MS-XLS]. The reader takes such a file for no workbook.
_XLS_PASSWORD = re.compile(rb"\x09\x08\x10\0\0\x06\x05\0.{12}(?:\x86\0\0\0)?\x2f\0", re.DOTALL)


def _read(body: Body) -> Document | None:
    if not body.data.startswith((ZIP_MAGIC, OLE_MAGIC)):
        return None
    try:
        styling = _xls_styling(body.data) if body.data.startswith(OLE_MAGIC) else _zipped_styling(body)
        if styling is None:
            return None
        sheets = _read_sheets(styling.with_raised_marks(), body.max_bytes)
        for sheet in sheets:
            styling.correct(sheet)
    except ImportError:
        raise MissingExtraError("reading a spreadsheet", "documents") from None
    except (*ZIP_ERRORS, KeyError, etree.XMLSyntaxError) as error:
        raise UnreadableDocumentError(f"corrupt spreadsheet or ZIP file: {error}") from None
    return Document(
        SPREADSHEET, body.url, body.data, lambda: tree_of(_plain_tables(sheets)), parsed=(sheets, styling)
    )


def _xls_styling(data: bytes) -> Styling | None:
    if "EncryptedPackage".encode("utf-16-le") in data:
        raise UnreadableDocumentError("encrypted Office file: it needs a password")
    if _XLS_PASSWORD.search(data):
        raise UnreadableDocumentError("encrypted spreadsheet: it needs a password")
    if len(data) % 512 == 0 and not any(name.encode("utf-16-le") in data for name in ("Workbook", "Book\0")):
        return None
    from taintcrawl.documents.workbooks.xls import XlsStyling

    return XlsStyling(data)


def _zipped_styling(body: Body) -> Styling | None:
    from taintcrawl.documents.workbooks.ods import OdsStyling
    from taintcrawl.documents.workbooks.xlsx import XlsxStyling

    with zipfile.ZipFile(io.BytesIO(body.data)) as archive:
        names = archive.namelist()
        if any(member.flag_bits & 1 for member in archive.infolist()):
            raise UnreadableDocumentError("encrypted ZIP file: it needs a password")
        if "mimetype" in names:
            with archive.open("mimetype") as member:
                if member.read(len(_ODS_TYPE)) != _ODS_TYPE:
                    return None
        elif not any(name.lower().startswith("xl/workbook.") for name in names):
            return None
        check_archive(archive, body.max_bytes)
    return OdsStyling(body.data) if "mimetype" in names else XlsxStyling(body.data)


def _read_sheets(data: bytes, max_bytes: int) -> list[Sheet]:
    import python_calamine as calamine

    sheets = []
    size = 0
    try:
        workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        for about in workbook.sheets_metadata:
            if about.typ != calamine.SheetTypeEnum.WorkSheet:
                continue
            sheet = workbook.get_sheet_by_name(about.name)
            size += sheet.height * sheet.width * BYTES_PER_CELL
            if size > max_bytes:
                raise too_large(f"the sheet {about.name!r}", max_bytes)
            values = sheet.to_python()
            rows = [
                [value.strip() if type(value) is str else stored_text(value) for value in row]
                for row in values
            ]
            if sum(len(cell) for row in rows for cell in row) > max_bytes:
                raise too_large(f"the sheet {about.name!r}", max_bytes)
            top, left = sheet.start or (0, 0)
            spans = [
                Span(row - top, column - left, last_row - row + 1, last_column - column + 1)
                for (row, column), (last_row, last_column) in sheet.merged_cell_ranges or ()
            ]
            is_hidden = about.visible != calamine.SheetVisibleEnum.Visible
            sheets.append(Sheet(about.name, values, rows, top, left, spans, is_hidden))
    except calamine.PasswordError:
        raise UnreadableDocumentError("encrypted spreadsheet: it needs a password") from None
    except BaseException as error:
        # A Rust panic is no Exception, and its class cannot be imported.
        if isinstance(error, calamine.CalamineError | ValueError) or type(error).__name__ == "PanicException":
            raise UnreadableDocumentError(f"corrupt or encrypted spreadsheet: {error}") from None
        raise
    return sheets


def _plain_tables(sheets: list[Sheet]) -> list[PlainTable]:
    return [plain_table(sheet.name, sheet.rows) for sheet in sheets]


def _grids(document: Document) -> Iterator[Grid]:
    sheets, styling = document.parsed
    try:
        yield from (styling.grid(sheet) for sheet in sheets if sheet.rows)
    except (*ZIP_ERRORS, KeyError, etree.XMLSyntaxError) as error:
        raise UnreadableDocumentError(f"corrupt spreadsheet: its formats cannot be read: {error}") from None


SPREADSHEET = Format(
    kind=Kind.SPREADSHEET,
    read=_read,
    grids=_grids,
    plain_tables=lambda document: _plain_tables(document.parsed[0]),
    tree_type=TreeType.CELLS,
)
