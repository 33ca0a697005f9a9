"""Run in sandbox workers: a document to click on, and directives for what was clicked in it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import escape
from itertools import accumulate, islice
from operator import itemgetter
from typing import NamedTuple

from taintcrawl.authoring.suggestions import (
    Suggestion,
    directives_for,
    directives_for_cells,
    suggest_directives,
)
from taintcrawl.directives.model import Directive
from taintcrawl.documents.formats.zip import pick_member, readable_members
from taintcrawl.documents.model import Document, Element, Kind, TreeType
from taintcrawl.documents.tables.model import Table, document_tables
from taintcrawl.documents.text import collapse, document_text, element_text
from taintcrawl.figures.places import Places
from taintcrawl.quantities.cells import is_figure
from taintcrawl.quantities.dates import date_spans
from taintcrawl.quantities.numbers import NUMBER
from taintcrawl.selectors.phrases import occurrences, phrase_regexes
from taintcrawl.selectors.select import select_items
from taintcrawl.selectors.suggest import as_regex, element_candidates, read
from taintcrawl.selectors.syntax import parse_selector
from taintcrawl.steps.suggest import suggest_follows
from taintcrawl.web.snapshot import MOST_ELEMENTS, harmless_html, link_of
from taintcrawl.web.table_evidence import MOST_CELLS, has_figures, numbered_cell, tables_html

_MOST_CHOICES = 4
_MOST_TWINS = 10
_FIGURE = re.compile(rf"(?<![\w-]){NUMBER}")  # the 19 of COVID-19 is none


class Click(NamedTuple):
    number: int  # of an element, a cell or a line
    text: str = ""  # that was dragged over
    ink: int = 0  # how many of its characters, without white space, stand before the pointer


def clickable_html(document: Document, file: str | None) -> str:
    if globs := _members_to_choose(document, file):
        return "".join(
            f'<p><span data-n="{at}" data-link>{escape(each)}</span></p>' for at, each in enumerate(globs)
        )
    document = pick_member(document, file)
    tables = _shown_as_tables(document)
    if document.kind == Kind.PDF:
        return "".join(_lines_and_tables(document, tables))
    return "".join(tables_html(tables)) if tables else harmless_html(document)


def _members_to_choose(document: Document, file: str | None) -> list[str]:
    return [] if file else [glob for glob, _ in readable_members(document) if glob]


def _shown_as_tables(document: Document) -> Sequence[Table]:
    """A file's tables are shown as `row=` and `column=` see them, with their number formats."""
    has_no_markup = document.tree_type is TreeType.CELLS or document.kind == Kind.PDF
    tables = document.view(document_tables) if has_no_markup else ()
    return tables if has_figures(tables) else ()


def _lines_and_tables(document: Document, tables: Sequence[Table]) -> Iterator[str]:
    """Each table stands in place of its lines. A line's number follows those of the cells."""
    waiting = dict(enumerate(tables_html(tables)))
    words = [{word for row in each.grid.rows for text in row for word in text.split()} for each in tables]
    for number, line in enumerate(document.view(document_text).split("\n")[:MOST_ELEMENTS]):
        own = {word.rstrip(".·…_") for word in line.split()} - {""}
        holders = [at for at, each in enumerate(words) if own <= each or set(line.split()) <= each]
        if not holders:
            yield f'<p data-n="{MOST_CELLS + number}">{escape(line)}</p>'
        elif len(holders) == 1:
            yield from (waiting.pop(at) for at in list(waiting) if at <= holders[0])
    yield from waiting.values()


def step_for(document: Document, file: str | None, number: int) -> tuple[str | None, str | None]:
    """The member of a ZIP file that was clicked, or else the sturdiest follow that takes the link."""
    if globs := _members_to_choose(document, file):
        return next(iter(globs[number:]), None), None
    element = None if document.members is not None else _numbered(document, number)
    link = None if element is None else link_of(document, element)
    return None, next(suggest_follows(document, link), None) if link else None


def typed_value(document: Document, chain: Directive, text: str) -> tuple[str, list[Suggestion]]:
    """Directives for each place that shows it."""
    found = suggest_directives(document, replace(chain, file=None), text)
    return collapse(text), [each for each in found if chain.file in (None, each.directive.file)]


def clicked_value(document: Document, chain: Directive, click: Click) -> tuple[str, list[Suggestion]]:
    """The value, and directives that read it in that very place."""
    document = pick_member(document, chain.file)
    tables = _shown_as_tables(document)
    found: Iterator[Directive] = iter(())
    value = collapse(click.text)
    if cell := numbered_cell(tables, click.number):
        value, found = cell.text, iter(directives_for_cells(document, chain, [cell]))
    elif document.kind == Kind.PDF:
        lines = document.view(document_text).split("\n")
        if 0 <= (number := click.number - MOST_CELLS) < len(lines):
            value, start = _meant(lines[number], click)
            found = _by_phrase(document, chain, value, sum(len(each) + 1 for each in lines[:number]) + start)
    elif not tables and (element := _numbered(document, click.number)) is not None:
        whole = element_text(document, element)
        value, start = _meant(whole, click) if document.has_html_tree else (value or whole, 0)
        found = _in_element(
            document, chain, element, value, len(list(occurrences(whole[:start], value or " ")))
        )
    return value, [Suggestion(each, "") for each in islice(found, _MOST_CHOICES if value else 0)]


def _meant(text: str, click: Click) -> tuple[str, int]:
    """What was dragged over, or else the date or figure nearest the pointer, and where it starts."""
    inks = accumulate(not each.isspace() for each in text)
    pointer = next((at for at, ink in enumerate(inks) if ink > click.ink), len(text))
    if dragged := collapse(click.text):
        spans = [(start, start + len(dragged)) for start in occurrences(text, dragged)]
        return dragged, min(spans, key=lambda span: abs(span[0] - pointer), default=(0, 0))[0]
    if is_figure(text) or not re.search(r"[^\W\d]{2}", text):
        return text, 0
    spans = [*date_spans(text), *(each.span() for each in _FIGURE.finditer(text))]
    start, end = min(
        spans, key=lambda span: max(span[0] - pointer, pointer - span[1], 0), default=(0, len(text))
    )
    return text[start:end], start


def _in_element(
    document: Document, chain: Directive, element: Element, value: str, earlier: int
) -> Iterator[Directive]:
    """`earlier` is how often the value stands in the element before the place that is meant."""
    places = document.view(Places)
    if not document.has_html_tree:
        selectors = (
            selector for _, selector in sorted(element_candidates(document, element), key=itemgetter(0))
        )
        return (replace(chain, extracts=(each,)) for each in selectors if read(document, each) == [value])
    place = places.in_whole_page(places.of_element(element, value))
    if earlier and place.offset >= 0:
        offsets = (
            each for each in occurrences(places.text.text.replace("\n", " "), value) if each >= place.offset
        )
        place = places.at(next(islice(offsets, earlier, None), place.offset), value)
    # A page may say the same twice, for wide and for narrow screens. Then either place will do.
    twins = (
        each
        for each in islice(places.showing(value), _MOST_TWINS)
        if each.figure.around[0] == place.figure.around[0]
    )
    for each in (place, *(twins if place.figure.around[0] and not place.cell else ())):
        if found := list(islice(directives_for(document, chain, each), _MOST_CHOICES)):
            return iter(found)
    return iter(())


def _by_phrase(document: Document, chain: Directive, value: str, start: int) -> Iterator[Directive]:
    for selector in map(
        as_regex, phrase_regexes(document.view(document_text), start, value) if value else ()
    ):
        is_alone = read(document, selector) == [value]
        if is_alone and select_items(document, parse_selector(selector), 1).items[0].start == start:
            yield replace(chain, extracts=(selector,))


def _numbered(document: Document, number: int) -> Element | None:
    return next(islice(document.tree.iter("*"), min(number, MOST_ELEMENTS), None), None)
