"""From the nodes that subscriptions select to their matches. Runs in a worker."""

import copy
import hashlib
import math
import re
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from lxml import etree

from taintcrawl.catalogue.automaton import Automaton
from taintcrawl.catalogue.outline import kind_of
from taintcrawl.catalogue.paths import parse_path
from taintcrawl.catalogue.store.subscriptions import Hit
from taintcrawl.checking.model import Cause, CheckFailedError
from taintcrawl.documents.content import html_content, xml_content
from taintcrawl.documents.formats.xml import XML
from taintcrawl.documents.links import resolve_link
from taintcrawl.documents.model import Document, Element, Kind
from taintcrawl.documents.text import collapse, element_text
from taintcrawl.documents.urls import stable_url
from taintcrawl.selectors.clock import selector_clock
from taintcrawl.selectors.patterns import SelectorError
from taintcrawl.selectors.select import Node, holder
from taintcrawl.selectors.stylesheet import run_stylesheet
from taintcrawl.selectors.xpath import compile_xpath, html_form, xml_forms

LONGEST_TEXT = 2000
_RDF_ABOUT = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}about"
_shared: dict[str, Mapping[int, str]] = {}  # the latest subscriptions that this worker was sent, by crawl


@lru_cache(maxsize=2)
def _automaton(crawl: str, is_xml: bool) -> Automaton:
    return Automaton(
        {number: parse_path(xpath) or () for number, xpath in _shared[crawl].items()}, is_xml=is_xml
    )


def match_shared(document: Document, crawl: str, xpaths: Mapping[int, str] | None) -> list[Hit] | None:
    """Run the automaton. Returns None if `xpaths` have yet to be given for this crawl."""
    if xpaths:
        _shared.clear()
        _shared[crawl] = xpaths
    if crawl not in _shared:
        return None
    found = _automaton(crawl, document.kind is Kind.XML).match(document.tree)
    return [hit for number, nodes in found.items() for hit in _hits(document, number, nodes)]


def match_each(document: Document, xpaths: Mapping[int, str]) -> list[Hit]:
    return [
        hit for number, xpath in xpaths.items() for hit in _hits(document, number, select(document, xpath))
    ]


def select(document: Document, xpath: str) -> list[Node]:
    """lxml's answer. One that is true, but is no node, stands for the whole document."""
    form = xml_forms(xpath)[1] if document.kind is Kind.XML else html_form(xpath)
    try:
        with selector_clock():
            result = compile_xpath(form)(document.tree)
    except (etree.XPathError, re.error, TypeError) as error:
        raise CheckFailedError(Cause.EXTRACT_FAILED, f"the XPath cannot run: {error}") from None
    if isinstance(result, list):
        return [node for node in result if not isinstance(node, tuple)]
    if not result or (isinstance(result, float) and math.isnan(result)):
        return []
    return [str(result)] if isinstance(result, str) else [document.tree]


def _hits(document: Document, subscription: int, nodes: Sequence[Node]) -> Iterator[Hit]:
    """One for each item of a feed that has a match, and one for all that matched outside any item."""
    items, url = document.view(_feed_items), document.url
    in_items: dict[Element, list[Node]] = {}
    outside = []
    for node in nodes:
        element = holder(node) if items else None
        around = () if element is None else (element, *element.iterancestors())
        if (item := next((each for each in around if each in items), None)) is not None:
            in_items.setdefault(item, []).append(node)
        elif inside := [] if isinstance(node, str) or not items else [e for e in node.iter() if e in items]:
            in_items.update({each: [each] for each in inside})
        else:
            outside.append(node)
    for item, matched in in_items.items():
        key, link = items[item]
        yield Hit(subscription, key, url, link, _title(document, item), _text(document, matched))
    if outside:
        contents = [_content(document, node) for node in outside]
        parts = tuple(
            (
                _text(document, [node]),
                frozenset(zlib.crc32(line.encode(errors="replace")) for line in _lines(content)),
            )
            for node, content in zip(outside, contents, strict=True)
        )
        title, text = document.view(_own_title), _text(document, outside)
        yield Hit(
            subscription,
            _key(url, *contents),
            url,
            url,
            title,
            text,
            parts,
            any(" <http" in each for each in contents),
        )


def _lines(content: str) -> list[str]:
    return [
        line.rstrip("; ") for line in content.split("\n")
    ]  # in XML, `;` marks the elements that end there


def is_of_a_list(hit: Hit) -> bool:
    """A lone match may be a status that many numbered documents have, and each of those is news."""
    return len(frozenset[int]().union(*(own for _, own in hit.parts))) != 1 or hit.has_link


def new_hits(hits: Sequence[Hit], earlier: Sequence[Hit]) -> Iterator[Hit]:
    """What the document's version before did not hold. Removing or moving something is nothing new."""
    keys = {(hit.subscription, hit.key) for hit in earlier}
    lines: defaultdict[int, set[int]] = defaultdict(set)
    for hit in earlier:
        lines[hit.subscription].update(*(own for _, own in hit.parts))
    for hit in hits:
        if hit.parts and (known := lines.get(hit.subscription)):
            if texts := [text for text, own in hit.parts if not own <= known]:
                yield replace(hit, text="\n".join(texts)[:LONGEST_TEXT])
        elif (hit.subscription, hit.key) not in keys:
            yield hit


def _feed_items(document: Document) -> dict[Element, tuple[str, str]]:
    """The key and the link of each item."""
    if kind_of(document) != "feed":
        return {}
    found = {}
    for item in document.tree.iter("{*}item", "{*}entry"):
        link = next(filter(None, _item_links(document, item)), None)
        name = (item.findtext("{*}guid") or item.findtext("{*}id") or item.get(_RDF_ABOUT) or "").strip()
        if re.match(r"(?:https?|urn|tag):", name):
            key = _key(name)  # the same in every feed that carries the item
        elif name:
            key = _key(document.url, name)
        else:
            key = (
                _key(stable_url(link))
                if link
                else _key(document.url, _title(document, item) or xml_content(item))
            )
        found[item] = key, link or document.url
    return found


def _item_links(document: Document, item: Element) -> Iterator[str | None]:
    for link in item.iterfind("{*}link"):
        if link.get("rel", "alternate") == "alternate":
            yield resolve_link(document, link.get("href") or link.text or "", link)
    for guid in item.iterfind("{*}guid"):
        if (guid.text or "").strip().startswith("http") and guid.get("isPermaLink") != "false":
            yield resolve_link(document, guid.text or "")


def _title(document: Document, element: Element) -> str:
    title = element.find("{*}title")
    return "" if title is None else element_text(document, title)[:300]


def _own_title(document: Document) -> str:
    title = next(document.tree.iter("{*}title"), None)
    return "" if title is None else element_text(document, title)[:300]


def _text(document: Document, nodes: Sequence[Node]) -> str:
    text = ""
    for node in nodes:
        text += (collapse(node) if isinstance(node, str) else element_text(document, node)) + "\n"
        if len(text) > LONGEST_TEXT:
            break
    return text.strip()[:LONGEST_TEXT]


def _content(document: Document, node: Node) -> str:
    """What has to change for a document to match anew. As in a check, noise is no change."""
    if isinstance(node, str) or not isinstance(node.tag, str):
        return collapse(node if isinstance(node, str) else node.text or "")
    if document.kind is Kind.XML:
        return xml_content(node)
    return html_content(document, node) or f"{node.items()} {node.text}"


def _key(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:32]


def restyle(document: Document, stylesheet: str, keys: Collection[str]) -> dict[str, str]:
    """Each match's text, made from its item in a feed, and otherwise from the whole document."""
    items = {key: item for item, (key, _) in document.view(_feed_items).items()}
    try:
        return {
            key: "\n".join(run_stylesheet(_alone(document, items.get(key)), stylesheet))[:LONGEST_TEXT]
            for key in keys
        }
    except SelectorError as error:
        raise CheckFailedError(Cause.EXTRACT_FAILED, str(error)) from None


def _alone(document: Document, item: Element | None) -> Document:
    if item is None:
        return document
    tree = copy.deepcopy(item)
    tree.tail = None
    return Document(XML, document.url, b"", lambda: tree)
