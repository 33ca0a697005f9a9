"""Wikitext. MediaWiki drops comments first, so a marker's value is read as if it stood there alone."""

import re
import unicodedata
from html import unescape

from taintcrawl.directives.markup.html import TAG
from taintcrawl.directives.markup.model import (
    Rows,
    Spans,
    Structure,
    as_entities,
    safe_url,
    skipping_comments,
)

_CODE = re.compile(
    r"<!--|<(?P<name>nowiki|pre|syntaxhighlight|source|code|math|templatedata)(?:\s[^<>]*+)?(?<!/)>",
    re.IGNORECASE | re.ASCII,
)
_MARKUP = re.compile(
    r"""[&<>\[\]{}|=~\\\x00-\x1f\x7f]     # links, tags, templates, signatures, line breaks
    | (?<=')' | '(?=') | \A' | '\Z       # italics, also together with the text round the value
    | (?<=_)_ | _(?=_) | (?<=!)!         # __TOC__, and the border of a heading cell
    | \A[ *\#:;!] | \A-(?=---) | [ ]\Z   # lists, rules, and space that would be trimmed
    | (?<=[A-Za-z]):(?=\S)               # bare URLs
    | (?:(?<=ISBN)|(?<=PMID)|(?<=RFC))[ ]
    """,
    re.VERBOSE,
)
_SIGN = re.compile(r"\A[-+]")
_NUMBER_TEMPLATE = re.compile(r"\{\{\s*+(?:formatnum\s*+:|nowrap\s*+\|)([^{}|]*+)\}\}", re.IGNORECASE)


def escape_wikitext(text: str) -> str:
    """Wikitext that shows `text` and does nothing else, also as a template's argument."""
    return as_entities(_MARKUP, text)


class WikiMarkup:
    name = "wikitext"

    def structure(self, text: str) -> Structure:
        return Structure(Spans(skipping_comments(text, _CODE, 0, len(text))))

    def escape(self, value: str, before: str = "") -> str:
        # MediaWiki saves text in this normal form; any other would look like a change on every sync.
        written = escape_wikitext(unicodedata.normalize("NFC", value))
        # After the pipe that opens a table's cell, - would start a row and + a caption.
        return as_entities(_SIGN, written) if before.strip(" \t") == "|" == before[-1] else written

    def plain(self, written: str) -> str:
        return unescape(_NUMBER_TEMPLATE.sub(r"\1", TAG.sub("", written)))

    def url(self, address: str) -> str:
        return safe_url(address)

    def link(self, address: str, label: str) -> str:
        return f"[{self.url(address)} {self.escape(label)}]"

    def table(self, rows: Rows) -> str:
        lines = ['{| class="wikitable"', *(f"! {self.escape(cell)}".rstrip() for cell in rows[0])]
        for row in rows[1:]:
            lines += ["|-", "| " + " || ".join(map(self.escape, row))]
        return "\n".join(["", *lines, "|}", ""])

    def comment_prefix(self, before: str) -> str:
        return ""
