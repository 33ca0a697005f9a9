"""An ignore that finds its part by position or by a neighbour's words may come to cover another part."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, takewhile
from typing import NamedTuple

from taintcrawl.checking.changes.digest import hop_content
from taintcrawl.checking.extraction import member_for
from taintcrawl.directives.model import Directive
from taintcrawl.documents.model import Document, Element
from taintcrawl.documents.text import collapse, element_text
from taintcrawl.quantities.labels import stems_of
from taintcrawl.selectors.clock import selector_clock
from taintcrawl.selectors.explain import quote
from taintcrawl.selectors.select import holder, select_nodes
from taintcrawl.selectors.syntax import compile_regex, parse_selector
from taintcrawl.selectors.tbody import originals

_BY_PLACE = re.compile(
    r"\[\s*\d+\s*]|last\(\)|position\(\)|(?:sibling|following|preceding)::|^(?:xpath:)?(?:/html|//\*\[@id[^]]*]/\w)"
    r"|^css:.*(?::(?:nth|first|last)-|[+~](?!=))"
)
# A look at the words beside it, and any words in between.
_BY_NEIGHBOUR = re.compile(r"^(?=.*(?:\(\?<?=|\\K)).*(?:(?<!\\)\.|\\S|\[\^\\n])[*+{]")
_MOST_PARTS = 50
_FEW_WORDS = 3  # too few to tell one part from another, as "Sunny" and "Wet" are


class _Part(NamedTuple):
    text: str
    label: str  # the words before it in its own line or row
    names: frozenset[str] = frozenset()


def may_stray(ignore: str) -> bool:
    kind = parse_selector(ignore).kind
    return kind != "json" and bool((_BY_NEIGHBOUR if kind == "regex" else _BY_PLACE).search(ignore))


def strayed(old: Document, new: Document, directive: Directive, final: bool) -> dict[str, str]:
    """Those ignores that cover something unlike all that they covered before, each with that text."""
    found = {}
    for ignore in filter(may_stray, () if directive.digest_bytes else directive.ignores):
        before, after = (
            list(islice(_parts(each, directive, final, ignore), _MOST_PARTS)) for each in (old, new)
        )
        others = (part for part in after if not any(_is_same_part(each, part) for each in before))
        if other := next(others, None):
            found[ignore] = other.text
    return found


def without_strayed(old: Document, new: Document, directive: Directive, final: bool) -> Directive:
    lost = strayed(old, new, directive, final)
    return replace(directive, ignores=tuple(each for each in directive.ignores if each not in lost))


def why_strayed(old: Document, new: Document, directive: Directive, final: bool) -> str | None:
    reasons = (
        f"ignore={ignore} now covers another part, {quote(text)}: change or remove it"
        for ignore, text in strayed(old, new, directive, final).items()
    )
    return next(reasons, None)


def _parts(document: Document, directive: Directive, final: bool, ignore: str) -> Iterator[_Part]:
    selector = parse_selector(ignore)
    if selector.kind == "regex":
        earlier = directive.ignores[: directive.ignores.index(ignore)]
        content = hop_content(document, replace(directive, ignores=earlier), final).replace(" | ", " ")
        with selector_clock():
            matches = list(islice(compile_regex(selector.expression).finditer(content), _MOST_PARTS))
        for match in (each for each in matches if each[0].strip()):
            start = content.rfind("\n", 0, match.start()) + 1
            yield _Part(collapse(match[0]), collapse(content[start : match.start()]))
        return
    document = member_for(document, directive) if final and directive.file else document
    for node in select_nodes(document, selector):
        if (element := holder(node)) is not None and not getattr(node, "is_attribute", False):
            text = collapse(node) if isinstance(node, str) else element_text(document, element)
            if text:
                own = next(iter(originals(document, element)), element)
                row = next(own.iterancestors("tr"), None) if own.tag == "td" else None
                label = element_text(document, row[0]) if row is not None and row[0] is not own else ""
                yield _Part(text, label, _names(document, own, text))


def _names(document: Document, element: Element, text: str) -> frozenset[str]:
    """The ids and classes of the element, and of those that only wrap it."""
    boxes = takewhile(lambda each: element_text(document, each) == text, islice(element.iterancestors(), 3))
    return frozenset(
        f"{each.tag!s} {name}"
        for each in (element, *boxes)
        if each.tag != "p" or each.get("id")  # a paragraph's class is mostly that of all the text
        for name in (each.get("id"), each.get("class"))
        if name
    )


def _is_same_part(old: _Part, new: _Part) -> bool:
    if old.names & new.names:
        return True
    was, now = stems_of([old.text]), stems_of([new.text])
    if len(now) > 2 * len(was) + _FEW_WORDS:
        return False
    if old.label or new.label:
        return _are_alike(stems_of([old.label]), stems_of([new.label]))
    has_digits = any(map(str.isdecimal, old.text + new.text))
    return _are_alike(was, now) or (max(len(was), len(now)) <= _FEW_WORDS and not has_digits)


def _are_alike(was: frozenset[str], now: frozenset[str]) -> bool:
    return was == now or 2 * len(was & now) >= max(min(len(was), len(now)), 1)
