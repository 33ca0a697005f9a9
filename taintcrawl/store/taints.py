"""Taints: opened by a check or an import, superseded by a newer finding, cleared only by a person."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import ColumnElement, Connection, Row, bindparam, func, select

from taintcrawl.checking.model import Cause
from taintcrawl.checking.state import Evidence, Observation, State, is_new_figure, values_differ
from taintcrawl.checking.verdict import accept, content_of
from taintcrawl.errors import NotFoundError, TaintcrawlError
from taintcrawl.store.grouping import change_key
from taintcrawl.store.outbox import DAY, Entry, newest_ids, post
from taintcrawl.store.readings import Update, add_readings
from taintcrawl.store.schema import directives, taints
from taintcrawl.store.sql import batches, insert_many, rows_among, storable, to_json
from taintcrawl.store.stored_directives import load_directives
from taintcrawl.store.tags import has_tag

IS_OPEN = taints.c.cleared_at.is_(None)
QUOTE = "quote:"
REMIND_AFTER = 7 * DAY
_FLAP_MEMORY = 12  # steps
_LARGEST_ID = 2**63 - 1
_decode = msgspec.json.Decoder(Evidence).decode


class Resolution(StrEnum):
    CLEARED = "cleared"
    ACCEPTED = "accepted"
    REPAIRED = "repaired"
    IGNORED = "ignored"
    REMOVED = "removed"


_DEEDS: dict[str | None, str] = {
    "kept": "kept the old value",
    Resolution.ACCEPTED: "accepted the held value",
    Resolution.REPAIRED: "applied the repair",
    Resolution.IGNORED: "had that part ignored",
    Resolution.REMOVED: "removed the page",
}


@dataclass(frozen=True, slots=True)
class StoredTaint:
    page: str
    cause: Cause
    detail: str
    opened_at: float
    url: str | None = None
    directive: int | None = None
    source: str | None = None
    fingerprint: str = ""
    snapshot: str | None = None
    evidence: Evidence = Evidence()  # noqa: RUF009 - frozen
    cleared_at: float | None = None
    cleared_by: str | None = None
    id: int = 0  # until it is stored
    superseded_by: int | None = None
    matter: int | None = None  # the first of the taints that it has superseded
    alerted_at: float | None = None  # None if that was when it opened
    change: str | None = None
    resolution: str | None = None

    @property
    def decision(self) -> str | None:
        """Its resolution, with `kept` for clearing one that held a value. None until it has been reviewed."""
        if self.resolution == Resolution.CLEARED and self.held is not None:
            return "kept"
        return None if self.cleared_by is None else self.resolution or Resolution.CLEARED.value

    @property
    def verdict(self) -> str:
        """Who did what, as a sentence."""
        return f"{self.cleared_by} {_DEEDS.get(self.decision, 'cleared it')}"

    @property
    def dataset(self) -> str | None:
        """The name of the dataset whose keys it holds."""
        kind, _, name = self.fingerprint.partition(":")
        return name if kind == "dataset" else None

    @property
    def quote(self) -> str | None:
        """The fingerprint of the subject that its page keeps as it was."""
        return self.fingerprint.removeprefix(QUOTE) if self.fingerprint.startswith(QUOTE) else None

    @property
    def held(self) -> tuple[str, ...] | None:
        """The values that were kept off the page, and that accepting would write."""
        values, keys = self.evidence.after.values, self.evidence.after.held_keys
        if keys and (self.dataset or self.quote):
            return keys.lines
        return values.items if values and self.fingerprint and self.evidence.after.failure else None


def open_taints(connection: Connection, new: Sequence[StoredTaint]) -> None:
    """The one place where taints are opened. Each supersedes the open ones of its directive and cause."""
    if not new:
        return
    waiting: dict[object, list[StoredTaint]] = {}
    related: list[ColumnElement[bool]] = [
        taints.c.directive.in_(batch) for batch in batches({taint.directive for taint in new} - {None})
    ]
    related += [
        taints.c.page.in_(batch) & taints.c.fingerprint.startswith(QUOTE)
        for batch in batches({taint.page for taint in new if taint.quote})
    ]
    for old in (each for condition in related for each in taints_where(connection, IS_OPEN, condition)):
        waiting.setdefault(_about(old), []).append(old)
    earlier = [waiting.get(_about(taint), []) for taint in new]
    rows = [_row(connection, taint, own) for taint, own in zip(new, earlier, strict=True)]
    insert_many(connection, taints, rows)
    ids = newest_ids(connection, taints, len(new))
    closing = [
        {"old": old.id, "superseded_by": taint_id, "cleared_at": row["opened_at"], "matter": row["matter"]}
        for taint_id, row, own in zip(ids, rows, earlier, strict=True)
        for old in own
    ]
    if closing:
        connection.execute(taints.update().where(taints.c.id == bindparam("old")), closing)
    news = (each for each in zip(ids, new, rows, strict=True) if each[2]["alerted_at"] is None)
    post(connection, (_announcement(taint_id, taint, row["matter"]) for taint_id, taint, row in news))


def _about(taint: StoredTaint) -> object:
    return (taint.page, taint.quote) if taint.quote else (taint.directive, taint.cause)


def _row(connection: Connection, taint: StoredTaint, superseded: Sequence[StoredTaint]) -> dict[str, Any]:
    evidence, matter, alerted_at = taint.evidence, None, None
    if superseded:
        oldest, latest = superseded[0], superseded[-1]
        matter = oldest.matter or oldest.id
        if taint.cause is Cause.CHANGED and len(oldest.evidence.before.hops) == len(evidence.before.hops):
            evidence = replace(evidence, before=oldest.evidence.before)
        told = latest.alerted_at or latest.opened_at
        if abs(taint.opened_at - told) < REMIND_AFTER and not _is_news(connection, taint, matter):
            alerted_at = told
    return {
        "page": taint.page,
        "directive": taint.directive,
        "source": taint.source,
        "cause": taint.cause.value,
        "url": taint.url,
        "detail": storable(taint.detail),
        "fingerprint": taint.fingerprint,
        "snapshot": taint.snapshot,
        "evidence": to_json(evidence),
        "opened_at": taint.opened_at,
        "matter": matter,
        "alerted_at": alerted_at,
        "change": _change_of(taint, evidence, matter),
    }


def _change_of(taint: StoredTaint, evidence: Evidence, matter: int | None) -> str | None:
    has_flapped_back = matter and list(map(content_of, evidence.before.hops)) == list(
        map(content_of, evidence.after.hops)
    )
    if taint.source is None or (taint.cause is Cause.CHANGED and has_flapped_back):
        return None  # its own steps are all that it has to show
    return change_key(taint.cause, taint.url, storable(taint.detail), evidence)


def _is_news(connection: Connection, taint: StoredTaint, matter: int) -> bool:
    """Content or a held value is news unless the source has flapped back to it. A fault is not."""
    if taint.cause not in (Cause.CHANGED, Cause.GUARD):
        return False

    def subject(seen: Observation) -> object:
        if taint.dataset or taint.quote:
            return seen.held_keys
        return seen.values.items if taint.held and seen.values else list(map(content_of, seen.hops))

    query = select(taints.c.evidence).where(_of_matter(taint.directive, matter)).order_by(taints.c.id.desc())
    steps = map(_decode, connection.scalars(query.limit(_FLAP_MEMORY)).all())
    return subject(taint.evidence.after) not in [
        subject(side) for step in steps for side in (step.before, step.after)
    ]


def _of_matter(directive: int | None, matter: int) -> ColumnElement[bool]:
    return (taints.c.directive == directive) & (func.coalesce(taints.c.matter, taints.c.id) == matter)


def _announcement(taint_id: int, taint: StoredTaint, matter: int | None) -> Entry:
    held = f"; held: {', '.join(taint.held)}" if taint.held and not taint.dataset else ""
    place = f" ({taint.url})" if taint.url and taint.url not in taint.detail else ""
    directive = taint.evidence.directive
    return Entry(
        "taint",
        taint.page,
        f"{taint.cause}: {taint.detail}{held}{place}",
        f"/taints/{taint_id}",
        directive.tags if directive else (),
        matter or taint_id,
        taint.evidence if taint.cause is Cause.CHANGED else None,
    )


def steps_of(connection: Connection, taint: StoredTaint) -> list[StoredTaint]:
    """The findings since the last review that a taint stands for, oldest first. It is the last of them."""
    if taint.matter is None:
        return [taint]
    found = list(taints_where(connection, _of_matter(taint.directive, taint.matter), taints.c.id <= taint.id))
    reviewed = max((each.id for each in found[:-1] if each.cleared_by), default=0)
    return [each for each in found if each.id > reviewed]


def taints_where(connection: Connection, *conditions: ColumnElement[bool]) -> Iterator[StoredTaint]:
    query = select(taints).where(*conditions).order_by(taints.c.id).execution_options(yield_per=1000)
    return map(taint_from_row, connection.execute(query))


def taints_of_page(connection: Connection, title: str) -> list[StoredTaint]:
    """Open and cleared ones, oldest first."""
    return list(taints_where(connection, taints.c.page == title))


def get_taint(connection: Connection, taint_id: int) -> StoredTaint:
    found = list(taints_where(connection, taints.c.id == taint_id)) if 0 < taint_id <= _LARGEST_ID else []
    if not found:
        raise NotFoundError(f"there is no taint {taint_id}")
    return found[0]


def open_causes(connection: Connection, directive_ids: Iterable[int]) -> set[tuple[int, str]]:
    query = select(taints.c.directive, taints.c.cause).where(IS_OPEN)
    return {
        (row.directive, row.cause) for row in rows_among(connection, query, taints.c.directive, directive_ids)
    }


def tainted_pages(
    connection: Connection, limit: int | None, tags: Sequence[str] = ()
) -> tuple[int, dict[str, list[str]]]:
    """How many pages are tainted, and the causes for the first `limit` of them."""
    wanted = IS_OPEN & has_tag(taints.c.directive, tags)
    count = connection.execute(select(func.count(taints.c.page.distinct())).where(wanted)).scalar_one()
    first = select(taints.c.page).where(wanted).distinct().order_by(taints.c.page).limit(limit)
    query = select(taints.c.page, taints.c.cause).where(wanted, taints.c.page.in_(first))
    causes: dict[str, list[str]] = {}
    for title, cause in connection.execute(query.order_by(taints.c.page)):
        causes.setdefault(title, []).append(cause)
    return count, causes


def clear_taints(
    connection: Connection,
    ids: Iterable[int],
    by: str,
    now: float,
    resolution: Resolution = Resolution.CLEARED,
) -> int:
    """Clear exactly these, so that one opened since the reviewer looked stays open."""
    clearing = taints.update().values(cleared_at=now, cleared_by=storable(by), resolution=resolution.value)
    count = 0
    for batch in batches(ids):
        overtaken = (
            taints.c.id.in_(batch),
            taints.c.superseded_by.is_not(None),
            taints.c.cleared_by.is_(None),
        )
        for seen in list(taints_where(connection, *overtaken)):
            if _start_after(connection, seen):
                connection.execute(clearing.where(taints.c.id == seen.id))
        count += connection.execute(clearing.where(IS_OPEN, taints.c.id.in_(batch))).rowcount
    return count


def _start_after(connection: Connection, seen: StoredTaint) -> bool:
    """Once a superseded taint has been reviewed, the open one shows only what came later."""
    for current in list(
        taints_where(connection, IS_OPEN, _of_matter(seen.directive, seen.matter or seen.id))
    ):
        if seen.id in [step.id for step in steps_of(connection, current)]:
            if current.cause is Cause.CHANGED:
                set_evidence(connection, current.id, replace(current.evidence, before=seen.evidence.after))
            return True
    return False


def set_evidence(connection: Connection, taint_id: int, evidence: Evidence) -> None:
    """It now shows something else than the rest of its group, so it leaves that."""
    connection.execute(
        taints.update().where(taints.c.id == taint_id).values(evidence=to_json(evidence), change=None)
    )


def accept_held(connection: Connection, chosen: Sequence[StoredTaint], by: str, now: float) -> None:
    """Write the held values of those taints that still describe their source."""
    holding = [taint for taint in chosen if taint.held is not None and taint.directive is not None]
    if not holding:
        raise TaintcrawlError("there is no held value to accept; clear without accepting")
    all_stored = {
        stored.id: stored
        for stored in load_directives(connection, {taint.directive or 0 for taint in holding})
    }
    current = {
        stored.id: (stored, taint)
        for taint in holding
        if (stored := all_stored.get(taint.directive or 0)) and still_holds(taint, stored.state)
    }
    if not current:
        raise TaintcrawlError("the held value is out of date: the source or the directive has changed since")
    for stored, taint in current.values():
        state = accept(stored, taint.evidence.after, now)
        connection.execute(
            directives.update()
            .where(directives.c.id == stored.id)
            .values(state=to_json(state), version=stored.version + 1, problem=None)
        )
        if is_new_figure(stored.directive, stored.state.values, state.values):
            add_readings(connection, [Update(stored, state)], now, accepted_by=storable(by))


def still_holds(taint: StoredTaint, state: State) -> bool:
    # A finding is remembered while the source goes on to other values that are held for another cause.
    latest = state.last_failed_run.values if state.last_failed_run else None
    superseded = values_differ(taint.evidence.after.values, latest)
    return state.findings.get(taint.cause) == taint.fingerprint and not superseded


def taint_from_row(row: Row[Any]) -> StoredTaint:
    return StoredTaint(**{**row._asdict(), "cause": Cause(row.cause), "evidence": _decode(row.evidence)})
