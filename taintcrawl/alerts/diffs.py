"""The diffs for a digest, made from the stored snapshots when it is sent."""

from collections.abc import Sequence
from contextlib import suppress

from taintcrawl.checking.changes.diffs import Passage, compare_documents
from taintcrawl.checking.model import CheckFailedError
from taintcrawl.checking.state import Evidence
from taintcrawl.config import Config
from taintcrawl.errors import StoreError
from taintcrawl.sandbox.pool import Sandbox
from taintcrawl.store.database import Database
from taintcrawl.store.offline import with_sandbox
from taintcrawl.store.outbox import Entry


def diffs_for(database: Database, config: Config, entries: Sequence[Entry]) -> list[list[Passage]]:
    """An entry whose diff cannot be made is sent without one."""

    async def compare_all(sandbox: Sandbox) -> list[list[Passage]]:
        return [await _compare(sandbox, entry.evidence or Evidence()) for entry in entries]

    return with_sandbox(database, config, compare_all)


async def _compare(sandbox: Sandbox, evidence: Evidence) -> list[Passage]:
    passages: list[Passage] = []
    directive = evidence.directive
    for index, (old, new) in enumerate(zip(evidence.before.hops, evidence.after.hops, strict=False)):
        if directive and not old.has_same_bytes(new):
            with suppress(CheckFailedError, StoreError):
                is_last = index == len(evidence.after.hops) - 1
                passages += await sandbox.run(compare_documents, [old, new], directive, is_last)
    return passages
