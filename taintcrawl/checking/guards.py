"""Whether a newly read list may replace the old one. Each of its figures goes through figures/guards.py."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal
from itertools import chain

from taintcrawl.checking.model import Extraction, Read
from taintcrawl.directives.model import Directive
from taintcrawl.directives.wikitext import quote
from taintcrawl.figures.guards import judge_figure, other_shape, unexpected
from taintcrawl.figures.model import FIGURE_RULES, Figure, Rules, Setting, quoted
from taintcrawl.figures.moves import past_max_change, step_of
from taintcrawl.quantities.labels import unmatched
from taintcrawl.quantities.numbers import read_number, shared_mark
from taintcrawl.quantities.shapes import Shape, shape_of


def rules_of(directive: Directive) -> Rules:
    limit = None if directive.max_change is None else Decimal(repr(directive.max_change))
    return Rules(limit, directive.expect, directive.decimal_mark or ".,", datetime.now(UTC).date())


def guard_values(
    directive: Directive, old: Extraction | None, new: Extraction, has_passed: bool = False
) -> str | None:
    """Why `new` must be held for a person, or None. `old` is None on the first check.

    With `has_passed`, its items have passed this directive before, and only what stands round them is new.
    """
    rules = rules_of(directive)
    if rules.max_change is not None and old and not directive.decimal_mark:
        # One 1,234.5 in the list settles what its 1,234 means.
        rules = replace(rules, marks=shared_mark(map(read_number, chain(old.items, new.items))) or ".,")
    checks = (
        () if has_passed else _about_list(directive, old, new),
        _about_figures(directive, old, new, rules),
        _about_items(old, new, rules) if old and old.items != new.items else (),
    )
    return next(chain(*checks), None)


def _about_list(directive: Directive, old: Extraction | None, new: Extraction) -> Iterator[str]:
    if new.wall and (old is None or (old.wall != new.wall and old.items != new.items)):
        yield f"the page looks like {new.wall}"
    if old and old.page and new.page and new.page.is_html and not old.page.is_page:
        yield f"the source sends a web page where it sent {old.page.kind.upper()}"
    if (garbled := _garbled(new)) and not (old and _garbled(old)):
        yield f"{quote(garbled)} has unreadable characters: the source may name the wrong charset"
    yield from (doubt for doubt in new.doubts if not (old and doubt in old.doubts))
    for item in new.joined:
        if item in new.items:
            yield f"{quote(item)} looks like one number, but it stands in several cells or lines"
    if directive.count is not None and len(new.items) != directive.count:
        yield f"count={directive.count}, but the list has {len(new.items)}"
    for number, item in enumerate(new.items if directive.expect else (), 1):
        if hold := unexpected(item, directive.expect):
            yield f"item {number} {hold.detail}"
    if old and old.is_outdated and old.items != new.items:
        yield "since the upgrade this directive reads its source differently: is it still the same figure?"


def _garbled(values: Extraction) -> str | None:
    return next((item for item in values.items if "\ufffd" in item), None)


def _about_figures(
    directive: Directive, old: Extraction | None, new: Extraction, rules: Rules
) -> Iterator[str]:
    is_comparable = old is not None and old.rules == FIGURE_RULES and len(old.reads) == len(new.reads)
    first = 1
    for at, now in enumerate(new.reads):
        was = old.reads[at] if old and is_comparable else None
        earlier: tuple[Figure | None, ...] = (None,) * len(now.figures)
        if was and was.count == was.per_match < now.count and directive.count is None and _has_figures(was):
            found = ", ".join(repr(each.text[:40]) for each in now.figures[:4])
            yield f"the extract matched once, and now matches {now.count // now.per_match} times: {found}"
        if was and not _is_positional(directive, was, now):
            yield from _other_list(was, now, rules)
            earlier = ()
        elif was:
            earlier = was.figures
        elif old and old.items == new.items:
            earlier = ()  # they are on the page already
        for number, (before, after) in enumerate(zip(earlier, now.figures, strict=False), first):
            if before != after and (hold := judge_figure(before, after, rules)):
                yield f"item {number} {hold.detail}"
        first += now.count


def _is_positional(directive: Directive, old: Read, new: Read) -> bool:
    """A list may gain and lose entries, unless it is short and a template gives each position a meaning."""
    if old.count == old.per_match:
        return True
    is_fixed = old.count == new.count or bool(directive.template or directive.dst)
    return len(old.figures) == old.count and _has_figures(old) and is_fixed


def _has_figures(read: Read) -> bool:
    is_known = any(each.setting is not Setting.NONE for each in read.figures) or read.count == 1
    return is_known and any(shape_of(each.text) is not Shape.TEXT for each in read.figures)


def _other_list(old: Read, new: Read, rules: Rules) -> Iterator[str]:
    """Of a list of cells, the row or the column that they all share is watched, and their unit."""
    was, now = ([each for each in side.figures if each.setting is Setting.TABLE] for side in (old, new))
    for axis, name in (("rows", "row"), ("columns", "column"), ("units", "unit")) if len(was) > 1 else ():
        before, after = ({getattr(each, axis) for each in side} for side in (was, now))
        if len(before) == 1 and after and not before & after and (labels := before.pop()):
            is_other = axis == "units" or all(any(unmatched(labels, each)) for each in after)
            if is_other:
                yield f"the list has the {name} {quoted(*min(after))}, not {quoted(*labels)}"
    # One entry may do anything, but not all of those that are still there under the same labels.
    known = {each.labels: each for each in was if each.rows and shape_of(each.text) is Shape.NUMBER}
    holds = [judge_figure(known[each.labels], each, rules) for each in now if each.labels in known]
    if len(known) > 1 and len(holds) > 1 and all(holds) and (hold := holds[0]):
        yield f"the list's first items have all changed: one {hold.detail}"


def _about_items(old: Extraction, new: Extraction, rules: Rules) -> Iterator[str]:
    """Position by position, for a list of any length."""
    is_measured = False
    for number, texts in enumerate(zip(old.items, new.items, strict=False), 1):
        before, after = map(Figure, texts)
        hold = None if old.is_of_other_reading else other_shape(before, after, rules)
        if hold := hold or past_max_change(before, after, rules):
            yield f"item {number} {hold.detail}"
        is_measured = is_measured or rules.max_change is None or bool(step_of(before, after))
    if rules.max_change is not None and not is_measured:
        yield f"the values changed, but none is a number that {rules.written_limit} can be checked against"
