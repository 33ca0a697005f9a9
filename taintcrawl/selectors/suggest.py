"""Selectors for a value that a person sees on a page."""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import islice
from typing import Any

from taintcrawl.documents.jsondata import json_text
from taintcrawl.documents.markup import local_name
from taintcrawl.documents.model import Document, Element, TreeType
from taintcrawl.documents.text import UNSEEN_TAGS, collapse, document_text, element_text
from taintcrawl.selectors import anchors
from taintcrawl.selectors.phrases import occurrences, phrase_regexes
from taintcrawl.selectors.select import select_items
from taintcrawl.selectors.syntax import SelectorError, parse_selector

_MAX_PLACES = 5
_LAYOUT_ATTRIBUTES = frozenset(
    {
        "colspan",
        "rowspan",
        "width",
        "height",
        "tabindex",
        "border",
        "cellpadding",
        "cellspacing",
        "size",
        "span",
    }
)


class Anchor(IntEnum):
    """What a selector relies on, from the sturdiest."""

    ID = 0
    LABEL = 1
    NAME = 2
    PHRASE = 3
    COUNT = 4


Candidate = tuple[Anchor, str]


def spells(selector: str, value: str) -> bool:
    quoted = f'"{value}"' in selector or f"'{value}'" in selector
    return quoted or (len(value) > 2 and next(occurrences(selector, value), None) is not None)


def read(document: Document, selector: str, limit: int = 1) -> list[str]:
    """What a candidate gives, cut off soon after `limit` items. Nothing if it does not compile."""
    try:
        selection = select_items(document, parse_selector(selector), limit, visible_only=True)
    except SelectorError:
        return []
    return [item.text for item in selection.items]


def candidates_for(document: Document, value: str) -> Iterator[Candidate]:
    if document.tree_type is TreeType.JSON:
        for path in islice(json_places(document.json, value, ()), _MAX_PLACES):
            yield from ((Anchor.LABEL, keyed) for keyed in anchors.keyed_json_paths(document.json, path))
            yield Anchor.COUNT, f"json:{anchors.json_path(path)}"
    else:
        for element in islice(elements_showing(document, value), _MAX_PLACES):
            yield from element_candidates(document, element)
        for element, name in islice(_attributes_holding(document, value), _MAX_PLACES):
            yield from _attribute_candidates(document, element, local_name(name))
    text = document.view(document_text)
    for start in islice(occurrences(text, value), _MAX_PLACES):
        yield from ((Anchor.PHRASE, as_regex(pattern)) for pattern in phrase_regexes(text, start, value))


def as_regex(pattern: str) -> str:
    """The pattern, marked as a regex if it could be read as anything else."""
    return (
        f"regex:{pattern}"
        if re.match(r"[(\s]*\.*/|\s|[\w:-]+[(=]|(?i:xpath|css|regex|json|latest|fixed):", pattern)
        else pattern
    )


def element_candidates(document: Document, element: Element) -> Iterator[Candidate]:
    yield from ((Anchor.LABEL, path) for path in anchors.labelled_paths(document, element))
    for selector in anchors.named_selectors(document, element):
        yield Anchor.ID if re.fullmatch(r"css:#\S+", selector) else Anchor.NAME, selector
    yield from ((Anchor.COUNT, path) for path in anchors.counted_paths(document, element))


def _attribute_candidates(document: Document, element: Element, name: str) -> Iterator[Candidate]:
    for anchor, selector in element_candidates(document, element):
        yield anchor, f"{selector}::attr({name})" if selector.startswith("css:") else f"{selector}/@{name}"
    yield Anchor.NAME, f"//{local_name(str(element.tag))}/@{name}"


def elements_showing(document: Document, value: str) -> Iterator[Element]:
    """Elements whose whole text is the value. A cell stands for whatever merely wraps its text."""
    seen = set()
    for element in document.tree.iter("*"):
        start = collapse(element.text or "")
        if (
            not start
            or not value.startswith(start)
            or (document.has_html_tree and element.tag in UNSEEN_TAGS)
        ):
            continue
        showing = []
        for holder in islice((element, *element.iterancestors()), 4):
            text = element_text(document, holder)
            if len(text) > len(value):
                break
            if text == value:
                showing.append(holder)
        cells = [holder for holder in showing if holder.tag in ("td", "th", "dd")]
        for found in dict.fromkeys(cells[:1] + showing[:1]):
            if found not in seen:
                seen.add(found)
                yield found


def _attributes_holding(document: Document, value: str) -> Iterator[tuple[Element, str]]:
    for element in document.tree.iter("*"):
        for name, text in element.items():
            if text.strip() == value and not (document.has_html_tree and name in _LAYOUT_ATTRIBUTES):
                yield element, name


def json_places(data: Any, value: str, path: tuple[str | int, ...]) -> Iterator[tuple[str | int, ...]]:
    if isinstance(data, dict | list):
        for step, child in data.items() if isinstance(data, dict) else enumerate(data):
            yield from json_places(child, value, (*path, step))
    elif collapse(json_text(data)) == value:
        yield path
