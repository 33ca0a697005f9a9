"""Running a regex on a document."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import islice

import regex

from taintcrawl.documents.markup import parse_html
from taintcrawl.documents.model import Document, Kind, TreeType
from taintcrawl.documents.text import (
    CELL,
    collapse,
    document_text,
    text_with_cells,
    visible_text,
)
from taintcrawl.quantities.numbers import read_number
from taintcrawl.selectors.clock import selector_clock
from taintcrawl.selectors.items import Item, Selection

_MAX_LINES_JOINED = 4
_NUMBER = re.compile(r"(?:\d{1,3}(?: \d{3}(?!\d))+|\d+)(?:[.,'’]\d+)*")
_LONGEST_NUMBER = 40
_SEVERAL_NUMBERS = re.compile(r"\s*[-−+]?\d[\d.'’]*+(?:[\s,]++[\d.'’]++)++[\s,]*")
_BORDER = re.compile(rf"([{CELL}\t\n])(?=\s*\d)")
_CONTEXT = 200


def regex_items(
    document: Document, pattern: regex.Pattern[str], limit: int, *, visible_only: bool
) -> Selection:
    # A reader of a CSV file may see its lines or its cells, so neither is a fallback.
    if (delimited := document.format.delimited_source) and (
        matches := _matches(pattern, document.source, limit)
    ):
        return Selection(
            _within_cells(pattern, matches, partial(document.view, delimited)), matched_visible=True
        )
    text = document.view(document_text)
    matches = _matches(pattern, text, limit) or _matches_across_lines(document, pattern, text, limit)
    if matches or visible_only or document.tree_type not in (TreeType.PAGE, TreeType.XML):
        return Selection(
            _within_cells(pattern, matches, partial(document.view, text_with_cells)),
            matched_visible=bool(matches),
        )
    return Selection(_groups(pattern, _matches(pattern, document.source, limit), markup=True))


def _matches(pattern: regex.Pattern[str], text: str, limit: int) -> list[regex.Match[str]]:
    with selector_clock():
        found = (match for match in pattern.finditer(text) if match[0] or any(match.groups()))
        return list(islice(found, limit + 1))


def _matches_across_lines(
    document: Document, pattern: regex.Pattern[str], text: str, limit: int
) -> list[regex.Match[str]]:
    """A space in the regex may stand for the break between a label and its value, but `.*` may not run on."""
    if "\n" not in text or document.tree_type is TreeType.JSON:
        return []
    if document.tree_type is TreeType.PRE:
        text = "\n".join(filter(None, map(collapse, text.split("\n"))))
    wraps = document.kind == Kind.PDF and not regex.search(r"(?<!\\)\.[*+]", pattern.pattern)
    return [
        match
        for match in _matches(pattern, text.replace("\n", " "), limit)
        if text.count("\n", *match.span()) < _MAX_LINES_JOINED
        and (wraps or not any(text.count("\n", *span) for span in match.regs[1:]))
    ]


def _within_cells(
    pattern: regex.Pattern[str], matches: list[regex.Match[str]], with_cells: Callable[[], str]
) -> list[Item]:
    """A group that allows spaces or commas in a number must not run on into the next cell or line."""
    items = []
    groups = range(1, pattern.groups + 1) if pattern.groups else range(1)
    for match in matches:
        whole = _groups(pattern, [match], markup=False)
        spans = [match.span(group) for group in groups if _SEVERAL_NUMBERS.fullmatch(match[group] or "")]
        marked = with_cells() if spans else ""
        borders = [found.start(1) for span in spans for found in _BORDER.finditer(marked, *span)]
        if not borders or len(marked) != len(match.string):
            items += whole
            continue
        offset = max(match.start() - _CONTEXT, 0)
        window = list(match.string[offset : match.end() + _CONTEXT])
        for border in borders:
            window[border - offset] = CELL  # which `.` matches, and no class of digits and spaces does
        with selector_clock():
            narrower = pattern.match("".join(window), match.start() - offset)
        for group, item in zip(groups, whole, strict=True):
            start, end = match.span(group)
            if narrower and CELL not in (narrower[group] or ""):
                item = replace(item, text=collapse(narrower[group] or ""))
            elif any(start <= border < end for border in borders) and read_number(item.text):
                item = replace(item, joins_cells=True)
            items.append(item)
    return items


def _groups(pattern: regex.Pattern[str], matches: list[regex.Match[str]], *, markup: bool) -> list[Item]:
    names = {number: name for name, number in pattern.groupindex.items()}
    numbers = range(1, pattern.groups + 1) if pattern.groups else range(1)
    flatten = _flatten_markup if markup else collapse
    return [
        Item(
            _lost_sign(match, number) + flatten(match[number] or ""),
            names.get(number),
            part_of=_longer_number(match, number),
            searched="" if markup else match.string,
            start=max(match.start(number), 0) + len(taken := match[number] or "") - len(taken.lstrip()),
        )
        for match in matches
        for number in numbers
    ]


def _lost_sign(match: regex.Match[str], group: int) -> str:
    """A typographic minus, which `-?` does not take, or an unreadable character that may be one."""
    start = match.start(group)
    sign = match.string[start - 1] if start > 0 and match[group][:1].isdecimal() else ""
    is_lost = sign == "\ufffd" or (sign == "−" and not re.search(r"−|2212", match.re.pattern))
    return sign if is_lost and not match.string[start - 2 : start - 1].isalnum() else ""


def _longer_number(match: regex.Match[str], group: int) -> str:
    """`1,002`, where a group of digits at either end of the match has taken only `1` or `002`."""
    taken, (start, end) = match[group] or "", match.span(group)
    if not (taken[:1].isdecimal() or taken[-1:].isdecimal()) or len(taken) > _LONGEST_NUMBER:
        return ""
    whole = [start, end]
    for number in _NUMBER.finditer(match.string, max(start - _LONGEST_NUMBER, 0), end + _LONGEST_NUMBER):
        if start == match.start() and number.start() < start < number.end():
            whole[0] = number.start()
        if end == match.end() and number.start() < end < number.end():
            whole[1] = number.end()
    text = match.string[whole[0] : whole[1]]
    # A regex that takes so many digits, as of the year in 202503, means to stop inside a number.
    return collapse(text) if text != taken and not text.isdecimal() else ""


def _flatten_markup(fragment: str) -> str:
    if "<" not in fragment and "&" not in fragment:
        return collapse(fragment.replace("\0", ""))
    return visible_text(parse_html(f"<body>{fragment}"))
