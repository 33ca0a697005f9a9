"""Whether a newly read list may replace the old one, as far as the two lists alone can tell."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import chain, product

from taintcrawl.checking.model import Extraction
from taintcrawl.directives.model import Directive
from taintcrawl.directives.options import REGEX_PREFIX
from taintcrawl.directives.wikitext import quote
from taintcrawl.identity.shapes import lost_shape
from taintcrawl.quantities.dates import AmbiguousDateError, parse_date
from taintcrawl.quantities.numbers import read_number
from taintcrawl.quantities.succession import moved_on
from taintcrawl.selectors.clock import selector_clock
from taintcrawl.selectors.syntax import compile_regex

_WITH_UNIT = re.compile(r"(?P<before>\D*?)(?P<number>[-−+]?\d(?:[\d\s.,'’]*\d)?)(?P<after>\D*[23]?)")


def guard_values(directive: Directive, old: Extraction | None, new: Extraction) -> str | None:
    """Why `new` must be held for a person, or None. `old` is None on the first check."""
    return next(_objections(directive, old, new), None)


def _objections(directive: Directive, old: Extraction | None, new: Extraction) -> Iterator[str]:
    if new.wall and (old is None or (old.wall != new.wall and old.items != new.items)):
        yield f"the page looks like {new.wall}"
    if (garbled := _garbled(new)) and not (old and _garbled(old)):
        yield f"{quote(garbled)} has unreadable characters: the source may name the wrong charset"
    for item in new.joined:
        if item in new.items:
            yield f"{quote(item)} looks like one number, but it stands in several cells or lines"
    if directive.count is not None and len(new.items) != directive.count:
        yield f"count={directive.count}, but the list has {len(new.items)}"
    if directive.expect:
        yield from _unexpected(directive.expect, new.items)
    if old is None:
        return
    if old.is_outdated and old.items != new.items:
        yield "since the upgrade this directive reads its source differently: is it still the same figure?"
    # Whoever gave expect= has said which values are fine.
    if not directive.expect and not old.is_of_other_reading:
        for number, (before, after) in enumerate(zip(old.items, new.items, strict=False), 1):
            if before != after and (loss := lost_shape(before, after)):
                yield f"item {number} {loss} {quote(before)} and is now {quote(after)}"
    if directive.max_change is not None and old.items != new.items:
        yield from _jumps(Decimal(repr(directive.max_change)), old.items, new.items)


def _garbled(values: Extraction) -> str | None:
    return next((item for item in values.items if "\ufffd" in item), None)


def _unexpected(expect: str, items: tuple[str, ...]) -> Iterator[str]:
    if expect == "number":
        fits, complaint = [bool(read_number(item)) for item in items], "is not a number"
    elif expect == "date":
        fits, complaint = [_is_date(item) for item in items], "is not a date"
    else:
        pattern = REGEX_PREFIX.sub("", expect)
        regex = compile_regex(pattern)
        anchored = re.search(r"^(?:\(\?\w+\))?\^|(?<!\\)\$$", pattern)
        with selector_clock():
            fits = [bool(regex.search(item) if anchored else regex.fullmatch(item)) for item in items]
        complaint = f"does not match expect={expect}"
    if not all(fits):
        index = fits.index(False)
        yield f"item {index + 1}, {quote(items[index])}, {complaint}"


def _is_date(item: str) -> bool:
    try:
        parse_date(item)
    except ValueError as error:
        return isinstance(error, AmbiguousDateError)  # a date on either reading
    return True


def _jumps(limit: Decimal, old: tuple[str, ...], new: tuple[str, ...]) -> Iterator[str]:
    guard = f"max-change={(limit * 100).normalize():f}%"
    # One 1,234.5 in the list settles what its 1,234 means.
    numbers = filter(None, map(read_number, chain(old, new)))
    marks = {".", ","}.intersection(*numbers)
    measured = False
    for number, (before, after) in enumerate(zip(old, new, strict=False), 1):
        was, now = _amounts(before, after)
        if not was:
            continue
        measured = True
        shared = was.keys() & now.keys()
        pairs = {(was[mark], now[mark]) for mark in shared & marks or shared}
        changes = [_change(a, b) for a, b in pairs or product(was.values(), now.values())]
        went = f"item {number} went from {quote(before)} to {quote(after)}"
        if not changes:
            yield f"{went}, which is not a number that {guard} can be checked against"
        elif max(changes) > limit and (min(changes) <= limit or _marks_swapped(before, after)):
            yield f"{went}, which is ambiguous: {guard} depends on whether . or , is the decimal mark"
        elif min(changes) > limit:
            size = f"a change of {min(changes):.1%}" if min(changes).is_finite() else "a change from zero"
            yield f"{went}, {size}, past {guard}"
    if not measured:
        yield f"the values changed, but none is a number that {guard} can be checked against"


def _amounts(before: str, after: str) -> tuple[dict[str, Decimal], dict[str, Decimal]]:
    """The readings of both items, also where they are "12 kg" and "13 kg"."""
    if was := read_number(before):
        return was, read_number(after)
    first, second = (_WITH_UNIT.fullmatch(item) if len(item) < 200 else None for item in (before, after))
    if not first or moved_on(before, after):
        return {}, {}
    if second and first.group("before", "after") == second.group("before", "after"):
        return read_number(first["number"]), read_number(second["number"])
    return {}, {}


def _change(before: Decimal, after: Decimal) -> Decimal:
    if before == after:
        return Decimal(0)
    return abs((after - before) / before) if before else Decimal("Infinity")


def _marks_swapped(before: str, after: str) -> bool:
    """1.234 against 1,234: the source may have changed its notation rather than its figure."""
    both_ambiguous = all(len(set(read_number(item).values())) > 1 for item in (before, after))
    return both_ambiguous and ("," in before) != ("," in after)
