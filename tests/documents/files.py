"""Minimal PDF, XLS, XLSX and ODS files, spelt out here so that the tests need no writer library."""

import io
import struct
import zipfile

_MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006/relationships"
_ODF = "urn:oasis:names:tc:opendocument:xmlns"


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def xlsx(cells, note=""):
    rows = "".join(
        f'<row r="{place.lstrip("ABCDEFX")}">'
        + (
            f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>'
            if isinstance(value, str)
            else f'<c r="{place}"><v>{value}</v></c>'
        )
        + "</row>"
        for place, value in cells.items()
    )
    link = f'<Relationship Id="r1" Type="{_RELATIONS}/%s" Target="%s"/>'
    relation = f'<Relationships xmlns="{_PACKAGE}">{link}</Relationships>'
    return zipped(
        {
            "_rels/.rels": relation % ("officeDocument", "xl/workbook.xml"),
            "xl/workbook.xml": f'<workbook xmlns="{_MAIN}" xmlns:r="{_RELATIONS}"><sheets>'
            '<sheet name="Data" sheetId="1" r:id="r1"/></sheets></workbook>',
            "xl/_rels/workbook.xml.rels": relation % ("worksheet", "worksheets/sheet1.xml"),
            "xl/worksheets/sheet1.xml": f'<worksheet xmlns="{_MAIN}"><sheetData>{rows}</sheetData>'
            "</worksheet>",
            "docProps/note.txt": note,
        }
    )


def xls(cells, *, encrypted=False):
    """BIFF8 records ([MS-XLS]) for cells in the columns A to Z."""

    def record(kind, layout="", *fields):
        body = struct.pack("<" + layout, *fields)
        return struct.pack("<HH", kind, len(body)) + body

    def cell(place, value):
        where = (int(place[1:]) - 1, ord(place[0]) - ord("A"), 0)
        if isinstance(value, str):
            return record(0x204, f"4HB{2 * len(value)}s", *where, len(value), 1, value.encode("utf-16-le"))
        return record(0x203, "3Hd", *where, value)

    def book(sheet_offset):
        password = record(0x2F, "3H48x", 1, 1, 1) if encrypted else b""
        sheets = record(0x85, "IHBB4s", sheet_offset, 0, 4, 0, b"Data")
        return record(0x809, "HH12x", 0x600, 5) + password + sheets + record(0x0A)

    sheet = record(0x809, "HH12x", 0x600, 0x10) + b"".join(map(cell, cells, cells.values())) + record(0x0A)
    return _compound_file(book(len(book(0))) + sheet)


def _compound_file(workbook):
    """[MS-CFB]: the header, one sector each of table and directory, and a stream of eight."""

    def entry(name, kind, child, start, size):
        written = (name + "\0").encode("utf-16-le")
        return struct.pack("<64sHBB3i36xiQ", written, len(written), kind, 1, -1, -1, child, start, size)

    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H6x10i", 0x3E, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, -2, 0, -2, 0, 0
    )
    table = struct.pack("<10i", -3, -2, *range(3, 10), -2)
    directory = entry("Root Entry", 5, 1, -2, 0) + entry("Workbook", 2, -1, 2, 4096)
    sectors = (header.ljust(512, b"\xff"), table.ljust(512, b"\xff"), directory.ljust(512, b"\0"))
    return b"".join(sectors) + workbook.ljust(4096, b"\0")


def ods(repeated=1, manifest=""):
    cell = f'<table:table-cell table:number-columns-repeated="{repeated}"'
    cell += ' office:value-type="float" office:value="5"/>'
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": f'<manifest:manifest xmlns:manifest="{_ODF}:manifest:1.0">'
            f"{manifest}</manifest:manifest>",
            "content.xml": f'<office:document-content xmlns:office="{_ODF}:office:1.0" '
            f'xmlns:table="{_ODF}:table:1.0"><office:body><office:spreadsheet><table:table table:name="S">'
            f'<table:table-row table:number-rows-repeated="{repeated}">{cell}</table:table-row>'
            "</table:table></office:spreadsheet></office:body></office:document-content>",
        }
    )


def pdf(*lines, note="", drawing="", trailer=""):
    stream = (
        drawing or "BT /F1 12 Tf 20 180 Td 14 TL " + " ".join(f"({line}) Tj T*" for line in lines) + " ET"
    )
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 200]/Contents 4 0 R"
        "/Resources<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
        f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
    ]
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n%{note}\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF".encode()
