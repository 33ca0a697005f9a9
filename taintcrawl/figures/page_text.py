"""The visible text of a page or a part of one, in which offsets and elements lead to each other."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

from taintcrawl.documents.model import Element
from taintcrawl.documents.text import LINE, TextReader, collapse, join_lines, visible_text

RANKS = ("h1", "h2", "h3", "h4", "h5", "h6")


def _ink(text: str) -> int:
    """The characters other than white space, whose count survives every way of laying text out."""
    plain = collapse(text)
    return len(plain) - plain.count(" ") - plain.count(LINE)


class _Tracker(TextReader):
    def __init__(self) -> None:
        self.entered: dict[Element, int] = {}
        self.parts: list[str] = []

    def enter(self, element: Element, tag: str, parts: list[str]) -> bool:
        is_read = super().enter(element, tag, parts)
        if is_read:
            self.entered[element], self.parts = len(parts), parts
        return is_read


class PageText:
    def __init__(self, root: Element, above: Sequence[Element] = ()) -> None:
        """`above` are the headings that `root` stands under, from the highest rank."""
        tracker = _Tracker()
        self.root = root
        self._above = [(str(each.tag), text) for each in reversed(above) if (text := visible_text(each))]
        self.text = join_lines(tracker.read(root))
        self.lines = self.text.split("\n")
        self.line_starts = [0, *accumulate(len(line) + 1 for line in self.lines)]
        self._line_inks = [0, *accumulate(len(line) - line.count(" ") for line in self.lines)]
        inks = [0, *accumulate(map(_ink, tracker.parts))]
        self._starts = {root: 0} | {element: inks[part] for element, part in tracker.entered.items()}
        self._elements, self._element_inks = list(self._starts), list(self._starts.values())
        self._lengths: dict[Element, int] = {root: self._line_inks[-1]}

    def line_at(self, offset: int) -> int:
        return min(bisect_right(self.line_starts, offset), len(self.lines)) - 1

    def _offset(self, ink: int) -> int:
        number = min(bisect_right(self._line_inks, ink), len(self.lines)) - 1
        left, column = ink - self._line_inks[number], 0
        for word in self.lines[number].split(" "):
            if left < len(word):
                break
            left, column = left - len(word), column + len(word) + 1
        return min(self.line_starts[number] + column + left, len(self.text))

    def offset_after(self, start: str) -> int:
        """Of what follows the text that the page starts with."""
        return self._offset(_ink(start.replace("\n", " ")))

    def _length(self, element: Element) -> int:
        if element not in self._lengths:
            self._lengths[element] = _ink(visible_text(element))
        return self._lengths[element]

    def span(self, element: Element) -> tuple[int, int] | None:
        """None for an element that a reader does not see."""
        if (start := self._starts.get(element)) is None:
            return None
        length = self._length(element)
        return self._offset(start), self._offset(start + length - 1) + 1 if length else self._offset(start)

    def element_at(self, offset: int, text: str) -> Element:
        """The innermost element that holds this text."""
        number = self.line_at(offset)
        ink = self._line_inks[number] + _ink(self.text[self.line_starts[number] : offset])
        last = self._elements[bisect_right(self._element_inks, ink) - 1]
        holders = (each for each in (last, *last.iterancestors()) if each in self._starts)
        return next(
            (each for each in holders if self._starts[each] + self._length(each) >= ink + _ink(text)),
            self.root,
        )

    @cached_property
    def headlines(self) -> set[str]:
        return set(map(visible_text, self.root.iter("h1")))

    @cached_property
    def _headings(self) -> tuple[list[int], list[tuple[str, ...]]]:
        above = self._above
        ends, chains = [0], [tuple(text for _, text in above)]
        for heading in self.root.iter(*RANKS):
            if (span := self.span(heading)) and (text := visible_text(heading)):
                above = [(str(heading.tag), text), *(each for each in above if each[0] < str(heading.tag))]
                ends.append(max(span[1], ends[-1]))
                chains.append(tuple(text for _, text in above))
        return ends, chains

    def headings_above(self, offset: int) -> tuple[str, ...]:
        """From the nearest."""
        ends, chains = self._headings
        return chains[bisect_right(ends, offset) - 1]
