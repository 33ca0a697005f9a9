"""The parts of a page that are the same all over its site: header, footer, skip links, menus and teasers."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from taintcrawl.documents.model import Element
from taintcrawl.documents.regions import FRAME_NAME, Region, region_of
from taintcrawl.documents.text import visible_text
from taintcrawl.quantities.words import phrases

_OF_THE_CONTENT = re.compile(
    r"(?:page|card|post|entry|table|panel|modal|item|sub|box|row|col)[-_]*header|(?:card|post|entry|table|panel|item|box)[-_]*footer"
)
_SKIP = re.compile(phrases("skip_links"), re.IGNORECASE)
_FILE = re.compile(r"\.(?:pdf|xlsx?|ods|csv|tsv|zip|docx?|odt|json|xml|txt)(?:$|[?#])", re.IGNORECASE)
_SUGGESTED_READING = re.compile(phrases("suggested_reading"), re.IGNORECASE)
_LONGEST_BYLINE = 40  # characters beside each suggested link
_CONTENT_TAGS = ("main", "article")
_MOST_PARTS = 30
_MOST_HEADINGS = 200
_LONGEST_PART = 2500  # characters outside links


def main_of(tree: Element) -> Element | None:
    """The element that says that it holds the main content, if there is just one."""
    found = list(tree.iter("main")) or tree.findall(".//*[@role='main']")
    if not found or not set(found[1:]) <= set(found[0].iter() if found[1:] else ()):
        return None
    return found[0] if any(text.strip() for text in found[0].itertext()) else None


def site_parts(tree: Element) -> set[Element]:
    """The elements to leave out for a page's own content. Notices and titles in them stay."""
    main = main_of(tree)
    holders = {main, *main.iterancestors()} if main is not None else set()
    parts = set(_suggested_reading(tree))
    candidates = 0
    pending = [(child, False) for child in tree.iterchildren("*")]
    while pending:
        element, is_listed = pending.pop()
        if element is main or element.tag in (
            "head",
            "script",
            "svg",
            "nav",
            *_CONTENT_TAGS * (element not in holders),
        ):
            continue
        if element not in holders and element.tag != "body":
            if (region := region_of(element)) is Region.NOTICE:
                continue
            is_candidate = region is Region.FRAME or _is_skip_link(element)
            candidates += is_candidate
            if candidates > _MOST_PARTS:  # they are the headings and notes of many items
                return set()
            if is_candidate and _is_site_part(element, has_main=main is not None):
                parts.update(_without_notices(element))
                continue
            if main is not None and (region is Region.CONTROL or (is_listed and _is_teaser(element))):
                parts.update(_without_notices(element))
                continue
        is_listed = is_listed or (element.tag in ("li", "aside") and element not in holders)
        pending += ((child, is_listed) for child in element.iterchildren("*"))
    return parts


def _suggested_reading(tree: Element) -> Iterator[Element]:
    """Boxes of links to other articles, which a site picks anew for each visit."""
    for heading in islice(tree.iter("h2", "h3", "h4"), _MOST_HEADINGS):
        title = visible_text(heading)
        if not _SUGGESTED_READING.fullmatch(title.rstrip(": ")):
            continue
        box = next((each for each in heading.iterancestors() if each.find(".//a") is not None), None)
        if box is None or box.tag in ("body", "main") or not visible_text(box).startswith(title):
            continue
        links = list(box.iter("a"))
        if (
            not any(_FILE.search(each.get("href", "")) for each in links)
            and box.xpath(f".//table | .//h1 | .//{heading.tag!s}[not(ancestor::a or .//a)]") == [heading]
            and _own_text_length(box) <= len(title) + _LONGEST_BYLINE * len(links)
        ):
            yield from _without_notices(box)


def controls(tree: Element) -> set[Element]:
    """Buttons, search boxes, menus and teasers, which may read like a message. Notices in them stay."""
    found = set(_suggested_reading(tree))
    pending = [tree]
    while pending:
        element = pending.pop()
        if region_of(element) is Region.CONTROL:
            found.update(_without_notices(element))
        else:
            pending += element.iterchildren("*")
    return found


def notices(tree: Element) -> Iterator[Element]:
    boxes = tree.iter("div", "p", "section", "aside", "marquee", "span", "a")
    return (each for each in boxes if region_of(each) is Region.NOTICE)


def _names(element: Element) -> str:
    return f"{element.get('id', '')} {element.get('class', '')}".lower()


def _is_skip_link(element: Element) -> bool:
    is_anchor = element.tag == "a" and element.get("href", "").startswith("#")
    return is_anchor and bool(_SKIP.search(f"{visible_text(element)} {_names(element)}"))


def _is_marked(element: Element) -> bool:
    return element.tag in ("header", "footer") or element.get("role") in ("banner", "contentinfo")


def _is_site_part(element: Element, *, has_main: bool) -> bool:
    if element.tag == "a":
        return True
    names, is_marked = _names(element), _is_marked(element)
    named = next(filter(None, map(FRAME_NAME.fullmatch, names.split())), None)
    # An unclosed element swallows the page, and a table holds data.
    if (
        next(element.iter(*_CONTENT_TAGS, "th"), None) is not None
        or _own_text_length(element) > _LONGEST_PART
    ):
        return False
    if has_main or not (is_marked or named):
        return True
    # With no main content marked, it may be the heading or the notes of a part of the content.
    if (
        _OF_THE_CONTENT.search(names)
        or next(element.iterancestors("section", "table", "li", "figure", "blockquote"), None) is not None
    ):
        return False
    is_footer = (
        element.tag == "footer"
        or element.get("role") == "contentinfo"
        or bool(named and (named["footer"] or named["end"]))
    )
    if is_footer:
        return not element.xpath("following::h1[1] | following::th[1]") and bool(
            element.xpath(
                "preceding::*[self::p or self::h1 or self::td or self::li or self::div][normalize-space()][1]"
            )
        )
    has_title = any(not each.xpath(".//a | ancestor::a") for each in element.iter("h1"))
    return not (
        has_title
        or element.xpath(
            "preceding::h1[1] | preceding::th[1] | preceding::*[@class = $name][1]",
            name=element.get("class", "\n"),
        )
    )


def _own_text_length(element: Element) -> int:
    linked = sum(len(visible_text(each)) for each in element.iter("a", "select"))
    return len(visible_text(element)) - linked


def _is_teaser(listed: Element) -> bool:
    """Outside the main content, a list of links is a menu or a teaser, unless it offers files."""
    return listed.tag == "a" and not _FILE.search(listed.get("href", ""))


def _without_notices(part: Element) -> Iterator[Element]:
    kept = {each for each in (*notices(part), *part.iter("h1")) if each is not part}
    holders: set[Element] = set()
    for each in kept:
        holders.update(takewhile(lambda above: above not in holders, each.iterancestors()))
    pending = [part]
    while pending:
        element = pending.pop()
        if element in kept:
            continue
        if element in holders:
            pending += element.iterchildren("*")
        else:
            yield element
