"""Whether a change meets a directive's conditions: only, keyword, keep, above and below."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

from taintcrawl.checking.changes.diffs import aligned_words
from taintcrawl.directives.model import Directive
from taintcrawl.quantities.numbers import NUMBER, read_number
from taintcrawl.selectors.clock import selector_clock
from taintcrawl.selectors.syntax import compile_regex

_SENTENCE_END = re.compile(r"(?<=[.!?]) (?=[^\W\d_a-z])")
_FIGURE = re.compile(rf"(?<![\w.,]){NUMBER}(?: (?i:thousand|million|billion)\b)?")
_PUNCTUATION = re.compile(r"(?<!\S)[\[{]+|(?<![]},;.:])[]},;.:]++(?!\S)")
_TARGET = re.compile(r" <[a-z]+:[^<>]*>")


class Ruling(NamedTuple):
    is_met: bool
    note: str | None = None  # why not, or the figure that has crossed


def rule_on_text(directive: Directive, old: Sequence[str], new: Sequence[str]) -> Ruling:
    return _rule(directive, old, new, are_values=False)


def rule_on_values(directive: Directive, old: Sequence[str], new: Sequence[str]) -> Ruling:
    return _rule(directive, old, new, are_values=True)


def _rule(directive: Directive, old: Sequence[str], new: Sequence[str], *, are_values: bool) -> Ruling:
    with selector_clock():
        if directive.keeps:
            old, new = ([line for line in side if _is_kept(directive, line)] for side in (old, new))
            if not (old or new):
                return Ruling(False, "no line matches keep=")
            if Counter(map(_bare, old)) == Counter(map(_bare, new)):
                return Ruling(False, "no line that matches keep= has changed")
        if reason := _unmet_by_words(directive, old, new):
            return Ruling(False, reason)
    if not (directive.above or directive.below):
        return Ruling(True)
    if are_values and not all(map(read_number, set(new) - set(old))):
        old, new = (_figures(side) for side in (old, new))
        if not new:
            return Ruling(True, "the value is not a number")
    elif not are_values:
        old, new = map(_figures, _unmoved(old, new))
    crossed = next(_crossings(directive, old, new), None)
    return Ruling(True, crossed) if crossed else Ruling(False, "no figure has crossed the threshold")


def _is_kept(directive: Directive, line: str) -> bool:
    spellings = {line, _TARGET.sub("", line).replace(" | ", " ")}
    return any(compile_regex(pattern).search(each) for pattern in directive.keeps for each in spellings)


def _unmet_by_words(directive: Directive, old: Sequence[str], new: Sequence[str]) -> str | None:
    if not (directive.only or directive.keywords):
        return None
    old, new = _unmoved(
        *([part for line in side for part in _SENTENCE_END.split(line)] for side in _unmoved(old, new))
    )
    is_reordered = len(old) == len(new) == 1 and _bag(old[0]) == _bag(new[0])
    blocks = [] if is_reordered else aligned_words(*("\n".join(map(_bare, side)) for side in (old, new)))
    if directive.only and all(change != directive.only for change, _ in blocks):
        return f"no text was {directive.only}"
    if not directive.keywords:
        return None
    for side, own, other in (("removed", old, new), ("added", new, old)):
        if directive.only in (None, side):
            written = (word for line in own for word in line.split() if _bare(word))
            runs = [
                (change == side, " ".join(islice(written, len(words))))
                for change, words in blocks
                if change in ("same", side)
            ]
            if any(_touches(pattern, runs, own, other) for pattern in directive.keywords):
                return None
    return "the changed text does not match keyword="


def _bare(line: str) -> str:
    """Without the marks that a word gains or loses with its neighbours, as the last of a list does."""
    return _PUNCTUATION.sub("", line)


def _bag(line: str) -> Counter[str]:
    """Its words in any order. Figures that swap places have changed, so they keep theirs."""
    return Counter([*re.findall(r"[^\W\d]+", line), " ".join(re.findall(r"\S*\d\S*", line))])


def _touches(
    pattern: str, runs: Sequence[tuple[bool, str]], own: Sequence[str], other: Sequence[str]
) -> bool:
    """Whether a match holds a changed word, or is there only because a word beside it has come or gone."""
    regex = compile_regex(pattern)
    if any(is_changed and regex.search(text) for is_changed, text in runs):
        return True
    changed = "".join("01"[is_changed] * len(text) + "0" for is_changed, text in runs)
    if any(
        "1" in changed[found.start() : found.end()]
        for found in regex.finditer(" ".join(text for _, text in runs))
    ):
        return True
    here, there = (sum(len(regex.findall(line)) for line in side) for side in (own, other))
    return here > there


def _unmoved(old: Sequence[str], new: Sequence[str]) -> tuple[list[str], list[str]]:
    """Each side without what the other has too, wherever it stands."""

    def rest(side: Sequence[str], other: Sequence[str]) -> list[str]:
        spare, left = Counter(map(_bare, other)), []
        for line in side:
            spare[bare := _bare(line)] -= 1
            if spare[bare] < 0:
                left.append(line)
        return left

    return rest(old, new), rest(new, old)


def _figures(lines: Sequence[str]) -> list[str]:
    return [each for line in lines for each in _FIGURE.findall(_TARGET.sub("", line)) if read_number(each)]


def _crossings(directive: Directive, old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    if len(old) != len(new):  # they cannot be paired, so each new one is taken as a first value
        new = _unmoved(old, new)[1]
        old = [""] * len(new)
    for word, written, sign in (("above", directive.above, 1), ("below", directive.below, -1)):
        for before, after in zip(old, new, strict=True) if written and old else ():
            if before != after:
                limit = Decimal(written or 0)
                was, now = _read_pair(before, after, limit)
                if now * sign > limit * sign and (was is None or was * sign <= limit * sign):
                    yield f"{after} is {word} {written}"


def _read_pair(before: str, after: str, limit: Decimal) -> tuple[Decimal | None, Decimal]:
    """Both under one decimal mark. Where either would do, as in 1,234, the one nearer the threshold."""
    was, now = read_number(before), read_number(after)
    marks = [mark for mark in now if mark in was] or list(now)
    mark = min(marks, key=lambda each: abs(((abs(now[each]) + 1) / (abs(limit) + 1)).ln()))
    return was.get(mark, next(iter(was.values()), None)), now[mark]
