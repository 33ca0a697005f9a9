"""A PDF as a section per page and a paragraph per line."""

import hashlib
from typing import Any

from lxml import etree

from taintcrawl.documents.markup import add_element, empty_page
from taintcrawl.documents.model import Element, UnreadableDocumentError
from taintcrawl.documents.spreadsheets import too_large
from taintcrawl.errors import MissingExtraError


def read_pdf(data: bytes, max_bytes: int) -> Element:
    try:
        import pypdfium2 as pdfium
    except ImportError:
        raise MissingExtraError("reading a PDF", "documents") from None
    root, body = empty_page()
    size = 0
    try:
        with pdfium.PdfDocument(data) as pdf:
            for number, page in enumerate(pdf, 1):
                # PDFium marks a hyphen at the end of a line with a control character.
                text = page.get_textpage().get_text_range().replace("\ufffe", "-").replace("\x02", "-")
                size += len(text)
                if size > max_bytes:
                    raise too_large("the PDF", max_bytes)
                section = etree.SubElement(body, "section", id=f"page-{number}")
                for line in text.splitlines() if text.strip() else _describe_picture(page):
                    if line.strip():
                        add_element(section, "p", line.strip())
                page.close()
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise UnreadableDocumentError("encrypted PDF: it needs a password") from None
        raise UnreadableDocumentError(f"corrupt PDF: {error}") from None
    return root


def _describe_picture(page: Any) -> list[str]:
    """A scanned page has no text, yet a new scan is a change."""
    if next(page.get_objects(), None) is None:
        return []
    pixels = page.render(scale=600 / max(*page.get_size(), 1), grayscale=True).buffer
    fingerprint = hashlib.sha256(pixels).hexdigest()[:16]
    # In letters, so that no regex takes it for a figure.
    return [f"[picture {fingerprint.translate(str.maketrans('0123456789', 'ghijklmnop'))}]"]
