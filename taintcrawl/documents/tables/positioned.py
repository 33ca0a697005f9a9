"""Tables that are only words at positions, as in a PDF or a text laid out with spaces."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from taintcrawl.documents.tables.grid import Grid
from taintcrawl.documents.tables.positioned_header import TITLE, read_header, top_of_header
from taintcrawl.documents.tables.words import (
    Extent,
    Line,
    Word,
    nearest_column,
    phrases_of,
    touched_columns,
    visual_lines,
)
from taintcrawl.quantities.cells import is_figure, is_missing, is_period

_LEADER = re.compile(r"(?: ?[.·…_]){2,}$| [.·…]$")
_OVERFLOW = re.compile(r"\*{4,}")  # fills the cells that have no value, with no gap between them
_SIGNS = frozenset("-−–+")
_MOST_LINES_BETWEEN_ROWS = 3
_LONGEST_LABEL = 50


def grids_in_text(source: str) -> Iterator[Grid]:
    words = [
        Word(word[0], 0.6 * word.start(), 0.6 * word.end(), 1.2 * number, 1)
        for number, line in enumerate(source.expandtabs().split("\n"))
        if re.search(r"\w", line)
        for word in re.finditer(r"\S+", _OVERFLOW.sub(lambda stars: " " * len(stars[0]), line))
    ]
    return grids_on_page(words, "")


def grids_on_page(words: Sequence[Word], name: str) -> Iterator[Grid]:
    lines = [
        Line(phrases_of(line), line[-1].baseline, max(word.size for word in line))
        for line in visual_lines(words)
    ]
    previous_end = 0
    runs = list(_runs_of_figures(lines))
    for (start, end), (following, _) in zip(runs, [*runs[1:], (0, 0)], strict=False):
        if end - start < 3 and 0 <= following - end < 5 and _is_over_figures(lines[start], lines[following]):
            continue  # headings with a figure in them, such as "per 100,000"
        while end - start > 2 and _is_over_figures(lines[start], lines[start + 1]):
            start += 1
        body = lines[start:end]
        columns, stub = _find_columns(body)
        if stub == len(columns):
            continue
        top = top_of_header(lines, previous_end, start, columns[stub][0])
        columns = _with_signs(columns, stub, lines[top:start], body)
        # Lines with nothing over the figures are the first labels, such as that of a group.
        bottom = start
        while bottom > top and all(each.right < columns[stub][0] for each in lines[bottom - 1].phrases):
            bottom -= 1
        header, spans = read_header(lines[top:bottom], columns, stub)
        rows, indents = _body(lines[bottom:end], columns, stub)
        titles = [" ".join(each.text for each in line.phrases) for line in lines[previous_end:top]]
        caption = max(
            (at for at, text in enumerate(titles) if TITLE.match(text)), default=max(len(titles) - 4, 0)
        )
        indents = [0.0] * len(header) + indents
        yield Grid(
            header + rows,
            titles=[*titles[caption:], name],
            spans=spans,
            header_rows=len(header) or None,
            indent=lambda row, _, indents=indents: indents[row],  # type: ignore[misc]
        )
        previous_end = end


def joined_across_pages(pages: Iterable[Iterable[Grid]]) -> list[Grid]:
    """A page's first table goes on from the last of the page before, if it has its width and no headings."""
    grids: list[Grid] = []
    above = None
    for page in map(list, pages):
        if page and above and _goes_on(above, page[0]):
            _append(above, page.pop(0))
        elif not page:
            above = None
        grids += page
        above = page[-1] if page else above
    return grids


def _goes_on(above: Grid, below: Grid) -> bool:
    is_headed = below.header_rows or any(map(TITLE.match, below.titles))
    return bool(above.header_rows) and not is_headed and len(above.rows[0]) == len(below.rows[0])


def _append(above: Grid, below: Grid) -> None:
    indents = [
        each.indent(row, 0) if each.indent else 0 for each in (above, below) for row in range(len(each.rows))
    ]
    above.rows += below.rows
    above.titles = [*above.titles, below.titles[-1]]
    above.indent = lambda row, _: indents[row]


def _is_over_figures(line: Line, below: Line) -> bool:
    """Whether a line has no label, and words where the line below has its figures."""
    edge = min((each.left for each in below.phrases[1:] if each.is_value), default=line.phrases[-1].right)
    return line.phrases[0].right > edge and not all(each.is_value for each in line.phrases)


def _has_figures(line: Line) -> bool:
    values = [each.text for each in line.phrases[1:] if each.is_value]
    figures = [text for text in values if is_figure(text)]
    if not figures and len(values) == 1 and len(line.phrases[0].text) > _LONGEST_LABEL:
        return False  # a sentence that explains a mark
    if len(values) < 1 or 3 * len(values) < len(line.phrases) - 2:
        return False
    if (
        figures
        and all(map(is_period, figures))
        and (len(line.phrases) > 2 or is_period(line.phrases[0].text))
    ):
        return False
    numbers = [text.strip("()") for text in (line.phrases[0].text, *figures)]
    counts_columns = len(figures) > 2 and all(map(str.isdecimal, numbers)) and numbers[0] == "1"
    return not (
        counts_columns
        and all(0 < int(after[:9]) - int(before[:9]) <= 2 for before, after in pairwise(numbers))
    )


def _runs_of_figures(lines: list[Line]) -> Iterator[tuple[int, int]]:
    """Lines with figures, and the few labels between them. Anything over the figures' columns ends a run."""
    start = last = None
    for number, line in enumerate(lines):
        if not _has_figures(line):
            continue
        if start is not None and last is not None:
            edge = min(each.left for each in lines[last].phrases[1:] if each.is_value)
            between = lines[last + 1 : number]
            is_headed = any(len(each.phrases) > 1 and each.phrases[-1].right > edge for each in between)
            is_titled = any(TITLE.match(each.phrases[0].text) for each in between)
            is_far = any(b.baseline - a.baseline > 5 * b.size for a, b in pairwise(lines[last : number + 1]))
            if len(between) > _MOST_LINES_BETWEEN_ROWS or is_headed or is_titled or is_far:
                yield start, last + 1
                start = None
        start, last = number if start is None else start, number
    if start is not None and last is not None:
        yield start, last + 1


def _merged(extents: list[Extent]) -> list[Extent]:
    merged: list[Extent] = []
    for left, right in sorted(extents):
        if merged and left < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(right, merged[-1][1]))
        else:
            merged.append((left, right))
    return merged


def _find_columns(body: list[Line]) -> tuple[list[Extent], int]:
    """Where the columns stand, and how many of them are labels at the left."""
    lines = [line for line in body if _has_figures(line)]
    most = max(len(line.phrases) for line in lines)
    # Full rows set the columns, as a cell of any other may straddle two of them.
    columns = _merged(
        [(each.left, each.right) for line in lines if len(line.phrases) == most for each in line.phrases]
    )
    for line in lines:
        for each in line.phrases:
            touched = touched_columns(each, columns)
            if len(touched) <= 1:
                columns = _merged([*columns, (each.left, each.right)])
    values = [0] * len(columns)
    for line in lines:
        for each in line.phrases:
            values[nearest_column(each, columns)] += 1 if each.is_value else -1
    stub = next((at for at in range(1, len(columns)) if values[at] > 0), len(columns))
    # A dash is centred where a figure is set to the right, so two columns that share no row are one.
    for at in range(len(columns) - 1, stub, -1):
        if columns[at][0] - columns[at - 1][1] < lines[0].size and _are_one_column(
            lines, columns[at - 1 : at + 1]
        ):
            columns[at - 1 : at + 1] = [(columns[at - 1][0], columns[at][1])]
    return columns, stub


def _with_signs(columns: list[Extent], stub: int, header: list[Line], body: list[Line]) -> list[Extent]:
    """A column of dashes with no heading, close before a column of figures, holds their minus signs."""
    taken = {nearest_column(each, columns) for line in header[-1:] for each in line.phrases}
    for line in body:
        for each, following in zip(line.phrases, [*line.phrases[1:], None], strict=True):
            if each.text not in _SIGNS or not (following and following.text[0].isdecimal()):
                taken.add(nearest_column(each, columns))
    joined = list(columns)
    for at in reversed(range(stub, len(columns) - 1)):
        before, (left, right), after = columns[at - 1 : at + 2]
        if at not in taken and after[0] - right < left - before[1]:
            joined[at : at + 2] = [(left, joined[at + 1][1])]
    return joined


def _are_one_column(lines: list[Line], pair: list[Extent]) -> bool:
    left, right = (
        {
            number: each.text
            for number, line in enumerate(lines)
            for each in line.phrases
            if touched_columns(each, [side])
        }
        for side in pair
    )
    return left.keys().isdisjoint(right) and any(
        all(map(is_missing, side.values())) for side in (left, right)
    )


def _body(lines: list[Line], columns: list[Extent], stub: int) -> tuple[list[list[str]], list[float]]:
    rows: list[list[str]] = []
    indents: list[float] = []
    ends: dict[
        int, tuple[int, int]
    ] = {}  # by label column: its last row with text, and that text's last word
    for line in lines:
        row = [""] * len(columns)
        for phrase in line.phrases:
            at = (
                nearest_column(phrase, columns)
                if phrase.is_value
                else min(touched_columns(phrase, columns), default=nearest_column(phrase, columns))
            )
            text = phrase.text if at >= stub else _LEADER.sub("", phrase.text).strip()
            above, last_word = ends.get(at, (-2, -2))
            if at < stub - 1 and above == len(rows) - 1 and phrase.first == last_word + 1:
                rows[above][at] += f" {text}"  # the label of a group, on its second line
            else:
                row[at] = row[at] + text if at >= stub and row[at] in _SIGNS else f"{row[at]} {text}".strip()
                ends[at] = (len(rows), phrase.last)
        label, indent = (
            row[stub - 1],
            round(2 * (line.phrases[0].left - columns[0][0]) / line.size) if stub == 1 else 0,
        )
        if rows and not any(rows[-1][stub:]) and (label[:1].islower() or not label) and rows[-1][stub - 1]:
            row[stub - 1] = f"{rows.pop()[stub - 1]} {label}".strip()
            indent = int(indents.pop())
        elif rows and not any(row[stub:]) and label[:1].islower() and rows[-1][stub - 1][:1].isupper():
            rows[-1][stub - 1] += f" {label}"
            continue
        rows.append(row)
        indents.append(indent)
    return rows, indents
