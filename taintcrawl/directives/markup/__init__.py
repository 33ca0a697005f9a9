"""The languages that pages are written in: where their code is, and how each writes a value as text."""

from pathlib import PurePath

from taintcrawl.directives.markup.html import Html
from taintcrawl.directives.markup.markdown import Markdown
from taintcrawl.directives.markup.model import Markup, Span, Spans, Structure
from taintcrawl.directives.markup.wiki import WikiMarkup

__all__ = ["BY_SUFFIX", "HTML", "MARKDOWN", "WIKITEXT", "Markup", "Span", "Spans", "Structure", "markup_of"]

HTML, MARKDOWN, WIKITEXT = Html(), Markdown(), WikiMarkup()
BY_SUFFIX: dict[str, Markup] = {
    **dict.fromkeys((".md", ".markdown", ".mdown", ".mkd", ".qmd", ".rmd"), MARKDOWN),
    **dict.fromkeys((".html", ".htm", ".xhtml"), HTML),
    **dict.fromkeys((".wiki", ".wikitext", ".mediawiki"), WIKITEXT),
}


def markup_of(file_name: str) -> Markup | None:
    return BY_SUFFIX.get(PurePath(file_name).suffix.lower())
