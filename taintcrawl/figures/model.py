"""A figure, and a reason to hold one.

A Figure is stored as a JSON array, so a new field goes last.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import StrEnum, auto
from itertools import islice
from typing import NamedTuple

from msgspec import Struct

from taintcrawl.documents.markup import tree_text
from taintcrawl.documents.model import Element
from taintcrawl.documents.text import collapse

# Raise it when a figure is made otherwise. Stored figures are then made again from their snapshots.
FIGURE_RULES = 2
MANY_LATER = 3  # periods. Of a long table only the nearest rows are read, so no more are sure to be counted.
LONGEST_TITLE = 10  # words, of a line that only its place makes a title
_LONGEST_LABEL = 300
_MOST_LABELS = 12
_NAMING_ATTRIBUTES = ("id", "itemprop", "data-field", "data-key", "data-testid")


class Setting(StrEnum):
    NONE = ""  # only its text is known, as for the value of a stylesheet
    TABLE = auto()
    TEXT = auto()
    RECORD = auto()  # of JSON or XML
    QUOTE = auto()  # in an author's sentence, where it may be rounded, scaled or stale


class Witness(NamedTuple):
    """Another figure of the same document, and what tells it from this one."""

    label: str
    text: str


class Figure(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """One value, with all that the guards need to know of its document."""

    text: str  # as published
    number: str = ""  # such as -1250.50; empty if the text is no number, or its number is in doubt
    period: str = ""  # as published, which may be without a year
    period_start: str = ""  # its first and last day, as ISO dates; empty if they are in doubt
    period_end: str = ""
    unit: str = ""  # as published
    status: str = ""
    place: tuple[int, int, int] = (0, 0, 0)  # table, row and column in the snapshot, if labels found it
    release: int = 0  # of a dataset: the number of the release in which it was first read
    setting: Setting = Setting.NONE
    rows: tuple[str, ...] = ()  # its row's labels, a record's keys, or the words before and after it
    columns: tuple[str, ...] = ()  # its headings, or a field's name
    titles: tuple[str, ...] = ()  # of its group, table and section, from the nearest
    units: tuple[str, ...] = ()  # all that its labels give, by the names in words.toml
    witnesses: tuple[Witness, ...] = ()  # earlier periods of its series by their last day, oldest first
    beyond: tuple[Witness, ...] = ()  # what follows the last period of its series, under `latest`
    later: int = 0  # how many later periods its series has, as far as they are near
    neighbours: tuple[Witness, ...] = ()  # other series in the same period, by their labels
    twins: tuple[Witness, ...] = ()  # figures with the same labels and period, by their titles or sentences
    around: tuple[str, str] = ("", "")  # the rest of its line or cell, before and after
    cut_from: str = ""  # the longer number or date of which a regex took a part
    name: str = ""  # that the page's author gave to its element
    headline: str = ""  # the page's own, if that is among the titles
    newest: str = ""  # the last day of its series, if that has later periods

    @property
    def labels(self) -> tuple[str, ...]:
        return (*self.rows, *self.columns)

    def is_same(self, other: "Figure") -> bool:
        return (self.text, self.number, self.period_start, self.period_end, self.status) == (
            other.text,
            other.number,
            other.period_start,
            other.period_end,
            other.status,
        )

    def shown(self) -> "Figure":
        """Only what a page can show, which is all that a figure of the past needs."""
        dated = self.period, self.period_start, self.period_end
        return Figure(self.text, self.number, *dated, self.unit, self.status, self.place, self.release)

    def describe(self) -> str:
        """Where it stands, for a person who has to tell it from an equal value."""
        before, after = self.around
        if self.setting is Setting.TEXT and any(map(str.isalnum, before + after)):
            where = f"{before[-50:]}[{self.text}]{after[:50]}".strip()
        else:
            where = " · ".join(self.labels)
        title = next((each for each in self.titles if each not in self.labels), "")
        return f"{title[:60]}: {where}" if title and where else where or title[:60]


class Reason(StrEnum):
    UNEXPECTED = auto()  # it does not fit expect=
    SHAPE = auto()
    CUT = auto()
    UNIT = auto()
    PERIOD = auto()
    LABEL = auto()
    TITLE = auto()
    TWIN = auto()
    RESCALED = auto()
    PLACEHOLDER = auto()
    MOVE = auto()
    SERIES_GOES_ON = auto()


class Hold(NamedTuple):
    reason: Reason
    detail: str  # a sentence without its subject: "has the row 'Bergen', not 'Oslo'"


@dataclass(frozen=True, slots=True)
class Rules:
    """What a directive has said about its figures."""

    max_change: Decimal | None = None
    expect: str | None = None
    marks: str = ".,"  # the decimal marks that may be in use
    today: date = date.max

    @property
    def written_limit(self) -> str:
        assert self.max_change is not None
        return f"max-change={(self.max_change * 100).normalize():f}%"


Guard = Callable[[Figure, Figure, Rules], Hold | None]


def quoted(*texts: str) -> str:
    text = ", ".join(texts)
    return repr(text if len(text) <= 100 else text[:100] + "…") if texts else "none"


def clipped(label: str) -> str:
    """A label as it is stored: of a bounded length, and without control characters."""
    label = label[:_LONGEST_LABEL]
    return label if label.isprintable() else collapse(tree_text(label))


def clipped_all(labels: Iterable[str]) -> tuple[str, ...]:
    return tuple(map(clipped, islice(labels, _MOST_LABELS)))


def name_of(element: Element | None) -> str:
    """What the page's author calls an element. A name with a digit, such as `card2`, only counts."""
    for attribute in _NAMING_ATTRIBUTES if element is not None and element.keys() else ():
        if element is not None and re.fullmatch(r"\D{1,100}", name := element.get(attribute, "")):
            return f"{attribute}={name}"
    return ""
