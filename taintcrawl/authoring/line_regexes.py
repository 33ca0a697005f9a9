"""Regexes for what has changed in some lines. Each relies on its own line's words, and on no figure."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from rapidfuzz import fuzz

from taintcrawl.checking.changes.diffs import aligned_words
from taintcrawl.quantities.dates import TIME, date_spans
from taintcrawl.quantities.numbers import NUMBER
from taintcrawl.quantities.words import MONTHS, WEEKDAYS, fold
from taintcrawl.selectors.phrases import escape, generalise

_ANY_NUMBER = r"[-−+]?\d+(?:[.,:'’]\d+| \d{3}\b)*"
_JOINT = "\ue000"  # stands for a space within a date or a number, which is one word however it changes
_NUMBER = re.compile(NUMBER)
_LEAD_WORDS, _TAIL_WORDS = 4, 2
_ALIKE = 60  # of 100
_LONGEST_QUOTE = 2000


def line_regexes(old: Sequence[str], new: Sequence[str]) -> tuple[list[str], list[str]]:
    """Those for lines in which only figures and dates have changed, and those that quote other words."""
    for_figures: list[str] = []
    for_words: list[str] = []
    unpaired = list(new)
    lone = []
    for line in old:
        other = max(unpaired, key=lambda each: _likeness(line, each), default=None)
        if other is None or _likeness(line, other) < _ALIKE:
            lone.append(line)
            continue
        unpaired.remove(other)
        is_same = _pattern(_words(line)) == _pattern(_words(other))
        (for_figures if is_same else for_words).extend(_within_line(line, other))
    quoted = dict.fromkeys(
        _pattern(_words(line)) for line in (*lone, *unpaired) if len(line) <= _LONGEST_QUOTE
    )
    if wordy := [each for each in quoted if re.search(r"(?<!\\)[^\W\d]{2}", each)]:
        for_words.append(f"regex:(?m)^{_any_of(wordy)}$")
    return for_figures, for_words


def _likeness(one: str, other: str) -> float:
    return fuzz.ratio(*(re.sub(r"\d+", "0", each[:_LONGEST_QUOTE]) for each in (one, other)))


def _within_line(old: str, new: str) -> Iterator[str]:
    """From the right, so that no regex takes away the words that a later one is tied to."""
    blocks = aligned_words(" ".join(_words(old)), " ".join(_words(new)))
    runs = [[words for _, words in run] for _, run in groupby(blocks, lambda block: block[0] == "same")]
    first_change = int(bool(blocks) and blocks[0][0] == "same")
    for at in reversed(range(first_change, len(runs), 2)):
        before = [word for run in runs[:at] for word in run[-1]]
        near = before[-_LEAD_WORDS:]
        if not re.search(r"[^\W\d]{2}", "".join(near)):
            near = before  # a cell is known by its row's label
        after = runs[at + 1][0][:_TAIL_WORDS] if at + 1 < len(runs) else []
        if not re.search(
            r"[^\W\d]{2}", "".join((*near, *after, *(word for each in runs[at] for word in each)))
        ):
            continue
        gap = "[ |]+" if "|" in (*near, *after) else " "
        lead = "^" * (near == before) + (_pattern(near) + gap if near else "")
        tail = gap + _pattern(after) if _pattern(after) else "[ |]*$" if "|" in old else "$"
        yield f"regex:(?m)(?<={lead}){_any_of([_pattern(each) for each in runs[at]])}(?={tail})"


def _any_of(patterns: Sequence[str]) -> str:
    distinct = sorted(dict.fromkeys(patterns), key=len, reverse=True)
    return distinct[0] if len(distinct) == 1 else f"(?:{'|'.join(distinct)})"


def _words(line: str) -> list[str]:
    spans = [
        *date_spans(line),
        *(each.span() for pattern in (TIME, _NUMBER) for each in pattern.finditer(line)),
    ]
    within = {at for start, end in spans for at in range(start, end)}
    return "".join(_JOINT if each == " " and at in within else each for at, each in enumerate(line)).split()


def _is_name(word: str) -> bool:
    """Of a month or a weekday."""
    plain = fold(word).strip(".,()")
    return len(plain) > 2 and (plain in MONTHS or plain in WEEKDAYS)


def _pattern(words: Sequence[str]) -> str:
    """For these words with any figures and dates in place of their own."""
    gap = "[ |]+" if "|" in words else " "
    return gap.join(_word_pattern(word) for word in words if word != "|")


def _word_pattern(word: str) -> str:
    if word.startswith("<"):
        return escape(word)  # a link to another file is no new figure
    parts = word.split(_JOINT)
    named = " ".join(
        re.sub(r"[^\W\d]+", "March", part) if len(parts) > 1 and _is_name(part) else part for part in parts
    )
    pattern = generalise(re.sub(r"(?<=\d):\d\d", "", named), number=_ANY_NUMBER)
    return re.sub(
        r"(?<=[* ])(?:[ap]m\b|(?P<upper>[AP]M\b))",
        lambda half: "[AP]M" if half["upper"] else "[ap]m",
        pattern,
    )
