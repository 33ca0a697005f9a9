"""Whether one text is the same as another but for a later date, period or number."""

import re
from collections.abc import Callable, Iterator
from enum import IntEnum
from typing import NamedTuple
from urllib.parse import unquote

from taintcrawl.quantities import words
from taintcrawl.quantities.periods import full_year

_LONGEST_TEXT = 4000
_YEAR = r"(?:19|20)\d\d"
_TOKEN = re.compile(r"([0-9]+)(?:(?:st|nd|rd|th|er|re|eme|e|o|a)(?![^\W_]))?|[^\W\d_]+")
_YEAR_LAST = re.compile(rf"(?<![\d.])(\d\d?)([./_-]|\. )(\d\d?)\2({_YEAR}|\d\d)(?!\d)")
_PACKED_YEAR_FIRST = re.compile(rf"(?<!\d)({_YEAR})(0[1-9]|1[0-2])([0-3]\d)?(?!\d)")
_PACKED_YEAR_LAST = re.compile(rf"(?<!\d)([0-3]\d)([0-3]\d)({_YEAR})(?!\d)")
_PERIODS_A_YEAR = {
    **dict.fromkeys(words.HALF_WORDS, 2),
    **dict.fromkeys(words.QUARTER_WORDS, 4),
    **dict.fromkeys(words.MONTH_WORDS, 12),
    **dict.fromkeys(words.WEEK_WORDS, 52),
    **dict.fromkeys(words.OTHER_PERIOD_WORDS, 0),
}


class _Kind(IntEnum):
    """In the order in which they decide which text is later."""

    YEAR = 0
    PART_OF_YEAR = 1
    PART_OF_DATE = 2
    NUMBER = 3
    WORD = 4


class _Token(NamedTuple):
    kind: _Kind
    value: int = 0
    word: str = ""
    per_year: int = 0
    gap: str = ""  # the punctuation before it


def is_later(candidate: str, than: str) -> bool:
    """Whether two link texts or URLs differ only in that `candidate` has a later date, period or number."""
    return any(_advances(old, new, _Kind.NUMBER) for old, new in _readings(unquote(than), unquote(candidate)))


def moved_on(old_label: str, new_label: str) -> bool:
    """Whether a table label moved forward as a date or period. A mere number is not a period."""
    if {words.fold(old_label), words.fold(new_label)} <= set(words.WEEKDAYS):
        return True
    for old, new in _readings(old_label, new_label):
        if _has_year(old) != _has_year(new):
            # Many tables print the year only beside its first month.
            old, new = ([token for token in label if token.kind != _Kind.YEAR] for label in (old, new))
        if _advances(old, new, _Kind.PART_OF_DATE):
            return True
    return False


def _has_year(tokens: list[_Token]) -> bool:
    return any(token.kind == _Kind.YEAR for token in tokens)


def _advances(old: list[_Token], new: list[_Token], loosest: _Kind) -> bool:
    if len(old) != len(new) or any(a.word != b.word for a, b in zip(old, new, strict=True)):
        return False
    changes = [(max(a.kind, b.kind), a, b) for a, b in zip(old, new, strict=True) if a.value != b.value]
    if not changes or any(kind > loosest for kind, _, _ in changes):
        return False
    _, before, after = min(changes, key=lambda change: change[0])
    step = after.value - before.value
    if before.per_year > 2 and not _has_year(old) and abs(step) >= before.per_year * 3 / 4:
        return step < 0  # December to January
    return step > 0


def _readings(old: str, new: str) -> Iterator[tuple[list[_Token], list[_Token]]]:
    """Both texts with the day before the month, then with the month before the day, where that can be."""
    if max(len(old), len(new)) > _LONGEST_TEXT:
        return
    texts = [
        _PACKED_YEAR_LAST.sub(r"\1-\2-\3", _PACKED_YEAR_FIRST.sub(r"\1-\2-\3", words.fold_periods(text)))
        for text in (old, new)
    ]
    dates = [date for text in texts for date in _YEAR_LAST.finditer(text)]
    layouts = []
    if dates and all(int(date[3]) <= 12 and int(date[1]) <= 31 for date in dates):
        layouts.append(r" \4-\3-\1 ")
    if dates and all(int(date[1]) <= 12 and int(date[3]) <= 31 and "." not in date[2] for date in dates):
        layouts.append(r" \4-\1-\3 ")
    if any(len(date[4]) == 2 and "." in date[2] and len(date[3]) == 1 for date in dates):
        layouts = []  # 1.2.10 is a version
    for layout in layouts or [r"\g<0>"]:
        first, second = (_tokens(_YEAR_LAST.sub(_rewriter(layout), text)) for text in texts)
        yield first, second


def _rewriter(layout: str) -> Callable[[re.Match[str]], str]:
    def rewrite(date: re.Match[str]) -> str:
        return date.expand(layout.replace(r"\4", str(full_year(date[4]))))

    return rewrite


def _tokens(text: str) -> list[_Token]:
    plain = []
    end = 0
    for match in _TOKEN.finditer(text):
        if match[0] not in words.WEEKDAYS:
            plain.append(_plain_token(match)._replace(gap=text[end : match.start()]))
        end = match.end()
    nothing = _Token(_Kind.WORD)
    tokens = [nothing]
    for token, following in zip(plain, [*plain[1:], nothing], strict=False):
        tokens.append(_in_context(tokens[-1], token, following))
    return tokens[1:]


def _plain_token(match: re.Match[str]) -> _Token:
    if digits := match[1]:
        is_year = len(digits) == 4 and 1800 <= int(digits) < 2200
        return _Token(_Kind.YEAR if is_year else _Kind.NUMBER, int(digits))
    if match[0] in words.MONTHS:
        return _Token(_Kind.PART_OF_YEAR, words.MONTHS[match[0]], per_year=12)
    if match[0] in words.SEASONS:
        return _Token(_Kind.PART_OF_YEAR, words.SEASONS[match[0]], per_year=4)
    return _Token(_Kind.WORD, word=match[0])


def _in_context(previous: _Token, token: _Token, following: _Token) -> _Token:
    """A small number or an ordinal is part of a date if its neighbours say so."""
    value = words.ORDINALS.get(token.word, token.value)
    if (token.kind != _Kind.NUMBER and token.word not in words.ORDINALS) or value > 99:
        return token
    for neighbour, gap in ((previous, token.gap), (following, following.gap)):
        # One letter names a period only when it is joined to the number: Q3, but not "Zone T 3".
        if neighbour.word in _PERIODS_A_YEAR and (
            len(neighbour.word) > 1 or not gap or neighbour.word == "q"
        ):
            per_year = _PERIODS_A_YEAR[neighbour.word]
            if not per_year:
                return _Token(_Kind.YEAR, value)
            if value <= per_year + (per_year == 52):
                return _Token(_Kind.PART_OF_YEAR, value, per_year=per_year)
    if (
        previous.kind <= _Kind.PART_OF_DATE
        or following.kind == _Kind.PART_OF_YEAR
        or (following.kind == _Kind.YEAR and (token.word or following.gap in ("/", "-", ".", ". ")))
        or (following.kind == _Kind.NUMBER and following.gap == ":")
    ):
        return _Token(_Kind.PART_OF_DATE, value)
    return token
