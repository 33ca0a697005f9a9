"""Where pages are kept, and figures are written: a folder here, and a MediaWiki in wiki/destination.py."""

from dataclasses import dataclass
from typing import Protocol

from taintcrawl.directives.markup import Markup


@dataclass(frozen=True, slots=True)
class PageText:
    title: str  # or a file's path
    text: str  # exactly as it is kept, line ends included
    markup: Markup


class Destination(Protocol):
    def titles(self) -> list[str]:
        """Of the pages that were asked for, in order."""

    def read(self, title: str) -> PageText:
        """Raises TaintcrawlError for a page that is missing, too large or no text."""

    def obstacle(self, page: PageText) -> str | None:
        """Why a page that has been read may not be written."""

    def write(self, page: PageText, text: str, summary: str) -> str | None:
        """The whole text or nothing. Returns why not: an obstacle, or an edit since it was read."""
