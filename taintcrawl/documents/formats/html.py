"""HTML."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from lxml import etree

from taintcrawl.documents.links import anchor_links
from taintcrawl.documents.markup import empty_page, parse_html, tree_text
from taintcrawl.documents.model import Document, Element, Format, Kind, TreeType
from taintcrawl.documents.sniff import Body
from taintcrawl.documents.style_rules import mark_looks
from taintcrawl.documents.tables.grid import Grid


def _read(body: Body) -> Document | None:
    if Kind.HTML not in body.text_kinds:
        return None
    tree = parse_html(body.source)
    mark_looks(tree)
    return body.document(HTML, lambda: tree)


def _grids(document: Document) -> Iterable[Grid]:
    from taintcrawl.documents.tables.html import grids

    return grids(document.tree)


def _browser_tree(document: Document) -> Element:
    """The tree by the HTML standard's rules, which mend misnested tags otherwise than libxml2 does."""
    from selectolax.lexbor import LexborHTMLParser

    root = empty_page()[0]
    root.clear()
    stack: list[tuple[Any, Element]] = [(LexborHTMLParser(document.source).root, root)]
    while stack:
        node, element = stack.pop()
        for name, value in node.attributes.items():
            with suppress(ValueError):  # a name that lxml cannot hold
                element.set(name, tree_text(value or ""))
        last = None
        for child in node.iter(include_text=True):
            if child.is_element_node:
                try:
                    last = etree.SubElement(element, child.tag)
                except ValueError:
                    last = etree.SubElement(element, "span")
                stack.append((child, last))
            elif child.is_text_node and last is None:
                element.text = (element.text or "") + tree_text(child.text_content)
            elif child.is_text_node and last is not None:
                last.tail = (last.tail or "") + tree_text(child.text_content)
    mark_looks(root)
    return root


HTML = Format(
    kind=Kind.HTML,
    read=_read,
    grids=_grids,
    browser_tree=_browser_tree,
    links=anchor_links,
    tree_type=TreeType.PAGE,
)
