"""One URL's versions, each compared with the one before and with the first."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import msgspec
from sqlalchemy import Connection, select

from taintcrawl.archive.edits import Likeness, compare_versions
from taintcrawl.archive.extra import require_libraries
from taintcrawl.archive.fuzzy import fuzzy_hash, fuzzy_score
from taintcrawl.archive.store.captures import still_stored
from taintcrawl.archive.store.schema import edit_places, fuzzy_hashes
from taintcrawl.checking.changes.diffs import compare_documents
from taintcrawl.checking.model import CheckFailedError
from taintcrawl.config import Config
from taintcrawl.directives.model import Directive
from taintcrawl.documents.urls import resolve_url
from taintcrawl.errors import NotFoundError, TaintcrawlError
from taintcrawl.records import iso_time
from taintcrawl.sandbox.pool import Sandbox
from taintcrawl.services.changes import HopChange
from taintcrawl.steps.route import BROWSER
from taintcrawl.store.database import Database
from taintcrawl.store.offline import with_sandbox
from taintcrawl.store.snapshots import Version, load_body, redirected_to, snapshot_sizes, versions_of
from taintcrawl.store.sql import batches, rows_among, storable, to_json, upsert

_BATCH = 100
_SAME, _UNREADABLE = Likeness([], 100), Likeness(None, None)
_Pair = tuple[str, str]  # an earlier snapshot and a later one


@dataclass(frozen=True, slots=True)
class Moment:
    """The first has nothing before it, so its `similarity` and `edits` are None."""

    url: str
    version: int  # from 1
    fetched: str
    size: int
    snapshot: str  # SHA-256
    ssdeep: str
    identical: bool
    similarity: int | None
    similarity_to_first: int
    edits: list[dict[str, int]] | None  # None too if either version cannot be read
    shared: int | None = None  # the per cent of words in common with the version before
    shared_with_first: int | None = None


def find_versions(connection: Connection, address: str, most_redirects: int) -> list[Version]:
    """Of the URL as a person typed it; failing that, as the browser rendered it, or where it redirects to."""
    url = resolve_url(storable(address if "://" in address else "https://" + address))
    if url is None:
        raise TaintcrawlError(f"{address!r} is not an http or https URL")
    for each in [url] if "://" in address else [url, url.replace("https", "http", 1)]:
        for place in (each, redirected_to(connection, each, most_redirects)):
            for suffix in (BROWSER,) if address.endswith(BROWSER) else ("", BROWSER):
                if found := versions_of(connection, place + suffix):
                    return found
    raise NotFoundError(f"the store has no version of {url}; `taintcrawl formats --documents` lists its URLs")


def timeline(database: Database, config: Config, versions: Sequence[Version], start: int = 0) -> list[Moment]:
    """Of `versions[start:]`."""
    require_libraries()
    first, shown = versions[0], versions[max(start - 1, 0) :]
    names = {each.snapshot for each in (first, *shown)}
    hashes = _fuzzy_hashes(database, names)
    compared = _compare(database, config, [*pairwise(shown), *((first, each) for each in shown)])
    with database.read() as connection:
        sizes = snapshot_sizes(connection, names)

    def similarity(one: Version, other: Version) -> int:
        is_same = one.snapshot == other.snapshot
        return 100 if is_same else fuzzy_score(hashes[one.snapshot], hashes[other.snapshot])

    moments = []
    for index in range(start, len(versions)):
        this, before = versions[index], versions[index - 1] if index else None
        identical = before is not None and before.snapshot == this.snapshot
        step = compared.get((before.snapshot, this.snapshot), _SAME) if before else _UNREADABLE
        moments.append(
            Moment(
                url=this.url.removesuffix(BROWSER),
                version=index + 1,
                fetched=iso_time(this.fetched_at),
                size=sizes.get(this.snapshot, 0),
                snapshot=this.snapshot,
                ssdeep=hashes[this.snapshot],
                identical=identical,
                similarity=similarity(before, this) if before else None,
                similarity_to_first=similarity(versions[0], this),
                edits=msgspec.to_builtins(step.edits),
                shared=step.shared,
                shared_with_first=compared.get((first.snapshot, this.snapshot), _SAME).shared,
            )
        )
    return moments


def version_diff(
    database: Database, config: Config, versions: Sequence[Version], number: int, against: int | None = None
) -> HopChange:
    """What changed since the version before, or since the one numbered `against`."""
    against = max(number - 1, 1) if against is None else against
    for each in (number, against):
        if not 1 <= each <= len(versions):
            raise NotFoundError(f"there is no version {each}: they run from 1 to {len(versions)}")
    old, new = versions[against - 1], versions[number - 1]
    url = new.url.removesuffix(BROWSER)
    try:
        passages = with_sandbox(
            database, config, lambda sandbox: sandbox.run(compare_documents, [old, new], Directive(url), True)
        )
    except CheckFailedError as error:
        return HopChange(0, url, url, [], error.detail)
    return HopChange(0, url, url, passages)


def _fuzzy_hashes(database: Database, names: set[str]) -> dict[str, str]:
    """Hashing parses nothing and takes linear time, so it needs no worker."""
    with database.read() as connection:
        rows = rows_among(connection, select(fuzzy_hashes), fuzzy_hashes.c.snapshot, names)
        hashes: dict[str, str] = {row.snapshot: row.ssdeep for row in rows}
    for batch in batches(names - hashes.keys(), _BATCH):
        with database.read() as connection:
            hashes.update({name: fuzzy_hash(load_body(connection, name) or b"") for name in batch})
        with database.write() as connection:
            kept = still_stored(connection, batch)
            upsert(connection, fuzzy_hashes, [{"snapshot": name, "ssdeep": hashes[name]} for name in kept])
    return hashes


def _compare(
    database: Database, config: Config, wanted: Sequence[tuple[Version, Version]]
) -> dict[_Pair, Likeness]:
    pairs = {(a.snapshot, b.snapshot): (a, b) for a, b in wanted if a.snapshot != b.snapshot}
    with database.read() as connection:
        rows = rows_among(connection, select(edit_places), edit_places.c.snapshot, {new for _, new in pairs})
        # The first release stored a bare list, without the share of words.
        stored = {(row.earlier, row.snapshot): row.edits for row in rows if row.edits.startswith("{")}

    async def locate(sandbox: Sandbox) -> None:
        for batch in batches([pair for pair in pairs if pair not in stored], _BATCH):
            for pair in batch:
                try:
                    stored[pair] = to_json(await sandbox.run(compare_versions, pairs[pair]))
                except CheckFailedError:
                    stored[pair] = to_json(_UNREADABLE)
            with database.write() as connection:
                kept = still_stored(connection, {name for pair in batch for name in pair})
                new = [
                    {"earlier": a, "snapshot": b, "edits": stored[a, b]} for a, b in batch if {a, b} <= kept
                ]
                upsert(connection, edit_places, new)

    with_sandbox(database, config, locate)
    return {pair: msgspec.json.decode(stored[pair], type=Likeness) for pair in pairs}
