"""Running a selector on a document."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from math import isfinite
from typing import Any

import regex
from lxml import etree

from taintcrawl.documents.jsondata import json_text
from taintcrawl.documents.markup import parse_html
from taintcrawl.documents.model import Document, Element, Kind
from taintcrawl.documents.text import collapse, document_text, element_text, visible_text
from taintcrawl.sandbox.clock import selector_clock
from taintcrawl.selectors.syntax import Selector, SelectorError, compile_regex, css_to_xpath
from taintcrawl.selectors.tbody import trees_for
from taintcrawl.selectors.xpath import compile_xpath, html_form, inner_path, xml_forms

Node = Element | str
_MAX_LINES_JOINED = 4
_NUMBER = re.compile(r"(?:\d{1,3}(?: \d{3}(?!\d))+|\d+)(?:[.,'’]\d+)*")
_LONGEST_NUMBER = 40
_SUM = re.compile(r"sum\((.*)\)", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Item:
    text: str
    name: str | None = None  # of a regex group
    element: Element | None = None  # the node, or the element that holds it
    part_of: str = ""  # the longer number that a regex cut it from


@dataclass(frozen=True, slots=True)
class Selection:
    items: list[Item]
    matched_visible: bool = False


def select_items(
    document: Document, selector: Selector, limit: int, *, visible_only: bool = False
) -> Selection:
    """What a selector adds to a list. It stops soon after `limit` items, so that the caller can refuse."""
    if selector.kind == "regex":
        return _regex_items(document, compile_regex(selector.expression), limit, visible_only=visible_only)
    if selector.kind == "json":
        values = json_values(select_json(document.json, selector, document))
        return Selection([Item(collapse(json_text(value))) for value in islice(values, limit + 1)])
    nodes = select_nodes(document, selector)[: limit + 1]
    if nodes == ["0"] and _sums_nothing(document, selector):
        return Selection([])
    holders = list(map(holder, nodes))
    # string(//td) has lost its node, which is needed to tell whether the cell has moved.
    if holders == [None] and (inner := inner_path(selector.expression)) != selector.expression:
        holders = [holder(node) for node in select_nodes(document, Selector("xpath", inner))[:1]] or holders
    texts = (node_text(document, node) for node in nodes)
    return Selection([Item(text, element=element) for text, element in zip(texts, holders, strict=True)])


def _sums_nothing(document: Document, selector: Selector) -> bool:
    """XPath gives 0 for the sum of no nodes, which would hide a path that has broken."""
    if not (call := _SUM.fullmatch(selector.expression)):
        return False
    try:
        return not select_nodes(document, Selector("xpath", call[1]))
    except SelectorError:  # as in sum(a) - sum(b)
        return False


def xpath_of(document: Document, selector: Selector) -> str:
    if selector.kind == "css":
        return css_to_xpath(selector.expression, html=document.has_html_tree)
    return selector.expression


def select_nodes(document: Document, selector: Selector) -> list[Node]:
    """The elements and strings that an XPath or CSS selector gives."""
    expression = xpath_of(document, selector)
    forms = xml_forms(expression) if document.kind is Kind.XML else (html_form(expression),)
    result: object = None
    with selector_clock():
        for result in _results(document, expression, forms):
            if result and not (isinstance(result, float) and not isfinite(result)):
                break
    if isinstance(result, list):
        return [node for node in result if not isinstance(node, tuple)]
    if isinstance(result, bool):
        return [str(result).lower()]
    if isinstance(result, float):
        return [f"{Decimal(f'{result + 0.0:.15g}'):f}"] if isfinite(result) else []
    return [result] if isinstance(result, str) and result else []


def _results(document: Document, expression: str, forms: tuple[str, ...]) -> Iterator[object]:
    for tree in trees_for(document, expression):
        for form in forms:
            try:
                yield compile_xpath(form)(tree)
            except (etree.XPathError, re.error, TypeError) as error:
                raise SelectorError(f"the XPath {expression!r} cannot run: {error}") from None


def holder(node: Node) -> Element | None:
    """The element that a node is, or stands in."""
    if not isinstance(node, str):
        return node
    if not isinstance(node, etree._ElementUnicodeResult) or (parent := node.getparent()) is None:
        return None
    element: Element | None = parent.getparent() if node.is_tail else parent
    return element


def node_text(document: Document, node: Node) -> str:
    return collapse(node) if isinstance(node, str) else element_text(document, node)


def select_json(data: Any, selector: Selector, document: Document) -> Any:
    import jmespath

    if document.kind is not Kind.JSON:
        return None
    try:
        with selector_clock():
            return jmespath.search(selector.expression, data)
    except (ValueError, TypeError, ArithmeticError, RecursionError) as error:
        raise SelectorError(f"the JMESPath {selector.expression!r} cannot run: {str(error)[:200]}") from None


def json_values(result: Any) -> Iterator[Any]:
    """Nested lists are read in order, as one list."""
    if isinstance(result, list):
        for value in result:
            yield from json_values(value) if isinstance(value, list) else [value]
    elif result is not None:
        yield result


def _regex_items(
    document: Document, pattern: regex.Pattern[str], limit: int, *, visible_only: bool
) -> Selection:
    # A reader of a CSV file may see its lines or its cells, so neither is a fallback.
    if document.kind is Kind.CSV and (matches := _matches(pattern, document.source, limit)):
        return Selection(_groups(pattern, matches, markup=False), matched_visible=True)
    text = document.view(document_text)
    matches = _matches(pattern, text, limit) or _matches_across_lines(document, pattern, text, limit)
    if matches or visible_only or document.kind not in (Kind.HTML, Kind.XML):
        return Selection(_groups(pattern, matches, markup=False), matched_visible=bool(matches))
    return Selection(_groups(pattern, _matches(pattern, document.source, limit), markup=True))


def _matches(pattern: regex.Pattern[str], text: str, limit: int) -> list[regex.Match[str]]:
    with selector_clock():
        found = (match for match in pattern.finditer(text) if match[0] or any(match.groups()))
        return list(islice(found, limit + 1))


def _matches_across_lines(
    document: Document, pattern: regex.Pattern[str], text: str, limit: int
) -> list[regex.Match[str]]:
    """A space in the regex may stand for the break between a label and its value, but `.*` may not run on."""
    if "\n" not in text or document.kind is Kind.JSON:
        return []
    if document.kind is Kind.TEXT:
        text = "\n".join(filter(None, map(collapse, text.split("\n"))))
    wraps = document.kind is Kind.PDF and not regex.search(r"(?<!\\)\.[*+]", pattern.pattern)
    return [
        match
        for match in _matches(pattern, text.replace("\n", " "), limit)
        if text.count("\n", *match.span()) < _MAX_LINES_JOINED
        and (wraps or not any(text.count("\n", *span) for span in match.regs[1:]))
    ]


def _groups(pattern: regex.Pattern[str], matches: list[regex.Match[str]], *, markup: bool) -> list[Item]:
    names = {number: name for name, number in pattern.groupindex.items()}
    numbers = range(1, pattern.groups + 1) if pattern.groups else range(1)
    flatten = _flatten_markup if markup else collapse
    return [
        Item(flatten(match[number] or ""), names.get(number), part_of=_longer_number(match, number))
        for match in matches
        for number in numbers
    ]


def _longer_number(match: regex.Match[str], group: int) -> str:
    """`1,002`, where a group of digits at either end of the match has taken only `1` or `002`."""
    taken, (start, end) = match[group] or "", match.span(group)
    if not (taken[:1].isdecimal() or taken[-1:].isdecimal()) or len(taken) > _LONGEST_NUMBER:
        return ""
    whole = [start, end]
    for number in _NUMBER.finditer(match.string, max(start - _LONGEST_NUMBER, 0), end + _LONGEST_NUMBER):
        if start == match.start() and number.start() < start < number.end():
            whole[0] = number.start()
        if end == match.end() and number.start() < end < number.end():
            whole[1] = number.end()
    text = match.string[whole[0] : whole[1]]
    # A regex that takes so many digits, as of the year in 202503, means to stop inside a number.
    return collapse(text) if text != taken and not text.isdecimal() else ""


def _flatten_markup(fragment: str) -> str:
    if "<" not in fragment and "&" not in fragment:
        return collapse(fragment.replace("\0", ""))
    return visible_text(parse_html(f"<body>{fragment}"))
