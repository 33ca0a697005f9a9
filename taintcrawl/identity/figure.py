"""One value, with all that tells it from the other values of its document."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, field
from enum import Enum, auto

from taintcrawl.documents.model import Element
from taintcrawl.documents.tables.cell import Cell
from taintcrawl.quantities.periods import PeriodLabel

_NAMING_ATTRIBUTES = ("id", "itemprop", "data-field", "data-key", "data-testid")


class Setting(Enum):
    TABLE = auto()
    TEXT = auto()
    RECORD = auto()  # of JSON or XML


@dataclass(frozen=True, slots=True)
class Figure:
    text: str
    setting: Setting = Setting.TEXT
    place: Hashable = None  # equal for two readings of the same spot
    rows: tuple[str, ...] = ()  # in text, the words before and after it
    columns: tuple[str, ...] = ()
    titles: tuple[str, ...] = ()  # of its table and section, from the nearest
    wider: tuple[str, str] = ("", "")  # the rest of its line, before and after
    dated: PeriodLabel | None = None
    when: str = ""  # the period as it is written, which may lack a year
    units: frozenset[str] = frozenset()
    name: str = ""  # that the page's author gave to this one element
    cut_from: str = ""  # the longer number or date of which a regex took a part
    element: Element | None = field(default=None, compare=False)
    cell: Cell | None = field(default=None, compare=False)
    offset: int = -1  # in the text of its page

    @property
    def labels(self) -> tuple[str, ...]:
        return (*self.rows, *self.columns)

    @property
    def neighbours(self) -> tuple[str, str]:
        """The text before and after it, in its line or its cell."""
        if self.cell is None or not self.text:
            return self.wider
        before, found, after = self.cell.text.partition(self.text)
        return (before, after) if found else ("", "")

    def describe(self) -> str:
        """Where it stands, for a person who has to tell it from an equal value."""
        if self.setting is Setting.TEXT and re.search(r"\w", "".join(self.wider)):
            where = f"{self.wider[0][-50:]}[{self.text}]{self.wider[1][:50]}".strip()
        else:
            where = " · ".join(self.labels)
        title = next((each for each in self.titles if each not in self.labels), "")
        return f"{title[:60]}: {where}" if title and where else where or title[:60]


def name_of(element: Element | None) -> str:
    """A name with a digit, such as `card2`, only counts."""
    for attribute in _NAMING_ATTRIBUTES if element is not None else ():
        if element is not None and re.fullmatch(r"\D+", name := element.get(attribute, "")):
            return f"{attribute}={name}"
    return ""
