"""Words at positions on a page, and the lines and phrases that they form."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from taintcrawl.quantities.cells import continues_thousands, is_figure, is_missing

Extent = tuple[float, float]  # of a column, from left to right


class Word(NamedTuple):
    text: str
    left: float
    right: float
    baseline: float  # it grows down the page
    size: float
    order: int = 0  # in which it was drawn


@dataclass(slots=True)
class Phrase:
    """Words that stand close enough to be one cell."""

    text: str
    left: float
    right: float
    first: int
    last: int

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def is_value(self) -> bool:
        return is_figure(self.text) or is_missing(self.text)


class Line(NamedTuple):
    phrases: list[Phrase]
    baseline: float
    size: float


def visual_lines(words: Sequence[Word]) -> list[list[Word]]:
    """The words that share a baseline, from the top of the page and from the left."""
    lines: list[list[Word]] = []
    anchor = None
    for word in sorted(words, key=lambda each: each.baseline):
        if anchor is None or word.baseline - anchor.baseline > 0.45 * max(word.size, anchor.size):
            lines.append([])
            anchor = word
        elif word.size > 1.2 * anchor.size:
            anchor = word
        lines[-1].append(word)
    return [sorted(line, key=lambda each: each.left) for line in lines]


def phrases_of(line: Sequence[Word]) -> list[Phrase]:
    phrases: list[Phrase] = []
    size = max(word.size for word in line)
    for before, word in zip([None, *line], line, strict=False):
        if before and _belong_together(phrases[-1].text, before, word, size):
            phrase = phrases[-1]
            phrase.text += (" " if word.left - before.right > 0.1 * word.size else "") + word.text
            phrase.right, phrase.last = word.right, word.order
        else:
            phrases.append(Phrase(word.text, word.left, word.right, word.order, word.order))
    return phrases


def _belong_together(text: str, before: Word, word: Word, size: float) -> bool:
    gap = word.left - before.right
    if gap < 0.1 * size or (not word.text.strip(".") and gap < size and not is_figure(text)):
        return True
    if text in ("$", "€", "£"):
        return is_figure(word.text)
    # In a typewriter's font a space is as wide as any letter.
    widths = [(each.right - each.left) / len(each.text) for each in (before, word)]
    is_space = gap < 0.42 * size or all(abs(gap - width) < 0.01 * size for width in widths)
    if not is_space or not is_figure(word.text):
        return is_space
    if is_figure(text):
        return continues_thousands(text, word.text)
    return not text.endswith((" .", ".."))


def touched_columns(phrase: Phrase, columns: list[Extent]) -> list[int]:
    return [at for at, (left, right) in enumerate(columns) if phrase.left < right and phrase.right > left]


def nearest_column(phrase: Phrase, columns: list[Extent]) -> int:
    return max(
        range(len(columns)),
        key=lambda at: min(phrase.right, columns[at][1]) - max(phrase.left, columns[at][0]),
    )
