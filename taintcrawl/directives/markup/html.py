"""HTML."""

import re
from html import unescape

from taintcrawl.directives.markup.model import (
    Rows,
    Spans,
    Structure,
    as_entities,
    safe_url,
    skipping_comments,
)

_ATTRIBUTES = r"""(?:[^<>"'=]++|=\s*+"[^"]{0,5000}+"|=\s*+'[^']{0,5000}+'|[="'])*+"""
# A comment within a tag is part of an attribute, so every tag with attributes counts as code.
CODE = re.compile(
    rf"<!--|<(?P<name>code|pre|kbd|samp|script|style|textarea|title|xmp)(?=[\s>]){_ATTRIBUTES}>"
    rf"|<[a-z][a-z0-9-]*+\s{_ATTRIBUTES}>",
    re.IGNORECASE | re.ASCII,
)
TAG = re.compile(r"<!--.*?-->|</?[A-Za-z][^<>]*+>", re.DOTALL)
# Braces too, as site generators run those.
_MARKUP = re.compile(r"[&<>{}\x00-\x1f\x7f]")


class Html:
    name = "HTML"

    def structure(self, text: str) -> Structure:
        return Structure(Spans(skipping_comments(text, CODE, 0, len(text))))

    def escape(self, value: str, before: str = "") -> str:
        return as_entities(_MARKUP, value)

    def plain(self, written: str) -> str:
        return unescape(TAG.sub("", written))

    def url(self, address: str) -> str:
        return self.escape(safe_url(address))

    def link(self, address: str, label: str) -> str:
        return f'<a href="{self.url(address)}">{self.escape(label)}</a>'

    def table(self, rows: Rows) -> str:
        lines = [
            "<tr>" + "".join(f"<{tag}>{self.escape(cell)}</{tag}>" for cell in row) + "</tr>"
            for tag, some in (("th", rows[:1]), ("td", rows[1:]))
            for row in some
        ]
        return "\n".join(["", "<table>", *lines, "</table>", ""])

    def comment_prefix(self, before: str) -> str:
        return ""
