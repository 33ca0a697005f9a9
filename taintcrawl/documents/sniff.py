"""The type of a text: from its first characters where they settle it, then from Content-Type."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from w3lib.encoding import html_body_declared_encoding, html_to_unicode, http_content_type_encoding

from taintcrawl.documents.model import Document, Element, Format, Kind

_PROLOGUE = re.compile(r"(?:\s|\0|<\?.*?\?>|<!--.*?-->)*+", re.DOTALL)
_HTML_PAGE = re.compile(r"<(?:!doctype\s+html|html)[\s>]", re.IGNORECASE)
_HTML_PART = re.compile(
    r"<(?:head|body|script|style|meta|title|h[1-6]|div|p|a|b|br|span|font|table|ul|main|iframe)[\s>/]",
    re.IGNORECASE,
)
_FEED = re.compile(r"<(?:rss|feed|rdf:RDF)[\s>]")
_BINARY = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_TABLE_TYPES = ("csv", "tab-separated-values", "comma-separated-values", "tsv")
ZIP_MAGIC = b"PK\x03\x04"
OLE_MAGIC = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
# How a file starts, and what it then holds. The first that fits names it.
_BINARY_TYPES = (
    (ZIP_MAGIC, b"ppt/presentation.xml", "a PowerPoint file (PPTX)"),
    (ZIP_MAGIC, b"opendocument.text", "an OpenDocument text (ODT)"),
    (ZIP_MAGIC, b"opendocument.presentation", "an OpenDocument presentation (ODP)"),
    (ZIP_MAGIC, b"application/epub", "an EPUB book"),
    (ZIP_MAGIC, b"", "a ZIP package"),
    (OLE_MAGIC, "WordDocument".encode("utf-16-le"), "a Word 97 file (DOC)"),
    (OLE_MAGIC, "PowerPoint".encode("utf-16-le"), "a PowerPoint 97 file (PPT)"),
    (OLE_MAGIC, b"", "an Office 97 file"),
    (b"{\\rtf", b"", "a Rich Text file (RTF)"),
    (b"\x89PNG\r\n", b"", "a PNG image"),
    (b"\xff\xd8\xff", b"", "a JPEG image"),
    ((b"GIF87a", b"GIF89a"), b"", "a GIF image"),
    ((b"II*\0", b"MM\0*"), b"", "a TIFF image"),
    (b"RIFF", b"WEBPVP8", "a WebP image"),
    (b"7z\xbc\xaf", b"", "a 7z archive"),
    (b"Rar!\x1a", b"", "a RAR archive"),
    (b"\xfd7zXZ", b"", "an xz file"),
    (b"BZh", b"1AY&SY", "a bzip2 file"),
    (b"PAR1\x15", b"", "a Parquet file"),
    (b"SQLite format 3\0", b"", "an SQLite database"),
    ((b"$FL2@", b"$FL3@"), b"", "an SPSS file"),
    (b"<stata_dta>", b"", "a Stata file"),
    ((b"\x89HDF", b"CDF\x01", b"CDF\x02"), b"", "a NetCDF or HDF file"),
)


@dataclass
class Body:
    """The bytes that each format is offered in turn. They are decoded once, if any format asks."""

    data: bytes
    content_type: str
    url: str
    max_bytes: int
    is_member: bool = False  # of an archive

    @cached_property
    def _decoded(self) -> tuple[str, str]:
        return html_to_unicode(self.content_type, self.data, url=self.url)

    @property
    def charset(self) -> str:
        return self._decoded[0]

    @property
    def is_charset_guessed(self) -> bool:
        """Text that is valid as UTF-8 is so by no accident, and UTF-16 has a byte order mark."""
        if self.charset.startswith("utf") or self.data.isascii():
            return False
        return not (http_content_type_encoding(self.content_type) or html_body_declared_encoding(self.data))

    @cached_property
    def source(self) -> str:
        source = self._decoded[1]
        return source.replace("\r\n", "\n").replace("\r", "\n") if "\r" in source else source

    @cached_property
    def text_kinds(self) -> tuple[str, ...]:
        return () if binary_type(self.data) else text_kinds(self.source, self.content_type)

    def document(self, of: Format, build_tree: Callable[[], Element], parsed: object = None) -> Document:
        """The document of a format that is text."""
        return Document(
            of,
            self.url,
            self.data,
            build_tree,
            self.source,
            charset=self.charset,
            is_charset_guessed=self.is_charset_guessed,
            parsed=parsed,
        )

    def is_guess(self, kind: str) -> bool:
        """Whether another type is left to try if the body does not parse as this one."""
        return kind in self.text_kinds[:-1]


def binary_type(data: bytes) -> str:
    """What a file that is no text is, if its first bytes tell."""
    return next((name for start, held, name in _BINARY_TYPES if data.startswith(start) and held in data), "")


def decode_text(data: bytes, content_type: str) -> str:
    return html_to_unicode(content_type, data)[1]


def text_kinds(source: str, content_type: str) -> tuple[Kind, ...]:
    """The types to try, in order. If the last does not parse, the document is corrupt."""
    head = source[:8192]
    prologue = _PROLOGUE.match(head)
    start = head[prologue.end() if prologue else 0 :]
    declared = _declared_kind(content_type)
    if _HTML_PAGE.match(start):
        return (Kind.HTML,)
    if head.lstrip().startswith("<?xml") or _FEED.match(start):
        if declared is Kind.HTML and not _FEED.match(start):
            return (Kind.HTML,) if _HTML_PART.match(start) else (Kind.XML, Kind.HTML)
        return (Kind.XML,)
    if start.startswith(("{", "[")) and declared is not Kind.JSON:
        return (Kind.JSON, declared or Kind.TEXT)
    if declared not in (None, Kind.TEXT):
        return (declared or Kind.TEXT,)
    if _BINARY.search(head) and not (declared or _HTML_PART.match(start)):
        return (Kind.BYTES,)
    if _HTML_PART.match(start) and declared is None:
        return (Kind.HTML,)
    if start.startswith("<") and not _HTML_PART.match(start):
        return (Kind.XML, declared or Kind.HTML)
    return (Kind.TEXT,)


def _declared_kind(content_type: str) -> Kind | None:
    media_type = content_type.partition(";")[0].strip().lower()
    if media_type in ("text/html", "application/xhtml+xml"):
        return Kind.HTML
    if media_type.endswith(("/xml", "+xml")):
        return Kind.XML
    if media_type.endswith(("/json", "+json")):
        return Kind.JSON
    if media_type.endswith(_TABLE_TYPES):
        return Kind.CSV
    return Kind.TEXT if media_type.startswith("text/") else None
