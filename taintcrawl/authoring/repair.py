"""A proposal for a directive that has broken, worked out from the last document on which it worked."""

import re
from collections.abc import Iterator
from dataclasses import replace

from taintcrawl.authoring.follow_repair import repair_follow
from taintcrawl.authoring.suggestions import directives_for, reads_place
from taintcrawl.checking.extraction import extract, filter_items, kept_items, member_for
from taintcrawl.checking.guards import guard_values
from taintcrawl.checking.model import CheckFailedError, Repair
from taintcrawl.checking.reads import locate_items, read_cell
from taintcrawl.directives.model import Directive
from taintcrawl.documents.error_pages import recognise_error_page
from taintcrawl.documents.model import Document
from taintcrawl.documents.tables.labels import LabelIndex
from taintcrawl.documents.tables.lookup import LATEST
from taintcrawl.documents.tables.naming import names_of
from taintcrawl.figures.context import with_context
from taintcrawl.figures.locate import counterpart
from taintcrawl.figures.places import Located, Places
from taintcrawl.quantities.labels import likeness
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
    except (CheckFailedError, SelectorError):
        return None
    is_same_list = len(before.items) == len(after.items) and before.names == after.names
    # Its labels have been reworded, and a person will see them. The guards on the list still apply.
    objection = guard_values(repaired, replace(before, rules=0), after)
    return Repair(repaired, after.items) if is_same_list and not objection else None


def _repair_cell(good: Document, broken: Document, directive: Directive) -> Directive | None:
    wants_latest = directive.follows_latest
    if not (new := counterpart(read_cell(good, directive), good, broken, latest=wants_latest)):
        return None
    if reads_place(broken, directive, new):
        return None  # it reads that very cell, so its value has only to be accepted
    found = [each for each in _with_own_labels(directive, new) if reads_place(broken, each, new)]
    for other in found or directives_for(broken, directive.without_selectors(), new):
        if other.follows_latest == wants_latest:
            return other
    return None


def _with_own_labels(directive: Directive, new: Located) -> Iterator[Directive]:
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
    yield from (replace(own, table=name) for name in (own.table, None, *names_of(table)))


def _repair_extracts(good: Document, broken: Document, directive: Directive) -> Directive | None:
    extracts: list[str] = []
    for written in directive.extracts:
        alone = replace(directive, extracts=(written,), stylesheet=None, file=None)
        if _still_works(good, broken, alone):
            extracts.append(written)
            continue
        selector = parse_selector(written)
        items = select_items(good, selector, _MAX_ITEMS).items
        if len(items) > 1 and (whole := _list_selector(broken, [item.text for item in items])):
            extracts.append(whole)
            continue
        if not 0 < len(kept := kept_items(items, alone)) <= _MAX_SEPARATE_ITEMS:
            return None
        for old, item in zip(locate_items(good, selector, kept), kept, strict=True):
            choices = _readers(good, broken, alone, good.view(Places).in_whole_page(old))
            name = item.name if len(kept) == len(items) else None
            if len(kept) == len(directive.extracts) == 1 and not name and not directive.stylesheet:
                best = next(choices, None)
                return best and replace(best, file=directive.file)
            selectors = (_with_group_name(each.extracts[0], name) for each in choices if each.extracts)
            if not (mended := next(filter(None, selectors), None)):
                return None
            extracts.append(mended)
    return replace(directive, extracts=tuple(extracts))


def _readers(good: Document, broken: Document, directive: Directive, old: Located) -> Iterator[Directive]:
    # A selector that spells out a period means that one. Any other means the newest, if it read that.
    period = old.figure.period
    is_pinned = all(word in directive.extracts[0] for word in re.findall(r"\w+", period))
    wants_latest = not is_pinned and not with_context(good.view(Places), old).later
    new = counterpart(old, good, broken, latest=wants_latest)
    if new and not reads_place(broken, directive, new):  # else its value has only to be accepted
        found = directives_for(broken, directive.without_selectors(), new)
        yield from (each for each in found if wants_latest or not each.follows_latest)


def _with_group_name(selector: str, name: str | None) -> str | None:
    if name is None:
        return selector
    is_regex = parse_selector(selector).kind == "regex"
    return re.sub(r"(?<!\\)\((?!\?)", f"(?P<{name}>", selector, count=1) if is_regex else None


def _still_works(good: Document, broken: Document, alone: Directive) -> bool:
    plain = replace(alone, expect=None, max_change=None, count=None)
    before = extract(good, plain, _MAX_ITEMS)
    try:
        after = extract(broken, plain, _MAX_ITEMS, frozenset(before.matched_visible))
    except CheckFailedError:
        return False
    return not guard_values(plain, before, after)


def _list_selector(broken: Document, texts: list[str]) -> str | None:
    """One selector for a list that is the same as before, in new markup."""
    first = next(elements_showing(broken, texts[0]), None) if texts[0] else None
    if first is None:
        return None
    path = path_between(None, first)
    opened = [path[: index.start()] + path[index.end() :] for index in re.finditer(r"\[\d+\]", path)]
    candidates = (*named_selectors(broken, first), *reversed(opened))
    return next((text for text in candidates if read(broken, text, len(texts)) == texts), None)
