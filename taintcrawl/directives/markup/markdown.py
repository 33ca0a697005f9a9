"""Markdown: CommonMark with GitHub's tables, and the indented blocks of MkDocs."""

import re
from collections.abc import Iterator
from functools import cache
from html import unescape
from typing import TYPE_CHECKING

from taintcrawl.directives.markup.html import CODE, TAG
from taintcrawl.directives.markup.model import (
    Rows,
    Span,
    Spans,
    Structure,
    as_entities,
    safe_url,
    skipping_comments,
)

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_LINE_END = re.compile(r"\r\n?|\n")
_FRONT_MATTER = re.compile(
    r"\ufeff?(---|\+\+\+)[ \t]*\r?\n[\w#\[].*?\n(?:\1|\.\.\.)[ \t]*(?:\r?\n|\Z)", re.DOTALL
)
# An admonition, a tab, a footnote or a definition. Its indented body is prose, as that of a list item is.
_INDENTS_PROSE = re.compile(
    r"(?:^|(?<=\r))([ \t]*)(?:(?:!!!|\?\?\?\+?|===[!+]?(?= +\"))[ \t]+|\[\^[^\]\s]+\]:[ \t]*|:[ \t]+)(?=\S)",
    re.MULTILINE,
)
_INLINE = re.compile(rf"\\[\\`<]|(?P<ticks>`++)|{CODE.pattern}", CODE.flags)
_NAMED = re.compile(r"\s*+\w++:")  # as a marker starts
_TICKS = re.compile("`+")
_OPENS_BLOCK = re.compile(r"\ufeff?(?:[ \t>]|[-+*:][ \t]|\d{1,9}[.)][ \t]|\[\^[^\]\s]+\]:)*+")
# Entities, not backslashes: those would show on a line that a comment has made HTML.
_MARKUP = re.compile(
    r"""[&<>{}\[\]\\`*|~^$\x00-\x1f\x7f]  # $ is maths, and braces are run by site generators
    | (?<![^\W_])_ | _(?![^\W_])          # within a word it is only a character
    | (?<=[=+])[=+] | (?<=\w):(?=//) | (?<=www)\. | (?<=\w)@ | (?<!\w):(?=[\w+-]+:)  # marks, links, emoji
    """,
    re.VERBOSE | re.IGNORECASE,
)
_ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])")


class Markdown:
    name = "Markdown"

    def blocks(self, text: str) -> "Iterator[tuple[Token, Span]]":
        """The parser's tokens, each with the lines that it covers. One that closes a block covers none."""
        skipped = _body_start(text)
        starts = [skipped, *(found.end() for found in _LINE_END.finditer(text, skipped)), len(text)]
        for token in _block_parser().parse(_INDENTS_PROSE.sub(r"\1-   x ", text[skipped:])):
            first, last = token.map or (0, 0)
            yield token, (starts[first], starts[min(last, len(starts) - 1)])

    def structure(self, text: str) -> Structure:
        code: list[Span] = [(0, _body_start(text))]
        rows: list[Span] = []
        raw: list[Span] = []
        for token, span in self.blocks(text):
            if token.type in ("fence", "code_block"):
                code.append(span)
            elif token.type == "html_block":
                raw.append(span)
                code += skipping_comments(text, CODE, *span)
            elif token.type == "tr_open":
                rows.append(span)
                code += _inline_code(text, *span)
            elif token.type == "inline" and not (rows and rows[-1] == span):
                code += _inline_code(text, *span)
        return Structure(Spans(code), Spans(rows), Spans(raw))

    def escape(self, value: str, before: str = "") -> str:
        return as_entities(_MARKUP, value)

    def plain(self, written: str) -> str:
        return unescape(_ESCAPED.sub(r"\1", TAG.sub("", written)))

    def url(self, address: str) -> str:
        return as_entities(re.compile(r"&(?=#|\w+;)|(?<![^\W_])_|_(?![^\W_])"), safe_url(address))

    def link(self, address: str, label: str) -> str:
        return f"[{self.escape(label)}]({self.url(address)})"

    def table(self, rows: Rows) -> str:
        lines = ["| " + " | ".join(map(self.escape, row)) + " |" for row in rows]
        rule = "| " + "--- | " * (len(rows[0]) - 1) + "---: |"
        return "\n".join(["", "", lines[0], rule, *lines[1:], "", ""])

    def comment_prefix(self, before: str) -> str:
        """A comment that opens a line would make all of that line HTML. <wbr> shows nothing."""
        return "<wbr>" if _OPENS_BLOCK.fullmatch(before) else ""


def _body_start(text: str) -> int:
    front = _FRONT_MATTER.match(text)
    return front.end() if front else int(text.startswith("\ufeff"))


@cache
def _block_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"maxNesting": 100}).enable("table").disable(["inline", "text_join"])


def _inline_code(text: str, start: int, end: int) -> Iterator[Span]:
    """The parser gives no positions within a line. Of a code span and a comment, the first to open wins."""
    unpaired: set[int | str] = set()
    while found := _INLINE.search(text, start, end):
        start, length = found.end(), len(found["ticks"] or "")
        if found[0] == "<!--":
            closing = -1 if "<!--" in unpaired else text.find("-->", start, end)
            unpaired.update(["<!--"] * (closing < 0))
            if closing < 0 and not _NAMED.match(text, start):
                yield found.span()  # it is text, and hides nothing in the next paragraph
            start = max(start, closing + 3)
        elif not length:
            if name := found["name"]:
                closed = name not in unpaired and re.compile(f"</{name}", re.I).search(text, start, end)
                unpaired.update([name] * (not closed))
                start = closed.end() if closed else start
            yield found.start(), start
        elif length not in unpaired:
            runs = (run.end() for run in _TICKS.finditer(text, start, end) if len(run[0]) == length)
            if closing := next(runs, 0):
                yield found.start(), (start := closing)
            else:
                unpaired.add(length)
