"""The looks that a page's own <style> elements give to its elements."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import tinycss2
from lxml import etree

from taintcrawl.documents.looks import LOOKS_BY_RULE, Look, declarations, declared_looks, undone_looks
from taintcrawl.documents.model import Element

_ON_ANY_SCREEN = ("", "all", "screen", "only screen", "only all")
_NAME = re.compile(r"[.#](?:[\w-]|\\.)+")
_SIMPLE = re.compile(r"([a-z][a-z0-9]*)?[.#][\w-]+")
_MAX_COMPLEX_SELECTORS = 100
_MAX_DEPTH = 8
_ATTRIBUTES = {".": etree.XPath("//@class"), "#": etree.XPath("//@id")}
_LONGEST_HIDDEN_TEXT = 200


class _Rules(NamedTuple):
    """Each by the last class or id in a selector."""

    giving: dict[str, list[tuple[str, frozenset[str]]]]  # selectors, and their looks
    undone: dict[str, set[str]]  # the looks that some other rule may take away


def mark_looks(root: Element) -> None:
    """Set LOOKS_BY_RULE on each small element that a rule gives a look. One that another may show stays."""
    sheets = [
        style.text
        for style in root.iter("style")
        if style.text
        and style.get("media", "").strip().lower() in _ON_ANY_SCREEN
        and next(style.iterancestors("noscript", "template"), None) is None
    ]
    if not sheets or not (rules := _rules("\n".join(sheets))).giving:
        return
    matches: dict[str, set[Element]] = {}
    relevant: dict[str, bool] = {}
    bare = {name[1:] for name in rules.giving}
    kinds = {name[0] for name in rules.giving}
    for attribute in (each for kind in kinds for each in _ATTRIBUTES[kind](root)):
        if attribute not in relevant:
            relevant[str(attribute)] = not bare.isdisjoint(attribute.split())
        if relevant[attribute] and _is_small(element := attribute.getparent()):
            found = [
                looks
                for selector, looks in _candidates(element, rules)
                if _applies(selector, element, root, matches)
            ]
            if found:
                element.set(LOOKS_BY_RULE, " ".join(sorted(frozenset().union(*found))))


def _is_small(element: Element) -> bool:
    """A whole section is more likely waiting for a click than hidden for good, and must stay watched."""
    return len(list(islice(element.iter(), 11))) <= 10 and (
        sum(map(len, element.itertext())) <= _LONGEST_HIDDEN_TEXT
    )


def _candidates(element: Element, rules: _Rules) -> list[tuple[str, frozenset[str]]]:
    names = [f".{name}" for name in element.get("class", "").split()] + [f"#{element.get('id')}"]
    undone = {look for name in names for look in rules.undone.get(name, ())}
    if style := element.get("style"):
        undone |= undone_looks(declarations(style))
    if not any(map(str.isdigit, element.text or "")):
        undone.add(Look.BLOCK)  # it matters only between digits, and would use up the complex selectors
    given = (each for name in names for each in rules.giving.get(name, ()))
    return [(selector, looks - undone) for selector, looks in given if looks - undone]


def _applies(selector: str, element: Element, root: Element, matches: dict[str, set[Element]]) -> bool:
    if simple := _SIMPLE.fullmatch(selector):
        return simple[1] in (None, element.tag)
    if selector not in matches and len(matches) < _MAX_COMPLEX_SELECTORS:
        import cssselect

        try:
            matches[selector] = set(root.xpath(cssselect.HTMLTranslator().css_to_xpath(selector)))
        except (cssselect.SelectorError, etree.XPathError, ValueError, RecursionError):
            matches[selector] = set()
    return element in matches.get(selector, ())


@lru_cache(maxsize=8)  # a site's pages share their style
def _rules(css: str) -> _Rules:
    rules = _Rules(defaultdict(list), defaultdict(set))
    try:
        blocks = list(_blocks(tinycss2.parse_stylesheet(css, skip_comments=True), is_conditional=False))
    except RecursionError:
        return rules
    for selectors, style, is_conditional in blocks:
        looks, undone = declared_looks(style), undone_looks(style)
        for selector in map(str.strip, selectors.split(",")) if looks or undone else ():
            subject = re.split(r"[\s>+~]", selector)[-1]
            names = [name.replace("\\", "") for name in _NAME.findall(subject)]
            for name in () if re.search(r":(?:before|after)", subject) else names:
                rules.undone[name] |= undone
            # A pseudo-class or a page that waits for its scripts hides only for the moment.
            if looks and names and not is_conditional and not re.search(r":|no-?js", selector):
                rules.giving[names[-1]].append((selector, looks))
    return rules


def _blocks(
    parsed: Iterable[Any], *, is_conditional: bool, depth: int = 0
) -> Iterator[tuple[str, dict[str, str], bool]]:
    """Each rule's selectors and declarations, and whether it applies only on some screens or browsers."""
    for rule in parsed:
        if rule.type == "qualified-rule":
            yield tinycss2.serialize(rule.prelude), declarations(rule.content), is_conditional
        elif rule.type == "at-rule" and rule.content and depth < _MAX_DEPTH:
            condition = " ".join(tinycss2.serialize(rule.prelude).lower().split())
            kind = rule.lower_at_keyword
            always = kind == "layer" or (kind == "media" and condition in _ON_ANY_SCREEN)
            inner = tinycss2.parse_rule_list(rule.content, skip_comments=True)
            yield from _blocks(inner, is_conditional=is_conditional or not always, depth=depth + 1)
