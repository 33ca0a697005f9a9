"""Refusing a workbook that is encrypted or too large, before its reader allocates anything."""

import re
import zipfile

from lxml import etree

from taintcrawl.documents.markup import local_name
from taintcrawl.documents.model import UnreadableDocumentError, too_large

BYTES_PER_CELL = 10
MARKUP_FACTOR = 4  # a cell takes about that many times more bytes in XML than in a CSV file
_FILLED_CELL = re.compile(
    rb"""<(?:\w+:)?c\s[^<>]*?\br\s*=\s*["']([A-Za-z]{1,7})(\d{1,10})["'][^<>]*+(?<!/)>"""
)
_ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def check_archive(archive: zipfile.ZipFile, max_bytes: int) -> None:
    """The reader allocates a sheet's whole rectangle at once, so its size is measured beforehand."""
    if sum(member.file_size for member in archive.infolist()) > MARKUP_FACTOR * max_bytes:
        raise too_large("the spreadsheet", max_bytes, MARKUP_FACTOR)
    if "META-INF/manifest.xml" in archive.namelist():
        manifest = read_member(archive, archive.getinfo("META-INF/manifest.xml"))
        if b"encryption-data" in manifest:
            raise UnreadableDocumentError("encrypted spreadsheet: it needs a password")
    cells = 0
    for member in archive.infolist():
        content = read_member(archive, member)
        cells += _ods_area(content) if member.filename == "content.xml" else _xlsx_area(content)
        if cells * BYTES_PER_CELL > max_bytes:
            raise too_large(f"a sheet that spans {cells:,} cells", max_bytes)


def read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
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
