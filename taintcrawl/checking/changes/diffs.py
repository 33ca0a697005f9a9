"""Word-level differences between two versions of a hop."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress, count, takewhile
from operator import ne
from typing import Literal

from rapidfuzz.distance import Indel

from taintcrawl.checking.changes.digest import hop_lines, left_out_of
from taintcrawl.checking.changes.straying import without_strayed
from taintcrawl.checking.model import CheckFailedError
from taintcrawl.directives.model import Directive
from taintcrawl.documents.model import Document

Change = Literal["same", "removed", "added"]
_CONTEXT_WORDS = 12
AMONG_OTHERS = ", among other changes"
_GIST_LEAD_WORDS = 4
_GIST_CHARACTERS = 70
_MOST_COMPARISONS = 400_000_000  # the alignment takes a bit of memory for each


@dataclass(frozen=True, slots=True)
class Piece:
    change: Change
    text: str


@dataclass(frozen=True, slots=True)
class Hunk:
    """Lines that have changed."""

    removed: list[str]
    added: list[str]
    start: int  # in the new version, as are the lines above and below
    above: str
    below: str


Passage = tuple[Piece, ...]  # one run of changes, with a few words on either side
_Block = tuple[Change, Sequence[str]]


def compare_documents(old: Document, new: Document, directive: Directive, final: bool) -> list[Passage]:
    try:
        return _compare_lines(hop_lines(old, directive, final), hop_lines(new, directive, final))
    except CheckFailedError:  # the scope is what went missing
        return _compare_lines(hop_lines(old, directive, False), hop_lines(new, directive, False))


def compare_with_noise(old: Document, new: Document, directive: Directive, final: bool) -> list[Passage]:
    """With the part that an ignore has strayed to. Where that is all the same, what the rules leave out."""
    with suppress(CheckFailedError):
        directive = without_strayed(old, new, directive, final)
    if passages := compare_documents(old, new, directive, final):
        return passages
    with suppress(CheckFailedError):
        return compare_texts(*("\n".join(left_out_of(each, directive, final)) for each in (old, new)))
    return []


def summarise_noise(old: Document, new: Document, directive: Directive) -> str | None:
    return summarise(left_out_of(old, directive, True), left_out_of(new, directive, True))


def changed_lines(old: list[str], new: list[str]) -> list[Hunk]:
    """Where as many lines have come as gone, each pair is a hunk of its own."""
    hunks, at = [], 0
    for same, removed, added in _align(old, new):
        at += len(same)
        runs = (
            [([a], [b]) for a, b in zip(removed, added, strict=True)]
            if len(removed) == len(added)
            else [(removed, added)]
        )
        for gone, come in runs:
            end = at + len(come)
            hunks.append(Hunk(gone, come, at, new[at - 1] if at else "", new[end] if end < len(new) else ""))
            at = end
    return hunks


def summarise(old: Sequence[str], new: Sequence[str]) -> str | None:
    """The first difference in a line, such as: after "at least", "six" became "twelve"."""
    passages = _compare_lines(old, new)
    if not passages:
        return None
    pieces = list(passages[0])
    lead = " ".join(pieces.pop(0).text.split()[-_GIST_LEAD_WORDS:]) if pieces[0].change == "same" else ""
    first = {piece.change: _quoted(piece.text) for piece in takewhile(lambda p: p.change != "same", pieces)}
    if len(first) == 2:
        gist = f"{first['removed']} became {first['added']}"
    else:
        is_moved = old.count(pieces[0].text) == new.count(pieces[0].text) > 0
        gist = f"{_quoted(pieces[0].text)} was {'moved' if is_moved else pieces[0].change}"
    has_more = len(passages) > 1 or len(pieces) > len(first) + 1
    return (f"after {_quoted(lead)}, " if lead else "") + gist + (AMONG_OTHERS if has_more else "")


def _quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= _GIST_CHARACTERS else f'"{text[:_GIST_CHARACTERS]}…"'


def compare_texts(old: str, new: str) -> list[Passage]:
    return _compare_lines(old.splitlines(), new.splitlines())


def _compare_lines(old: Sequence[str], new: Sequence[str]) -> list[Passage]:
    return list(_passages(_aligned_lines(list(old), list(new), context=2 * _CONTEXT_WORDS + 1)))


def aligned_words(old: str, new: str) -> list[_Block]:
    return _aligned_lines(old.splitlines(), new.splitlines(), context=sys.maxsize)


def _aligned_lines(old: list[str], new: list[str], context: int) -> list[_Block]:
    """Words are only compared within the lines that differ. Of the others, `context` stay on each side."""
    blocks: list[_Block] = []
    for same, removed, added in _align(old, new):
        _append(blocks, "same", _words(same if len(same) < 2 * context else same[:context] + same[-context:]))
        for same_words, removed_words, added_words in _align(_words(removed), _words(added)):
            _append(blocks, "same", same_words)
            _append(blocks, "removed", removed_words)
            _append(blocks, "added", added_words)
    return blocks


def _words(lines: Sequence[str]) -> list[str]:
    return [word for line in lines for word in line.split()]


def _append(blocks: list[_Block], change: Change, words: Sequence[str]) -> None:
    if words:
        blocks.append((change, words))


def _align(old: list[str], new: list[str]) -> Iterator[tuple[list[str], list[str], list[str]]]:
    """Runs of (common, then removed, then added)."""
    if len(old) * len(new) > _MOST_COMPARISONS:
        head = _common_start(old, new)
        tail = _common_start(old[head:][::-1], new[head:][::-1])
        yield old[:head], [], []
        yield from _align_roughly(old[head : len(old) - tail], new[head : len(new) - tail])
        yield old[len(old) - tail :], [], []
        return
    numbers: dict[str, int] = {}
    a, b = ([numbers.setdefault(each, len(numbers)) for each in side] for side in (old, new))
    at_old = at_new = 0
    same: list[str] = []
    for block in Indel.opcodes(a, b).as_matching_blocks():
        yield same, old[at_old : block.a], new[at_new : block.b]
        same, at_old, at_new = old[block.a : block.a + block.size], block.a + block.size, block.b + block.size
    yield same, old[at_old:], new[at_new:]


def _common_start(old: list[str], new: list[str]) -> int:
    return next(compress(count(), map(ne, old, new)), min(len(old), len(new)))


def _align_roughly(old: list[str], new: list[str]) -> Iterator[tuple[list[str], list[str], list[str]]]:
    """In linear time: true, though not always the shortest."""
    in_old, in_new = set(old), set(new)
    i = j = 0
    while i < len(old) or j < len(new):
        start = i
        while i < len(old) and j < len(new) and old[i] == new[j]:
            i, j = i + 1, j + 1
        from_old, from_new = i, j
        while i < len(old) and (old[i] not in in_new or j == len(new)):
            i += 1
        while j < len(new) and (new[j] not in in_old or i == len(old)):
            j += 1
        if (i, j) == (from_old, from_new) and i < len(old):
            i, j = i + 1, j + 1
        yield old[start:from_old], old[from_old:i], new[from_new:j]


def _passages(blocks: list[_Block]) -> Iterator[Passage]:
    passage: list[Piece] = []
    common: list[str] = []
    for change, words in blocks:
        if change == "same":
            common += words
            continue
        if passage and len(common) > 2 * _CONTEXT_WORDS:
            yield (*passage, Piece("same", " ".join(common[:_CONTEXT_WORDS])))
            passage = []
        if common:
            passage.append(Piece("same", " ".join(common if passage else common[-_CONTEXT_WORDS:])))
        passage.append(Piece(change, " ".join(words)))
        common = []
    if passage:
        yield (*passage, Piece("same", " ".join(common[:_CONTEXT_WORDS]))) if common else tuple(passage)
