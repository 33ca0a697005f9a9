"""Counting the facet values of every match, and narrowing to one exact value."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, compress, repeat
from operator import attrgetter
from typing import NamedTuple

import msgspec

_SHOWN = 10


class _Stored(msgspec.Struct, gc=False):
    type: tuple[str, ...] = ()
    creator: tuple[str, ...] = ()
    subject: tuple[str, ...] = ()
    publisher: tuple[str, ...] = ()
    language: tuple[str, ...] = ()
    year: tuple[str, ...] = ()
    host: tuple[str, ...] = ()


STORED_FACETS = _Stored.__struct_fields__
_decode = msgspec.json.Decoder(list[_Stored]).decode


class Exact(NamedTuple):
    """A value that a facet must have or lack, in any letter case."""

    facet: str
    value: str
    is_excluded: bool = False

    def fits(self, stored: _Stored) -> bool:
        return (self.value.casefold() in map(str.casefold, getattr(stored, self.facet))) != self.is_excluded


class Tally:
    """Takes each match's id and stored facets, and keeps those that fit all the `exact` values."""

    def __init__(self, exact: Sequence[Exact]) -> None:
        self.ids: set[int] = set()
        self._exact = exact
        self._counts: dict[str, Counter[str]] = {name: Counter() for name in ("site", *STORED_FACETS)}

    def add(self, ids: str, facets: str, sites: str) -> None:
        """A batch from `facet_columns`."""
        numbers, stored, names = map(int, ids.split(",")), _decode(f"[{facets}]"), sites.split(",")
        fit = (
            [all(exact.fits(each) for exact in self._exact) for each in stored]
            if self._exact
            else repeat(True)
        )
        self._counts["site"].update(compress(names, fit))
        by_id = dict(compress(zip(numbers, stored, strict=True), fit))
        self.ids.update(by_id)
        for name in STORED_FACETS:
            self._counts[name].update(chain.from_iterable(map(attrgetter(name), by_id.values())))

    def commonest(self) -> dict[str, dict[str, int]]:
        return {name: _commonest(counts) for name, counts in self._counts.items() if counts}


def _commonest(counts: Counter[str]) -> dict[str, int]:
    """Spellings that differ only in letter case count as the most usual of them."""
    usual: dict[str, str] = {}
    merged: Counter[str] = Counter()
    for value, count in counts.most_common():
        merged[usual.setdefault(value.casefold(), value)] += count
    return dict(merged.most_common(_SHOWN))
