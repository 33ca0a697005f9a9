"""XSLT 1.0 stylesheets that can read nothing but the document."""

import copy
import re
from functools import lru_cache

from lxml import etree

from taintcrawl.documents.markup import local_name
from taintcrawl.documents.model import Document, Element, TreeType
from taintcrawl.documents.text import collapse, visible_text
from taintcrawl.selectors.clock import selector_clock
from taintcrawl.selectors.patterns import SelectorError
from taintcrawl.selectors.tbody import trees_for

_XSLT = "http://www.w3.org/1999/XSL/Transform"
_ROOT = re.compile(r"<(?:([\w.-]+):)?(?:stylesheet|transform)(?=[\s>/])")
_INSTRUCTION_NAMES = """stylesheet transform apply-imports apply-templates attribute attribute-set
    call-template choose comment copy copy-of decimal-format element fallback for-each if import include key
    message namespace-alias number otherwise output param preserve-space processing-instruction sort
    strip-space template text value-of variable when with-param"""
_INSTRUCTIONS = frozenset(_INSTRUCTION_NAMES.split())


def check_stylesheet(xml_text: str) -> None:
    """Raise SelectorError unless the stylesheet compiles."""
    _compile(xml_text)


@lru_cache(maxsize=64)
def _compile(xml_text: str) -> tuple[etree.XSLT, frozenset[str]]:
    root = _parse(xml_text)
    if root.tag in ("stylesheet", "transform"):
        _qualify(root)
    elif root.prefix is None and root.nsmap.get(None) == _XSLT:
        _unqualify_results(root)
    if root.get("version") is None:
        root.set("version", "1.0")
    # These are read while compiling, before access control applies.
    for element in root.iter(f"{{{_XSLT}}}import", f"{{{_XSLT}}}include"):
        raise SelectorError(f"a stylesheet may not {local_name(str(element.tag))} another")
    try:
        transform = etree.XSLT(root, access_control=etree.XSLTAccessControl.DENY_ALL)
    except etree.XSLTError as error:
        raise SelectorError(f"the stylesheet does not compile: {error}") from None
    return transform, frozenset(uri for element in root.iter("*") for uri in element.nsmap.values())


def _parse(xml_text: str) -> Element:
    start = _ROOT.search(xml_text)
    if start is None:
        raise SelectorError("the stylesheet has no <stylesheet> element")
    if "<!DOCTYPE" in xml_text[: start.start()]:
        raise SelectorError("a stylesheet may not have a DOCTYPE")
    # The wrapper declares the prefixes that the author left undeclared.
    declarations = "".join(f' xmlns:{prefix}="{_XSLT}"' for prefix in {"xsl", start[1] or "xsl"})
    wrapped = f"<wrapper{declarations}>{xml_text[start.start() :]}</wrapper>"
    try:
        return etree.fromstring(wrapped, etree.XMLParser(resolve_entities=False, remove_comments=True))[0]
    except (etree.XMLSyntaxError, ValueError) as error:
        raise SelectorError(f"the stylesheet is not well-formed XML: {error}") from None


def _qualify(root: Element) -> None:
    """Without a declared namespace, instructions are known by their names."""
    prefixed = next(root.iter(f"{{{_XSLT}}}*"), None) is not None
    for element in [root] if prefixed else root.iter(*_INSTRUCTIONS):
        element.tag = f"{{{_XSLT}}}{element.tag!s}"


def _unqualify_results(root: Element) -> None:
    """With XSLT as the default namespace, <li> would be an unknown instruction."""
    for element in root.iter(f"{{{_XSLT}}}*"):
        if (name := local_name(str(element.tag))) not in _INSTRUCTIONS:
            element.tag = name


def run_stylesheet(document: Document, xml_text: str) -> list[str]:
    """The text of each child of the result's root."""
    transform, declared = _compile(xml_text)
    trees = trees_for(document, xml_text)
    if document.tree_type is TreeType.XML and declared.isdisjoint(document.view(_namespaces)):
        trees = iter([document.view(_without_namespaces)])
    items: list[str] = []
    for tree in trees:
        # libxslt strips white space from the very tree that it is given.
        source = copy.deepcopy(tree) if "strip-space" in xml_text else tree
        try:
            with selector_clock():
                result = transform(source.getroottree())
        except etree.XSLTError as error:
            raise SelectorError(f"the stylesheet failed: {error}") from None
        items = _items(result)
        if any(items):
            break
    return items


def _items(result: etree._XSLTResultTree) -> list[str]:
    root: Element | None = result.getroot()
    if root is None:
        text = re.sub(r"^<\?xml[^>]*\?>", "", str(result))
        return [collapse(text)] if text.strip() else []
    # A result with several top-level elements has no single root, so they are the items.
    top = [root, *root.itersiblings("*")]
    children = top if len(top) > 1 else list(root.iterchildren("*"))
    return [visible_text(child) for child in children or top]


def _namespaces(document: Document) -> set[str]:
    return {uri for element in document.tree.iter("*") for uri in element.nsmap.values()}


def _without_namespaces(document: Document) -> Element:
    if not document.view(_namespaces):
        return document.tree
    tree = copy.deepcopy(document.tree)
    for element in tree.iter("*"):
        element.tag = local_name(str(element.tag))
        for name, value in element.items():
            if name.startswith("{") and local_name(name) not in element.attrib:
                element.set(local_name(name), value)
    return tree
