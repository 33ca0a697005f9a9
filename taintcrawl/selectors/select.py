"""Running a selector on a document."""

import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import chain, islice
from math import isfinite
from typing import Any

from lxml import etree

from taintcrawl.documents.jsondata import embedded_json, json_text
from taintcrawl.documents.model import Document, Element, TreeType
from taintcrawl.documents.text import (
    collapse,
    element_text,
    holds_html,
    joins_numbers,
    markup_text,
)
from taintcrawl.quantities.numbers import read_number
from taintcrawl.selectors.clock import selector_clock
from taintcrawl.selectors.items import Item, Selection
from taintcrawl.selectors.regex_items import regex_items
from taintcrawl.selectors.shortcuts import shortened, without_counting
from taintcrawl.selectors.syntax import Selector, SelectorError, compile_regex, css_to_xpath
from taintcrawl.selectors.tbody import is_from_browser, trees_for
from taintcrawl.selectors.xpath import compile_xpath, html_form, inner_path, xml_forms

Node = Element | str
_SUM = re.compile(r"sum\((.*)\)", re.DOTALL)


def select_items(
    document: Document, selector: Selector, limit: int, *, visible_only: bool = False
) -> Selection:
    """What a selector adds to a list. It stops soon after `limit` items, so that the caller can refuse."""
    if selector.kind == "regex":
        return regex_items(document, compile_regex(selector.expression), limit, visible_only=visible_only)
    if selector.kind == "json":
        values = json_values(select_json(document.json, selector, document))
        return Selection([Item(collapse(json_text(value))) for value in islice(values, limit + 1)])
    nodes = select_nodes(document, selector, browser_first=True)[: limit + 1]
    if nodes == ["0"] and (terms := terms_of(document, selector, 1)) and not terms[1]:
        return Selection([])  # XPath gives 0 for the sum of no nodes, which would hide a path that has broken
    holders = list(map(holder, nodes))
    # string(//td) has lost its node, which is needed to tell whether the cell has moved.
    if holders == [None] and (inner := inner_path(selector.expression)) != selector.expression:
        holders = [holder(node) for node in select_nodes(document, Selector("xpath", inner))[:1]] or holders
        # It has also lost the look of the text: what is hidden, raised or escaped.
        if selector.expression in (f"string({inner})", f"normalize-space({inner})"):
            nodes = _as_seen(document, str(nodes[0]), holders[0])
    return Selection([_item(document, node, element) for node, element in zip(nodes, holders, strict=True)])


def _item(document: Document, node: Node, element: Element | None) -> Item:
    text = node_text(document, node)
    return Item(text, element=element, joins_cells=_joins_cells(document, node, text))


def _joins_cells(document: Document, node: Node, text: str) -> bool:
    """121<br>100 is two figures, though its text reads as one."""
    if isinstance(node, str) or not len(node) or " " not in text or not read_number(text):
        return False
    return joins_numbers(node) if document.has_html_tree else sum(bool(each.text) for each in node) > 1


def _as_seen(document: Document, text: str, element: Element | None) -> list[Node]:
    """The element, if `text` is all of its text and would show digits that a reader does not see there."""
    if element is None or collapse("".join(element.itertext())) != collapse(text):
        return [text]
    seen = element_text(document, element)
    is_same = re.sub("[^0-9<]", "", text) == re.sub("[^0-9<]", "", seen)
    return [text if is_same and not _joins_cells(document, element, seen) else element]


def terms_of(document: Document, selector: Selector, limit: int) -> tuple[Selector, list[Item]] | None:
    """What the selector adds up, if it is one `sum(…)`."""
    if selector.kind != "regex" and (call := _SUM.fullmatch(selector.expression)):
        with suppress(SelectorError):  # as in sum(a) - sum(b)
            inner = Selector(selector.kind, call[1])
            return inner, select_items(document, inner, limit).items
    return None


def xpath_of(document: Document, selector: Selector) -> str:
    if selector.kind == "css":
        return css_to_xpath(selector.expression, html=document.has_html_tree)
    return selector.expression


def select_nodes(document: Document, selector: Selector, *, browser_first: bool = False) -> list[Node]:
    """The elements and strings that an XPath or CSS selector gives."""
    expression = xpath_of(document, selector)
    forms = xml_forms(expression) if document.tree_type is TreeType.XML else (html_form(expression),)
    result: object = None
    trees = trees_for(document, expression)
    if document.format.browser_tree and is_from_browser(selector.expression):
        in_browser = map(document.view, [document.format.browser_tree])
        trees = chain(in_browser, trees) if browser_first else chain(trees, in_browser)
    for result in _results(document, trees, expression, forms):
        if result and not (isinstance(result, float) and not isfinite(result)):
            break
    if isinstance(result, list):
        return [node for node in result if not isinstance(node, tuple)]
    if isinstance(result, bool):
        return [str(result).lower()]
    if isinstance(result, float):
        return [f"{Decimal(f'{result + 0.0:.15g}'):f}"] if isfinite(result) else []
    return [result] if isinstance(result, str) and result else []


def _results(
    document: Document, trees: Iterator[Element], expression: str, forms: tuple[str, ...]
) -> Iterator[object]:
    for tree in trees:
        for form in forms:
            try:
                # Trees and indexes are built outside the selector's time, as they serve every selector.
                quick, variables = (
                    shortened(document, form) if tree is document.tree else (without_counting(form), {})
                )
                with selector_clock():
                    result = compile_xpath(quick)(tree, **variables)
                yield result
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
    if not isinstance(node, str):
        return element_text(document, node)
    element = holder(node) if document.tree_type is TreeType.XML else None
    is_escaped = element is not None and node == element.text and holds_html(element)
    return collapse(markup_text(node) if is_escaped else node)


def select_json(data: Any, selector: Selector, document: Document) -> Any:
    """In a page, it runs on each JSON script, and gives a list if it finds something in several."""
    import jmespath

    sources = [data] if document.tree_type is TreeType.JSON else document.view(embedded_json)
    try:
        with selector_clock():
            results = [jmespath.search(selector.expression, each) for each in sources]
        found = [each for each in results if each not in (None, [])] or results[:1]
        return found if len(found) > 1 else next(iter(found), None)
    except (ValueError, TypeError, ArithmeticError, RecursionError) as error:
        raise SelectorError(f"the JMESPath {selector.expression!r} cannot run: {str(error)[:200]}") from None


def json_values(result: Any) -> Iterator[Any]:
    """Nested lists are read in order, as one list."""
    if isinstance(result, list):
        for value in result:
            yield from json_values(value) if isinstance(value, list) else [value]
    elif result is not None:
        yield result
