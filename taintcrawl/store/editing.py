"""Saving and removing pages, with all that follows for their directives."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sqlalchemy import Connection, select

from taintcrawl.checking.model import Cause
from taintcrawl.checking.verdict import fingerprint
from taintcrawl.config import Config
from taintcrawl.directives.figure_calls import figure_faults, may_show_figures
from taintcrawl.directives.model import Directive
from taintcrawl.directives.parameters import clash
from taintcrawl.directives.scan import Found, find_directives
from taintcrawl.directives.slots import page_slots
from taintcrawl.directives.titles import normalize_title
from taintcrawl.errors import DirectiveError, EditConflictError, LimitError, TaintcrawlError
from taintcrawl.features import hooks
from taintcrawl.quoting.quotes import shown_in
from taintcrawl.store import figure_uses
from taintcrawl.store import pages as page_store
from taintcrawl.store.claims import note_claims
from taintcrawl.store.directives import replace_directives
from taintcrawl.store.kept import kept_by_title
from taintcrawl.store.quotes import follow_pages, load_quotes, pages_quoting
from taintcrawl.store.required_parameters import refresh_required_parameters
from taintcrawl.store.schema import directives, pages
from taintcrawl.store.sql import rows_among, storable, to_json
from taintcrawl.store.stored_directives import SPIDER_HOST, decode_directive, decode_names
from taintcrawl.store.taints import Resolution, StoredTaint, clear_taints, open_taints, taints_of_page


@dataclass(frozen=True, slots=True)
class Draft:
    """A page that is ready to be saved. Made outside the transaction, as parsing takes time."""

    title: str
    text: str
    found: Sequence[Found]
    max_follows: int
    kept: frozenset[str] = frozenset()  # the kept regexes that `found` was read with
    keeps_baselines: bool = False  # through a change of `ignore`, which otherwise starts a watch afresh
    is_ours: bool = False  # a sync has written it, so its values are no person's
    page_warnings: tuple[str, ...] = ()  # that reading one directive alone cannot give

    @property
    def warnings(self) -> list[str]:
        return [*(warning for found in self.found for warning in found.warnings), *self.page_warnings]


@dataclass(slots=True)
class _Sorted:
    sound: list[Directive] = field(default_factory=list)
    faults: list[DirectiveError] = field(default_factory=list)


def draft_page(title: str, text: str, config: Config) -> Draft:
    title = normalize_title(title)
    if len(text.encode(errors="replace")) > config.max_page_bytes:
        raise LimitError(f"{title} is over {config.max_page_bytes:,} bytes (TAINTCRAWL_MAX_PAGE_BYTES)")
    if storable(text) != text:
        raise TaintcrawlError(f"{title} is not text: it holds a NUL or a broken character; save it as UTF-8")
    return Draft(
        title, text, find_directives(text, title, max_follows=config.max_follows), config.max_follows
    )


def with_kept_regexes(connection: Connection, drafts: Sequence[Draft]) -> list[Draft]:
    """The drafts as this store reads them. Only the few pages that keep a regex are parsed again."""
    by_title = kept_by_title(connection, [draft.title for draft in drafts])
    result = []
    for draft in drafts:
        if (kept := by_title.get(draft.title, frozenset())) != draft.kept:
            found = find_directives(draft.text, draft.title, max_follows=draft.max_follows, kept=kept)
            draft = replace(draft, found=found, kept=kept)
        result.append(draft)
    return result


def put_page(
    connection: Connection, draft: Draft, author: str, now: float, *, based_on: int | None = None
) -> int:
    """Save one page, or refuse it for its first fault. `based_on` is the revision edited; 0 for none."""
    if based_on is not None:
        current = page_store.current_revisions(connection, [draft.title]).get(draft.title)
        if (current.number if current else 0) != based_on:
            raise EditConflictError(f"{draft.title} was changed while you edited it")
    [draft] = with_kept_regexes(connection, [draft])
    sorted_out = _sort_out(connection, [draft])
    if faults := sorted_out[draft.title].faults:
        raise faults[0]
    _save(connection, [draft], sorted_out, author, now)
    return page_store.current_revision(connection, draft.title).number


def refuse_if_kept_elsewhere(connection: Connection, title: str) -> None:
    for refuse in hooks("refuse_edit"):
        refuse(connection, title)


def import_pages(
    connection: Connection, drafts: Iterable[Draft], author: str, now: float
) -> dict[str, list[DirectiveError]]:
    """Save many pages. One with a faulty directive is kept and tainted; the faults are returned by title."""
    latest = with_kept_regexes(connection, list({draft.title: draft for draft in drafts}.values()))
    sorted_out = _sort_out(connection, latest)
    _save(connection, latest, sorted_out, author, now)
    return {title: page.faults for title, page in sorted_out.items() if page.faults}


def remove_page(connection: Connection, title: str, author: str, now: float) -> None:
    """Its revisions and directives go. Its values and taints stay on record, the taints as cleared."""
    page_store.current_revision(connection, title)
    page_store.drop_page(connection, title)
    clear_taints(
        connection, [taint.id for taint in taints_of_page(connection, title)], author, now, Resolution.REMOVED
    )
    # A spider's Reading has no text to be taken out of. If the spider still yields it, it comes back.
    connection.execute(
        directives.delete().where(directives.c.page == title, directives.c.host.startswith(SPIDER_HOST))
    )
    follow_pages(connection, _apply(connection, {title: []}, now), now)


def _sort_out(connection: Connection, drafts: Sequence[Draft]) -> dict[str, _Sorted]:
    """Part each page's directives into the sound ones, and the malformed or clashing ones."""
    result = {draft.title: _Sorted() for draft in drafts}
    aimed_at = {f.directive.dst for draft in drafts for f in draft.found if f.directive and f.directive.dst}
    claimed: dict[tuple[str, str | None], list[tuple[str, Directive]]] = {}
    query = select(directives.c.page, directives.c.name, directives.c.holder, directives.c.spec)
    for row in rows_among(connection, query, directives.c.page, aimed_at):
        if (
            row.holder not in result
            and row.holder != row.page
            and (old := decode_directive(row.spec)).extracting
        ):
            claimed.setdefault((row.page, row.name), []).append((row.holder, old))

    names = {
        f.directive.name for draft in drafts for f in draft.found if f.directive and f.directive.key_column
    }
    datasets = {
        row.name: row.holder
        for row in rows_among(connection, query, directives.c.name, names)
        if row.holder not in result and decode_directive(row.spec).key_column
    }

    for draft in drafts:
        page, keys = result[draft.title], set()
        page.faults += figure_faults(draft.text)
        # Of those that read one figure the first is stored, and a check must know if one hides the sign.
        for found in sorted(draft.found, key=lambda each: not (each.directive and each.directive.hides_sign)):
            directive = found.directive
            if found.error:
                page.faults.append(found.error)
            if directive is None or (key := directive.key()) in keys:
                continue
            if directive.key_column:
                if directive.name in datasets:
                    cause = f"{datasets[directive.name]} already has a dataset named {directive.name}"
                    page.faults.append(DirectiveError(cause, found.line, found.column))
                    continue
                datasets[directive.name] = draft.title
            elif directive.dst and directive.extracting:
                rivals = claimed.setdefault((directive.dst, directive.name), [])
                if holder := next((holder for holder, rival in rivals if clash(rival, directive)), None):
                    cause = (
                        f"a directive in {holder} already fills these parameters of {directive.dst}; "
                        "give this one another name="
                    )
                    page.faults.append(DirectiveError(cause, found.line, found.column))
                    continue
                rivals.append((draft.title, directive))
            keys.add(key)
            page.sound.append(directive)
    return result


def _save(
    connection: Connection,
    drafts: Sequence[Draft],
    sorted_out: Mapping[str, _Sorted],
    author: str,
    now: float,
) -> None:
    valued = [each for each in drafts if each.found or may_show_figures(each.text)]
    old = page_store.current_revisions(connection, [draft.title for draft in valued])
    valued = [each for each in valued if each.title not in old or old[each.title].text != each.text]
    edited = {
        each.title: each.text
        for each in valued
        if each.title in old and _may_hold_values(old[each.title].text)
    }
    reverted = page_store.back_at_earlier(connection, edited)
    page_store.add_revisions(connection, {draft.title: draft.text for draft in drafts}, author, now)
    _complain(connection, {title: page.faults for title, page in sorted_out.items()}, now)
    keeping = {draft.title for draft in drafts if draft.keeps_baselines}
    quoting = _apply(connection, {title: page.sound for title, page in sorted_out.items()}, now, keeping)
    slots, before = {}, {}
    for draft in valued:
        was = old[draft.title].text if draft.title in old else ""
        if _may_hold_values(draft.text) or _may_hold_values(was):
            slots[draft.title] = page_slots(draft.text, draft.title, draft.kept)
            is_typed = not (draft.is_ours or draft.keeps_baselines)
            before[draft.title] = shown_in(
                page_slots(was, draft.title, draft.kept) if is_typed else slots[draft.title]
            )
    edits = note_claims(connection, slots, before, load_quotes(connection, slots), now, reverted)
    follow_pages(connection, quoting | {title for title, _ in edits}, now, edits)


def _may_hold_values(text: str) -> bool:
    return "<!--" in text or "value" in text.lower()


def _apply(
    connection: Connection, held: Mapping[str, Sequence[Directive]], now: float, keeping: Collection[str] = ()
) -> set[str]:
    """Returns the pages whose quotes must be weighed again."""
    names = figure_uses.directive_names(connection, held)
    gained, lost = replace_directives(connection, held, now, keeping)
    names ^= figure_uses.directive_names(connection, held)
    quoting = figure_uses.refresh_uses(connection, held, now)
    figure_uses.follow_names(connection, {name for name, _, _ in names}, now)
    quoting |= pages_quoting(connection, {name for name, _, _ in names})
    unfed = refresh_required_parameters(connection, {*held, *gained, *lost})
    orphans = [
        StoredTaint(
            title, Cause.MISSING_PARAMETER, "the directive that filled its parameters was removed", now
        )
        for title in sorted(unfed & lost)
    ]
    open_taints(connection, orphans)
    return quoting


def _complain(connection: Connection, faults: Mapping[str, Sequence[DirectiveError]], now: float) -> None:
    for row in rows_among(connection, select(pages.c.title, pages.c.complaints), pages.c.title, faults):
        # Without the position, so that editing the prose above a fault does not report it again.
        current = {fingerprint(fault.cause): fault for fault in faults[row.title]}
        reported = set(decode_names(row.complaints))
        if current.keys() == reported:
            continue
        if fresh := [str(fault) for mark, fault in current.items() if mark not in reported]:
            open_taints(connection, [StoredTaint(row.title, Cause.BAD_DIRECTIVE, "; ".join(fresh[:20]), now)])
        connection.execute(
            pages.update().where(pages.c.title == row.title).values(complaints=to_json(list(current)))
        )
