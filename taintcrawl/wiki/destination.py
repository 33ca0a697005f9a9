"""A MediaWiki as a destination, with the rules for what the bot may edit."""

from collections.abc import Collection
from dataclasses import dataclass

from taintcrawl.destinations import PageText
from taintcrawl.directives.markup import WIKITEXT
from taintcrawl.errors import NotFoundError
from taintcrawl.wiki.client import RefusedError, Wiki, WikiPage
from taintcrawl.wiki.markup import bars_bots

# After one of these no other edit would work either.
_FATAL = ("assertuserfailed", "blocked", "autoblocked", "readonly", "ratelimited", "writeapidenied")


@dataclass(frozen=True, slots=True)
class Scope:
    """The part of a wiki to read. With none of these, it is the whole."""

    titles: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    searches: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.titles or self.categories or self.searches)


class WikiDestination:
    def __init__(
        self, wiki: Wiki, namespaces: Collection[str], scope: Scope, max_edits: int | None = None
    ) -> None:
        """`namespaces` are the names or numbers of those that it may write in."""
        self.wiki = wiki
        self.scope = scope
        self._namespaces = {wiki.namespace_number(name) for name in namespaces}
        self._edits_left = max_edits
        self._read: dict[str, WikiPage] = {}

    def titles(self) -> list[str]:
        found = {
            *self.scope.titles,
            *(title for name in self.scope.categories for title in self.wiki.members_of(name)),
            *(title for words in self.scope.searches for title in self.wiki.search(words)),
        }
        return sorted(found)

    def read(self, title: str) -> PageText:
        page = self.wiki.page_for_editing(title)
        if not (page and page.page_id):
            raise NotFoundError(f"the wiki has no page {title!r}")
        return self.hold(page)

    def hold(self, page: WikiPage) -> PageText:
        """Like `read`, for a page that has been fetched already, and that need not exist."""
        self._read[page.title] = page
        return PageText(page.title, page.text, WIKITEXT)

    def obstacle(self, page: PageText) -> str | None:
        found = self._read[page.title]
        if found.namespace not in self._namespaces:
            return "its namespace is not in TAINTCRAWL_WIKI_NAMESPACES"
        # Even if the account may: anybody can aim a directive at a protected page.
        if found.is_protected:
            return "it is protected"
        if found.is_redirect or not found.is_wikitext:
            return "it is a redirect, or not wikitext"
        if found.page_id is None and self.wiki.was_deleted(found.title):
            return "it was deleted on the wiki"
        return "it bars bots" if bars_bots(found.text, self.wiki.user) else None

    def write(self, page: PageText, text: str, summary: str) -> str | None:
        return self.obstacle(page) or self.count_edit() or self.edit(self._read[page.title], text, summary)

    def count_edit(self) -> str | None:
        """Take one of the edits that are allowed, or say that none is left."""
        if self._edits_left is not None:
            if not self._edits_left:
                return "--max-edits is reached"
            self._edits_left -= 1
        return None

    def edit(self, page: WikiPage, text: str, summary: str) -> str | None:
        """With no regard to obstacles. Returns why the wiki refused this one edit, if it did."""
        try:
            self.wiki.edit(page, text, summary)
        except RefusedError as error:
            if error.is_partial_block:
                return "the account is blocked from this page"
            if error.code in _FATAL:
                raise
            if error.code == "editconflict":
                return "somebody edited it meanwhile; the next sync tries again"
            return str(error)
        return None
