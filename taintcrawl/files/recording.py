"""From a store in memory to a lock file. What varies by itself, or may be secret, stays out."""

import dataclasses
from collections.abc import Collection, Iterator, Sequence

from msgspec.structs import replace
from sqlalchemy import Connection, true

from taintcrawl.checking.model import Extraction
from taintcrawl.checking.state import Hop, State, StoredDirective
from taintcrawl.config import Config
from taintcrawl.directives.figure_calls import plain_key
from taintcrawl.directives.formulas import Input
from taintcrawl.directives.slots import Slot
from taintcrawl.documents.urls import host_of, public_url
from taintcrawl.downloader.hosts import read_hosts_file
from taintcrawl.figures.showing import single_figure
from taintcrawl.figures.wording import are_labelled
from taintcrawl.files.lock import LARGEST_PAGE, NO_COPY, Key, Lock, Page, Release, Subject
from taintcrawl.quoting.quotes import Quote
from taintcrawl.steps.model import Followed, Link
from taintcrawl.store import figures
from taintcrawl.store.readings import Reading, history
from taintcrawl.store.snapshots import load_bodies
from taintcrawl.store.stored_directives import directives_where


class Recorder:
    def __init__(self, connection: Connection, config: Config) -> None:
        self._connection = connection
        self._stored = {
            (each.page, each.directive.key()): each for each in directives_where(connection, true())
        }
        self._readings: dict[int, list[Reading]] = {}
        for reading in history(connection):
            self._readings.setdefault(reading.directive, []).append(reading)
        # The operator has secrets for these hosts, so their pages are never copied.
        self._private = {
            host_of(key if "//" in key else f"http://{key}")
            for key, settings in read_hosts_file(config.hosts_file).items()
            if settings.headers or settings.login
        }

    def subject(self, title: str, slots: Sequence[Slot], old: Subject | None, quote: Quote | None) -> Subject:
        """For the slots of one subject. The old record stays if nothing that matters has changed."""
        if not (stored := self._stored.get((title, slots[0].subject))):
            is_signed = any(slot.view.sign for slot in slots)
            return Subject(
                title, slots[0].subject, quote=Quote(entry=quote.entry) if quote and is_signed else None
            )
        directive, state, readings = stored.directive, self._state(stored), self._readings.get(stored.id, [])
        if old and old.state and _substance(old.state) == _substance(state):
            return old
        is_single = not directive.key_column
        looks_back = is_single and (directive.name or any(slot.view.looks_back for slot in slots))
        return Subject(
            title,
            directive.key(),
            url=public_url(directive.src),
            dataset="" if is_single else str(directive.name),
            read_at=int(readings[-1].read_at) if readings else 0,
            state=state,
            earlier=_earlier(readings) if looks_back else None,
        )

    def _state(self, stored: StoredDirective) -> State:
        directive, state = stored.directive, stored.state
        is_public = self._private.isdisjoint(
            map(host_of, (directive.src, *(hop.url for hop in state.baseline)))
        )
        may_copy = is_public and not (directive.steps or directive.browser or directive.digest_bytes)
        hops = tuple(
            _plain_hop(hop, may_copy and _is_compared(state.values, hop is state.baseline[-1]))
            for hop in state.baseline
        )
        learned = tuple(part for part in state.parts if part.how)
        return State(hops, state.values, state.dated, state.rules, parts=learned)

    def lock(
        self, subjects: list[Subject], datasets: Collection[str], series: Collection[Input], old: Lock
    ) -> Lock:
        """`series` are the keys whose earlier periods are shown."""
        lock = Lock(subjects)
        for name in {*datasets, *(each.dataset for each in subjects if each.dataset)}:
            lock.keys += (keys := list(self._keys(name, {each.key for each in series if each.name == name})))
            numbers = (each.entry.figure.release for each in keys if each.entry.figure)
            lock.releases += (
                Release(
                    name, number, replace(it, url=public_url(it.url), snapshot="", read_at=int(it.read_at))
                )
                for number, it in figures.load_origins(self._connection, name, numbers).items()
            )
        wanted = {hop.snapshot for each in subjects if each.state for hop in each.state.baseline}
        lock.pages = [page for page in old.pages if page.snapshot in wanted]
        bodies = load_bodies(self._connection, wanted - {page.snapshot for page in lock.pages})
        lock.pages += (Page.of(body) for body in bodies.values() if len(body) <= LARGEST_PAGE)
        return lock

    def _keys(self, name: str, series: set[str | None]) -> Iterator[Key]:
        """A hold that nobody has looked at is left out, so that the next run finds it again."""
        waiting = figures.waiting_keys(self._connection, name)
        for key, entry in figures.load_entries(self._connection, name).items():
            entry = replace(entry, hold=None) if key in waiting else entry
            if entry.figure or entry.hold:
                yield Key(
                    name, key, entry if series & {None, key, plain_key(key)} else replace(entry, series=())
                )


def _is_compared(values: Extraction | None, is_last: bool) -> bool:
    """A watch is, to tell a minor change. A value without labels is, to tell an error page."""
    if values is None:
        return True
    is_page = values.page is not None and values.page.is_page
    return is_last and is_page and not values.release and not are_labelled(values.figures)


def _plain_hop(hop: Hop, has_copy: bool) -> Hop:
    followed = hop.followed and Followed(
        _plain_link(hop.followed.link), tuple(map(_plain_link, hop.followed.later))
    )
    return Hop(
        public_url(hop.url),
        hop.snapshot if has_copy else NO_COPY,
        hop.content_type,
        digest=hop.digest,
        followed=followed,
        pages=tuple(Hop(public_url(page.url), NO_COPY) for page in hop.pages),
        failed_requests=hop.failed_requests,
        has_no_length=hop.has_no_length,
    )


def _plain_link(link: Link) -> Link:
    return Link(public_url(link.url), link.label)


def _substance(state: State) -> State:
    values = state.values
    if values and values.release:
        values = dataclasses.replace(values, released=None)
    return State(
        tuple(replace(hop, snapshot=NO_COPY) for hop in state.baseline),
        values,
        rules=state.rules,
        parts=tuple(replace(part, history=0) for part in state.parts),
    )


def _earlier(history: list[Reading]) -> Extraction | None:
    """The last reading for another period, or just the one before if there are no periods."""
    ends = [single_figure(each.extraction, None).period_end for each in history]
    earlier = [each for each, end in zip(history[:-1], ends, strict=False) if not end or end != ends[-1]]
    return earlier[-1].extraction if earlier else None
