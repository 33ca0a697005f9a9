"""Whether a citation still leads to its document."""

import re
from urllib.parse import urlsplit

from taintcrawl.audit.findings import CitationVerdict, LinkState
from taintcrawl.checking.state import Failure, Hop
from taintcrawl.documents.error_pages import NOT_FOUND, PARKED
from taintcrawl.failures import Cause

_INDEX = re.compile(r"(?i)(?:index|default|home(?:page)?)(?:[.-]\w+)*")
_LANGUAGE = re.compile(r"(?i)[a-z]{2}(?:[-_][a-z]{2})?")


def failed_link(failure: Failure) -> LinkState:
    is_gone = failure.cause is Cause.GONE
    return LinkState(CitationVerdict.DEAD if is_gone else CitationVerdict.UNCHECKED, failure.detail)


def link_state(cited: str, hop: Hop, error_page: str | None) -> LinkState:
    """`error_page` is what the answer looks like in place of a document."""
    if error_page:
        verdict = CitationVerdict.DEAD if error_page in (NOT_FOUND, PARKED) else CitationVerdict.UNCHECKED
        return LinkState(verdict, f"it shows {error_page}")
    was, now = _steps(cited), _steps(hop.url)
    if was and not now:
        return LinkState(CitationVerdict.DEAD, "redirects to the home page")
    if len(now) < len(was) and was[: len(now)] == now and not was[len(now)].startswith("?"):
        return LinkState(CitationVerdict.UNCHECKED, f"redirects to the section above it, {hop.url}")
    if hop.moved_to and hop.moved_to != cited:
        return LinkState(CitationVerdict.MOVED, f"has moved to {hop.moved_to}", hop.moved_to)
    return LinkState(CitationVerdict.OK)


def _steps(url: str) -> list[str]:
    """How deep an address goes. A language, an index page and the query of a campaign do not count."""
    parts = urlsplit(url)
    steps = [each for each in parts.path.split("/") if each and not _INDEX.fullmatch(each)]
    steps = steps[1:] if steps and _LANGUAGE.fullmatch(steps[0]) else steps
    names_page = re.search(r"(?i)(?:^|&)(?:p|\w*id|page|doc\w*|article|title)=", parts.query)
    return [*steps, f"?{parts.query}"] if names_page else steps
