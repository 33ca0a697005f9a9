"""PDF. Paths read a section for each page and a paragraph for each line, in the order of drawing."""

import ctypes
import hashlib
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from lxml import etree

from taintcrawl.documents.markup import add_element, empty_page
from taintcrawl.documents.model import Document, Format, Kind, TreeType, UnreadableDocumentError, too_large
from taintcrawl.documents.sniff import Body
from taintcrawl.documents.tables.grid import Grid
from taintcrawl.errors import MissingExtraError

if TYPE_CHECKING:
    from taintcrawl.documents.pdf_text import PageText

_HEADER = re.compile(rb"%PDF-\d\.\d[^\r\n]{0,20}[\r\n]")
_FIRST_OBJECT = re.compile(rb"\d+ \d+ obj\b")


class _Field(NamedTuple):
    """A filled form field, or a box of text that was added to the page."""

    name: str
    value: str
    box: tuple[float, float, float, float]  # left, right, bottom, top


def _start(data: bytes) -> int | None:
    """Readers accept up to 1,024 bytes before the header. A text that only speaks of it has no objects."""
    start = data.find(b"%PDF-", 0, 1029)
    if start < 0 or not data[:start].lstrip(b"\xef\xbb\xbf\0 \t\r\n"):
        return None if start < 0 else start
    is_pdf = _HEADER.match(data, start) and _FIRST_OBJECT.search(data, start, start + 2048)
    return start if is_pdf and b"</html" not in data[-200:].lower() else None


def _read(body: Body) -> Document | None:
    if (start := _start(body.data)) is None:
        return None
    try:
        import pypdfium2 as pdfium
    except ImportError:
        raise MissingExtraError("reading a PDF", "documents") from None
    from taintcrawl.documents.pdf_text import read_page

    root, tree_body = empty_page()
    pages = []
    size = 0
    try:
        with pdfium.PdfDocument(body.data[start:]) as pdf:
            pdf.init_forms()
            for number, page in enumerate(pdf, 1):
                textpage = page.get_textpage()
                size += textpage.count_chars()
                if size > body.max_bytes:
                    raise too_large("the PDF", body.max_bytes)
                text, fields = read_page(page, textpage), list(_fields(pdf, page))
                section = etree.SubElement(tree_body, "section", id=f"page-{number}")
                for line in text.drawn.splitlines() if text.drawn.strip() else _describe_picture(page):
                    if line.strip():
                        add_element(section, "p", line.strip())
                for field in fields:
                    entry = etree.SubElement(section, "dl")
                    add_element(entry, "dt", field.name)
                    add_element(entry, "dd", field.value)
                pages.append(_with_fields(text, fields))
                page.close()
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise UnreadableDocumentError("encrypted PDF: it needs a password") from None
        raise UnreadableDocumentError(f"corrupt PDF: {error}") from None
    return Document(PDF, body.url, body.data, lambda: root, parsed=pages)


def _fields(pdf: Any, page: Any) -> Iterator[_Field]:
    from pypdfium2 import raw

    def text(function: Any, *arguments: Any) -> str:
        buffer = (ctypes.c_ushort * (function(*arguments, None, 0) // 2 + 1))()
        function(*arguments, buffer, ctypes.sizeof(buffer))
        return " ".join(bytes(buffer).decode("utf-16-le", "replace").replace("\0", "").split())

    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        name = value = ""
        if kind == raw.FPDF_ANNOT_WIDGET and pdf.formenv:
            name = text(raw.FPDFAnnot_GetFormFieldName, pdf.formenv, annotation)
            value = text(raw.FPDFAnnot_GetFormFieldValue, pdf.formenv, annotation)
        if kind in (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT) and not value:
            name = text(raw.FPDFAnnot_GetStringValue, annotation, b"T")
            key = b"V" if kind == raw.FPDF_ANNOT_WIDGET else b"Contents"
            value = text(raw.FPDFAnnot_GetStringValue, annotation, key)
        box = raw.FS_RECTF()
        raw.FPDFAnnot_GetRect(annotation, box)
        is_hidden = raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN
        raw.FPDFPage_CloseAnnot(annotation)
        if value and value != "Off" and not is_hidden:
            yield _Field(name, value, (box.left, box.right, box.bottom, box.top))


def _with_fields(page: "PageText", fields: list[_Field]) -> "PageText":
    """Each field's value as a word, on the line of the label beside it."""
    from taintcrawl.documents.tables.words import Word

    for field in fields:
        left, right, bottom, top = field.box
        for _ in range(page.turn):
            left, right, bottom, top = -top, -bottom, left, right
        beside = [word for word in page.words if bottom - 2 <= -word.baseline <= top and word.left < left]
        baseline, size = (beside[-1].baseline, beside[-1].size) if beside else (-bottom, 10)
        page.words.append(Word(field.value, left, right, baseline, size, len(page.words)))
        page.line_numbers.append(-len(page.words))
    return page


def _describe_picture(page: Any) -> list[str]:
    """A scanned page has no text, yet a new scan is a change."""
    if next(page.get_objects(), None) is None:
        return []
    pixels = page.render(scale=600 / max(*page.get_size(), 1), grayscale=True).buffer
    fingerprint = hashlib.sha256(pixels).hexdigest()[:16]
    # In letters, so that no regex takes it for a figure.
    return [f"[picture {fingerprint.translate(str.maketrans('0123456789', 'ghijklmnop'))}]"]


def _text(document: Document) -> str:
    from taintcrawl.documents.pdf_text import reading_order

    return "\n".join(line for page in document.parsed for line in reading_order(page))


def _grids(document: Document) -> list[Grid]:
    from taintcrawl.documents.tables.positioned import grids_on_page, joined_across_pages

    pages = enumerate(document.parsed, 1)
    return joined_across_pages(grids_on_page(page.words, f"page {number}") for number, page in pages)


def _drawings(document: Document) -> Iterator[str]:
    from taintcrawl.documents.pdf_drawings import drawings

    return drawings(document.data)


PDF = Format(
    kind=Kind.PDF, read=_read, grids=_grids, text=_text, drawings=_drawings, tree_type=TreeType.LINES
)
