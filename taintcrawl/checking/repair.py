"""A proposal for a directive that has broken, worked out from the last document on which it worked."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from taintcrawl.checking.extraction import extract, filter_items, member_for
from taintcrawl.checking.follow_repair import repair_follow
from taintcrawl.checking.guards import guard_values
from taintcrawl.checking.identity import Read, differences, query_of, reads
from taintcrawl.checking.model import CheckFailedError, Repair
from taintcrawl.checking.suggestions import directives_for, reads_figure
from taintcrawl.directives.model import Directive
from taintcrawl.documents.error_pages import recognise_error_page
from taintcrawl.documents.model import Document
from taintcrawl.documents.tables.labels import LabelIndex
from taintcrawl.documents.tables.lookup import LATEST
from taintcrawl.documents.tables.messages import NoSuchCellError
from taintcrawl.identity.counterpart import Search
from taintcrawl.identity.figure import Figure
from taintcrawl.identity.labels import likeness
from taintcrawl.identity.places import Places
from taintcrawl.quantities.marks import unmarked
from taintcrawl.selectors.anchors import named_selectors, path_between
from taintcrawl.selectors.select import select_items
from taintcrawl.selectors.suggest import elements_showing, read
from taintcrawl.selectors.syntax import SelectorError, parse_selector

_MAX_ITEMS = 10_000
_MAX_SEPARATE_ITEMS = 8


def propose_repair(good: Document, broken: Document, directive: Directive, hop: int) -> Repair | None:
    """The directive with a new selector for the step at `hop`, or None where that would be a guess."""
    if recognise_error_page(broken):
        return None
    try:
        if step := directive.route.legs[hop].exit:
            selector = repair_follow(good, broken, step.argument) if step.name == "follow" else None
            return Repair(directive.with_follow(hop, selector)) if selector else None
        mend = _repair_cell if directive.names_a_cell else _repair_extracts
        repaired = mend(member_for(good, directive), member_for(broken, directive), directive)
        if repaired is None or repaired == directive:
            return None
        before = filter_items(extract(good, directive, _MAX_ITEMS), directive)
        after = filter_items(extract(broken, repaired, _MAX_ITEMS), repaired)
    except (CheckFailedError, SelectorError, NoSuchCellError):
        return None
    is_same_list = len(before.items) == len(after.items) and before.names == after.names
    return (
        Repair(repaired, after.items) if is_same_list and not guard_values(repaired, before, after) else None
    )


def _counterpart(good: Document, broken: Document, old: Figure, *, wants_latest: bool) -> Figure | None:
    return Search(old, good.view(Places), broken.view(Places)).counterpart(wants_latest=wants_latest)


def _repair_cell(good: Document, broken: Document, directive: Directive) -> Directive | None:
    query = query_of(directive)
    wants_latest = query.latest_row or query.latest_column
    old = reads(good, directive)[0].figures[0]
    if not (new := _counterpart(good, broken, old, wants_latest=wants_latest)):
        return None
    with suppress(NoSuchCellError):
        if reads(broken, directive)[0].figures[0].place == new.place:
            return None  # it reads that very cell, so its value has only to be accepted
    found = [each for each in _with_own_labels(directive, new) if reads_figure(broken, each, new)]
    for other in found or directives_for(broken, directive.without_selectors(), new):
        if _follows_latest(other) == wants_latest:
            return other
    return None


def _follows_latest(directive: Directive) -> bool:
    return LATEST in map(str.lower, (*directive.rows, *directive.columns))


def _with_own_labels(directive: Directive, new: Figure) -> Iterator[Directive]:
    """The author's labels, with only those replaced that no longer fit."""
    if new.cell is None:
        return

    def mended(written: tuple[str, ...], labels: tuple[str, ...]) -> tuple[str, ...]:
        index = LabelIndex([labels])
        return tuple(
            each
            if each.lower() == LATEST or index.find(each) or not labels
            else unmarked(max(labels, key=lambda label: likeness((each,), (label,))))
            for each in written
        )

    table = new.cell.table
    own = replace(
        directive,
        rows=mended(directive.rows, new.cell.row_labels),
        columns=mended(directive.columns, new.cell.headings),
    )
    yield from (
        replace(own, table=name) for name in (own.table, None, *filter(None, (table.name, *table.titles)))
    )


def _repair_extracts(good: Document, broken: Document, directive: Directive) -> Directive | None:
    extracts: list[str] = []
    for written in directive.extracts:
        alone = replace(directive, extracts=(written,), stylesheet=None, file=None)
        (old,) = reads(good, alone)
        if _still_works(good, broken, alone, old):
            extracts.append(written)
            continue
        items = select_items(good, parse_selector(written), _MAX_ITEMS).items
        if len(items) > 1 and (whole := _list_selector(broken, [item.text for item in items])):
            extracts.append(whole)
            continue
        if not 0 < old.count <= _MAX_SEPARATE_ITEMS:
            return None
        names = [item.name for item in items] if len(items) == old.count else [None] * old.count
        for figure, name in zip(old.figures, names, strict=True):
            choices = _readers(good, broken, alone, figure)
            if old.count == len(directive.extracts) == 1 and not name and not directive.stylesheet:
                best = next(choices, None)
                return best and replace(best, file=directive.file)
            selectors = (_with_group_name(each.extracts[0], name) for each in choices if each.extracts)
            if not (selector := next(filter(None, selectors), None)):
                return None
            extracts.append(selector)
    return replace(directive, extracts=tuple(extracts))


def _readers(good: Document, broken: Document, directive: Directive, old: Figure) -> Iterator[Directive]:
    # A selector that spells out a period means that one. Any other means the newest, if it read that.
    is_pinned = bool(old.when) and all(word in directive.extracts[0] for word in re.findall(r"\w+", old.when))
    search = Search(old, good.view(Places), broken.view(Places))
    wants_latest = not is_pinned and search.was_newest
    if new := search.counterpart(wants_latest=wants_latest):
        found = directives_for(broken, directive.without_selectors(), new)
        yield from (each for each in found if wants_latest or not _follows_latest(each))


def _with_group_name(selector: str, name: str | None) -> str | None:
    if name is None:
        return selector
    is_regex = parse_selector(selector).kind == "regex"
    return re.sub(r"(?<!\\)\((?!\?)", f"(?P<{name}>", selector, count=1) if is_regex else None


def _still_works(good: Document, broken: Document, alone: Directive, old: Read) -> bool:
    plain = Directive(alone.src, extracts=alone.extracts)
    before = extract(good, plain, _MAX_ITEMS)
    visible_only = frozenset(before.matched_visible)
    try:
        after = extract(broken, plain, _MAX_ITEMS, visible_only)
    except CheckFailedError:
        return False
    (new,) = reads(broken, alone, visible_only)
    return not guard_values(plain, before, after) and not any(differences(old, new, good, broken, alone))


def _list_selector(broken: Document, texts: list[str]) -> str | None:
    """One selector for a list that is the same as before, in new markup."""
    first = next(elements_showing(broken, texts[0]), None) if texts[0] else None
    if first is None:
        return None
    path = path_between(None, first)
    opened = [path[: index.start()] + path[index.end() :] for index in re.finditer(r"\[\d+\]", path)]
    candidates = (*named_selectors(broken, first), *reversed(opened))
    return next((text for text in candidates if read(broken, text, len(texts)) == texts), None)
