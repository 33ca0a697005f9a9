"""The content of a hop that decides whether it has changed, and its hash."""

import copy
import hashlib
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from lxml import etree

from taintcrawl.checking.extraction import member_for
from taintcrawl.checking.model import Cause, CheckFailedError
from taintcrawl.directives.model import Directive
from taintcrawl.documents.content import html_content, xml_content
from taintcrawl.documents.jsondata import json_lines, json_tree
from taintcrawl.documents.model import Document, Element, Kind, TreeType
from taintcrawl.documents.plain_tables import content_lines
from taintcrawl.documents.text import collapse
from taintcrawl.quantities.ageing import mask_relative_times
from taintcrawl.selectors.clock import selector_clock
from taintcrawl.selectors.excerpts import excerpt_for
from taintcrawl.selectors.explain import error_page_note, explain_miss
from taintcrawl.selectors.prune import without_json
from taintcrawl.selectors.select import select_items, select_json, select_nodes
from taintcrawl.selectors.syntax import Selector, SelectorError, compile_regex, parse_selector
from taintcrawl.selectors.tbody import originals

# Raise this whenever the same document could give another digest: baselines are then worked out again.
DIGEST_RULES = 4
_Finder = Callable[[Element], set[Element]]


class Digests(NamedTuple):
    content: str
    left_out: int = 0  # a checksum of what the rules leave out of the main content; 0 if it is not known


def digest_hop(document: Document, directive: Directive, final: bool) -> str:
    return digests_of(document, directive, final).content


def digests_of(document: Document, directive: Directive, final: bool) -> Digests:
    if directive.digest_bytes:
        document = member_for(document, directive) if final and directive.file else document
        return Digests(hashlib.sha256(document.data).hexdigest())
    left_out: list[str] = []
    # Only words count, so whatever changes the digest shows in a word diff.
    words = " ".join(hop_lines(document, directive, final, left_out=left_out))
    checksum = zlib.crc32(" ".join(filter(None, left_out)).encode(errors="replace")) + 1
    return Digests(hashlib.sha256(words.encode()).hexdigest(), checksum)


def hop_lines(
    document: Document,
    directive: Directive,
    final: bool,
    leave_out: _Finder | None = None,
    left_out: list[str] | None = None,
) -> list[str]:
    """The lines of `hop_content` that hold any word, with single spaces. The list must not be changed."""
    is_whole = not (directive.file or directive.scope or directive.ignores or directive.digest_bytes)
    if is_whole and document.tree_type is TreeType.CELLS:
        return document.view(_cell_lines)  # a large file's are needed several times over
    return _single_spaced(hop_content(document, directive, final, leave_out, left_out).split("\n"))


def _single_spaced(lines: Iterable[str]) -> list[str]:
    return [line for each in lines if (line := " ".join(each.split()))]


def _cell_lines(document: Document) -> list[str]:
    lines = (line.replace("\t", " | ") for line in _content_lines(document))
    return [" ".join(line.split()) if "  " in line else line.strip() for line in lines if line]


def left_out_of(document: Document, directive: Directive, final: bool) -> list[str]:
    """The lines that the rules for noise leave out of the main content."""
    left_out: list[str] = []
    hop_content(document, directive, final, left_out=left_out)
    return list(filter(None, left_out))


def hop_content(
    document: Document,
    directive: Directive,
    final: bool,
    leave_out: _Finder | None = None,
    left_out: list[str] | None = None,
) -> str:
    """The readable lines that the digest covers, without the elements that `leave_out` finds."""
    if final and (directive.file or directive.scope):
        document = member_for(document, directive)
    if document.members is not None and not directive.digest_bytes:
        # A ZIP file is packed anew for each download, and its members' names may hold a serial number.
        return "\n".join(hop_content(read(), directive, False) for read in document.members.values())
    if directive.digest_bytes or (document.kind == Kind.BYTES and not (final and directive.scope)):
        summary = f"[{len(document.data)} bytes, SHA-256 {hashlib.sha256(document.data).hexdigest()}]"
        return f"{document.source}\n{summary}".lstrip()
    try:
        ignores = [parse_selector(ignore) for ignore in directive.ignores]
        scope = parse_selector(directive.scope) if final and directive.scope else None
        paths = [ignore for ignore in ignores if ignore.kind != "regex"]
        content = _read(document, scope, paths, leave_out, left_out)
    except SelectorError as error:
        raise CheckFailedError(Cause.EXTRACT_FAILED, str(error)) from None
    if scope is None:
        content = "\n".join((content, *document.view(_drawings)))
    for ignore in ignores:
        if ignore.kind == "regex":
            content = _cut(content, ignore.expression)
    if document.is_page:
        content = mask_relative_times(content, [] if left_out is None else left_out)
    return content.replace("\t", " | ")


def _content_lines(document: Document) -> Iterator[str]:
    assert document.format.plain_tables
    return content_lines(document.format.plain_tables(document))


def _drawings(document: Document) -> list[str]:
    return list(document.format.drawings(document))


def _read(
    document: Document,
    scope: Selector | None,
    ignores: Sequence[Selector],
    leave_out: _Finder | None,
    left_out: list[str] | None,
) -> str:
    if document.tree_type is TreeType.CELLS and not (scope or ignores):
        return "\n".join(_content_lines(document))
    document = excerpt_for(document, scope) if scope and not ignores else document
    if scope and not _matches(document, scope):
        detail = (
            f"scope {scope.expression} matches nothing: {explain_miss(document, scope)}"
            + error_page_note(document)
        )
        raise CheckFailedError(Cause.EXTRACT_FAILED, detail)
    if document.tree_type is TreeType.JSON:
        document = _prune_json(document, [ignore for ignore in ignores if ignore.kind == "json"])
    paths = [ignore for ignore in ignores if ignore.kind != "json"]
    if document.tree_type is TreeType.JSON and not paths and (scope is None or scope.kind == "json"):
        return json_lines(select_json(document.json, scope, document) if scope else document.json)
    if scope and scope.kind in ("regex", "json"):
        items = select_items(_without_elements(document, paths), scope, sys.maxsize - 1).items
        return "\n".join(item.text for item in items)
    document, omitted = _apply_ignores(document, paths)
    if leave_out:
        omitted |= leave_out(document.tree)
    parts: list[str] = []
    for node in select_nodes(document, scope) if scope else [document.tree]:
        if isinstance(node, str):
            parts.append(collapse(node))
            continue
        for root in originals(document, node):
            if omitted.isdisjoint((root, *root.iterancestors())):
                is_html = document.has_html_tree
                parts.append(
                    html_content(document, root, omitted, is_named=scope is not None, left_out=left_out)
                    if is_html
                    else xml_content(root, omitted)
                )
    return "\n".join(filter(None, parts))


def _matches(document: Document, scope: Selector) -> bool:
    if scope.kind in ("xpath", "css"):
        return bool(select_nodes(document, scope))
    return bool(select_items(document, scope, 0).items)


def _prune_json(document: Document, ignores: Sequence[Selector]) -> Document:
    if not ignores:
        return document
    data = without_json(document, ignores)
    return Document(
        document.format, document.url, document.data, lambda: json_tree(data), json_lines(data), data
    )


def _apply_ignores(document: Document, ignores: Sequence[Selector]) -> tuple[Document, set[Element]]:
    """Elements are skipped while reading, so that a positional scope still counts them."""
    nodes = [node for ignore in ignores for node in select_nodes(document, ignore)]
    if any(isinstance(node, str) for node in nodes):
        # Attributes and runs of text have to be taken out, of a copy.
        document = _copy(document)
        nodes = [node for ignore in ignores for node in select_nodes(document, ignore)]
    omitted: set[Element] = set()
    for node in nodes:
        if not isinstance(node, str):
            omitted.update(originals(document, node))
        elif isinstance(node, etree._ElementUnicodeResult) and (parent := node.getparent()) is not None:
            for element in (parent, *originals(document, parent)[:1]):
                if node.attrname:
                    element.attrib.pop(node.attrname, "")
                else:
                    setattr(element, "tail" if node.is_tail else "text", None)
    return document, omitted


def _without_elements(document: Document, ignores: Sequence[Selector]) -> Document:
    if not ignores:
        return document
    document, omitted = _apply_ignores(_copy(document), ignores)
    for element in omitted:
        element.clear(keep_tail=True)
    return document


def _copy(document: Document) -> Document:
    return document.with_tree(copy.deepcopy(document.tree))


def _cut(content: str, expression: str) -> str:
    """Remove what a regex matches. It sees a space between cells, as it does when extracting."""
    kept, end = [], 0
    with selector_clock():
        for match in compile_regex(expression).finditer(content.replace("\t", " ")):
            kept.append(content[end : match.start()])
            end = match.end()
    lines = ("".join(kept) + content[end:]).split("\n")
    return "\n".join(line for line in lines if line.strip())
