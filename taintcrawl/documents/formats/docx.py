"""DOCX, which is read as the HTML that mammoth makes of it: headings, paragraphs, tables and links."""

import hashlib
import io
import zipfile
from dataclasses import replace
from typing import Any
from xml.parsers.expat import ExpatError

from lxml import etree

from taintcrawl.documents.formats.html import HTML
from taintcrawl.documents.formats.zip import ZIP_ERRORS
from taintcrawl.documents.markup import parse_html, tree_text
from taintcrawl.documents.model import Document, UnreadableDocumentError, too_large
from taintcrawl.documents.sniff import ZIP_MAGIC, Body
from taintcrawl.documents.workbooks import with_members
from taintcrawl.errors import MissingExtraError

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_MAIN = "word/document.xml"


def _read(body: Body) -> Document | None:
    if not body.data.startswith(ZIP_MAGIC):
        return None
    try:
        with zipfile.ZipFile(io.BytesIO(body.data)) as archive:
            if _MAIN not in archive.namelist():
                return None
            if sum(member.file_size for member in archive.infolist()) > body.max_bytes:
                raise too_large("the DOCX file", body.max_bytes)
            source = _as_html(_without_hidden_text(body.data, archive.read(_MAIN)))
    except (*ZIP_ERRORS, LookupError, AttributeError, SyntaxError, ExpatError) as error:
        raise UnreadableDocumentError(f"corrupt DOCX file: {error}") from None
    tree = parse_html(source)
    return Document(DOCX, body.url, body.data, lambda: tree, source)


def _without_hidden_text(data: bytes, main: bytes) -> bytes:
    """mammoth would show it."""
    if b"vanish" not in main:
        return data
    root = etree.fromstring(main, etree.XMLParser(resolve_entities=False))
    for run in root.iter(f"{_WORD}r"):
        mark = run.find(f"{_WORD}rPr/{_WORD}vanish")
        if mark is not None and mark.get(f"{_WORD}val") not in ("0", "false"):
            run.clear()
    return with_members(data, {_MAIN: etree.tostring(root)})


def _as_html(data: bytes) -> str:
    try:
        import mammoth
    except ImportError:
        raise MissingExtraError("reading a DOCX file", "documents") from None
    result = mammoth.convert_to_html(
        io.BytesIO(data),
        convert_image=mammoth.images.img_element(_picture),
        include_embedded_style_map=False,
        external_file_access=False,
    )
    return f"<html><body>{tree_text(result.value)}"


def _picture(image: Any) -> dict[str, str]:
    with image.open() as stream:
        return {"src": f"data:,{hashlib.sha256(stream.read()).hexdigest()}"}


DOCX = replace(HTML, kind="docx", read=_read, browser_tree=None)
