"""What a selector gives."""

from dataclasses import dataclass, field

from taintcrawl.documents.model import Element


@dataclass(frozen=True, slots=True)
class Item:
    text: str
    name: str | None = None  # of a regex group
    element: Element | None = None  # the node, or the element that holds it
    part_of: str = ""  # the longer number that a regex cut it from
    joins_cells: bool = False  # it reads as one number, but stands in several cells or lines
    searched: str = field(default="", compare=False, repr=False)  # the visible text that a regex ran on
    start: int = 0  # in that text, or else in the markup


@dataclass(frozen=True, slots=True)
class Selection:
    items: list[Item]
    matched_visible: bool = False
