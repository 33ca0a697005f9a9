"""XLSX, XLS and ODS workbooks as one table per sheet."""

import datetime
import io
import re
import zipfile
import zlib

from lxml import etree

from taintcrawl.documents.markup import empty_page, local_name, tree_text
from taintcrawl.documents.model import Element, UnreadableDocumentError
from taintcrawl.documents.tables import add_table
from taintcrawl.errors import LimitError, MissingExtraError

ZIP_MAGIC = b"PK\x03\x04"
OLE_MAGIC = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_ODS_TYPE = b"application/vnd.oasis.opendocument.spreadsheet"
_BYTES_PER_CELL = 10
_FILLED_CELL = re.compile(
    rb"""<(?:\w+:)?c\s[^<>]*?\br\s*=\s*["']([A-Za-z]{1,7})(\d{1,10})["'][^<>]*+(?<!/)>"""
)
# The records BOF, WriteProtect and FilePass of [MS-XLS]. The reader takes such a file for no workbook.
_XLS_PASSWORD = re.compile(rb"\x09\x08\x10\0\0\x06\x05\0.{12}(?:\x86\0\0\0)?\x2f\0", re.DOTALL)
_ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError)


def too_large(what: str, max_bytes: int) -> LimitError:
    return LimitError(f"{what} unpacks to more than TAINTCRAWL_MAX_RESPONSE_BYTES ({max_bytes:,} bytes)")


def read_workbook(data: bytes, max_bytes: int) -> Element | None:
    """The tree of a workbook, or None if this ZIP or OLE container holds something else."""
    if data.startswith(OLE_MAGIC):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise UnreadableDocumentError("encrypted Office file: it needs a password")
        if _XLS_PASSWORD.search(data):
            raise UnreadableDocumentError("encrypted spreadsheet: it needs a password")
        if len(data) % 512 == 0 and not any(
            name.encode("utf-16-le") in data for name in ("Workbook", "Book\0")
        ):
            return None
    else:
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                if not _is_workbook(archive):
                    return None
                _check_archive(archive, max_bytes)
        except (*_ZIP_ERRORS, etree.XMLSyntaxError) as error:
            raise UnreadableDocumentError(f"corrupt spreadsheet or ZIP file: {error}") from None
    return _read_sheets(data, max_bytes)


def _is_workbook(archive: zipfile.ZipFile) -> bool:
    names = archive.namelist()
    if any(member.flag_bits & 1 for member in archive.infolist()):
        raise UnreadableDocumentError("encrypted ZIP file: it needs a password")
    if "mimetype" in names:
        with archive.open("mimetype") as member:
            return member.read(len(_ODS_TYPE)) == _ODS_TYPE
    return any(name.lower().startswith("xl/workbook.") for name in names)


def _check_archive(archive: zipfile.ZipFile, max_bytes: int) -> None:
    """The reader allocates a sheet's whole rectangle at once, so its size is measured beforehand."""
    if sum(member.file_size for member in archive.infolist()) > max_bytes:
        raise too_large("the spreadsheet", max_bytes)
    if "META-INF/manifest.xml" in archive.namelist():
        manifest = _read_member(archive, archive.getinfo("META-INF/manifest.xml"))
        if b"encryption-data" in manifest:
            raise UnreadableDocumentError("encrypted spreadsheet: it needs a password")
    cells = 0
    for member in archive.infolist():
        content = _read_member(archive, member)
        cells += _ods_area(content) if member.filename == "content.xml" else _xlsx_area(content)
        if cells * _BYTES_PER_CELL > max_bytes:
            raise too_large(f"a sheet that spans {cells:,} cells", max_bytes)


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    # A member that is longer than it claims fails its checksum here.
    with archive.open(member) as stream:
        return stream.read(member.file_size + 1)


def _xlsx_area(sheet: bytes) -> int:
    if b"sheetData" not in sheet:
        return 0
    cells = _FILLED_CELL.findall(sheet)
    last_column = max(
        (column.upper() for column, _ in cells), key=lambda name: (len(name), name), default=b""
    )
    width = 0
    for letter in last_column:
        width = width * 26 + letter - ord("A") + 1
    return width * max((int(row) for _, row in cells), default=0)


def _ods_area(content: bytes) -> int:
    area = 0
    for table in etree.fromstring(content, etree.XMLParser(resolve_entities=False)).iter(
        f"{_ODS_TABLE}table"
    ):
        rows = height = width = 0
        for row in table.iter(f"{_ODS_TABLE}table-row"):
            rows += abs(int(row.get(f"{_ODS_TABLE}number-rows-repeated", "1")))
            columns = 0
            for cell in row:
                columns += abs(int(cell.get(f"{_ODS_TABLE}number-columns-repeated", "1")))
                if len(cell) or any("value" in local_name(name) for name in cell.attrib):
                    height, width = rows, max(width, columns)
        area += height * width
    return area


def _read_sheets(data: bytes, max_bytes: int) -> Element:
    try:
        import python_calamine as calamine
    except ImportError:
        raise MissingExtraError("reading a spreadsheet", "documents") from None
    root, body = empty_page()
    size = 0
    try:
        workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        for about in workbook.sheets_metadata:
            if about.typ != calamine.SheetTypeEnum.WorkSheet:
                continue
            sheet = workbook.get_sheet_by_name(about.name)
            size += sheet.height * sheet.width * _BYTES_PER_CELL
            if size > max_bytes:
                raise too_large(f"the sheet {about.name!r}", max_bytes)
            rows = [[_cell_text(value) for value in row] for row in sheet.to_python()]
            if sum(len(cell) for row in rows for cell in row) > max_bytes:
                raise too_large(f"the sheet {about.name!r}", max_bytes)
            add_table(body, rows).set("id", tree_text(about.name))
    except calamine.PasswordError:
        raise UnreadableDocumentError("encrypted spreadsheet: it needs a password") from None
    except BaseException as error:
        # A Rust panic is no Exception, and its class cannot be imported.
        if isinstance(error, calamine.CalamineError | ValueError) or type(error).__name__ == "PanicException":
            raise UnreadableDocumentError(f"corrupt or encrypted spreadsheet: {error}") from None
        raise
    return root


def _cell_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        # Spreadsheets show 15 digits, which hides the binary error in 0.1 + 0.2.
        return f"{value:.15g}"
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return str(value)
