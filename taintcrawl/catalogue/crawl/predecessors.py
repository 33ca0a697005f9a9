"""Where a document's items may have stood when the crawl began: at its old address, or on the page before."""

import re
from collections import defaultdict
from collections.abc import Container, Mapping
from typing import Any

from taintcrawl.checking.state import Hop

_PAGE_NUMBER = re.compile(r"(?:[?&]\w+=|[-_/]?(?:page|p|index)?[-_/]?)(\d{1,6})(?:\.\w+|/)?$")
_FIRST_PAGE = re.compile(r"(?:/index\.\w+|\.\w{3,4}|/)$")
_PAGES_BACK = 2


class Predecessors:
    """`rows` are the site's URLs before the crawl, and `reached` those that it has come to so far."""

    def __init__(self, rows: Mapping[str, Any], reached: Container[str]) -> None:
        self._rows = {url: row for url, row in rows.items() if row.listed and row.snapshot}
        self._reached = reached
        self._redirects: dict[str, str] = {}
        self._by_body = {row.snapshot: url for url, row in self._rows.items()}
        self._by_title: defaultdict[str, list[str]] = defaultdict(list)
        self._lists: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
        for url, row in self._rows.items():
            self._by_title[row.title].append(url)
            name, number = _in_list(url)
            self._lists[name].append((number, url))

    def note_redirect(self, url: str, target: str) -> None:
        self._redirects[target] = self._redirects.get(url, url)

    def at_old_address(self, url: str, snapshot: str, title: str) -> Hop | None:
        """One that redirects here, has the same bytes, or alone has this title and is no longer linked to."""
        namesakes = self._by_title.get(title, []) if title else []
        unlinked = namesakes[0] if len(namesakes) == 1 and namesakes[0] not in self._reached else None
        for old in (self._redirects.get(url), self._by_body.get(snapshot), unlinked):
            if row := self._rows.get(old or ""):
                return Hop(url, row.snapshot, row.content_type)
        return None

    def pages_before(self, url: str) -> list[Hop]:
        name, number = _in_list(url)
        earlier = sorted(each for each in self._lists.get(name, ()) if each[0] < number)[-_PAGES_BACK:]
        return [Hop(each, self._rows[each].snapshot, self._rows[each].content_type) for _, each in earlier]


def _in_list(url: str) -> tuple[str, int]:
    """The address without its page number, and that number."""
    found = _PAGE_NUMBER.search(url, url.find("/", len("https://")))
    return _FIRST_PAGE.sub("", url[: found.start()] if found else url), int(found[1]) if found else -1
