"""An article in Markdown. The parser gives no positions within a line, so only its blocks are used."""

import re

from taintcrawl.audit.articles.html import read_html
from taintcrawl.audit.articles.model import ArticleBuilder, Citation, Passage, citation_of
from taintcrawl.directives.markup import MARKDOWN

_TEXT = r"(?:[^\[\]\\]|\\.|\[[^\[\]]*+\])*+"
_ADDRESS = r"(?:[^\s()<>]|\([^\s()]*+\))*+"
_INLINE = re.compile(
    rf"""<!--.*?(?:-->|\Z) | !\[{_TEXT}\](?:\([^)]*+\)|\[[^\]]*+\])? | \[-?@[^\]]*+\] | \{{[{{%#.][^}}]*+\}}+
    | \$(?=[^\s\d<])[^$\n]*+\$ | \$\$.*?\$\$ | [*]+ | ~~ | (?<![^\W_])_+ | _+(?![^\W_])
    | (?:(?<=\n)|(?<=\r))[ \t>]+ | \\(?P<escaped>[!-/:-@\[-`{{-~])
    | \[\^(?P<note>[^\]\s]+)\] | \^\[(?P<aside>{_TEXT})\]
    | \[(?P<label>{_TEXT})\]
      (?:\(\s*<?(?P<url>{_ADDRESS})>?(?:\s+["'(][^\n]*?["')])?\s*\)|\[(?P<name>[^\]]*+)\])?
    | <(?P<auto>https?://[^\s<>]+)> | (?P<bare>https?://{_ADDRESS})
    | <a\s[^<>]*?href=["'](?P<href>[^"'<>]*)["'][^<>]*>
    | </?[A-Za-z][^<>]*+>""",
    re.VERBOSE | re.DOTALL,
)
_OPENING = re.compile(
    r"(?:[ \t>]|[-+*:][ \t]|\d{1,9}[.)][ \t]|#{1,6}[ \t]|(?:!!!|\?\?\?\+?) \w+|\[[ x]\] )*+"
)
_NOTE = re.compile(r"[ \t]*\[\^([^\]\s]+)\]:")
_DEFINITION = re.compile(r"^ {0,3}\[(?!\^)([^\]\n]{1,200})\]:[ \t]*<?([^\s<>]+)", re.MULTILINE)
_TITLE = re.compile(r"""\A\ufeff?---\s(?:.*\n)*?title:[ \t]*["']?(.*?)["']?\s*$""", re.MULTILINE)
_CELL = re.compile(r"(?:[^|\\\r\n]|\\.)+|(?<=\|)(?=\|)")


class _Reader:
    def __init__(self, builder: ArticleBuilder) -> None:
        self._builder, self._source = builder, builder.source
        self._code = MARKDOWN.structure(self._source).code
        self._links: dict[str, Citation] = {}
        for found in _DEFINITION.finditer(self._source):
            if found.start(2) not in self._code:
                self._links.setdefault(found[1].casefold(), citation_of(found[2], found.start(2)))

    def read(self) -> None:
        builder, rank = self._builder, 0
        rows: list[list[Passage]] | None = None
        if (title := _TITLE.match(self._source[:5000])) and title.start(1) in self._code:
            builder.title = title[1]
        for token, span in MARKDOWN.blocks(self._source):
            if token.type == "table_open":
                rows = []
            elif token.type == "table_close" and rows is not None:
                builder.add_table(rows, 1, ())
                rows = None
            elif token.type == "tr_open" and rows is not None:
                first = (
                    span[0] + len(self._source[slice(*span)]) - len(self._source[slice(*span)].lstrip(" \t>"))
                )
                rows.append(
                    [self._apart(*cell.span()) for cell in _CELL.finditer(self._source, first, span[1])]
                )
            elif token.type == "html_block":
                read_html(builder, *span)
            elif token.type == "heading_open":
                rank = int(token.tag[1])
            elif token.type == "inline" and rows is None:
                self._block(*span, rank)
                rank = 0

    def _block(self, start: int, end: int, rank: int) -> None:
        opening = _OPENING.match(self._source, start, end)
        first = opening.end() if opening else start
        if rank:
            line_end = self._source.find("\n", first, end)
            self._builder.add_heading(rank, self._apart(first, end if line_end < 0 else line_end))
        elif note := _NOTE.match(self._source, start, end):
            self._builder.define(note[1], self._apart(note.end(), end))
        else:
            self._inline(first, end)
            self._builder.end()

    def _apart(self, start: int, end: int) -> Passage:
        with self._builder.apart() as passage:
            self._inline(start, end)
        return passage

    def _inline(self, start: int, end: int) -> None:
        while found := _INLINE.search(self._source, start, end):
            self._text(start, found.start())
            start = found.end()
            # A tag and an escape count as code, as no comment may stand in them.
            is_whole = (found["href"] or found["escaped"]) and found.start() - 1 not in self._code
            if found.start() in self._code and not is_whole:
                start = found.start() + 1
            else:
                start -= self._markup(found)
        self._text(start, end)

    def _text(self, start: int, end: int) -> None:
        for first, last in self._code.outside(start, end):
            self._builder.write(first, last)

    def _markup(self, found: re.Match[str]) -> int:
        """Returns how much of its end is not markup after all."""
        builder = self._builder
        if found["escaped"]:
            builder.insert(found["escaped"], found.span())
        elif found["note"]:
            builder.cite(found["note"])
        elif found["aside"]:
            builder.define(name := f"^{found.start()}", self._apart(*found.span("aside")))
            builder.cite(name)
        elif found["label"] is not None:
            link = self._links.get((found["name"] or found["label"]).casefold())
            link = citation_of(found["url"], found.start("url")) if found["url"] is not None else link
            if not (link and found["label"].isdecimal() and len(found["label"]) < 3):  # as in [1]
                self._inline(*found.span("label"))
            if link and link.url:
                builder.cite(link)
        elif group := next((name for name in ("auto", "bare", "href") if found[name]), None):
            address = found[group].rstrip(".,;:!?*_") if group == "bare" else found[group]
            if (citation := citation_of(address, found.start(group))).url:
                builder.cite(citation)
            return len(found[group]) - len(address)
        return 0


def read_markdown(builder: ArticleBuilder) -> None:
    _Reader(builder).read()
