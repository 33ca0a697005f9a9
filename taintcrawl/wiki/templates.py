"""The templates that make a stock wiki show values and notices."""

from collections.abc import Iterator

from taintcrawl.errors import TaintcrawlError
from taintcrawl.wiki.client import Wiki

_CATEGORY = "Category:Pages whose source has changed"
_SHOWS_VALUE = "{{{value|}}}"

# Each page's working part, and a description for its own view.
PAGES = {
    "Template:Extract": (
        _SHOWS_VALUE,
        "Shows a figure read from <code>src</code>. taintcrawl keeps <code>value</code> up to date.",
    ),
    "Template:Extracted": (
        _SHOWS_VALUE,
        "Shows one item that a directive on another page reads. The bot keeps <code>value</code> up to date.",
    ),
    "Template:Taint": ("", "Shows nothing. taintcrawl asks for a review when <code>src</code> changes."),
    "Template:Tainted": (
        '<div class="taintcrawl-notice" role="note" style="border:1px solid #ac6600;border-left-width:8px;'
        "padding:.5em 1em;margin-bottom:1em\">'''This page needs to be compared with its source.''' "
        f"{{{{{{reason|}}}}}}<br>Remove this notice when you have done so.</div>[[{_CATEGORY}]]",
        "The notice that taintcrawl puts on a page. Removing it from the page clears the taint.",
    ),
    _CATEGORY: (None, "taintcrawl has asked for a review of these pages."),
}


def set_up(wiki: Wiki) -> Iterator[tuple[str, str]]:
    """Create the pages that are missing, and say what became of each. None is overwritten."""
    for page in wiki.pages_by_title(set(PAGES)):
        body, description = PAGES[page.title]
        if page.page_id is None:
            text = (
                description
                if body is None
                else f"<includeonly>{body}</includeonly><noinclude>{description}</noinclude>"
            )
            wiki.edit(page, text, "Set up taintcrawl")
        yield page.title, "exists" if page.page_id else "created"


def require_templates(wiki: Wiki) -> None:
    """Without them, an edit would replace each value with a red link or with somebody else's template."""
    for page in wiki.pages_by_title(set(PAGES) - {_CATEGORY}):
        if page.page_id is None:
            raise TaintcrawlError(f"the wiki has no {page.title}; run `taintcrawl wiki setup`")
        if PAGES[page.title][0] == _SHOWS_VALUE and "{{{value" not in page.text:
            raise TaintcrawlError(
                f"{page.title} does not show {_SHOWS_VALUE}; move it away and run `taintcrawl wiki setup`"
            )
