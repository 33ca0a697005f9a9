"""An article in HTML, or a block of HTML within Markdown."""

import re
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from html.parser import HTMLParser
from itertools import accumulate
from urllib.parse import unquote

from taintcrawl.audit.articles.model import ArticleBuilder, Passage, citation_of
from taintcrawl.documents.text import BORDERS, LINE, UNSEEN_TAGS

_UNREAD = UNSEEN_TAGS | {"code", "pre", "kbd", "samp", "nav", "svg", "math", "del", "s", "textarea", "select"}
_VOID = frozenset({"br", "hr", "img", "meta", "link", "input", "wbr", "col", "area", "base", "source"})
_ENDS = {"li": {"li"}, "p": {"p"}, "td": {"td", "th"}, "th": {"td", "th"}, "tr": {"tr"}, "dd": {"dd", "dt"}}
_HREF = re.compile(r"""(?i)\shref\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")
_NOTE_LINK = re.compile(r"""href\s*=\s*["']?#([^\s"'>]+)""")
_WIDEST_SPAN = 50


@dataclass(slots=True)
class _Table:
    rows: list[list[Passage]] = field(default_factory=list)
    captions: list[Passage] = field(default_factory=list)
    first_body_row: int | None = None


class _Reader(HTMLParser):
    """It keeps positions in the source, which a parser that builds a tree does not."""

    def __init__(self, builder: ArticleBuilder, start: int, end: int) -> None:
        super().__init__(convert_charrefs=False)
        self._builder = builder
        lines = builder.source[start:end].split("\n")
        self._line_starts = list(accumulate((len(line) + 1 for line in lines), initial=start))
        self._targets = set(map(unquote, _NOTE_LINK.findall(builder.source, start, end)))
        self._open: list[tuple[str, ExitStack]] = []
        self._tables: list[_Table] = []
        self._unread = 0

    @property
    def _position(self) -> int:
        line, column = self.getpos()
        return self._line_starts[line - 1] + column

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        builder, attributes = self._builder, {name: value or "" for name, value in attrs}
        inner = next(
            (at for at in reversed(range(len(self._open))) if self._open[at][0] in ("table", "ul", "ol")), -1
        )
        if ended := next((name for name, _ in self._open[inner + 1 :] if name in _ENDS.get(tag, ())), None):
            self.handle_endtag(ended)
        if BORDERS.get(tag) == LINE:
            builder.end()
        elif tag in BORDERS:
            builder.insert(" ", (self._position, self._position))
        if tag not in _VOID:
            self._open.append((tag, closing := ExitStack()))
            self._enter(tag, attributes, closing)

    def _enter(self, tag: str, attributes: dict[str, str], closing: ExitStack) -> None:
        builder, href = self._builder, attributes.get("href", "")
        if tag in _UNREAD or "hidden" in attributes:
            self._unread += 1
            closing.callback(self._read_on)
        elif self._unread:
            return
        elif tag == "a" and href.startswith("#"):
            closing.callback(builder.cite, unquote(href[1:]))
            if any(name == "sup" for name, _ in self._open) or "foot" in attributes.get("class", ""):
                closing.enter_context(builder.apart())
        elif tag == "a" and (found := _HREF.search(self.get_starttag_text() or "")):
            group = found.lastindex or 1
            if (citation := citation_of(found[group], self._position + found.start(group))).url:
                closing.callback(builder.cite, citation)
        elif tag in ("li", "p", "aside") and (name := attributes.get("id", "")) in self._targets:
            self._collect(closing, lambda passage: builder.define(name, passage))
        elif re.fullmatch("h[1-6]", tag):
            self._collect(closing, lambda passage: builder.add_heading(int(tag[1]), passage))
        else:
            self._enter_table(tag, attributes, closing)

    def _enter_table(self, tag: str, attributes: dict[str, str], closing: ExitStack) -> None:
        if tag == "table":
            self._tables.append(_Table())
            closing.callback(self._end_table)
        elif not self._tables:
            return
        elif tag == "caption":
            self._collect(closing, self._tables[-1].captions.append)
        elif tag == "tr":
            self._tables[-1].rows.append([])
        elif tag in ("td", "th") and (table := self._tables[-1]).rows:
            span, row = attributes.get("colspan", ""), table.rows[-1]
            width = min(int(span), _WIDEST_SPAN) if span.isdecimal() and len(span) < 5 else 1
            if tag == "td" and table.first_body_row is None:
                table.first_body_row = len(table.rows) - 1
            self._collect(closing, lambda passage: row.extend([passage] * width))

    def _collect(self, closing: ExitStack, take: Callable[[Passage], None]) -> None:
        closing.callback(lambda: take(passage))
        passage = closing.enter_context(self._builder.apart())

    def _end_table(self) -> None:
        table = self._tables.pop()
        self._builder.add_table(table.rows, table.first_body_row or 0, table.captions)

    def _read_on(self) -> None:
        self._unread -= 1

    def handle_endtag(self, tag: str) -> None:
        if any(name == tag for name, _ in self._open):
            while self._close_one() != tag:
                pass
        if BORDERS.get(tag) == LINE:
            self._builder.end()

    def _close_one(self) -> str:
        tag, closing = self._open.pop()
        closing.close()
        return tag

    def handle_data(self, data: str) -> None:
        if not self._unread:
            self._builder.write(self._position, self._position + len(data))

    def handle_entityref(self, name: str) -> None:
        self.handle_data(f"&{name}" + ";" * self._builder.source.startswith(f"&{name};", self._position))

    def handle_charref(self, name: str) -> None:
        self.handle_entityref(f"#{name}")

    def close(self) -> None:
        super().close()
        while self._open:
            self._close_one()


def read_html(builder: ArticleBuilder, start: int = 0, end: int | None = None) -> None:
    end = len(builder.source) if end is None else end
    reader = _Reader(builder, start, end)
    reader.feed(builder.source[start:end])
    reader.close()
    builder.end()
