"""Run in sandbox workers: a document to click on, and directives for what was clicked in it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from taintcrawl.authoring.suggestions import cell_directives, directives_for_cells, suggest_directives
from taintcrawl.directives.model import Directive
from taintcrawl.documents.model import Document, Element, TreeType
from taintcrawl.documents.tables.model import Table, document_tables
from taintcrawl.documents.text import collapse, element_text
from taintcrawl.selectors.phrases import occurrences, phrase_regexes
from taintcrawl.selectors.suggest import (
    Anchor,
    as_regex,
    element_candidates,
    read,
)
from taintcrawl.steps.suggest import suggest_follows
from taintcrawl.web.snapshot import MOST_ELEMENTS, harmless_html, link_of
from taintcrawl.web.table_evidence import has_figures, numbered_cell, tables_html

_MOST_CHOICES = 4


def clickable_html(document: Document) -> str:
    tables = _shown_as_tables(document)
    return tables_html(tables) if tables else harmless_html(document)


def _shown_as_tables(document: Document) -> Sequence[Table]:
    """A CSV file or a workbook is shown as `row=` and `column=` see it, with its number formats."""
    tables = document.view(document_tables) if document.tree_type is TreeType.CELLS else ()
    return tables if has_figures(tables) else ()


def follow_for(document: Document, number: int) -> str | None:
    """The sturdiest follow that takes this link. One that would also take its successor comes first."""
    element = _numbered(document, number)
    link = None if element is None else link_of(document, element)
    return next(suggest_follows(document, link), None) if link else None


def directives_reading(
    document: Document, chain: Directive, number: int | None, text: str
) -> tuple[str, list[Directive]]:
    """The value, and directives that read exactly that. With no `text` it is the whole element's."""
    tables = _shown_as_tables(document)
    if number is not None and (cell := numbered_cell(tables, number)):
        return cell.text, directives_for_cells(document, chain, [cell])[:_MOST_CHOICES]
    element = None if number is None or tables else _numbered(document, number)
    if element is None:
        suggested = suggest_directives(document, chain, text)[:_MOST_CHOICES]
        return collapse(text), [each.directive for each in suggested]
    whole = element_text(document, element)
    value = collapse(text) or whole
    # Candidates come from the element itself, as the same figure may stand in another row too.
    ranked = sorted(_candidates(document, element, whole, value), key=lambda found: found[0])
    selectors = dict.fromkeys(selector for _, selector in ranked)
    verified = list(islice((each for each in selectors if read(document, each) == [value]), _MOST_CHOICES))
    by_labels = cell_directives(document, chain, value, element)
    found = by_labels + [replace(chain, extracts=(selector,)) for selector in verified]
    return value, found[:_MOST_CHOICES] if value else []


def _candidates(document: Document, element: Element, whole: str, value: str) -> Iterator[tuple[Anchor, str]]:
    if value == whole:
        for cell in islice(element.iterancestors("td", "th", "dd"), 1):
            if element_text(document, cell) == value:
                yield from element_candidates(document, cell)
        yield from element_candidates(document, element)
    for holder in (element, *islice(element.iterancestors(), 2)):
        sentence = element_text(document, holder)
        if len(starts := list(islice(occurrences(sentence, value), 2))) == 1 and sentence != value:
            yield from (
                (Anchor.PHRASE, as_regex(each)) for each in phrase_regexes(sentence, starts[0], value)
            )
            return


def _numbered(document: Document, number: int) -> Element | None:
    return next(islice(document.tree.iter("*"), min(number, MOST_ELEMENTS), None), None)
