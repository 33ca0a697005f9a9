"""As much of a diff as a person can read on one screen."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from taintcrawl.checking.changes.diffs import Passage

_LONGEST_PIECE = 3000
_MARKUP = 20  # characters round each piece


class Shown(NamedTuple):
    passages: list[Passage]
    is_cut: bool  # within the last of them
    left_out: int


def fit_diff(passages: Sequence[Passage], room: int) -> Shown:
    shown: list[Passage] = []
    for passage in passages:
        pieces = []
        for piece in passage:
            text = piece.text if len(piece.text) <= _LONGEST_PIECE else piece.text[:_LONGEST_PIECE] + " …"
            pieces.append(replace(piece, text=text))
            if (room := room - len(text) - _MARKUP) <= 0:
                break
        shown.append(tuple(pieces))
        room -= 5 * _MARKUP
        if room <= 0:
            return Shown(shown, len(pieces) < len(passage), len(passages) - len(shown))
    return Shown(shown, False, 0)
