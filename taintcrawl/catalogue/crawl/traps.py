"""Sites that never end: calendars, paths that repeat, and session ids under any name."""

import re
from collections import Counter
from collections.abc import Sequence

from taintcrawl.catalogue.scope import split_url
from taintcrawl.catalogue.store.sites import Outline
from taintcrawl.quantities.words import MONTHS

LONGEST_URL = 2000
EMPTY_CALENDAR_PAGES = 36  # of one shape of URL
EMPTY_PAGES_IN_A_ROW = 250

_DATE = r"(?:19|2\d)\d\d(?:[-/_.]?\d\d?){1,2}|(?:19|2\d)\d\d[-/_](?:w\d\d?|[a-z]{3,9})"
_CALENDAR = re.compile(
    rf"""\b(?:{_DATE}) (?:\.\w+|/)? (?:$|[?&])
    | [?&_-](?:y|year|month|week|day|date)=
    | (?:[ck]alend[ae]r|agenda|\bcal\b|\bevents?\b) \D* \d""",
    re.VERBOSE | re.IGNORECASE,
)
_WORD = re.compile(r"\b[A-Za-z]{3,}\b")
_PERHAPS_SESSION = re.compile(r"(?<=[?&;])(?:s|\w*sid|\w*sess\w*|\w*token|visit\w*)=[^&;]*&?", re.IGNORECASE)


def repeats_itself(url: str) -> bool:
    """As when a relative link is served under every path, or a page adds to its own query."""
    if len(url) > LONGEST_URL:
        return True
    path, _, query = split_url(url)[1].partition("?")
    segments = path[1:].split("/")
    for count, segment in ((count, segment) for segment, count in Counter(segments).items() if count > 2):
        if count > (4 if segment.isdigit() else 3):  # /2001/01/01/01 is a date
            return True
        if not segment.isdigit() and f"/{segment}" * 3 + "/" in path + "/":
            return True
    return bool(query) and max(Counter(query.split("&")).values()) > 2


def shape_of(url: str) -> str:
    return re.sub(
        r"-?\d+",
        "0",
        _WORD.sub(lambda word: "0" if word[0].lower() in MONTHS else word[0], split_url(url)[1]),
    )


class Traps:
    """Judges by what pages hold, so an archive of real dated documents is never taken for a calendar."""

    def __init__(self) -> None:
        self._sessionless: set[tuple[str, str]] = set()
        self._texts: set[str] = set()
        self._empty_by_shape: Counter[str] = Counter()
        self._empty_before: dict[str, int] = {}

    def is_another_session(self, url: str, outline: Outline) -> bool:
        """Whether this very text was seen at a URL that differs only by what may be a session id."""
        bare = _PERHAPS_SESSION.sub("", url).rstrip("?&;")
        was_seen = (bare, outline.text) in self._sessionless
        self._sessionless.add((bare, outline.text))
        return was_seen and bare != url

    def endless(self, url: str, outline: Outline, new_links: Sequence[str]) -> set[str]:
        """Those of a page's new links that only lead on to more empty pages.

        A page is empty if, but for dates and counters, it says what another has said, and it leads to
        nothing new other than pages like itself.
        """
        was_said = outline.undated_text in self._texts
        self._texts.add(outline.undated_text)
        run = self._empty_before.pop(url, 0) + 1
        if not (was_said and new_links and outline.kind == "html"):
            return set()
        shape = shape_of(url)
        dated = {link for link in new_links if _CALENDAR.search(split_url(link)[1])}
        if any(shape_of(link) != shape for link in new_links if link not in dated):
            return set()
        if run > EMPTY_PAGES_IN_A_ROW:
            return set(new_links)
        self._empty_before.update(dict.fromkeys(new_links, run))
        self._empty_by_shape[shape] += 1
        return dated if self._empty_by_shape[shape] > EMPTY_CALENDAR_PAGES else set()
