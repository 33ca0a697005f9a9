"""What a check sees. These records are stored as JSON under their field names."""

from dataclasses import dataclass
from enum import StrEnum

from taintcrawl.directives.model import Directive
from taintcrawl.failures import Cause as Cause
from taintcrawl.failures import CheckFailedError as CheckFailedError


class Outcome(StrEnum):
    UNCHANGED = "unchanged"
    UPDATED = "updated"
    TAINTED = "tainted"
    ERROR = "error"


@dataclass(frozen=True, slots=True)
class CellIdentity:
    """What makes a cell that was read by its labels that figure."""

    table: str = ""
    row_labels: tuple[str, ...] = ()
    headings: tuple[str, ...] = ()
    period: str = ""  # as published
    period_start: str = ""  # its first and last day, as ISO dates
    period_end: str = ""
    unit: str = ""
    status: str = ""
    footnotes: tuple[str, ...] = ()
    place: tuple[int, int, int] = (0, 0, 0)  # table, row and column in the snapshot, for evidence
    file: str | None = None
    number: str = ""  # where the file stores one


@dataclass(frozen=True, slots=True)
class Extraction:
    """The list that a directive read. `names` is empty, or has an entry for each item."""

    items: tuple[str, ...]
    names: tuple[str | None, ...] = ()  # of regex groups
    released: float | None = None  # what date= found, in seconds since 1970
    wall: str | None = None  # set if the page looks like an error page, such as "a maintenance notice"
    matched_visible: tuple[int, ...] = ()  # indexes of the regex extracts that matched visible text
    surroundings: int = 0  # a fingerprint, which spares a comparison with the baseline while it holds
    cell: CellIdentity | None = None  # if row=, column= or table= read the item
    joined: tuple[str, ...] = ()  # items that look like one number, but stand in several cells or lines
    release: str = ""  # a token for a dataset's figures, which are stored apart; its item is their summary
    # Set on stored values that today's rules no longer read from the snapshot that they came from.
    is_outdated: bool = False
    # Set on the values of a directive that has been edited to read something else, until it has been checked.
    is_of_other_reading: bool = False


@dataclass(frozen=True, slots=True)
class Repair:
    directive: Directive
    values: tuple[str, ...] = ()  # that it reads from the new document; none for a follow
