"""Leaving parts of a source out: those that a person points at, and those that were learned."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

import msgspec
from sqlalchemy import Connection, select, true

from taintcrawl.authoring.ignoring import covered_by, hidden_by, ignores_for
from taintcrawl.checking.changes.diffs import Passage, compare_with_noise
from taintcrawl.checking.model import Cause, CheckFailedError
from taintcrawl.checking.state import Hop
from taintcrawl.config import Config
from taintcrawl.directives.rewrite import rewritten
from taintcrawl.directives.scan import find_directives
from taintcrawl.errors import EditConflictError, NotFoundError, TaintcrawlError
from taintcrawl.sandbox.pool import Sandbox
from taintcrawl.services.changes import comparisons
from taintcrawl.services.reads import reads
from taintcrawl.store import editing, taints
from taintcrawl.store.browsing import holder_of
from taintcrawl.store.database import Database
from taintcrawl.store.kept import kept_in
from taintcrawl.store.offline import with_sandbox
from taintcrawl.store.pages import current_revision
from taintcrawl.store.schema import directives
from taintcrawl.store.snapshots import versions_of
from taintcrawl.store.sql import to_json
from taintcrawl.store.stored_directives import decode_state, directives_of_page, load_directives
from taintcrawl.store.taints import StoredTaint

VERSIONS_REPLAYED = 50
_HOW = {"recheck": "it differed on the recheck", "often": "it differed on nearly every check"}


@dataclass(frozen=True, slots=True)
class Hidden:
    """What an ignore would have hidden of one stored change."""

    at: float
    passages: Sequence[Passage]
    is_whole: bool  # so there would have been no taint


@dataclass(frozen=True, slots=True)
class Proposal:
    taint: StoredTaint
    passage: Passage
    ignores: tuple[str, ...]
    covered: list[str]  # all that they take out of the source as it is now
    hidden: list[Hidden]  # newest first
    replayed: int  # how many stored changes were tried
    settles: bool  # nothing else is left of the taint


@dataclass(frozen=True, slots=True)
class LearnedPart:
    id: str
    page: str
    part: str
    why: str


def propose_ignore(
    database: Database, config: Config, taint_id: int, hop: int, number: int, only: int | None = None
) -> Proposal:
    """For a passage of a taint's diff. `only` picks one of the ignores that it needs. All count from 0."""
    with database.read() as connection:
        taint = taints.get_taint(connection, taint_id)
        pairs = comparisons(taint.evidence)
        pair = next((each for each in pairs if each.index == hop), None)
        if pair is None or pair.directive.digest_bytes or pair.directive.extracting:
            raise NotFoundError(f"taint {taint_id} has no diff there that ignore= could apply to")
        directive, final = pair.directive, hop == pair.directive.last_hop
        suffixes = directive.route.suffixes(directive.src, hop, "" if hop else directive.fragment)
        suffix = suffixes.joined or (suffixes.rendered if directive.browser else suffixes.fetched)
        versions = versions_of(connection, pair.new.url + suffix)[-VERSIONS_REPLAYED - 1 :]

    async def for_this_hop_alone(sandbox: Sandbox, passage: Passage) -> tuple[str, ...]:
        """An ignore applies to every page of a chain."""
        others = [(at, each) for at, each in enumerate(taint.evidence.after.hops) if at != hop]
        refused: list[str] = []
        while True:
            found = await sandbox.run(ignores_for, [pair.old, pair.new], directive, final, passage, refused)
            too_wide = [
                selector
                for selector in found
                for at, other in others
                if await sandbox.run(covered_by, [other], directive, at == directive.last_hop, [selector])
            ]
            if not too_wide:
                return found
            refused += too_wide

    async def work(sandbox: Sandbox) -> Proposal:
        passages = await sandbox.run(compare_with_noise, [pair.old, pair.new], directive, final)
        if not 0 <= number < len(passages):
            raise NotFoundError(f"the diff of taint {taint_id} has no such passage")
        ignores = await for_this_hop_alone(sandbox, passages[number])
        if not ignores:
            raise TaintcrawlError("no ignore= was found that hides this passage alone; write one by hand")
        if only is not None:  # a real change may stand beside the noise
            if not 0 <= only < len(ignores):
                raise NotFoundError(f"there is no such ignore= for this passage, which needs {len(ignores)}")
            ignores = (ignores[only],)
        hidden = []
        for before, after in pairwise(versions):
            sides = [Hop(pair.new.url, each.snapshot, each.content_type) for each in (before, after)]
            with suppress(CheckFailedError):
                found, is_whole = await sandbox.run(hidden_by, sides, directive, final, ignores)
                hidden += [Hidden(after.fetched_at, found, is_whole)] * bool(found)
        settles = taint.cause is Cause.CHANGED
        for each in pairs:
            is_last = each.index == directive.last_hop
            _, is_whole = await sandbox.run(hidden_by, [each.old, each.new], directive, is_last, ignores)
            settles &= is_whole and each.old.url == each.new.url
        covered = [part for _, part in await sandbox.run(covered_by, [pair.new], directive, final, ignores)]
        replayed = max(len(versions) - 1, 0)
        return Proposal(taint, passages[number], ignores, covered, hidden[::-1], replayed, settles)

    try:
        return with_sandbox(database, config, work)
    except CheckFailedError as error:
        raise TaintcrawlError(f"the change cannot be read: {error.detail}") from None


def add_ignore(database: Database, config: Config, proposal: Proposal, by: str) -> None:
    """Write it into the directive, which keeps its baseline. A taint with nothing else in it is cleared."""
    taint, now = proposal.taint, time.time()
    with database.write() as connection:
        holder = holder_of(connection, taint.directive)
        if holder is None:
            raise EditConflictError("the directive has been removed since")
        page, [stored] = (
            current_revision(connection, holder),
            load_directives(connection, [taint.directive or 0]),
        )
        ignores = tuple(dict.fromkeys((*stored.directive.ignores, *proposal.ignores)))
        found = find_directives(
            page.text, holder, max_follows=config.max_follows, kept=kept_in(connection, holder)
        )
        edits = [
            (each, replace(each.directive, ignores=ignores))
            for each in found
            if each.directive and each.directive.key() == stored.directive.key()
        ]
        if not edits:
            raise TaintcrawlError(
                f"the directive is not in the text of {holder}; add the ignore= where it is written"
            )
        draft = editing.draft_page(holder, rewritten(page.text, edits), config)
        editing.refuse_if_kept_elsewhere(connection, holder)
        editing.put_page(connection, replace(draft, keeps_baselines=True), by, now)
        if proposal.settles:
            taints.clear_taints(connection, [taint.id], by, now, taints.Resolution.IGNORED)
        elif taint.evidence.directive:  # so that its diff shows what is left
            directive = replace(taint.evidence.directive, ignores=ignores)
            taints.set_evidence(
                connection, taint.id, msgspec.structs.replace(taint.evidence, directive=directive)
            )


def ignore_alike(
    database: Database,
    config: Config,
    shown: Proposal,
    group: Sequence[StoredTaint],
    choice: tuple[int, int, int | None],
    by: str,
) -> int:
    """Add the ignore wherever the same passage leads to the same one, and return to how many directives.

    `choice` is the hop, the passage and `only` that `shown` was proposed for.
    """
    hop, number, only = choice
    url, count = shown.taint.evidence.after.hops[hop].url, 0
    for taint in group:
        own = next((at for at, each in enumerate(taint.evidence.after.hops) if each.url == url), hop)
        with suppress(TaintcrawlError):  # its taint stays open
            is_alike = taint.evidence == shown.taint.evidence
            proposal = (
                replace(shown, taint=taint)
                if is_alike
                else propose_ignore(database, config, taint.id, own, number, only)
            )
            if (proposal.ignores, proposal.covered) == (shown.ignores, shown.covered):
                add_ignore(database, config, proposal, by)
                count += 1
    return count


@reads
def learned_parts(connection: Connection, title: str | None) -> list[LearnedPart]:
    wanted = true() if title is None else directives.c.page == current_revision(connection, title).title
    query = select(directives.c.page, directives.c.state).where(
        wanted, directives.c.state.contains('"parts":')
    )
    return [
        LearnedPart(part.key, page, part.label, _HOW[part.how])
        for page, state in connection.execute(query.order_by(directives.c.page))
        for part in decode_state(state).parts
        if part.how in _HOW
    ]


def unlearn(database: Database, title: str, key: str) -> None:
    """The part counts again from the next check, and is not learned a second time."""
    with database.write() as connection:
        knowing = [
            each
            for each in directives_of_page(connection, title)
            if any(part.key == key for part in each.state.parts)
        ]
        if not knowing:
            raise NotFoundError(f"{title} has no learned part {key!r}; `taintcrawl learned` lists them")
        for stored in knowing:
            parts = tuple(
                msgspec.structs.replace(part, how="undone") if part.key == key else part
                for part in stored.state.parts
            )
            state = to_json(msgspec.structs.replace(stored.state, parts=parts))
            connection.execute(
                directives.update()
                .where(directives.c.id == stored.id)
                .values(state=state, version=stored.version + 1)
            )
