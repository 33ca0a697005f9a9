"""What an audit finds."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple

from taintcrawl.authoring.spelling import Rewrite
from taintcrawl.directives.model import Directive


class CitationVerdict(StrEnum):
    OK = auto()
    MOVED = auto()
    DEAD = auto()
    UNCHECKED = auto()


class FigureVerdict(StrEnum):
    """From the one that counts first, where a figure's sources disagree."""

    OUTDATED = auto()
    SUPPORTED = auto()
    DIFFERS = auto()
    UNCONFIRMED = auto()


FAULTS = (FigureVerdict.OUTDATED, FigureVerdict.DIFFERS, CitationVerdict.DEAD)


class LinkState(NamedTuple):
    verdict: CitationVerdict
    detail: str = ""
    moved_to: str = ""


class Excerpt(NamedTuple):
    """A figure's place in its source: a few rows under their headings, or one row of words round it."""

    title: str
    rows: list[list[str]]
    marked: tuple[int, int]


@dataclass(frozen=True, slots=True)
class Answer:
    """What one source says of one figure."""

    verdict: FigureVerdict
    detail: str
    url: str | None = None
    found: str | None = None
    period: str | None = None
    directive: Directive | None = None
    excerpt: Excerpt | None = None
    figure: Rewrite | None = None  # None if no options spell it as the author does
    dating: Rewrite | None = None  # for the period of an outdated figure
