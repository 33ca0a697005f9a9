"""The posts of the configured sites, put together from their own pages, from feeds and from index pages."""

import re
import sys
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import IntEnum

from taintcrawl.archive.addresses import Addresses, MalformedLinkError, resolve_link
from taintcrawl.archive.weblog import Entry, WeblogPage
from taintcrawl.documents.urls import resolve_url

_DATE_IN_PATH = re.compile(r"/((?:19|20)\d\d)[/-](\d\d)[/-](\d\d)(?!\d)")
_POST_PATH = re.compile(r"/(?:(?:19|20)\d\d|posts?|entry|entries|archives?)/[^/?]")
_INDEX_NAME = re.compile(r".*/(?:all|blog|home|latest|posts|(?:page|index|archive)[-_]?\d*)(?:\.\w+)?")
_DAY_PAGE = re.compile(r".*/\d{4}/\d\d/\d\d(?:\.\w+)?")
# These choose a view of a post or say who links to it, unless the store has a post of that very address.
_VIEW_PARAMETER = re.compile(r"(?<=[?&])(?:m|amp|ref|source|share|replytocom|showComment)(?:=[^&]*)?(?:&|$)")
_LEAST_REPEATS = 3
DAY = 86400


class Witness(IntEnum):
    """Who tells of a post. For its address, title and date, the higher is believed."""

    UNMARKED_PAGE = 0
    INDEX = 1
    OWN_PAGE = 2
    FEED = 3


@dataclass(slots=True)
class Post:
    url: str
    site: str
    first_seen: float
    witness: Witness
    title: str = ""
    published: float | None = None
    zone: int = 0  # seconds by which the weblog's clock was ahead of UTC
    has_page: bool = False
    # Names of what it links to. Tuples, as a store may hold a great many posts.
    links: tuple[str, ...] = ()
    bare_links: tuple[str, ...] = ()
    indexed_links: tuple[str, ...] = ()  # as an index page gives them, which counts if it has no page
    malformed: tuple[str, ...] = ()

    @property
    def time(self) -> float:
        return self.first_seen if self.published is None else self.published

    @property
    def has_only_a_day(self) -> bool:
        return not (self.zone or self.time % DAY)


@dataclass(slots=True)
class Posts:
    addresses: Addresses
    by_name: dict[str, Post] = field(default_factory=dict)
    same_as: dict[str, str] = field(default_factory=dict)

    def add_page(self, url: str, site: str, first_seen: float, page: WeblogPage) -> None:
        base = resolve_url(page.base, url) or url
        own_url = self._on_site(page.canonical, base, site) or url
        if page.is_feed or self.addresses.is_listing(url):
            own = None
        else:
            own = self._own_entry(page, url, own_url, base, site)
        for entry in page.entries:
            permalink = self._on_site(entry.permalink, base, site) if entry.is_marked else None
            if entry is own:
                address = own_url if page.canonical else permalink or url
                if (name := self.addresses.name(url)) != (proper := self.addresses.name(address)):
                    self.same_as[name] = proper
                entry.zone = page.zone if page.published else entry.zone
                entry.title, entry.published = entry.title or page.title, page.published or entry.published
                witness = Witness.OWN_PAGE if entry.is_marked else Witness.UNMARKED_PAGE
                self._add(Post(address, site, first_seen, witness, has_page=True), entry, base)
            elif permalink and page.is_feed:
                self._add(Post(permalink, site, first_seen, Witness.FEED), entry, permalink)
            elif permalink:
                self._add(Post(permalink, site, first_seen, Witness.INDEX), entry, base)

    def find(self, name: str) -> str | None:
        """The name of the post that goes by this one."""
        for spelling in (name, _VIEW_PARAMETER.sub("", name).rstrip("?&")):
            if (proper := self.same_as.get(spelling, spelling)) in self.by_name:
                return proper
        return None

    def settle(self) -> None:
        """Once every page is in: merge a post's addresses, and drop what is no post and no answer."""
        for name, proper in list(self.same_as.items()):
            if proper in self.same_as:  # pages that name each other
                del self.same_as[name]
            elif name in self.by_name and proper in self.by_name:
                _merge(self.by_name[proper], self.by_name.pop(name))
        for name, post in list(self.by_name.items()):
            post.published = post.published or _date_in(post.url)
            is_like_a_post = (post.published or _POST_PATH.search(name)) and not _INDEX_NAME.fullmatch(name)
            if post.witness is Witness.UNMARKED_PAGE and not is_like_a_post:
                del self.by_name[name]
        self._merge_repeats()
        sizes = Counter(post.site for post in self.by_name.values())
        repeats = Counter((post.site, link) for post in self.by_name.values() for link in post.bare_links)
        for post in self.by_name.values():
            # A link that stands alone on most of a site's posts belongs to its template.
            usual = max(_LEAST_REPEATS, sizes[post.site] // 2 + 1)
            kept = tuple(link for link in post.bare_links if repeats[post.site, link] < usual)
            post.links = _union(post.links, kept, () if post.has_page else post.indexed_links)

    def _merge_repeats(self) -> None:
        """Such as /latest, which shows a post without saying where it lives."""
        by_date: dict[tuple[str, str, float], str] = {}
        by_title: dict[tuple[str, str], str] = {}
        ranked = sorted(
            (-post.witness, _may_repeat(name), post.first_seen, name) for name, post in self.by_name.items()
        )
        for _, may_repeat, _, name in ranked:
            post = self.by_name[name]
            if not post.title:
                continue
            first = by_title.setdefault((post.site, post.title), name)
            if post.published:
                first = by_date.setdefault((post.site, post.title, post.published), name)
            elif not may_repeat:
                continue  # a title alone may be the weblog's name
            original = self.by_name.get(first, post)
            if original is not post and post.witness < Witness.FEED and post.links == original.links:
                self.same_as[name] = first
                del self.by_name[name]

    def _own_entry(self, page: WeblogPage, url: str, own_url: str, base: str, site: str) -> Entry | None:
        """The post whose page this is. An index has none."""
        names, unnamed = {self.addresses.name(url), self.addresses.name(own_url)}, []
        for entry in page.entries:
            permalink = self._on_site(entry.permalink, base, site)
            headlines = filter(None, (self._on_site(link, base, site) for link in entry.headlines))
            if any(self.addresses.name(link) not in names for link in headlines):
                return None
            if permalink is None:
                unnamed.append(entry)
            elif self.addresses.name(permalink) in names:
                return entry
        if len(page.entries) > 1:
            unnamed = [
                entry for entry in unnamed if entry.is_main or (entry.title and entry.title in page.title)
            ]
        return unnamed[0] if len(unnamed) == 1 else None

    def _on_site(self, reference: str | None, base: str, site: str) -> str | None:
        """A permalink. In a link blog a post's title leads elsewhere, and many a logo leads home."""
        url = resolve_url(reference, base) if reference else None
        is_own = url and self.addresses.site_of(url) == site and not self.addresses.is_listing(url)
        return url if is_own else None

    def _add(self, post: Post, entry: Entry, base: str) -> None:
        name, post.url = self.addresses.name(post.url), self.addresses.proper(post.url)
        post.title, post.published, post.zone = entry.title, entry.published, entry.zone
        links, bare = self._names(entry.links, base, post), self._names(entry.bare_links, base, post)
        if post.witness is Witness.INDEX:
            post.indexed_links = _union(links, bare)
        else:
            post.links, post.bare_links = links, bare
        if (known := self.by_name.setdefault(name, post)) is not post:
            _merge(known, post)

    def _names(self, references: list[str], base: str, post: Post) -> tuple[str, ...]:
        names, malformed = [], []
        for reference in references:
            try:
                if url := resolve_link(reference, base):
                    names.append(self.addresses.name(url))
            except MalformedLinkError:
                malformed.append(reference)
        post.malformed = _union(post.malformed, tuple(malformed))
        return tuple(map(sys.intern, dict.fromkeys(filter(self.addresses.may_be_on_a_site, names))))


def _may_repeat(name: str) -> bool:
    return bool(_INDEX_NAME.fullmatch(name) or _DAY_PAGE.fullmatch(name) or _VIEW_PARAMETER.search(name))


def _merge(known: Post, new: Post) -> None:
    """Of two equal witnesses the one that came later is believed, as pages are added in order of time."""
    better, worse = (new, known) if new.witness >= known.witness else (known, new)
    # A feed often gives the same time in UTC.
    known.zone = (
        (better.zone or worse.zone)
        if worse.published in (better.published, None)
        else (better if better.published else worse).zone
    )
    known.title, known.published = better.title or worse.title, better.published or worse.published
    known.url, known.witness = better.url, better.witness
    known.first_seen, known.has_page = min(known.first_seen, new.first_seen), known.has_page or new.has_page
    known.links, known.bare_links = _union(known.links, new.links), _union(known.bare_links, new.bare_links)
    known.indexed_links = _union(known.indexed_links, new.indexed_links)
    known.malformed = _union(known.malformed, new.malformed)


def _union(*groups: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted(set().union(*groups)))


def _date_in(url: str) -> float | None:
    with suppress(ValueError):
        if found := _DATE_IN_PATH.search(url):
            year, month, day = map(int, found.groups())
            return datetime(year, month, day, tzinfo=UTC).timestamp()
    return None
