"""Directives for a value that a person sees. A table cell is named by its labels before anything else."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise, zip_longest
from typing import Any

from taintcrawl.checking.extraction import extract
from taintcrawl.checking.identity import other_figure, reads
from taintcrawl.checking.model import CheckFailedError
from taintcrawl.directives.model import Directive
from taintcrawl.documents.formats.zip import readable_members
from taintcrawl.documents.model import Document, Element
from taintcrawl.documents.tables.cell import Cell, cells_showing
from taintcrawl.documents.tables.messages import NoSuchCellError
from taintcrawl.documents.tables.naming import queries_for
from taintcrawl.documents.text import collapse, element_text
from taintcrawl.identity.figure import Figure
from taintcrawl.identity.labels import stems_of
from taintcrawl.identity.places import Places
from taintcrawl.identity.resemblance import is_same_spot
from taintcrawl.quantities.words import fold
from taintcrawl.selectors.phrases import phrase_regexes
from taintcrawl.selectors.suggest import (
    Anchor,
    Candidate,
    as_regex,
    candidates_for,
    element_candidates,
    spells,
)
from taintcrawl.selectors.syntax import SelectorError

_MAX_PLACES = 8
_MAX_SUGGESTIONS = 8
_MAX_ITEMS = 10_000


@dataclass(frozen=True, slots=True)
class Suggestion:
    directive: Directive
    context: str  # which of several equal values it reads
    # Of the stored versions of the page, in how many it reads that figure, and how many there are.
    history: tuple[int, int] | None = None


def suggest_directives(document: Document, chain: Directive, value: str, near: str = "") -> list[Suggestion]:
    """Directives that end `chain` by reading exactly `value`: the best for each place, then the others.

    With `near`, only for the places whose context has those words.
    """
    value = collapse(value)
    by_place = [
        [Suggestion(replace(each, file=glob), context) for each in found]
        for glob, member in (readable_members(document) if value else ())
        for figure in _places(member, chain, value, near)
        if (found := list(islice(directives_for(member, chain, figure), _MAX_SUGGESTIONS)))
        for context in [figure.describe()]
    ]
    ranked = (each for rank in zip_longest(*by_place) for each in rank if each)
    return list(islice({each.directive: each for each in ranked}.values(), _MAX_SUGGESTIONS))


def _places(document: Document, chain: Directive, value: str, near: str) -> list[Figure]:
    """Where a reader sees the value: alone in a cell or an element first, then in a sentence."""

    def is_near(figure: Figure) -> bool:
        return fold(collapse(near)) in fold(" ".join((figure.describe(), *figure.labels, *figure.titles)))

    shown = list(islice(filter(is_near, document.view(Places).showing(value)), 10 * _MAX_PLACES))
    shown.sort(key=lambda figure: (not figure.labels, not _stands_alone(document, figure), not figure.cell))
    if not shown or not document.has_html_tree:
        # Fields and attributes, which only a selector leads to.
        for _, selector in sorted(candidates_for(document, value), key=lambda found: found[0]):
            figure = _figure_read(document, replace(chain, extracts=(selector,)))
            if figure and figure.text == value and not any(is_same_spot(figure, each) for each in shown):
                shown.append(figure)
    return list(filter(is_near, shown))[:_MAX_PLACES]


def _stands_alone(document: Document, figure: Figure) -> bool:
    return figure.element is None or element_text(document, figure.element).strip("*# ") == figure.text


def directives_for(document: Document, chain: Directive, figure: Figure) -> Iterator[Directive]:
    """Directives that read this very figure, the sturdiest first."""
    if figure.cell and figure.cell.text == figure.text:
        yield from directives_for_cells(document, chain, [figure.cell])
    own = stems_of((*figure.labels, *figure.titles))

    def rank(candidate: Candidate) -> tuple[bool, Anchor]:
        anchor, selector = candidate
        # The text beside a figure may be the label of the next one.
        quoted = (
            re.findall(r'"([^"]+)"\)?\]', selector) if anchor is Anchor.LABEL and figure.offset >= 0 else []
        )
        is_foreign = bool(quoted) and not own & stems_of(quoted)
        return spells(selector, figure.text), Anchor.COUNT if is_foreign else anchor

    has_any = False
    for candidate in sorted(dict.fromkeys(_selectors(document, figure)), key=rank):
        if has_any and rank(candidate)[0]:
            return  # one that spells the value out breaks as soon as the value changes
        if reads_figure(document, directive := replace(chain, extracts=(candidate[1],)), figure):
            has_any = True
            yield directive


def _selectors(document: Document, figure: Figure) -> Iterator[Candidate]:
    if figure.element is not None and document.has_html_tree:
        if element_text(document, figure.element) == figure.text:
            cell = next(figure.element.iterancestors("td", "th", "dd"), figure.element)
            for element in (cell, figure.element):
                yield from element_candidates(document, element)
        if figure.offset >= 0:
            text = document.view(Places).text.text
            patterns = list(phrase_regexes(text, figure.offset, figure.text, figure.labels))
            yield from ((Anchor.PHRASE, as_regex(pattern)) for pattern in patterns)
            # A page of updates repeats its sentence, with the newest first.
            yield from ((Anchor.COUNT, rf"\A(?s:.*?){pattern}") for pattern in patterns[:8])
            if document.format.is_markup and text.startswith(figure.text, figure.offset):
                return
    yield from candidates_for(document, figure.text)


def _figure_read(document: Document, directive: Directive) -> Figure | None:
    try:
        (found,) = reads(document, replace(directive, includes=(), excludes=()), frozenset({0}), limit=1)
    except (SelectorError, NoSuchCellError):
        return None
    return found.figures[0] if found.count == 1 else None


def reads_figure(document: Document, directive: Directive, figure: Figure) -> bool:
    found = _figure_read(document, directive)
    if found is None or found.text != figure.text:
        return False
    if found.labels and found.describe() == figure.describe() and found.titles == figure.titles:
        return True  # in the tree that a browser builds
    # A cube's cell and the field that holds it are one figure, and so is a value that stands only once.
    is_vague = found.place is None or found.setting is not figure.setting
    return is_same_spot(found, figure) or (
        is_vague and len(list(islice(document.view(Places).showing(figure.text), 2))) < 2
    )


def cell_directives(
    document: Document, chain: Directive, value: str, element: Element | None = None
) -> list[Directive]:
    """For the cells that show `value`, or only for the one that is or holds `element`."""
    value = collapse(value)
    cells = (cell for table in document.view(Places).tables for cell in cells_showing(table, value))
    if element is not None:
        holders = {element, *element.iterancestors("td", "th")}
        cells = (cell for cell in cells if cell.table.element(cell.row, cell.column) in holders)
    return directives_for_cells(document, chain, islice(cells, 3 if value else 0))


def directives_for_cells(document: Document, chain: Directive, cells: Iterable[Cell]) -> list[Directive]:
    queries = dict.fromkeys(query for cell in cells for query in queries_for(document, cell))
    return [replace(chain, rows=each.rows, columns=each.columns, table=each.table) for each in queries]


def ranked_by_history(*arguments: Any) -> list[Suggestion]:
    """Those first that read the same figure in the most versions.

    A worker calls it with the versions, from the oldest, and then the suggestions.
    """
    *versions, suggestions = arguments
    tested = [
        replace(each, history=(_versions_read(versions, each.directive), len(versions) - 1))
        for each in suggestions
    ]
    return sorted(tested, key=lambda each: -(each.history or (0,))[0])


def _versions_read(versions: list[Document], directive: Directive) -> int:
    readable = []
    for version in versions:
        try:
            readable += [version] if len(extract(version, directive, _MAX_ITEMS).items) == 1 else []
        except CheckFailedError:
            continue
    count = 0
    for newer, older in pairwise(reversed(readable)):
        if other_figure(older, newer, directive):
            break
        count += 1
    return count
