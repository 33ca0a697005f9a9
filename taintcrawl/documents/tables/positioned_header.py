"""The headings of a table that is only words at positions."""

import re

from taintcrawl.documents.tables.grid import Span
from taintcrawl.documents.tables.words import (
    Extent,
    Line,
    Phrase,
    nearest_column,
    touched_columns,
)
from taintcrawl.quantities.cells import is_period
from taintcrawl.quantities.words import phrases

TITLE = re.compile(rf"(?:{phrases('table_titles')})\s*[\dA-Z]", re.IGNORECASE)
_MOST_HEADER_LINES = 12
_WIDEST_GROUP = 6  # columns on either side of its heading


def top_of_header(lines: list[Line], floor: int, start: int, edge: float) -> int:
    top = start
    while top > floor and start - top < _MOST_HEADER_LINES:
        line, below = lines[top - 1], lines[top]
        first = line.phrases[0]
        is_prose = first.left < edge - 3 * line.size and first.right > edge + 2 * line.size
        is_aside = len(line.phrases) == 1 and first.text[0] in "([" and top < start and len(below.phrases) > 2
        if (
            is_prose
            or is_aside
            or TITLE.match(first.text)
            or below.baseline - line.baseline > 3.5 * line.size
        ):
            break
        top -= 1
    while top < start and all(each.right < edge for each in lines[top].phrases):
        top += 1
    return top


def read_header(lines: list[Line], columns: list[Extent], stub: int) -> tuple[list[list[str]], list[Span]]:
    """From the bottom up, a line either goes on with the headings under it or spans several of them."""
    rows = [[""] * len(columns)]
    spans: list[tuple[int, int, int]] = []
    extents = list(columns)  # with their lowest headings, which are often wider than the figures
    for phrase in lines[-1].phrases if lines else ():
        left, right = extents[at := nearest_column(phrase, columns)]
        extents[at] = min(left, phrase.left), max(right, phrase.right)
    for line in reversed(lines):
        over_values = [
            each
            for each in line.phrases
            if each.right > columns[stub][0] - line.size and nearest_column(each, columns) >= stub
        ]
        lowest = rows[-1] if len(rows) == 1 else []
        ranges = _over_repeats(over_values, extents, lowest) or _spanned(over_values, columns, stub, lowest)
        counts_columns = (
            sum(text.strip("()").isdecimal() and not is_period(text) for text in rows[-1]) > len(columns) / 2
        )
        if counts_columns or any(len(each) > 1 for each in ranges):
            rows.append([""] * len(columns))
        for phrase in reversed(line.phrases):
            covered = (
                ranges[over_values.index(phrase)]
                if phrase in over_values
                else range(at := min(nearest_column(phrase, columns), stub - 1), at + 1)
            )
            # A single column's heading goes on from the lowest level that it has, past any column numbers.
            level = len(rows) - 1
            if len(covered) == 1 and not counts_columns:
                level = next(
                    (
                        at
                        for at in reversed(range(len(rows)))
                        if rows[at][covered[0]] and not rows[at][covered[0]].strip("()").isdecimal()
                    ),
                    level,
                )
            below = rows[level][covered[0]]
            rows[level][covered[0]] = (
                phrase.text + (" " if below and not phrase.text.endswith("-") else "") + below
            )
            spans.append((level, covered[0], len(covered)))
    if not any(map(any, rows)):
        return [], []
    return rows[::-1], [Span(len(rows) - 1 - level, column, 1, width) for level, column, width in spans]


def _over_repeats(phrases: list[Phrase], columns: list[Extent], below: list[str]) -> list[range]:
    """The runs of columns that the headings are centred over, if that tells all repeated headings apart."""
    if len(phrases) < 2 or len(set(filter(None, below))) == sum(map(bool, below)):
        return []
    slack = 0.2 * (columns[-1][1] - columns[1][0]) / len(columns)
    ranges = []
    for phrase in phrases:
        at = nearest_column(phrase, columns)
        centred = (
            range(first, last + 1)
            for first in range(max(at - _WIDEST_GROUP, 1), at + 1)
            for last in range(at, min(at + _WIDEST_GROUP + 1, len(columns)))
            if abs((columns[first][0] + columns[last][1]) / 2 - phrase.centre) < slack
            and len(set(below[first : last + 1]) - {""}) == last + 1 - first > 1
        )
        ranges.append(max(centred, key=len, default=range(0)))
    above = {at: phrase.text for phrase, run in zip(phrases, ranges, strict=True) for at in run}
    names = {(above.get(at), text or at) for at, text in enumerate(below)}
    return ranges if all(ranges) and len(above) == sum(map(len, ranges)) and len(names) == len(below) else []


def _spanned(phrases: list[Phrase], columns: list[Extent], stub: int, below: list[str]) -> list[range]:
    """The columns that each heading of a line stands over."""
    count, headings = len(phrases), below[stub:]
    nearest = [nearest_column(each, columns) for each in phrases]
    for first in range(stub, len(columns) - 1) if count > 1 and any(headings) else ():
        # The same headings over and over, with one heading above each round.
        size, left_over = divmod(len(columns) - first, count)
        repeats = (
            size > 1 and not left_over and below[first:-size] == below[first + size :] and any(below[first:])
        )
        if (
            repeats
            and all((at - first) // size == number for number, at in enumerate(nearest))
            and len({each.text for each in phrases}) > 1
        ):
            return [range(first + size * number, first + size * (number + 1)) for number in range(count)]
    ranges: list[range] = []
    for number, (phrase, at) in enumerate(zip(phrases, nearest, strict=True)):
        touched = touched_columns(phrase, columns)
        is_lowest = bool(below) and not below[at]
        is_wide = len(touched) != 1 or (
            is_period(phrase.text) and bool(below) and not is_lowest and count < len(columns) - stub
        )
        if (
            not is_wide
            or (is_lowest and not any(below[each] for each in touched))
            or count >= len(columns) - stub
        ):
            ranges.append(range(at, at + 1))
            continue
        low = max(ranges[-1].stop if ranges else stub, stub)
        high = (
            min([*touched_columns(phrases[number + 1], columns), nearest[number + 1]])
            if number + 1 < count
            else len(columns)
        )
        # The widest run of columns that it is centred over.
        options = [range(a, b) for a in range(low, at + 1) for b in range(at + 1, high + 1)]
        width = (columns[-1][1] - columns[stub][0]) / (len(columns) - stub)
        centred = [
            each
            for each in options
            if abs((columns[each[0]][0] + columns[each[-1]][1]) / 2 - phrase.centre) < 0.4 * width
        ]
        if number + 1 < count:
            reach = phrases[number + 1].centre
            centred = [each for each in centred if columns[each[-1]][1] < reach - 0.4 * width] or centred
        ranges.append(
            max(centred, key=len, default=range(min(touched, default=at), max(touched, default=at) + 1))
        )
    return ranges
