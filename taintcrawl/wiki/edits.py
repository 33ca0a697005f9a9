"""One edit of the wiki: what it would do."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from urllib.parse import quote

_LONGEST_SUMMARY, _LONGEST_WORDS = 480, 300


@dataclass(frozen=True, slots=True)
class FigureChange:
    key: str
    pages: list[str]  # that show it
    old: str
    old_period: str
    new: str
    new_period: str
    change: str  # "updated", "revised", "new" or "held"


@dataclass(frozen=True, slots=True)
class Edit:
    title: str
    old: str
    new: str
    summary: str
    skipped: str | None = None  # why it is not made
    figures: Sequence[FigureChange] | None = None  # of a data template


def summary_of(words: str, urls: Iterable[str]) -> str:
    sources = [quote(url, safe=":/?&=%#+,;@") for url in dict.fromkeys(urls)]
    # A summary renders links and names a section in /* */, and values are the source's text.
    words = re.sub(r"\[(?=\[)|/(?=\*)", r"\g<0> ", words[:_LONGEST_WORDS]) + "…" * (
        len(words) > _LONGEST_WORDS
    )
    return (words + (f"; source: {' '.join(sources)}" if sources else ""))[:_LONGEST_SUMMARY]
