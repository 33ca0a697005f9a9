"""Bytes to a Document."""

import gzip
import io
import zlib
from functools import partial

from taintcrawl.documents.jsondata import json_tree, parse_json
from taintcrawl.documents.markup import add_element, empty_page, parse_html, parse_xml
from taintcrawl.documents.model import Document, Element, Kind, UnreadableDocumentError
from taintcrawl.documents.pdf import read_pdf
from taintcrawl.documents.sniff import decode_text, text_kinds
from taintcrawl.documents.spreadsheets import OLE_MAGIC, ZIP_MAGIC, read_workbook, too_large
from taintcrawl.documents.tables import add_table, csv_rows, find_separator

_GZIP_MAGIC = b"\x1f\x8b\x08"
_MAX_GZIP_LAYERS = 3
_PICTURE_MAGICS = (b"\x89PNG\r\n", b"\xff\xd8\xff", b"GIF87a", b"GIF89a")


def parse_document(data: bytes, content_type: str, url: str, *, max_bytes: int = 50_000_000) -> Document:
    """Read a body. Its type comes from the bytes, then from `content_type`, never from `url`."""
    data = _gunzip(data, max_bytes)
    if data[:1024].lstrip(b"\xef\xbb\xbf\0 \t\r\n").startswith(b"%PDF-"):
        return _with_tree(Kind.PDF, url, data, read_pdf(data, max_bytes))
    if data.startswith((ZIP_MAGIC, OLE_MAGIC)):
        tree = read_workbook(data, max_bytes)
        return _opaque(url, data) if tree is None else _with_tree(Kind.SPREADSHEET, url, data, tree)
    if data.startswith(_PICTURE_MAGICS):
        return _opaque(url, data)
    source = decode_text(data, content_type)
    if "\r" in source:
        source = source.replace("\r\n", "\n").replace("\r", "\n")
    *guesses, last = text_kinds(source, content_type)
    for kind in guesses:
        try:
            return _read_text(kind, url, data, source)
        except UnreadableDocumentError:
            continue
    return _read_text(last, url, data, source)


def _gunzip(data: bytes, max_bytes: int) -> bytes:
    for _ in range(_MAX_GZIP_LAYERS + 1):
        if not data.startswith(_GZIP_MAGIC):
            return data
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(max_bytes + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise UnreadableDocumentError(f"corrupt gzip file: {error}") from None
        if len(data) > max_bytes:
            raise too_large("the gzip file", max_bytes)
    raise UnreadableDocumentError(f"corrupt gzip file: packed more than {_MAX_GZIP_LAYERS} times over")


def _read_text(kind: Kind, url: str, data: bytes, source: str) -> Document:
    if kind is Kind.HTML:
        return _with_tree(kind, url, data, parse_html(source), source)
    if kind is Kind.XML:
        return _with_tree(kind, url, data, parse_xml(source), source)
    if kind is Kind.JSON:
        value = parse_json(source)
        return Document(kind, url, data, partial(json_tree, value), source, value)
    if kind is Kind.BYTES:
        return _opaque(url, data)
    root, body = empty_page()
    separator = find_separator(source, min_share=0 if kind is Kind.CSV else 0.8)
    if kind is Kind.TEXT and separator is None:
        add_element(body, "pre", source)
        return _with_tree(kind, url, data, root, source)
    add_table(body, csv_rows(source, separator or ","))
    return _with_tree(Kind.CSV, url, data, root, source)


def _with_tree(kind: Kind, url: str, data: bytes, tree: Element, source: str = "") -> Document:
    return Document(kind, url, data, lambda: tree, source)


def _opaque(url: str, data: bytes) -> Document:
    return _with_tree(Kind.BYTES, url, data, empty_page()[0])
