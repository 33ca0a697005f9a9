"""An article in wikitext. Templates are not expanded, but those that carry figures and citations are read."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from taintcrawl.audit.articles.model import ArticleBuilder, Citation, Passage, citation_of
from taintcrawl.quantities.words import CAPITALISED_NAMES, MONTHS

_BREAK = re.compile(r"\n[ \t]*\n|''+|__[A-Z]+__")
_UNREAD = frozenset(
    ("code", "pre", "nowiki", "syntaxhighlight", "source", "math", "gallery", "timeline", "sup")
)
_BLOCKS = frozenset(("li", "dt", "dd", "hr", "br", "p", "div", "blockquote"))
_NOT_TEXT = re.compile(r"(?i)\s*(?:file|image|category|[a-z]{2,3})\s*:")
# Templates that show their first argument, and those that put a sign before it.
_SHOWING = frozenset(("nowrap", "nobr", "small", "big", "nts", "val", "number table sorting", "abbr", "sort"))
_SIGNS = {"us$": "US$", "usd": "US$", "gbp": "£", "euro": "€", "eur": "€"}
_LISTS = frozenset(("plainlist", "ubl", "unbulleted list", "hlist", "flatlist"))
_CITING_FIELD = re.compile(r"(.+?)[ _](?:footnotes?|refs?|references?|source)")
_DATING_FIELD = re.compile(r"(.+?)[ _](?:as[ _]of|year|date)")
_NO_FIGURE_FIELD = re.compile(
    r"image|img|size$|width$|upright|code|^lat|^long|coord|map|zoom|(?:^|_)id$|phone|utc|offset|version|isbn|iso|fips|gnis"
)
_FIELDS_OF_AN_INFOBOX = 5
_MONTH_NAMES = {MONTHS.get(name.lower()): name for name in sorted(CAPITALISED_NAMES, key=len)}


class _Argument(NamedTuple):
    code: Any
    start: int

    @property
    def text(self) -> str:
        return re.sub(r"(?s)<!--.*?-->", "", str(self.code)).strip()


class _Reader:
    def __init__(self, builder: ArticleBuilder) -> None:
        self._builder, self._source = builder, builder.source
        self._in_list = False

    def code(self, code: Any, start: int) -> None:
        for node, at in _placed(code, start):
            if visit := getattr(self, f"_{type(node).__name__.lower()}", None):
                visit(node, at)

    def _apart(self, code: Any, start: int) -> Passage:
        with self._builder.apart() as passage:
            self.code(code, start)
        return passage

    def _text(self, node: Any, start: int) -> None:
        end = start + len(node.value)
        if self._in_list and (line_end := self._source.find("\n", start, end)) >= 0:
            self._in_list = False
            self._words(start, line_end)
            self._builder.end()
            start = line_end
        self._words(start, end)

    def _words(self, start: int, end: int) -> None:
        for found in _BREAK.finditer(self._source, start, end):
            self._builder.write(start, found.start())
            start = found.end()
            if found[0][0] == "\n":
                self._builder.end()
        self._builder.write(start, end)

    def _htmlentity(self, node: Any, start: int) -> None:
        self._builder.write(start, start + len(node))

    def _heading(self, node: Any, start: int) -> None:
        self._builder.add_heading(max(node.level, 2), self._apart(node.title, start + node.level))

    def _wikilink(self, node: Any, start: int) -> None:
        label = (node.title, start + 2) if node.text is None else (node.text, start + 3 + len(node.title))
        (self._apart if _NOT_TEXT.match(str(node.title)) else self.code)(*label)

    def _externallink(self, node: Any, start: int) -> None:
        if node.title:
            self.code(node.title, start + len(node) - 1 - len(node.title))
        if (citation := citation_of(str(node.url), start + node.brackets)).url:
            self._builder.cite(citation)

    def _tag(self, node: Any, start: int) -> None:
        name, builder = str(node.tag).strip().lower(), self._builder
        inner = _contents_start(node, start)
        if name == "ref":
            key = str(node.get("name").value).strip() if node.has("name") else f"<{start}"
            if str(node.contents or "").strip():
                builder.define(key, self._apart(node.contents, inner))
            builder.cite(key)
        elif name == "table":
            self._table(node, inner)
        elif name == "references":
            self._apart(node.contents, inner)
        elif name not in _UNREAD:
            if name in _BLOCKS:
                builder.end()
                self._in_list = bool(node.wiki_markup)
            self.code(node.contents, inner)

    def _table(self, table: Any, start: int) -> None:
        rows: list[list[Passage]] = [[]]
        captions: list[Passage] = []
        first_body_row = None
        for node, at in _placed(table.contents, start):
            is_row = getattr(node, "tag", "") == "tr"
            rows += [[]] * bool(is_row and rows[-1])
            for cell, place in _placed(node.contents, _contents_start(node, at)) if is_row else [(node, at)]:
                if (kind := getattr(cell, "tag", "")) not in ("td", "th", "caption"):
                    continue
                passage = self._apart(cell.contents, _contents_start(cell, place))
                if kind == "caption" or str(cell).startswith("|+"):
                    captions.append(passage)
                    continue
                span = str(cell.get("colspan").value) if cell.has("colspan") else ""
                rows[-1] += [passage] * (int(span) if span.isdecimal() and len(span) < 3 else 1)
                if kind == "td" and first_body_row is None:
                    first_body_row = len(rows) - 1
        self._builder.add_table(rows, first_body_row or 0, captions)

    def _template(self, node: Any, start: int) -> None:
        builder, whole = self._builder, (start, start + len(node))
        written, colon, _ = str(node.name).partition(":")
        name = re.sub(r"(?s)<!--.*?-->", "", written).strip().lower().replace("_", " ")
        arguments = _arguments(node, start)
        positional = [each for key, each in arguments.items() if key.isdecimal()]
        if name == "formatnum" and colon:
            for part, at in _placed(node.name, start + 2):
                if type(part).__name__ == "Text":
                    builder.write(max(at, start + 3 + len(written)), at + len(part))
        elif name in ("convert", "cvt") and positional:
            self._convert(positional)
        elif name == "as of" and positional:
            self._as_of(positional, whole)
        elif name in _SIGNS or name in _SHOWING:
            builder.insert(_SIGNS.get(name, ""), whole)
            for each in positional[name == "sort" :][:1]:
                self.code(*each)
        elif name in _LISTS:
            for each in positional:
                self.code(*each)
                builder.end()
        elif re.match(r"cit(?:e|ation)\b(?! needed)|webarchive", name):
            builder.cite(_cited(arguments, start))
        elif name in ("sfn", "sfnp", "r") and positional:
            builder.cite(positional[0].text if name == "r" else Citation("", whole))
        elif name.startswith("infobox") or len(arguments) - len(positional) >= _FIELDS_OF_AN_INFOBOX:
            self._infobox(arguments)
        else:
            builder.insert(" " * (name in ("nbsp", "snd", "spaces")), whole)
            for each in arguments.values():
                self._apart(*each)  # for the notes that it defines

    def _convert(self, positional: list[_Argument]) -> None:
        """Its number or range, and its unit. What it converts them to is not the author's figure."""
        for each in positional:
            self._builder.insert(" ", (each.start, each.start))
            self.code(*each)
            if re.match(r"[^\W\d]", each.text) and each.text not in ("to", "and", "or", "by", "x"):
                return

    def _as_of(self, positional: list[_Argument], whole: tuple[int, int]) -> None:
        year, month, day = [*(each.text for each in positional), "", ""][:3]
        month = _MONTH_NAMES.get(int(month), "") if month.isdecimal() and len(month) < 3 else month
        self._builder.insert("As of ", whole)
        if month or not year:
            self._builder.insert(f"{day} {month} {year}".strip(), whole)
        else:
            self.code(*positional[0])

    def _infobox(self, arguments: dict[str, _Argument]) -> None:
        self._builder.end()
        fields = {name.lower(): self._apart(*each) for name, each in arguments.items()}

        def beside(pattern: re.Pattern[str], name: str) -> list[Passage]:
            """Such as `population_footnotes` for `population_total`, the closest name first."""
            found = ((match[1], field) for key, field in fields.items() if (match := pattern.fullmatch(key)))
            fitting = [each for each in found if name.startswith(each[0]) and (each[1].text or each[1].marks)]
            return [field for _, field in sorted(fitting, key=lambda each: -len(each[0]))]

        for name, field in fields.items():
            if field.text and not any(each.fullmatch(name) for each in (_CITING_FIELD, _DATING_FIELD)):
                dating = beside(_DATING_FIELD, name)
                field.labels, field.is_infobox = (name.replace("_", " "),), True
                field.fallbacks = [[each] for each in (*beside(_CITING_FIELD, name), *dating)]
                field.dated_by = next(iter(dating), None)
                self._builder.passages += [] if _NO_FIGURE_FIELD.search(name) else [field]


def _placed(code: Any, start: int) -> Iterator[tuple[Any, int]]:
    """The parser keeps every character, so the lengths of its nodes give their positions."""
    for node in code.nodes if code is not None else ():
        yield node, start
        start += len(node)


def _contents_start(tag: Any, start: int) -> int:
    if tag.self_closing or tag.contents is None:
        return start
    closing = (tag.closing_wiki_markup or "") if tag.wiki_markup else f"</{tag.closing_tag}>"
    return start + len(tag) - len(closing) - len(tag.contents)


def _arguments(template: Any, start: int) -> dict[str, _Argument]:
    found, position = {}, start + 2 + len(template.name)
    for each in template.params:
        position += 1 + len(each)
        found[str(each.name).strip()] = _Argument(each.value, position - len(each.value))
    return found


def _cited(arguments: dict[str, _Argument], start: int) -> Citation:
    named = {name.lower().replace("-", ""): each for name, each in arguments.items() if each.text}
    archive, accessed = (named[name].text if name in named else "" for name in ("archiveurl", "accessdate"))
    if not (url := named.get("chapterurl") or named.get("url")):
        return Citation("", (start, start))
    return citation_of(url.text, url.start + max(str(url.code).find(url.text), 0), archive, accessed)


def read_wikitext(builder: ArticleBuilder) -> None:
    import mwparserfromhell

    _Reader(builder).code(mwparserfromhell.parse(builder.source, skip_style_tags=True), 0)
