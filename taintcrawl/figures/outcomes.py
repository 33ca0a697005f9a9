"""What a search for a figure comes to."""

from typing import NamedTuple

from taintcrawl.figures.places import Located


class Found(NamedTuple):
    located: Located


class Other(NamedTuple):
    """The source has another number for the very thing that was quoted."""

    located: Located


class Derived(NamedTuple):
    """A quoted figure is worked out from two of the source's."""

    operation: str
    first: Located
    second: Located


class Ambiguous(NamedTuple):
    candidates: list[Located]


class Missing(NamedTuple):
    reason: str


Outcome = Found | Other | Derived | Ambiguous | Missing
