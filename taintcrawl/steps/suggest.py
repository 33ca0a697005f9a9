"""Follows for a link that a person has chosen."""

import re
from collections.abc import Iterator
from contextlib import suppress

from taintcrawl.documents.links import PageLink, document_links
from taintcrawl.documents.model import Document
from taintcrawl.failures import CheckFailedError
from taintcrawl.quantities import words
from taintcrawl.selectors.anchors import named_selectors
from taintcrawl.selectors.phrases import escape, generalise
from taintcrawl.selectors.suggest import as_regex, element_candidates
from taintcrawl.selectors.syntax import split_follow
from taintcrawl.selectors.xpath import literal
from taintcrawl.steps.follow import follow_link
from taintcrawl.steps.releases import Release, family, is_dated, newer_siblings, wording

_PIECE = re.compile(r"\d+(?:st|nd|rd|th|er|e)?\b|\d+|[^\W\d_]+")
_EAST_ASIAN_PERIOD = re.compile(
    r"(?:令和|平成|民[國国])?[第제]?[\d元一二三四五六七八九十]+ ?"
    r"(?:年度?|月[份期分]?|日|四半期|季度?|년도?|월|일|분기)"
    r"|[上下]半[期年]|[상하]반기"
)


def suggest_follows(document: Document, link: PageLink) -> Iterator[str]:
    """Follows that take this link, the sturdiest first: `latest:` for the newest of a dated family."""
    candidates = list(_plain_selectors(document, link))
    if newer_siblings(document, link):
        exact = [as_regex(f"^{escape(link.text)}$")] if link.text else []
        candidates = [f"fixed:{each}" for each in (*exact, _by_address(link), *candidates)]
    elif Release(link).by_name or (is_dated(link) and family(document, link)):
        candidates[:0] = [f"latest:{each}" for each in _family_selectors(link)]
    for selector in dict.fromkeys(candidates):
        with suppress(CheckFailedError):
            if follow_link(document, selector).link.url == link.url:
                yield selector


def lasting_follow(document: Document, written: str) -> str:
    """A follow with `latest:` in place of one that takes the newest of a dated family. Any other stays."""
    if split_follow(written)[0]:
        return written
    url = follow_link(document, written).link.url
    links = (link for link in document.view(document_links) if link.url == url)
    best = (next(suggest_follows(document, link), "") for link in links)
    return next((each for each in best if split_follow(each)[0] == "latest"), written)


def _family_selectors(link: PageLink) -> Iterator[str]:
    patterns = [_without_period(label) for label in (link.text, link.title) if label and label != link.url]
    yield from map(as_regex, patterns)
    if link.element is None:
        return
    # Links that all read "Download" are told apart by their addresses or their rows.
    written = link.element.get("href", "")
    stems = [stem for stem in re.split(r"\d+", written) if len(stem) > 3]
    if stems:
        yield "//a" + "".join(f"[contains(@href, {literal(stem)})]" for stem in stems[-2:])
    for row in link.element.iterancestors("tr", "li"):
        for text in filter(None, (" ".join(each.split()) for each in row.itertext())):
            if text != link.text and wording(text) and not re.search(r"\d", text):
                holder = f"//{row.tag!s}[contains(., {literal(text)})]"
                yield f"{holder}//a[normalize-space()={literal(link.text)}]"
        break


def _without_period(label: str) -> str:
    """A regex for the label with anything in place of its period, edition and file size."""
    kept = set(wording(label).split())

    def piece(found: re.Match[str]) -> str:
        return found[0] if set(words.fold(found[0]).split()) <= kept else "\0"

    marked = _EAST_ASIAN_PERIOD.sub("\0", label)
    marked = _PIECE.sub(piece if marked == label else lambda found: found[0], marked)
    fixed = re.split(r"[^\w\0]*\0[\W\0]*", marked)
    # A link that is only a period must still have a digit.
    return f"^{'.+'.join(map(escape, fixed))}$" if any(fixed) else r"^\D{0,12}\d{4}\b.{0,12}$"


def _by_address(link: PageLink) -> str:
    return f"//a[@href={literal('' if link.element is None else link.element.get('href', ''))}]"


def _plain_selectors(document: Document, link: PageLink) -> Iterator[str]:
    patterns = [generalise(label, number=r"\d+") for label in (link.text, link.title) if label]
    yield from (as_regex(f"^{pattern}$") for pattern in patterns)
    if link.element is not None:
        yield from named_selectors(document, link.element)
        yield from (selector for _, selector in element_candidates(document, link.element))
    if link.text:
        yield as_regex(f"^{escape(link.text)}$")
