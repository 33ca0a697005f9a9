"""Reading a directive's list from the final page."""

import re
import sys
from dataclasses import replace

from msgspec.structs import replace as replace_fields

from taintcrawl.checking.doubts import doubts_about
from taintcrawl.checking.model import Cause, CheckFailedError, Extraction, PageKind, Read
from taintcrawl.checking.reads import bare_read, read_cell, read_of
from taintcrawl.directives.model import Directive
from taintcrawl.documents.error_pages import recognise_error_page
from taintcrawl.documents.formats.zip import pick_member
from taintcrawl.documents.markup import tree_text
from taintcrawl.documents.model import Document, Kind, UnreadableDocumentError
from taintcrawl.documents.text import collapse
from taintcrawl.figures.model import FIGURE_RULES, clipped
from taintcrawl.quantities.dates import parse_date
from taintcrawl.selectors.clock import selector_clock
from taintcrawl.selectors.excerpts import excerpt_for
from taintcrawl.selectors.explain import error_page_note, explain_miss, quote
from taintcrawl.selectors.items import Item
from taintcrawl.selectors.select import select_items
from taintcrawl.selectors.stylesheet import run_stylesheet
from taintcrawl.selectors.syntax import SelectorError, compile_regex, parse_selector

_MAX_DATE_ITEMS = 6
_PAGE_END = re.compile(r"</(?:body|html)", re.IGNORECASE)


def extract(
    document: Document, directive: Directive, max_items: int, visible_only: frozenset[int] = frozenset()
) -> Extraction:
    """The list before `include` and `exclude`. Regexes indexed in `visible_only` never read the source."""
    document = member_for(document, directive)
    try:
        return _extract(document, directive, max_items, visible_only)
    except SelectorError as error:
        raise _failure(document, str(error)) from None


def member_for(document: Document, directive: Directive) -> Document:
    """What the directive reads: the document, or a member of it if it is a ZIP file."""
    try:
        return pick_member(document, directive.file)
    except UnreadableDocumentError as error:
        raise CheckFailedError(Cause.EXTRACT_FAILED, str(error)) from None


def given_values(
    document: Document, directive: Directive, max_items: int, values: tuple[str, ...]
) -> Extraction:
    """Like extract, for values that a spider has found itself. The document gives their date."""
    items = [_without_controls(Item(value)) for value in values]
    _check_count(items, max_items)
    if not any(item.text for item in items):
        raise _failure(document, f"the spider's Reading has {len(items)} value(s), and none with text")
    about = extract(document, replace(directive, has_given_values=False), max_items)
    texts = tuple(item.text for item in items)
    return replace(
        about, items=texts, reads=(bare_read([each.text for each in kept_items(items, directive)]),)
    )


def _extract(
    document: Document, directive: Directive, max_items: int, visible_only: frozenset[int]
) -> Extraction:
    items: list[Item] = []
    matched_visible = []
    reads: list[Read] = []
    title = ""
    if directive.names_a_cell:
        figure, _, cell, *_ = read_cell(document, directive)
        title = clipped(cell.table.title) if cell else ""
        items.append(_without_controls(Item(figure.text)))
        reads.append(Read((replace_fields(figure, text=items[0].text),)))
    for index, written in enumerate(directive.extracts):
        selector = parse_selector(written)
        part = excerpt_for(document, selector)
        selection = select_items(part, selector, max_items, visible_only=index in visible_only)
        if not selection.items:
            raise _failure(document, f"extract {written} finds nothing: {explain_miss(part, selector)}")
        found = list(map(_without_controls, selection.items))
        items += found
        _check_count(items, max_items)
        reads.append(read_of(part, selector, kept_items(found, directive)))
        if selection.matched_visible:
            matched_visible.append(index)
    if directive.stylesheet:
        texts = run_stylesheet(document, directive.stylesheet)
        if not texts:
            raise _failure(document, "the stylesheet finds nothing: its result is empty")
        found = [_without_controls(Item(text)) for text in texts]
        items += found
        _check_count(items, max_items)
        reads.append(bare_read([each.text for each in kept_items(found, directive)]))
    if directive.extracting and not any(item.text for item in items):
        raise _failure(document, f"the extracts find {len(items)} item(s), all without text")
    return Extraction(
        items=tuple(item.text for item in items),
        names=tuple(item.name for item in items) if any(item.name for item in items) else (),
        released=_release_time(document, directive.date) if directive.date else None,
        wall=document.view(recognise_error_page),
        matched_visible=tuple(matched_visible),
        reads=tuple(reads),
        rules=FIGURE_RULES,
        is_cell=directive.names_a_cell,
        title=title,
        file=directive.file,
        page=document.view(_kind_of),
        joined=tuple(item.text for item in items if item.joins_cells),
        doubts=doubts_about(document, kept_items(items, directive)),
    )


def _kind_of(document: Document) -> PageKind:
    source, is_html = document.source, document.kind == Kind.HTML
    end = source[-2000:].rstrip()
    if is_html:
        is_closed = bool(_PAGE_END.search(end) or _PAGE_END.search(source))
        ends_in_value = not is_closed and not end.endswith(">")
    else:
        is_closed, ends_in_value = source.endswith(("\n", "\r")), bool(re.search(r"\d[.,' ]?\Z", source[-2:]))
    return PageKind(document.kind, document.is_page, is_html, is_closed, ends_in_value)


def read_again(document: Document, directive: Directive, values: Extraction) -> Extraction:
    """Stored values with the figures that today's rules make of the document that they were read from."""
    try:
        found = extract(document, directive, sys.maxsize - 1, frozenset(values.matched_visible))
        found = filter_items(found, directive)
    except CheckFailedError:
        return replace(values, is_outdated=True)
    if found.items != values.items:
        return replace(values, is_outdated=True)
    return replace(values, reads=found.reads, rules=found.rules, page=found.page)


def _without_controls(item: Item) -> Item:
    """No reader sees a NUL or an escape, and terminals, XML and PostgreSQL all object to them."""
    return item if item.text.isprintable() else replace(item, text=collapse(tree_text(item.text)))


def _failure(document: Document, detail: str) -> CheckFailedError:
    return CheckFailedError(Cause.EXTRACT_FAILED, detail + error_page_note(document))


def _check_count(items: list[Item], max_items: int) -> None:
    if len(items) > max_items:
        raise CheckFailedError(
            Cause.BLOCKED, f"the list has more than TAINTCRAWL_MAX_ITEMS ({max_items:,}) items"
        )


def _release_time(document: Document, written: str) -> float:
    selector = parse_selector(written)
    document = excerpt_for(document, selector)
    items = select_items(document, selector, _MAX_DATE_ITEMS).items
    if not items:
        raise _failure(document, f"date {written} finds nothing: {explain_miss(document, selector)}")
    # The groups of one match are the parts of one date.
    parts = max(compile_regex(selector.expression).groups, 1) if selector.kind == "regex" else 1
    texts = [item.text for item in items[:parts]]
    text = ("-" if all(part.isdecimal() for part in texts) else " ").join(texts)
    stamp = items[0].element.get("datetime") if items[0].element is not None else None
    try:
        return parse_date(stamp or text).timestamp()
    except ValueError as error:
        raise _failure(document, f"date {written} finds {quote(text)}: {error}") from None


def filter_items(extraction: Extraction, directive: Directive) -> Extraction:
    """Apply `include` and `exclude`."""
    if not directive.includes and not directive.excludes:
        return extraction
    kept = range(len(extraction.items))
    indexes = _kept_indexes(extraction.items, directive)
    if directive.extracting and not any(extraction.items[index] for index in indexes):
        found = ", ".join(quote(item, 40) for item in extraction.items[:5])
        wall = f"; the page looks like {extraction.wall}" if extraction.wall else ""
        detail = f"include and exclude leave no text of the {len(kept)} item(s), which start {found}{wall}"
        raise CheckFailedError(Cause.EXTRACT_FAILED, detail)
    return replace(
        extraction,
        items=tuple(extraction.items[index] for index in indexes),
        names=tuple(extraction.names[index] for index in indexes) if extraction.names else (),
    )


def kept_items(items: list[Item], directive: Directive) -> list[Item]:
    if not directive.includes and not directive.excludes:
        return items
    return [items[at] for at in _kept_indexes(tuple(item.text for item in items), directive)]


def _kept_indexes(items: tuple[str, ...], directive: Directive) -> list[int]:
    included = _hits(directive.includes, items) if directive.includes else set(range(len(items)))
    return sorted(included - _hits(directive.excludes, items))


def _hits(expressions: tuple[str, ...], items: tuple[str, ...]) -> set[int]:
    hits: set[int] = set()
    for pattern in map(compile_regex, expressions):
        with selector_clock():
            hits.update(index for index, item in enumerate(items) if pattern.search(item))
    return hits
