"""The words of a PDF page and where they stand, with raised marks and unnamed minus signs as they look."""

import ctypes
import math
import re
from collections.abc import Collection
from typing import Any, NamedTuple

from pypdfium2 import raw

from taintcrawl.documents.pdf_unseen import unseen_characters
from taintcrawl.documents.tables.words import Word, phrases_of, visual_lines
from taintcrawl.documents.text import CELL, collapse, raised
from taintcrawl.quantities.cells import is_figure, is_missing

_WORD = re.compile(r"[^ \t\r\n\xa0]+")
_UNNAMED = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffe](?=[ ]?[.,]?[0-9])")
_NO_LETTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\uffff]")


class PageText(NamedTuple):
    drawn: str  # the lines in the order in which they are drawn
    words: list[Word]
    line_numbers: list[int]  # in `drawn`, of each word
    turn: int  # quarter turns that the words have been given


class _Glyphs:
    """PDFium's characters, turned so that most of the text runs from left to right."""

    def __init__(self, textpage: Any, unseen: Collection[int]) -> None:
        self.page = textpage.raw
        count = textpage.count_chars()
        self.text: str = textpage.get_text_range()
        # PDFium's text leaves some control characters out, and then its positions no longer agree.
        self.is_complete = len(self.text) == count
        if not self.is_complete:
            self.text = "".join(map(self._character, range(count)))
        if unseen:
            self.text = "".join(" " if at in unseen else each for at, each in enumerate(self.text))
        angles = [raw.FPDFText_GetCharAngle(self.page, index) for index in range(0, count, count // 15 + 1)]
        turns = [round(angle / (math.pi / 2)) % 4 for angle in angles]
        self.turn = max(turns, key=turns.count, default=0)
        self._box, self._x, self._y = raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()

    def _character(self, index: int) -> str:
        code = raw.FPDFText_GetUnicode(self.page, index)
        # 2 is a hyphen only where PDFium has put it at the end of a line.
        return (
            "\x03" if code == 2 and not raw.FPDFText_IsHyphen(self.page, index) else chr(min(code, 0x10FFFF))
        )

    def word(self, index: int) -> Word:
        """One character."""
        box = self._box
        raw.FPDFText_GetLooseCharBox(self.page, index, box)
        raw.FPDFText_GetCharOrigin(self.page, index, self._x, self._y)
        x, y, text = self._x.value, self._y.value, self.text[index]
        if self.turn % 2 == 0:
            sides = (box.left, box.right, -y) if self.turn == 0 else (-box.right, -box.left, y)
            return Word(text, *sides, max(box.top - box.bottom, 0.1))
        sides = (-box.top, -box.bottom, -x) if self.turn == 1 else (box.bottom, box.top, x)
        return Word(text, *sides, max(box.right - box.left, 0.1))

    def looks_like_a_dash(self, index: int) -> bool:
        left, right, bottom, top = (ctypes.c_double() for _ in range(4))
        raw.FPDFText_GetCharBox(self.page, index, left, right, bottom, top)
        width, height = right.value - left.value, top.value - bottom.value
        width, height = (height, width) if self.turn % 2 else (width, height)
        # A glyph with no ink has a flat box too, but on the baseline.
        glyph = self.word(index)
        rise = glyph.baseline - (-bottom.value, -left.value, top.value, right.value)[self.turn]
        return 0 < 2.5 * height < width and 0.1 * glyph.size < rise < 0.5 * glyph.size


def read_page(page: Any, textpage: Any) -> PageText:
    glyphs = _Glyphs(textpage, unseen_characters(page, textpage))
    source = glyphs.text
    shown = list(source)
    breaks = set()
    for sign in _UNNAMED.finditer(source):
        index = sign.start()
        if not source[index - 1 : index].isalnum():
            is_bullet = source[index + 1] == " " or "\ue000" <= sign[0] <= "\uf8ff"
            if (is_dash := glyphs.looks_like_a_dash(index)) or not is_bullet:
                shown[index] = "−" if is_dash else "\ufffd"
            else:
                continue
            breaks |= {index} if len(f"a{sign[0]}b".splitlines()) > 1 else set()
    words: list[Word] = []
    line_numbers = []
    line = position = 0
    for found in _WORD.finditer(source):
        line += source.count("\n", position, found.start())
        position = found.start()
        for word in _split(glyphs, *found.span(), shown, words[-1] if words else None):
            if word.text:
                words.append(word._replace(order=len(words)))
                line_numbers.append(line)
    for index in breaks:  # paths count the lines, which have always ended at such a character
        shown[index] = "\n" + shown[index]
    drawn = "".join(shown)
    if not glyphs.is_complete:
        drawn = re.sub("[\x03\x93\x94\x96\x97\x98]", "", drawn)
    return PageText(_hyphenated(drawn), words, line_numbers, glyphs.turn)


def _hyphenated(text: str) -> str:
    """PDFium marks a hyphen at the end of a line with a control character."""
    return text.replace("\ufffe", "-").replace("\x02", "-")


def _split(glyphs: _Glyphs, start: int, end: int, shown: list[str], before: Word | None) -> list[Word]:
    """The words in a run without spaces, which may cross a gap or a line. Raises marks in `shown`."""
    first, last = glyphs.word(start), glyphs.word(end - 1) if end - start > 1 else None
    last = last or first
    is_level = abs(first.baseline - last.baseline) < 0.1 * first.size
    if is_level and 0 <= last.right - first.left < 0.75 * first.size * (end - start) + 0.3 * first.size:
        runs = [(start, end, first._replace(right=last.right))]
    else:
        runs = []
        for index in range(start, end):
            glyph = glyphs.word(index)
            run = runs[-1][2] if runs else None
            if (
                run
                and abs(glyph.baseline - run.baseline) < 0.1 * run.size
                and -run.size < glyph.left - run.right < 0.5 * run.size
            ):
                runs[-1] = (runs[-1][0], index + 1, run._replace(right=glyph.right))
            else:
                runs.append((index, index + 1, glyph))
    words: list[Word] = []
    for first_index, stop, word in runs:
        previous = words[-1] if words else before
        if (
            previous
            and stop - first_index < 8
            and _is_raised(word, previous)
            and glyphs.text[first_index:stop] not in ("st", "nd", "rd", "th")
        ):
            shown[first_index:stop] = map(raised, shown[first_index:stop])
            word = word._replace(baseline=previous.baseline, size=previous.size)
        words.append(word._replace(text=_NO_LETTER.sub("", _hyphenated("".join(shown[first_index:stop])))))
        if first_index > start and (shown[first_index - 1][-1] + shown[first_index]).isdecimal():
            shown[first_index] = " " + shown[first_index]  # two figures that PDFium has run together
    return words


def _is_raised(word: Word, before: Word) -> bool:
    rise, gap = before.baseline - word.baseline, word.left - before.right
    is_small = word.size < 0.9 * before.size or gap < 0.1 * before.size
    return (
        is_small
        and 0.12 * before.size < rise < 0.7 * before.size
        and -0.3 * before.size < gap < 0.6 * before.size
    )


def reading_order(page: PageText) -> list[str]:
    """The lines as they are drawn, which keeps columns of prose apart, but each figure beside its label."""
    pieces: list[list[Word]] = []
    for word, number, previous in zip(
        page.words, page.line_numbers, [None, *page.line_numbers], strict=False
    ):
        if number != previous:
            pieces.append([])
        pieces[-1].append(word)
    piece_of = {word.order: number for number, piece in enumerate(pieces) for word in piece}
    is_figures = [all(is_figure(word.text) or is_missing(word.text) for word in piece) for piece in pieces]
    placed: dict[int, list[list[Word]]] = {}
    moved: set[int] = set()
    for line in visual_lines(page.words):
        numbers = list(dict.fromkeys(piece_of[word.order] for word in line))
        if len(numbers) > 1 and any(is_figures[number] for number in numbers):
            # The row stands where the label next to its first figure was drawn.
            first = next(at for at, number in enumerate(numbers) if is_figures[number])
            placed.setdefault(numbers[max(first - 1, 0)], []).append(line)
            moved.update(word.order for word in line)
    lines = []
    for number, piece in enumerate(pieces):
        lines += [*placed.get(number, ()), [word for word in piece if word.order not in moved]]
    return [_line_text(line) for line in lines if line]


def _line_text(words: list[Word]) -> str:
    """The words of one line, which a hyphen may carry on to the next."""
    text = ""
    for line in visual_lines(words):
        text += "" if not text or text.endswith("-") else " "
        text += CELL.join(collapse(phrase.text) for phrase in phrases_of(line))
    return text
