"""Text as a reader sees it."""

import copy
import re
from collections.abc import Iterator
from itertools import accumulate, islice

from lxml import etree

from taintcrawl.documents.looks import LOOKS_BY_RULE, Look, is_for_screen_readers, is_hidden, looks
from taintcrawl.documents.markup import local_name, parse_html
from taintcrawl.documents.model import Document, Element, Kind
from taintcrawl.quantities.numbers import NUMBER

# No tree can hold these characters, so they can mark the layout until white space is collapsed.
LINE = "\0"
CELL = "\ud800"

UNSEEN_TAGS = frozenset(
    {"script", "style", "template", "noscript", "title", "iframe", "noembed", "noframes", "datalist", "rp"}
)
_UNREAD = UNSEEN_TAGS | {"del", "s", "strike"}  # <del>100</del>120 must not read as 100120
_BLOCKS = (
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption "
    "figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p pre section summary "
    "table tbody tfoot thead tr ul"
)
_SPACED = "br td th option button select textarea text"
BORDERS = dict.fromkeys(_BLOCKS.split(), LINE) | dict.fromkeys(_SPACED.split(), " ")
_MAY_BE_RAISED = frozenset({"span", "a", "small", "font", "em", "i", "b"})
_XHTML_DIV = "{http://www.w3.org/1999/xhtml}div"
_COLUMN_GAP = re.compile(r"(?<=\d)(?: {2,}|[ \t]*\t[ \t]*)(?=\d)")
_LONGEST_MARK = 6
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_RAISED_MARK = _RAISED | str.maketrans("()abcdefghijklmnoprstuvwxyz", "⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ")
_CELL_BORDERS = re.compile(f" ?{CELL}[ {CELL}]*")
_SEAM = "\ud803"  # like CELL: where one element's text ends and another's begins
_DIGITS_ACROSS_TAGS = re.compile(r"<(?:(?<=\d<)|(?<=\d <))[^<>]*>(?:<[^<>]*>)* ?\d")
_DIGIT = re.compile(r"\d")
_LONGEST_SPOKEN = 200


def collapse(text: str) -> str:
    """Single spaces, and no soft hyphens or zero-width spaces."""
    if not text.isascii():
        text = text.replace("\xad", "").replace("\u200b", "").replace("\u2060", "").replace("\ufeff", "")
    return " ".join(text.split())


def visible_text(element: Element, *, is_name: bool = False) -> str:
    """An HTML element on one line. The element itself counts even if it is hidden, or a script."""
    if not len(element):
        return collapse(element.text or "")
    return collapse((NameReader if is_name else _FigureReader)().read(element).replace(LINE, " "))


def element_text(document: Document, element: Element) -> str:
    """An element of any kind of document on one line."""
    if document.has_html_tree:
        return visible_text(element)
    if not len(element):
        return collapse(markup_text(element.text or "") if holds_html(element) else element.text or "")
    # In a record, each child is a field. In a sentence, a child is inline markup.
    is_sentence = any((text or "").strip() for text in (element.text, *(child.tail for child in element)))
    return collapse(("" if is_sentence else " ").join(record_texts(element)))


def record_texts(root: Element) -> Iterator[str]:
    """The runs of text in an XML element, with escaped HTML as a reader sees it."""
    walk = etree.iterwalk(root, events=("start", "end", "comment", "pi"))
    for event, element in walk:
        if event != "start":
            yield "" if element is root else element.tail or ""
        elif element.tag == _XHTML_DIV:  # RFC 4287, 3.1.1.3
            walk.skip_subtree()
            yield from join_lines(TextReader().read(_as_html(element))).split("\n")
        elif text := element.text:
            is_escaped = ("<" in text or "&" in text) and holds_html(element)
            yield from markup_text(text).split("\n") if is_escaped else (text,)


def _as_html(element: Element) -> Element:
    plain = copy.deepcopy(element)
    for each in plain.iter("*"):
        each.tag = local_name(str(each.tag))
    return plain


def document_text(document: Document) -> str:
    """All the visible text, a line to each block. Use it through `document.view`."""
    if document.format.text:
        return document.view(text_with_cells).replace(CELL, " ")
    return join_lines(TextReader().read(document.tree))


def text_with_cells(document: Document) -> str:
    """`document_text`, with CELL for each space that parts two cells."""
    if document.format.text:
        return document.format.text(document)
    lines = join_lines(_CellReader().read(document.tree)).split("\n")
    return _CELL_BORDERS.sub(CELL, "\n".join(filter(None, (line.strip(f" {CELL}") for line in lines))))


def markup_text(fragment: str) -> str:
    """The visible text of a piece of HTML, a line to each block."""
    return join_lines(TextReader().read(parse_html(f"<body>{fragment}")))


def holds_html(element: Element) -> bool:
    """Whether the text of this element of a feed is escaped HTML (RFC 4287, 3.1.1.2; RSS 2.0)."""
    if len(element) or not isinstance(element.tag, str):
        return False
    if element.get("type") in ("html", "text/html"):
        return local_name(element.tag) in ("content", "summary", "title", "subtitle", "rights")
    is_rss_text = local_name(element.tag) in ("description", "encoded")
    return is_rss_text and local_name(str(element.getroottree().getroot().tag)) in ("rss", "RDF")


def raised(mark: str) -> str:
    """A footnote mark in superscript characters, as far as Unicode has them."""
    return mark.translate(_RAISED_MARK)


def join_lines(marked: str) -> str:
    return "\n".join(filter(None, map(str.strip, collapse(marked).split(LINE))))


def joins_numbers(element: Element) -> bool:
    """Whether two figures stand in separate cells or lines of it, with nothing between them."""
    return bool(re.search(rf"\d\s*{LINE}[\s{LINE}]*\d", _LineReader().read(element)))


def seamed_numbers(document: Document) -> frozenset[str]:
    """The numbers whose digits stand in several elements. A style that we cannot see may hide some."""
    if document.kind != Kind.HTML or not _DIGITS_ACROSS_TAGS.search(document.source):
        return frozenset()
    marked = collapse(_SeamReader().read(document.tree))
    runs = re.findall(rf"\d[\d.,'’ {_SEAM}]*", marked)
    return frozenset(number for run in runs if _SEAM in run for number in _across_seams(run))


def _across_seams(run: str) -> Iterator[str]:
    pieces = run.split(_SEAM)
    text, seams = "".join(pieces), set(accumulate(map(len, pieces)))
    for number in re.finditer(NUMBER, text):
        # `12<span>.99</span>` says by its own mark that the parts belong together.
        inner = seams.intersection(range(number.start() + 1, number.end()))
        if any(text[at - 1 : at + 1].strip().isdecimal() for at in inner):
            yield number[0]


class TextReader:
    """One pass over an HTML tree. The digest reads with its own borders and leaves more out."""

    borders = BORDERS
    unread = _UNREAD
    heard = re.compile(r"\D*")  # the text for screen readers that is read even beside a figure
    _styled: Element | None = None  # the latest element that `enter` has found a look on

    def read(self, root: Element) -> str:
        """The text under `root`, with LINE at the borders of blocks and white space as it stands."""
        parts: list[str] = []
        add, borders, enter, unread = parts.append, self.borders, self.enter, self.unread
        preformatted = root.tag == "pre"
        add(self.laid_out(root.text or "") if preformatted else root.text or "")
        # Pages nest deeper than Python may recurse.
        stack: list[tuple[Iterator[Element], str, bool]] = []
        children = iter(root)
        while True:
            for element in children:
                tag = element.tag
                tail = element.tail or ""
                if preformatted:
                    tail = self.laid_out(tail)
                if not isinstance(tag, str) or tag in unread or not enter(element, tag, parts):
                    add(tail)
                    continue
                border = borders.get(tag, "")
                text = element.text or ""
                mark = None
                if preformatted or tag == "pre":
                    text = self.laid_out(text)
                elif tag == "sup" or (
                    tag in _MAY_BE_RAISED and len(text) <= _LONGEST_MARK and _has(element, Look.RAISED)
                ):
                    mark = self.footnote_mark(element, parts)
                elif tag == "sub" and _ends_in_digit(parts):
                    text = text.translate(_LOWERED)
                if element is self._styled and border in ("", _SEAM) and text and not mark:
                    border = _border_by_look(element, text) or border
                add(border + (mark or text))
                after = tail if border == CELL else border + tail
                if len(element) and not mark:
                    stack.append((children, after, preformatted))
                    children, preformatted = iter(element), preformatted or tag == "pre"
                    break
                add(after)
            else:
                if not stack:
                    return "".join(parts)
                children, after, preformatted = stack.pop()
                add(after)

    def laid_out(self, preformatted: str) -> str:
        return preformatted.replace("\n", LINE)

    def enter(self, element: Element, tag: str, parts: list[str]) -> bool:
        """Whether to read this element. It may add to `parts` first."""
        names = element.keys()
        if not names or not _may_have_a_look(element, names):
            return True
        self._styled = element
        if Look.SPOKEN in looks(element) and _is_beside_a_figure(element):
            return bool(self.heard.fullmatch("".join(element.itertext())))
        return not is_hidden(element)

    def footnote_mark(self, sup: Element, parts: list[str]) -> str | None:
        """120<sup>1</sup> must not read as 1201, nor 450 <sup>2</sup> as 450 2."""
        if not _ends_in_digit(parts):
            return None
        mark = "".join(sup.itertext())
        return mark.translate(_RAISED) if mark.lstrip()[:1].isdigit() else None


def _may_have_a_look(element: Element, names: list[str]) -> bool:
    """Quicker than asking for its looks, and false for nearly every element."""
    if "style" in names or "hidden" in names or LOOKS_BY_RULE in names:
        return True
    return "class" in names and is_for_screen_readers(element.get("class", ""))


def _has(element: Element, look: Look) -> bool:
    return _may_have_a_look(element, element.keys()) and look in looks(element)


def _border_by_look(element: Element, text: str) -> str:
    """The gap between two blocks keeps their digits apart, as a pause does in what is spoken."""
    found = looks(element)
    is_block = Look.BLOCK in found and (text[0].isdigit() or text[-1].isdigit())
    return LINE if is_block else " " * (Look.SPOKEN in found)


def _is_beside_a_figure(spoken: Element) -> bool:
    """Whether the nearest element round it that shows anything shows a digit."""
    if len(own := "".join(spoken.itertext())) > _LONGEST_SPOKEN:
        return False  # a table for screen readers is all that a chart has of text
    for holder in islice(spoken.iterancestors(), 3):
        shown = "".join(islice(holder.itertext(), 40)).replace(own, "", 1)
        if shown.strip() or holder.tag in BORDERS:
            return bool(_DIGIT.search(shown))
    return False


def _ends_in_digit(parts: list[str]) -> bool:
    return "".join(parts[-8:]).rstrip().removesuffix("%")[-1:].isdigit()


class NameReader(TextReader):
    """For what names a link, a row or a column, which text for screen readers often does."""

    heard = re.compile(r".*[^\W\d].*", re.DOTALL)


class _FigureReader(TextReader):
    heard = re.compile(r"\s*")


class _SeamReader(TextReader):
    borders = dict.fromkeys(
        (*_MAY_BE_RAISED, "strong", "u", "ins", "mark", "data", "bdi"), _SEAM
    ) | dict.fromkeys(BORDERS, LINE)


class _LineReader(TextReader):
    borders = dict.fromkeys(BORDERS, LINE)


class _CellReader(TextReader):
    borders = BORDERS | {"td": f" {CELL}", "th": f" {CELL}"}

    def laid_out(self, preformatted: str) -> str:
        return _COLUMN_GAP.sub(f" {CELL}", super().laid_out(preformatted))
