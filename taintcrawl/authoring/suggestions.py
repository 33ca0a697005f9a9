"""Directives for a value that a person sees. A table cell is named by its labels before anything else."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, pairwise, takewhile, zip_longest
from typing import Any

from taintcrawl.authoring.spelling import rewrite_for
from taintcrawl.checking.extraction import extract
from taintcrawl.checking.guards import guard_values
from taintcrawl.checking.model import CheckFailedError
from taintcrawl.checking.reads import locate_items, read_cell
from taintcrawl.directives.model import Directive
from taintcrawl.documents.formats.zip import readable_members
from taintcrawl.documents.model import Document, Kind, TreeType
from taintcrawl.documents.tables.cell import Cell
from taintcrawl.documents.tables.naming import queries_for
from taintcrawl.documents.text import collapse, element_text
from taintcrawl.figures.mentions import keyed_words, quoted_figure
from taintcrawl.figures.places import Located, Places
from taintcrawl.figures.quoted import places_fitting
from taintcrawl.quantities.labels import stems_of
from taintcrawl.quantities.quotes import quotes_in
from taintcrawl.quantities.words import fold
from taintcrawl.selectors.phrases import phrase_regexes
from taintcrawl.selectors.select import select_items
from taintcrawl.selectors.suggest import (
    Anchor,
    Candidate,
    as_regex,
    candidates_for,
    element_candidates,
    spells,
)
from taintcrawl.selectors.syntax import SelectorError, parse_selector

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

    With `near`, only for the places whose context has those words. A value that stands nowhere as it is
    written is taken to be rounded or scaled, and its directives get the options that show it so.
    """
    value = collapse(value)
    by_place = [
        [Suggestion(replace(each, file=glob), context) for each in found]
        for glob, member in (readable_members(document) if value else ())
        for place in _places(member, chain, value, near)
        if (found := list(islice(directives_for(member, chain, place), _MAX_SUGGESTIONS)))
        for context in [place.figure.describe()]
    ]
    by_place = by_place or list(islice(_as_quoted(document, chain, value, near), _MAX_PLACES))
    ranked = (each for rank in zip_longest(*by_place) for each in rank if each)
    return list(islice({each.directive: each for each in ranked}.values(), _MAX_SUGGESTIONS))


def _as_quoted(document: Document, chain: Directive, value: str, near: str) -> Iterator[list[Suggestion]]:
    if len(quotes := quotes_in(value)) != 1:
        return
    wanted, digits = quoted_figure(value, quotes[0], (near,)), value[slice(*quotes[0].digits)]
    words = {key for key, _ in keyed_words(near)}
    for glob, member in readable_members(document):
        for place in islice(places_fitting(wanted, member), 10 * _MAX_PLACES):
            figure, whole = place.figure, member.view(Places).in_whole_page(place)
            named = {
                key for key, _ in keyed_words(" ".join((figure.describe(), *figure.labels, *figure.titles)))
            }
            if words and not words & named:
                continue
            directives = islice(directives_for(member, chain, whole), 2)
            spelt = ((rewrite_for(member, each, wanted, digits) or (each,))[0] for each in directives)
            if found := [
                Suggestion(replace(each, file=glob), f"{figure.describe()}: {figure.text}") for each in spelt
            ]:
                yield found


def _places(document: Document, chain: Directive, value: str, near: str) -> list[Located]:
    """Where a reader sees the value: alone in a cell or an element first, then in a sentence."""

    def is_near(place: Located) -> bool:
        figure = place.figure
        return fold(collapse(near)) in fold(" ".join((figure.describe(), *figure.labels, *figure.titles)))

    shown = list(islice(filter(is_near, document.view(Places).showing(value)), 10 * _MAX_PLACES))
    shown.sort(key=lambda each: (not each.figure.labels, not _stands_alone(document, each), not each.cell))
    is_large_file = document.tree_type is TreeType.CELLS and document.view(Places).is_large
    if not (shown or is_large_file) or not document.has_html_tree:
        # Fields and attributes, which only a selector leads to.
        for _, selector in sorted(candidates_for(document, value), key=lambda found: found[0]):
            place = place_read(document, replace(chain, extracts=(selector,)))
            if place and place.figure.text == value and not any(map(place.is_at, shown)):
                shown.append(place)
    return list(filter(is_near, shown))[:_MAX_PLACES]


def _stands_alone(document: Document, place: Located) -> bool:
    return place.element is None or element_text(document, place.element).strip("*# ") == place.figure.text


def directives_for(document: Document, chain: Directive, place: Located) -> Iterator[Directive]:
    """Directives that read this very figure, the sturdiest first."""
    figure = place.figure
    if place.cell and place.cell.text == figure.text:
        yield from (by_labels := directives_for_cells(document, chain, [place.cell]))
        if by_labels and document.tree_type is TreeType.CELLS and document.view(Places).is_large:
            return  # each path would have to be tried on a tree of the whole file
    own = stems_of((*figure.labels, *figure.titles))

    def rank(candidate: Candidate) -> tuple[bool, Anchor]:
        anchor, selector = candidate
        # The text beside a figure may be the label of the next one.
        is_beside = anchor is Anchor.LABEL and place.offset >= 0
        quoted = re.findall(r'"([^"]+)"\)?\]', selector) if is_beside else []
        is_foreign = bool(quoted) and not own & stems_of(quoted)
        return spells(selector, figure.text), Anchor.COUNT if is_foreign else anchor

    has_any = False
    for candidate in sorted(dict.fromkeys(_selectors(document, place)), key=rank):
        if document.kind == Kind.PDF and re.search(r"/p\b|^css:.*\bp$", candidate[1]):
            continue  # it counts lines, and one line more or less would give another figure
        if has_any and rank(candidate)[0]:
            return  # one that spells the value out breaks as soon as the value changes
        if reads_place(document, directive := replace(chain, extracts=(candidate[1],)), place):
            has_any = True
            yield directive


def _selectors(document: Document, place: Located) -> Iterator[Candidate]:
    figure = place.figure
    if place.element is not None and document.has_html_tree:
        if element_text(document, place.element) == figure.text:
            cell = next(place.element.iterancestors("td", "th", "dd"), place.element)
            for element in (cell, place.element):
                yield from element_candidates(document, element)
        if place.offset >= 0:
            text = document.view(Places).text.text
            patterns = list(phrase_regexes(text, place.offset, figure.text, figure.labels))
            yield from ((Anchor.PHRASE, as_regex(pattern)) for pattern in patterns)
            # A page of updates repeats its sentence, with the newest first.
            yield from ((Anchor.COUNT, rf"\A(?s:.*?){pattern}") for pattern in patterns[:8])
            if document.tree_type is TreeType.PAGE and text.startswith(figure.text, place.offset):
                return
    yield from candidates_for(document, figure.text)


def place_read(document: Document, directive: Directive) -> Located | None:
    """What the labels or the one extract of a directive lead to, if that is one figure."""
    try:
        if directive.names_a_cell:
            return read_cell(document, directive)
        selector = parse_selector(directive.extracts[0])
        items = select_items(document, selector, 1, visible_only=True).items
    except SelectorError:
        return None
    if len(items) != 1:
        return None
    return document.view(Places).in_whole_page(locate_items(document, selector, items)[0])


def reads_place(document: Document, directive: Directive, place: Located) -> bool:
    found, wanted = place_read(document, directive), place.figure
    if found is None or (figure := found.figure).text != wanted.text:
        return False
    if figure.labels and figure.describe() == wanted.describe() and figure.titles[:2] == wanted.titles[:2]:
        return True  # in the tree that a browser builds
    # A cube's cell and the field that holds it are one figure, and so is a value that stands only once.
    is_vague = figure.setting is not wanted.setting
    return found.is_at(place) or (
        is_vague and len(list(islice(document.view(Places).showing(wanted.text), 2))) < 2
    )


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
    lists = []
    for version in versions:
        with suppress(CheckFailedError):
            lists += [found] if len((found := extract(version, directive, _MAX_ITEMS)).items) == 1 else []
    steps = (guard_values(directive, older, newer) for newer, older in pairwise(reversed(lists)))
    return sum(1 for _ in takewhile(lambda objection: not objection, steps))
