"""What a dataset reads and remembers. The structs are stored as JSON arrays, so a new field goes last."""

from enum import StrEnum

from msgspec import Struct

from taintcrawl.figures.model import Figure


class Change(StrEnum):
    NEW_KEY = "new key"
    NEW_PERIOD = "new period"
    REVISION = "revision"  # the same period, with another value or status
    OLDER_PERIOD = "older period"  # only a person can let one in
    CHANGED = "changed"  # with no period to tell by


class Doubt(StrEnum):
    BLANK = "blank"
    VANISHED = "vanished"
    DOUBLED = "doubled"
    DOUBTFUL = "doubtful"  # it has a value, which a person can accept
    STALE = "stale"  # so has this, but from a file that looks older than the last


class Withheld(Struct, frozen=True, array_like=True, gc=False):
    """Why a key keeps its old figure, and the new one if there is any."""

    doubt: Doubt
    reason: str
    figure: Figure | None = None  # that accepting publishes
    previous: Figure | None = None  # with it
    label: str = ""  # that the row has now
    series: tuple[Figure, ...] = ()

    def is_same(self, other: "Withheld") -> bool:
        if self.figure and other.figure:
            return self.figure.is_same(other.figure)
        # A source may list a row as blank for years before it drops it.
        return self.doubt is other.doubt or {self.doubt, other.doubt} == {Doubt.BLANK, Doubt.VANISHED}


class Entry(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """All that a dataset knows of one key."""

    label: str = ""
    figure: Figure | None = None  # that pages show
    change: Change = Change.NEW_KEY  # how it came
    replaced: Figure | None = None  # that pages showed before
    previous: Figure | None = None  # of the period before
    hold: Withheld | None = None
    series: tuple[Figure, ...] = ()  # all its periods, oldest first, if a page has asked for them


class Row(Struct, frozen=True, array_like=True, gc=False):
    """One key as a release has it: with a figure, or with a doubt of its own."""

    label: str
    figure: Figure | None = None
    hold: Withheld | None = None
    previous: Figure | None = None  # the period before, as this release has it
    series: tuple[Figure, ...] = ()


class Origin(Struct, frozen=True, omit_defaults=True):
    """Where a release came from: what a citation and the evidence need."""

    title: str = ""
    url: str = ""
    snapshot: str = ""
    content_type: str = ""
    file: str | None = None
    released_at: float | None = None
    read_at: float = 0
    selection: str = ""  # a fingerprint of the directive's labels


class Release(Struct, frozen=True):
    rows: dict[str, Row]
    origin: Origin


class Dataset(Struct, frozen=True):
    """A dataset as it stands in the store."""

    entries: dict[str, Entry] = {}
    waiting: frozenset[str] = frozenset()  # the held keys that an open taint lists
    releases: int = 0
    origin: Origin | None = None  # of the last release that published anything
