"""A new selector for a follow that has broken, or that has stayed on an old release."""

import re

from taintcrawl.documents.links import PageLink, document_links
from taintcrawl.documents.model import Document
from taintcrawl.documents.urls import stable_url
from taintcrawl.quantities.succession import is_later
from taintcrawl.selectors.syntax import split_follow
from taintcrawl.steps.follow import follow_link
from taintcrawl.steps.model import Link
from taintcrawl.steps.releases import UndecidedError, newer_siblings, newest_link, wording
from taintcrawl.steps.suggest import suggest_follows

_ALIKE = 75
_CLEAR_LEAD = 10


def repair_follow(good: Document, broken: Document, written: str) -> str | None:
    """It keeps the author's `latest:` or `fixed:`."""
    old, release = follow_link(good, written).link, split_follow(written)[0]
    found = _corresponding_links(good, broken, old)
    if release == "fixed":
        found = [link for link in broken.view(document_links) if stable_url(link.url) == stable_url(old.url)]
    elif found:
        found += newer_siblings(broken, found[0])
    if not (target := _newest(found)):
        return None
    for selector in suggest_follows(broken, target):
        offered, plain = split_follow(selector)
        if release == "fixed" and offered != "latest":
            return f"fixed:{plain}"
        is_wanted = offered == release if release else offered != "fixed"
        if is_wanted and selector != written and not follow_link(broken, selector).later:
            return selector
    return None


def _corresponding_links(good: Document, broken: Document, old: Link) -> list[PageLink]:
    old_url = stable_url(old.url)
    # A link that was there all along, beside the old one, is some other link.
    others = {stable_url(link.url) for link in good.view(document_links)} - {old_url}
    fresh = [link for link in broken.view(document_links) if stable_url(link.url) not in others]
    same = [link for link in fresh if stable_url(link.url) == old_url]
    labels = {old.label, *(link.text for link in same)} - {""}
    found = [link for link in fresh if any(is_later(link.text, label) for label in labels)]
    found = found or [link for link in fresh if old.label and old.label in (link.text, link.title)] or same
    if not found and (alike := _most_alike(wording(old.label), {wording(link.text) for link in fresh})):
        found = [link for link in fresh if wording(link.text) == alike]
    # An address that ends in a later year is the next release. One that ends in a higher id need not be.
    if not found and re.search(r"(?:19|20)\d\d", old_url):
        found = [link for link in fresh if is_later(stable_url(link.url), old_url)]
    return found


def _newest(links: list[PageLink]) -> PageLink | None:
    if len({link.url for link in links}) < 2:
        return next(iter(links), None)
    try:
        return newest_link(links)
    except UndecidedError:
        # Releases that are numbered and not dated.
        newest = (
            own
            for own in links
            if all(own.url == other.url or is_later(own.text, other.text) for other in links)
        )
        return next(newest, None)


def _most_alike(own: str, others: set[str]) -> str | None:
    """The wording that is like `own`, if no other comes close."""
    from rapidfuzz import fuzz

    scores = sorted(
        (((fuzz.token_set_ratio(own, each) + fuzz.token_sort_ratio(own, each)) / 2, each) for each in others),
        reverse=True,
    )
    if not own or not scores or scores[0][0] < _ALIKE:
        return None
    if len(scores) > 1 and scores[0][0] - scores[1][0] < _CLEAR_LEAD:
        return None
    # "Male" for "female" is another series: a short label may gain or lose words, but not swap them.
    old_words, new_words = set(own.split()), set(scores[0][1].split())
    return None if len(old_words) < 5 and old_words - new_words and new_words - old_words else scores[0][1]
