"""Finding rows or columns by a label."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from taintcrawl.quantities.marks import bare, label_key, label_words
from taintcrawl.quantities.periods import read_part, read_period


class Fit(IntEnum):
    """How well a label fits, from the best."""

    EQUAL = 0
    EQUAL_BUT_FOR_A_NOTE = 1
    SAME_PERIOD = 2
    HOLDS_THE_PHRASE = 3
    HOLDS_THE_WORDS = 4


class Match(NamedTuple):
    fit: Fit
    labels: frozenset[str]
    own: frozenset[int]  # the positions that have such a label themselves
    positions: frozenset[int]  # those, and the ones in a group that has it


class LabelIndex:
    """Built once for an axis, so that an equal label is found in constant time."""

    def __init__(
        self, own: Sequence[Sequence[str]], groups: Sequence[Sequence[str]] = (), notes: Sequence[str] = ()
    ) -> None:
        """A number after a label may be a footnote mark if one of the `notes` starts with it."""
        self._marks = {mark for note in notes if (mark := note.partition(" ")[0].rstrip(".)")).isdecimal()}
        self._own, self._in_group = _positions(own), _positions(groups)
        self.labels = list(self._own | self._in_group)
        self._found: dict[str, Match | None] = {}

    def find(self, wanted: str) -> Match | None:
        """The labels that fit best."""
        if wanted not in self._found:
            best = next(((fit, labels) for fit, labels in self._candidates(wanted) if labels), None)
            self._found[wanted] = best and self._match(*best)
        return self._found[wanted]

    def _match(self, fit: Fit, labels: Sequence[str]) -> Match:
        own = frozenset(position for label in labels for position in self._own.get(label, ()))
        grouped = [position for label in labels for position in self._in_group.get(label, ())]
        return Match(fit, frozenset(labels), own, own.union(grouped) if grouped else own)

    def _candidates(self, wanted: str) -> Iterator[tuple[Fit, Sequence[str]]]:
        key = label_key(wanted)
        equal = self._by_key.get(key, [])
        # A mark that the author has typed may be all that tells km² from km³.
        yield Fit.EQUAL, [label for label in equal if label == wanted != bare(wanted)] or equal
        yield Fit.EQUAL_BUT_FOR_A_NOTE, self._by_bare_key.get(key, [])
        yield (
            Fit.EQUAL_BUT_FOR_A_NOTE,
            self._by_key.get(key[:-1] if key.endswith("s") else f"{key}s", []) if len(key) > 4 else [],
        )
        if period := _period_key(wanted):
            yield Fit.SAME_PERIOD, self._by_period.get(period, [])
        if words := label_words(wanted):
            rarest = min((self._by_word.get(word, []) for word in words), key=len)
            holding = {label: held for label in rarest if set(held := label_words(label)).issuperset(words)}
            phrase = f" {' '.join(words)} "
            yield (
                Fit.HOLDS_THE_PHRASE,
                [label for label, held in holding.items() if phrase in f" {' '.join(held)} "],
            )
            # Out of order, "15-19" would be found in "19-15 and over", and 2025 Q1 in "1 2025 Q4".
            if not any(map(str.isdecimal, words)):
                yield Fit.HOLDS_THE_WORDS, list(holding)

    def _index(self, keys: Callable[[str], Sequence[object]]) -> dict[object, list[str]]:
        index = defaultdict(list)
        for label in self.labels:
            for key in keys(label):
                index[key].append(label)
        return index

    @cached_property
    def _by_key(self) -> dict[object, list[str]]:
        return self._index(lambda label: [label_key(label)])

    @cached_property
    def _by_bare_key(self) -> dict[object, list[str]]:
        return self._index(lambda label: [label_key(self._without_marks(bare(label)))])

    def _without_marks(self, label: str) -> str:
        while (parts := label.rpartition(" "))[0] and parts[2] in self._marks:
            label = parts[0]
        return label

    @cached_property
    def _by_period(self) -> dict[object, list[str]]:
        return self._index(lambda label: [_period_key(label)])

    @cached_property
    def _by_word(self) -> dict[object, list[str]]:
        return self._index(lambda label: list(set(label_words(label))))


def _positions(labels_by_position: Sequence[Sequence[str]]) -> dict[str, list[int]]:
    positions = defaultdict(list)
    for position, labels in enumerate(labels_by_position):
        for label in labels:
            if label:
                positions[label].append(position)
    return positions


def _period_key(label: str) -> object:
    found = read_period(bare(label))
    return (None if found.rest else found.readings) if found else read_part(bare(label))
