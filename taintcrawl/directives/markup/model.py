"""What the rest of the program needs to know of a markup language."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol
from urllib.parse import quote

Span = tuple[int, int]
Rows = Sequence[Sequence[str]]


class Spans:
    """Stretches of a text, merged and in order. `position in spans` is a binary search."""

    def __init__(self, spans: Iterable[Span] = ()) -> None:
        self._starts: list[int] = []
        self._ends: list[int] = []
        for start, end in sorted(spans):
            if self._ends and start <= self._ends[-1]:
                self._ends[-1] = max(end, self._ends[-1])
            else:
                self._starts.append(start)
                self._ends.append(end)

    def __contains__(self, position: int) -> bool:
        index = bisect_right(self._starts, position)
        return index > 0 and position < self._ends[index - 1]

    def outside(self, start: int, end: int) -> Iterator[Span]:
        """The parts of a stretch that are in none of these."""
        for index in range(bisect_right(self._ends, start), bisect_right(self._starts, end)):
            yield start, max(start, self._starts[index])
            start = self._ends[index]
        yield start, max(start, end)

    def __iter__(self) -> Iterator[Span]:
        return zip(self._starts, self._ends, strict=True)


@dataclass(frozen=True, slots=True)
class Structure:
    """The parts of one text in which a comment does not behave as it does in prose."""

    code: Spans  # it is shown or run there, so it is no comment
    rows: Spans = field(default_factory=Spans)  # table rows, which a pipe splits even within a comment
    raw: Spans = field(default_factory=Spans)  # HTML within another language


class Markup(Protocol):
    name: str

    def structure(self, text: str) -> Structure: ...

    def escape(self, value: str, before: str = "") -> str:
        """Markup that shows `value` and does nothing else. `before` is its line up to its marker."""

    def plain(self, written: str) -> str:
        """What a reader sees of a short stretch of markup."""

    def url(self, address: str) -> str:
        """An address as a value, which a wiki's citation template can still link to."""

    def link(self, address: str, label: str) -> str: ...

    def table(self, rows: Rows) -> str:
        """The first row holds the headings, and the last column figures. It can stand in a marker."""

    def comment_prefix(self, before: str) -> str:
        """What a comment needs in front of it to be part of a paragraph, given its line so far."""


def as_entities(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: "".join(f"&#{ord(each)};" for each in found[0]), text)


def safe_url(address: str) -> str:
    """With no character that ends a link or starts markup in any of the languages."""
    return quote(address, safe=":/?&=%#+,;@").replace("~~", "%7E%7E").replace("__", "%5F%5F")


def skipping_comments(text: str, pattern: re.Pattern[str], start: int, end: int) -> Iterator[Span]:
    """The elements that `pattern` opens, by its group `name`, and its other matches, outside comments.

    `pattern` also matches `<!--`. An element that is never closed counts as its opening tag.
    """
    unclosed = set()
    while found := pattern.search(text, start, end):
        start = found.end()
        if found[0] == "<!--":
            start = text.find("-->", start - 2, end) + 3
            if start < found.end():
                return
            continue
        if (name := (found["name"] or "").lower()) and name not in unclosed:
            if closing := re.compile(rf"</{name}\s*>", re.IGNORECASE).search(text, start, end):
                start = closing.end()
            else:
                unclosed.add(name)
        yield found.start(), start
