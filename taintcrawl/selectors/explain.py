"""What a document holds instead, when a selector finds nothing."""

import re
from collections.abc import Iterable

from taintcrawl.documents.error_pages import recognise_error_page
from taintcrawl.documents.formats.opaque import unread_type
from taintcrawl.documents.jsondata import embedded_json
from taintcrawl.documents.model import Document, Kind, TreeType
from taintcrawl.documents.text import document_text
from taintcrawl.selectors.select import node_text, select_json, select_nodes
from taintcrawl.selectors.syntax import Selector, SelectorError, parse_selector
from taintcrawl.selectors.xpath import prefixes

_MAX_PREFIXES = 30
_MAX_CANDIDATES = 20_000


def quote(text: str, width: int = 80) -> str:
    return f'"{text}"' if len(text) <= width else f'"{text[:width]}…"'


def error_page_note(document: Document) -> str:
    wall = recognise_error_page(document)
    return f"; the page looks like {wall}" if wall else ""


def nearest(pattern: str, texts: Iterable[str], count: int) -> list[str]:
    """The texts most like the plain words of a regex."""
    from rapidfuzz import fuzz, process, utils

    words = re.sub(r"\(\?[a-zA-Z]+\)|\(\?P?<\w+>|\\[a-zA-Z]|\[[^\]]*\]|\{[\d,]*\}", " ", pattern)[:200]
    candidates = list(dict.fromkeys(text[:200] for text in texts if text))[:_MAX_CANDIDATES]
    best = process.extract(
        words, candidates, scorer=fuzz.WRatio, processor=utils.default_process, limit=count
    )
    return [text for text, _, _ in best]


def explain_miss(document: Document, selector: Selector) -> str:
    if document.kind == Kind.BYTES:
        return unread_type(document)
    if selector.kind == "regex":
        lines = nearest(selector.expression, document.view(document_text).split("\n"), 2)
        return (
            f"the nearest text is {', '.join(quote(line, 160) for line in lines)}"
            if lines
            else "it has no text"
        )
    if selector.kind == "json":
        return _explain_json(document, selector)
    for prefix in _shorter(selector)[:_MAX_PREFIXES]:
        try:
            nodes = select_nodes(document, parse_selector(f"{selector.kind}:{prefix}"))
        except SelectorError:
            continue
        if nodes and not isinstance(nodes[0], str):
            count = "1 node:" if len(nodes) == 1 else f"{len(nodes)} nodes, the first"
            sample = quote(node_text(document, nodes[0]))
            return f"the longest prefix that matches is {prefix} ({count} {sample})"
    start = " ".join(document.view(document_text)[:200].split())
    return f"not even its first step matches in this {document.kind} document, which starts {quote(start)}"


def _shorter(selector: Selector) -> list[str]:
    if selector.kind == "xpath":
        return prefixes(selector.expression)
    cuts = [cut.start() for cut in re.finditer(r"(?<=[^\s>+~:])[\s>+~.#:\[|]", selector.expression)]
    return [selector.expression[:cut] for cut in reversed(cuts)]


def _explain_json(document: Document, selector: Selector) -> str:
    if not (document.tree_type is TreeType.JSON or document.view(embedded_json)):
        return f"the document is {document.kind}, not JSON, and holds no JSON script"
    for prefix in [*_shorter(selector)[:_MAX_PREFIXES], "@"]:
        try:
            value = select_json(document.json, parse_selector(f"json:{prefix}"), document)
        except SelectorError:
            continue
        where = "the document" if prefix == "@" else f"the longest prefix that matches is {prefix}, which"
        if isinstance(value, dict):
            return f"{where} has the keys {', '.join(quote(key, 30) for key in list(value)[:12]) or '(none)'}"
        if isinstance(value, list) and value:
            return f"{where} is a list of {len(value)}"
    return "the document holds no object or list with entries"
