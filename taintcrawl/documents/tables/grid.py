"""Cells as a format hands them over, before headings are told from figures."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import TYPE_CHECKING, NamedTuple

from taintcrawl.documents.model import Element
from taintcrawl.quantities.cells import stored_number

if TYPE_CHECKING:
    from taintcrawl.documents.tables.columns import Role

STRUCK = "it is struck out"


class Span(NamedTuple):
    """A merged cell, whose text stands at its top left."""

    row: int
    column: int
    height: int
    width: int


@dataclass(eq=False, slots=True)
class Grid:
    """Rows of stripped text, which may differ in length, and what the format knows about them."""

    rows: list[list[str]]
    name: str = ""
    titles: Sequence[str] = ()
    notes: Sequence[str] = ()
    spans: Sequence[Span] = ()
    header_rows: int | None = None  # None leaves it to be worked out
    value_column: int | None = None  # of a cube, in which every other column is a label
    roles: "Mapping[int, Role]" = field(default_factory=dict)  # of the columns whose role the file declares
    is_records: bool = False  # every row stands alone: an empty cell repeats nothing
    is_hidden: bool = False
    is_delimited: bool = False  # a separator that lacks its quotes shifts the rest of its row
    shown: Callable[[int, int], str] | None = None  # a cell as a reader sees it, where that can differ
    indent: Callable[[int, int], float] | None = None
    element: Callable[[int, int], Element | None] | None = None  # a cell in the document's tree
    number: Callable[[int, int], Decimal | None] | None = None  # as stored, but rounded and scaled as shown
    scale: Callable[[int, int], int] | None = None  # the power of ten that its number format divides it by
    is_unseen: Callable[[int, int], bool] | None = None  # its column is hidden, or its format masks it
    doubt: Callable[[int, int], str] | None = None  # why a cell must be held, if it must
    source: Element | None = None  # its <table>


def plain_numbers(
    rows: list[list[str]], *, decimal_comma: bool = False
) -> Callable[[int, int], Decimal | None]:
    """For a format whose numbers are written for programs, and so are never grouped in thousands."""

    def number(row: int, column: int) -> Decimal | None:
        text = rows[row][column].replace(",", ".") if decimal_comma else rows[row][column]
        return stored_number(text)

    return number
