"""What a check sees. These records are stored as JSON under their field names."""

from dataclasses import dataclass
from enum import StrEnum

from msgspec import Struct

from taintcrawl.directives.model import Directive
from taintcrawl.failures import Cause as Cause
from taintcrawl.failures import CheckFailedError as CheckFailedError
from taintcrawl.figures.model import Figure


class Outcome(StrEnum):
    UNCHANGED = "unchanged"
    UPDATED = "updated"
    TAINTED = "tainted"
    ERROR = "error"


class Read(Struct, frozen=True, array_like=True):
    """What one extract, a stylesheet, or the labels of a cell gave."""

    figures: tuple[Figure, ...]  # of a long list, only the first few
    count: int = 1
    per_match: int = 1


class PageKind(Struct, frozen=True, array_like=True):
    """What the guards need to know of the document as a whole."""

    kind: str
    is_page: bool  # written for people
    is_html: bool
    is_closed: bool  # it ends with a line break, or with </html>
    ends_in_value: bool  # it ends with a digit or a separator, or outside any tag


@dataclass(frozen=True, slots=True)
class Extraction:
    """The list that a directive read. `names` is empty, or has an entry for each item."""

    items: tuple[str, ...]
    names: tuple[str | None, ...] = ()  # of regex groups
    released: float | None = None  # what date= found, in seconds since 1970
    wall: str | None = None  # set if the page looks like an error page, such as "a maintenance notice"
    matched_visible: tuple[int, ...] = ()  # indexes of the regex extracts that matched visible text
    reads: tuple[Read, ...] = ()
    rules: int = 0  # the FIGURE_RULES under which its figures were made
    is_cell: bool = False  # row=, column= or table= read its one item
    title: str = ""  # of that cell's table
    file: str | None = None  # the member of a ZIP file that it was read from
    page: PageKind | None = None
    joined: tuple[str, ...] = ()  # items that look like one number, but stand in several cells or lines
    doubts: tuple[str, ...] = ()  # why it may not be what a reader sees; each is held until it is accepted
    release: str = ""  # a token for a dataset's figures, which are stored apart; its item is their summary
    # Set on stored values that today's rules no longer read from the snapshot that they came from.
    is_outdated: bool = False
    # Set on the values of a directive that has been edited to read something else, until it has been checked.
    is_of_other_reading: bool = False

    @property
    def figures(self) -> tuple[Figure, ...]:
        return tuple(figure for read in self.reads for figure in read.figures)

    @property
    def cell(self) -> Figure | None:
        return self.reads[0].figures[0] if self.is_cell else None


@dataclass(frozen=True, slots=True)
class Repair:
    directive: Directive
    values: tuple[str, ...] = ()  # that it reads from the new document; none for a follow
