"""What a FIGURE shows: the dataset or the directive that has its name, and the figure for its key."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from urllib.parse import quote

from sqlalchemy import Connection, select

from taintcrawl.checking.model import Cause
from taintcrawl.checking.state import StoredDirective
from taintcrawl.directives.figure_calls import FigureCall, find_figures
from taintcrawl.directives.render import Rendered, Segment
from taintcrawl.directives.views import View
from taintcrawl.figures.releases import Entry, Origin
from taintcrawl.figures.settling import publish
from taintcrawl.figures.showing import NoNumberError, show, single_figure
from taintcrawl.store import figures
from taintcrawl.store.readings import latest_of
from taintcrawl.store.schema import directives, taints
from taintcrawl.store.schema_figures import releases
from taintcrawl.store.stored_directives import directives_where
from taintcrawl.store.taints import IS_OPEN

_READINGS_SEARCHED = 50  # for the period before


@dataclass(frozen=True, slots=True)
class Fault:
    cause: Cause | None  # None if time may mend it, so that it opens no taint
    detail: str


@dataclass(slots=True)
class Named:
    """The figures that go by one name. Those of a directive without key= are under the empty key."""

    name: str
    dataset: StoredDirective | None
    singles: list[StoredDirective]
    has_releases: bool
    entries: dict[str, Entry] = field(default_factory=dict)
    origins: dict[int, Origin] = field(default_factory=dict)
    waiting: dict[str, int] = field(default_factory=dict)  # the open taint that holds a key
    reading: int = 0  # of a directive without key=

    def fault(self, key: str) -> Fault | None:
        is_dataset = self.dataset or self.has_releases
        if key and self.has_releases and key not in self.entries:
            return Fault(Cause.MISSING_PARAMETER, f"the dataset {self.name} has no key {key!r}")
        if key and self.singles and not is_dataset:
            return Fault(Cause.BAD_DIRECTIVE, f"{self.name} has no key=, so FIGURE takes no key")
        if not key and is_dataset and not self.singles:
            return Fault(Cause.BAD_DIRECTIVE, f"{self.name} is a dataset, so FIGURE needs a key")
        if not key and len(self.singles) > 1:
            pages = ", ".join(sorted({each.page for each in self.singles})[:5])
            return Fault(
                Cause.BAD_DIRECTIVE, f"{len(self.singles)} directives are named {self.name} ({pages})"
            )
        return None if is_dataset or self.singles else Fault(None, f"no directive is named {self.name}")

    def text(self, key: str, view: View) -> str:
        """Empty until there is a figure. Raises NoNumberError."""
        entry = self.entries.get(key)
        return show(entry, self.origin(entry), view) if entry and entry.figure else ""

    def origin(self, entry: Entry) -> Origin:
        assert entry.figure
        return self.origins[entry.figure.release]

    def path(self, key: str) -> str:
        if key:
            return f"/datasets/{quote(self.name)}/figure?key={quote(key, safe='')}"
        return f"/readings/{self.reading}"


def directives_named(connection: Connection, name: str) -> list[StoredDirective]:
    found = directives_where(connection, directives.c.name == name)
    return [each for each in found if each.directive.extracting]


def load_named(connection: Connection, name: str, keys: Collection[str] | None) -> Named:
    """With the figures for these keys, or for all."""
    found = directives_named(connection, name)
    named = Named(
        name,
        next((each for each in found if each.directive.key_column), None),
        [each for each in found if not each.directive.key_column],
        bool(connection.scalar(select(releases.c.number).where(releases.c.dataset == name).limit(1))),
    )
    if named.has_releases:
        named.entries = figures.load_entries(connection, name, keys)
        named.waiting = figures.waiting_keys(connection, name, keys)
        shown = (each.figure for each in named.entries.values())
        held = (each.hold and each.hold.figure for each in named.entries.values())
        numbers = (figure.release for figure in (*shown, *held) if figure)
        named.origins = figures.load_origins(connection, name, numbers)
    if len(named.singles) == 1 and (keys is None or "" in keys):
        _add_single(connection, named, named.singles[0])
    return named


def _add_single(connection: Connection, named: Named, stored: StoredDirective) -> None:
    entry = Entry()
    for reading in latest_of(connection, stored.id, _READINGS_SEARCHED):
        entry = publish(entry, single_figure(reading.extraction, stored.directive.decimal_mark), "")
        named.entries[""], named.reading = entry, reading.id
        named.origins[0] = Origin(
            reading.extraction.title, reading.url, released_at=reading.released_at, read_at=reading.read_at
        )
    holding = IS_OPEN, taints.c.directive == stored.id, taints.c.cause == Cause.GUARD.value
    if taint := connection.scalar(select(taints.c.id).where(*holding).limit(1)):
        named.waiting[""] = taint


def load_for_calls(connection: Connection, calls: Iterable[FigureCall]) -> dict[str, Named]:
    keys: dict[str, set[str]] = {}
    for call in calls:
        if not (call.fault or call.is_open):
            keys.setdefault(call.name, set()).add(call.key or "")
    return {name: load_named(connection, name, wanted) for name, wanted in keys.items()}


def with_figures(connection: Connection, rendered: Rendered) -> Rendered:
    """A rendered page with each FIGURE in place. A value may be a figure's key, but is never markup."""
    masked = "".join(each.text if each.ref is None else "x" * len(each.text) for each in rendered.segments)
    if not (calls := find_figures(rendered.text, masked)):
        return rendered
    by_name = load_for_calls(connection, calls)
    shown = [_segment(call, by_name.get(call.name)) for call in calls]
    holds = {
        (taint, call.key or "")
        for call in calls
        if (named := by_name.get(call.name))
        and (taint := named.waiting.get(call.key or ""))
        and not call.is_open
    }
    return replace(
        rendered,
        segments=tuple(each for each in _spliced(rendered, calls, shown) if each.text),
        values=(*rendered.values, *(each.text for each in shown if each.path and each.text)),
        holds=frozenset(holds),
    )


def _segment(call: FigureCall, named: Named | None) -> Segment:
    key = call.key or ""
    if call.fault or call.is_open or named is None:
        return Segment(f"[{call.fault}]" if call.fault else "")
    try:
        if fault := named.fault(key):
            return Segment(f"[FIGURE: {fault.detail}]")
        return Segment(named.text(key, call.view), 0, named.path(key))
    except NoNumberError as error:
        return Segment(f"[FIGURE: {error}]")


def _spliced(rendered: Rendered, calls: list[FigureCall], shown: list[Segment]) -> Iterator[Segment]:
    upcoming = list(zip(calls, shown, strict=True))[::-1]
    start = position = 0
    for segment in rendered.segments:
        end = start + len(segment.text)
        while upcoming and upcoming[-1][0].start < end:
            call, figure = upcoming.pop()
            yield replace(segment, text=segment.text[position - start : call.start - start])
            yield figure
            position = call.end
        if position < end:
            yield replace(segment, text=segment.text[position - start :])
            position = end
        start = end
