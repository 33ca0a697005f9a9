"""An article as passages of plain text with their citations, whatever markup it is written in."""

from pathlib import PurePath

from taintcrawl.audit.articles.html import read_html
from taintcrawl.audit.articles.markdown import read_markdown
from taintcrawl.audit.articles.model import Article, ArticleBuilder
from taintcrawl.audit.articles.wikitext import read_wikitext
from taintcrawl.destinations import PageText
from taintcrawl.directives.markup import HTML, MARKDOWN, markup_of

_READERS = {HTML.name: read_html, MARKDOWN.name: read_markdown}


def read_article(page: PageText) -> Article:
    """It runs in a worker, as a stranger may have written the page."""
    name = (
        PurePath(page.title).stem.replace("-", " ").replace("_", " ") if markup_of(page.title) else page.title
    )
    builder = ArticleBuilder(page.text, name)
    _READERS.get(page.markup.name, read_wikitext)(builder)
    return builder.finish()
