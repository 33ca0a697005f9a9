"""The URLs that one crawl of a site has yet to ask for, nearest first."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable

from taintcrawl.catalogue.crawl.traps import Traps, repeats_itself
from taintcrawl.catalogue.scope import Scope
from taintcrawl.catalogue.store.sites import Outline, Place, SiteSpec

MOST_SITEMAPS = 1000


class Frontier:
    """`on_added` and `on_cut` are told of each new place and of each limit that bites, to store them."""

    def __init__(
        self,
        spec: SiteSpec,
        scope: Scope,
        catalogued: Collection[str],
        on_added: Callable[[Place], None],
        on_cut: Callable[[str], None],
    ) -> None:
        self._spec = spec
        self._scope = scope
        self._catalogued = catalogued
        self._on_added = on_added
        self._on_cut = on_cut
        self._levels: defaultdict[int, deque[Place]] = defaultdict(deque)
        self._sitemaps = 0
        self._redirects = 0
        self.traps = Traps()
        self.depths: dict[str, int] = {}

    def restore(self, place: Place, *, pending: bool) -> None:
        self.depths[place.url] = place.depth
        self._sitemaps += place.is_sitemap
        if pending:
            self._levels[place.depth].append(place)

    def next_level(self) -> deque[Place] | None:
        """The nearest places. A redirect adds to the level that is being worked on."""
        for depth in sorted(self._levels):
            if self._levels[depth]:
                return self._levels[depth]
            del self._levels[depth]
        return None

    def add(self, place: Place) -> None:
        if place.url in self.depths:
            return
        if place.is_sitemap and self._sitemaps >= MOST_SITEMAPS:
            self._on_cut(f"it has over {MOST_SITEMAPS:,} sitemaps")
        elif place.depth > self._spec.max_depth:
            self._on_cut(f"it goes deeper than --max-depth {self._spec.max_depth}")
        elif not place.is_sitemap and self._pages() >= self._spec.max_pages:
            self._on_cut(f"it has more than --max-pages {self._spec.max_pages}")
        else:
            self.restore(place, pending=True)
            self._on_added(place)

    def add_unreached(self, place: Place) -> None:
        """A document of the catalogue is asked for whatever the limits."""
        if place.url not in self.depths:
            self.restore(place, pending=True)
            self._on_added(place)

    def _pages(self) -> int:
        return len(self.depths) - self._sitemaps - self._redirects

    def add_sitemaps(self, urls: Iterable[str]) -> None:
        """A sitemap may be on another host. Only its entries must be within the site."""
        for url in urls:
            self.add(Place(self._scope.address(url), 0, is_sitemap=True))

    def follow(self, place: Place, outline: Outline) -> None:
        if outline.kind == "sitemap-index" or (outline.kind == "redirect" and place.is_sitemap):
            self.add_sitemaps(outline.links)
            return
        addresses = dict.fromkeys(map(self._scope.address, filter(self._scope.has_host, outline.links)))
        new = [url for url in addresses if url not in self.depths and self._scope.has(url)]
        endless = self.traps.endless(place.url, outline, new)
        is_redirect = outline.kind == "redirect"
        self._redirects += bool(is_redirect and new)  # its target takes its place in the count
        for url in new:
            # A guess about traps must not purge a document.
            if url in self._catalogued or not (url in endless or repeats_itself(url)):
                self.add(Place(url, place.depth + (not is_redirect)))
