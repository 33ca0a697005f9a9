"""Markers: a directive in a comment, beside the figure that it keeps current.

You get <!--EXTRACT:https://example.org/limits|row=Free|column=Requests-->5,000<!--/--> requests a day.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from taintcrawl.directives.markup import Markup, Span, Spans, Structure

CLOSING = "<!--/-->"
OPENING = re.compile(r"<!--\s*+(?P<kind>extract|taint|figure|calc|table):", re.IGNORECASE | re.ASCII)
_CLOSING = re.compile(r"<!--\s*+/\s*+-->")
_SOURCE = re.compile(r"\s*+(?:src\s*+=\s*+)?https?://", re.IGNORECASE)
_BLANK_LINE = re.compile(r"\n[ \t\r]*+\n")
_REFERENCE = re.compile(r"&#(?:([0-9]{1,6})|[xX]([0-9a-fA-F]{1,5}));")
_LONGEST_LINE = 200  # of what stands before a marker, as far as it matters


@dataclass(frozen=True, slots=True)
class Marker:
    """`text[start:end]` is the opening comment and, if it is closed, the value and the closing comment."""

    kind: str  # in capitals
    start: int
    end: int
    body: str  # its arguments, as they would stand between braces
    value: Span | None = None
    fault: str | None = None
    in_row: bool = False


def find_markers(text: str, markup: Markup) -> list[Marker]:
    """In order. One in code, or within another comment, is only text."""
    if not OPENING.search(text):
        return []
    structure = markup.structure(text)
    comments = list(_comments(text, structure))
    markers = []
    for (start, end), following in zip(comments, [*comments[1:], None], strict=False):
        opening = OPENING.match(text, start)
        is_closed = following is not None and bool(_CLOSING.fullmatch(text, *following))
        if opening and _is_meant(text, opening, is_closed):
            markers.append(_marker(text, opening, end, following if is_closed else None, structure))
    return markers


def stray_closings(text: str, markup: Markup, markers: Iterable[Marker]) -> list[Span]:
    """Each is left by a misspelt marker, whose figure nothing would check. One made inert is not meant."""
    taken, found = Spans((each.start, each.end) for each in markers), []
    for closing in _CLOSING.finditer(text):
        before = max(0, text.rfind("<!--", 0, closing.start()))
        if not (closing.start() in taken or OPENING.match(text, before) or text.startswith("<!--{{", before)):
            found.append(closing.span())
    code = markup.structure(text).code if found else Spans()
    return [span for span in found if span[0] not in code]


def _comments(text: str, structure: Structure) -> Iterable[Span]:
    """The openings and closings of markers. One that lacks its `-->` ends where the next comment starts."""
    position = 0
    while (start := text.find("<!--", position)) >= 0:
        position = start + 4
        if start in structure.code:
            continue
        if OPENING.match(text, start):
            limit = text.find("<!--", position)
            limit = len(text) if limit < 0 else limit
            position = text.find("-->", position, limit) + 3
            position = limit if position < start + 4 else position
            yield start, position
        elif (end := text.find("-->", position - 2)) < 0:
            return
        elif _CLOSING.fullmatch(text, start, position := end + 3):
            yield start, position


def _is_meant(text: str, opening: re.Match[str], is_closed: bool) -> bool:
    """`<!-- Table: prices -->` is an ordinary remark."""
    names_source = opening["kind"].upper() in ("EXTRACT", "TAINT") and _SOURCE.match(text, opening.end())
    return is_closed or bool(names_source) or opening[0] == f"<!--{opening['kind'].upper()}:"


def _marker(
    text: str, opening: re.Match[str], end: int, closing: Span | None, structure: Structure
) -> Marker:
    kind, start = opening["kind"].upper(), opening.start()
    body, in_row, fault = text[opening.end() : end].removesuffix("-->"), start in structure.rows, None
    if not text.endswith("-->", 0, end):
        fault, closing = "the comment is never closed with -->", None
    elif in_row and re.search(r"(?<!\\)\|", body):
        fault = r"a | ends the table's cell, even within a comment: write each as \|"
    elif in_row and kind == "TABLE":
        fault = "a table cannot stand in a cell of another"
    elif closing and kind != "TABLE" and _BLANK_LINE.search(text, end, closing[0]):
        fault = f"a blank line stands between the marker and its {CLOSING}"
    body = _REFERENCE.sub(_literal, body.replace(r"\|", "|") if in_row else body)
    value = (end, closing[0]) if closing else None
    return Marker(kind, start, closing[1] if closing else end, body, value, fault, in_row)


def _literal(reference: re.Match[str]) -> str:
    code = int(reference[1]) if reference[1] else int(reference[2], 16)
    if not code or 0xD800 <= code <= 0xDFFF:
        return reference[0]
    # These have no say in where an argument ends, and may be part of a name such as max-change.
    return chr(code) if chr(code) in "-&" else f"<nowiki>{chr(code)}</nowiki>"


def line_before(text: str, position: int) -> str:
    start = max(0, position - _LONGEST_LINE)
    return text[max(start, *(text.rfind(end, start, position) + 1 for end in "\r\n")) : position]


def replaced(text: str, changes: Iterable[tuple[int, int, str]]) -> str:
    """The text with each span replaced. A change that overlaps an earlier one is left out."""
    parts, position = [], 0
    for start, end, new in sorted(changes):
        if start >= position:
            parts += [text[position:start], new]
            position = end
    return "".join(parts) + text[position:]
