"""From the wiki to the store: edits, moves, deletions, and notices that editors have removed."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from sqlalchemy import Connection

from taintcrawl.checking.model import Cause
from taintcrawl.config import Config
from taintcrawl.directives.calls import called_templates
from taintcrawl.directives.figure_calls import find_figures
from taintcrawl.directives.scan import find_directives
from taintcrawl.directives.titles import normalize_title
from taintcrawl.errors import TaintcrawlError
from taintcrawl.records import iso_time
from taintcrawl.store.claims import note_edited_items
from taintcrawl.store.database import Database
from taintcrawl.store.editing import draft_page, import_pages, remove_page
from taintcrawl.store.figure_uses import figure_templates
from taintcrawl.store.pages import current_revisions
from taintcrawl.store.sql import batches
from taintcrawl.store.taints import StoredTaint, clear_taints, open_taints, taints_of_page
from taintcrawl.wiki import store as mirror
from taintcrawl.wiki.client import WikiPage
from taintcrawl.wiki.destination import WikiDestination
from taintcrawl.wiki.identity import REVISIONS_COMPARED, require_same_wiki
from taintcrawl.wiki.markup import as_authored, edited_items, items_in, noticed_ids
from taintcrawl.wiki.templates import find_figure_template

# A change can reach the list of recent ones late, and a wiki may keep that list for only a short time.
_OVERLAP = timedelta(minutes=10)
_TRUSTED_SPAN = timedelta(days=7)
_PAGES_PER_TRANSACTION = 50
_TEMPLATE_LEVELS = 3
_LARGE_WIKI = 50_000  # pages


class Puller:
    def __init__(
        self, destination: WikiDestination, database: Database, config: Config, remark: Callable[[str], None]
    ) -> None:
        self.destination = destination
        self.wiki = destination.wiki
        self.database = database
        self.config = config
        self.remark = remark
        self.pulled = 0
        self.figure_template = find_figure_template(self.wiki, config)

    def as_authored(self, text: str) -> str:
        return as_authored(text, None if self.figure_template.is_foreign else self.figure_template.name)

    def pull(self, *, full: bool) -> None:
        with self.database.read() as connection:
            cursor, known = mirror.load_cursor(connection), mirror.titles_by_page_id(connection)
            newest = mirror.newest_pages(connection, REVISIONS_COMPARED)
        if cursor:
            require_same_wiki(self.wiki, cursor, newest)
        since = cursor and cursor.api == self.wiki.api and datetime.fromisoformat(cursor.pulled_at)
        now = datetime.fromisoformat(self.wiki.opened_at)
        pulled_at = self.wiki.opened_at
        if self.destination.scope:
            self._take_scope(known)
            # The rest of the wiki has not been read up to now.
            pulled_at = cursor.pulled_at if cursor and since else iso_time(0)
        elif not (full or (since and since.timestamp()) or self.wiki.size <= _LARGE_WIKI):
            raise TaintcrawlError(
                f"the wiki has {self.wiki.size:,} pages: choose some with --category, --search or --title, "
                "or read them all with --full"
            )
        elif full or not since or not now - _TRUSTED_SPAN <= since <= now + _OVERLAP:
            self._follow_moves(known, set(known))
            self.take(self.wiki.all_pages())
        else:
            titles = self.wiki.changed_titles(iso_time((since - _OVERLAP).timestamp()))
            # A page that has gone from its title is found again by its id.
            present = {(page.title, page.page_id) for page in self.wiki.pages_by_title(titles)}
            touched = {title for title, _ in present}
            self._follow_moves(
                known, {i for i, title in known.items() if title in touched and (title, i) not in present}
            )
            self.take(self.wiki.pages_by_title(titles))
        self._take_callers()
        self._take_targets_and_templates()
        with self.database.write() as connection:
            mirror.save_cursor(connection, mirror.Cursor(self.wiki.id, self.wiki.api, pulled_at))

    def _take_scope(self, known: dict[int, str]) -> None:
        """The pages that were asked for and those that the store has, as far as they have changed."""
        latest = list(self.wiki.latest_revisions({*self.destination.titles(), *known.values()}))
        self._follow_moves(known, known.keys() - {i for title, i, _ in latest if i and known.get(i) == title})
        with self.database.read() as connection:
            moved = set(mirror.titles_by_page_id(connection).values()) - set(known.values())
            mirrored = mirror.mirrored_pages(connection, [title for title, _, _ in latest])
        seen = {(page.title, page.page_id, page.revision) for page in mirrored.values()}
        self.take(
            self.wiki.pages_by_title(moved | {each[0] for each in latest if each[1] and each not in seen})
        )

    def take_own_edit(self, title: str, written: str) -> None:
        """Whatever the page now has beyond `written` is a person's: an edit that was merged, or a revert."""
        page = next(self.wiki.pages_by_title({title}), None)
        draft = replace(draft_page(title, self.as_authored(written), self.config), is_ours=True)
        with self.database.write() as connection:
            import_pages(connection, [draft], self.wiki.user, time.time())
            old = mirror.mirrored_pages(connection, [title]).get(title)
        if page and page.page_id:
            self._save(
                page, replace(old or mirror.Mirrored(title, page.page_id, page.namespace), text=written)
            )

    def take(self, pages: Iterable[WikiPage], wanted: frozenset[str] = frozenset()) -> None:
        """Save the pages that hold a directive or a figure, are mirrored already, or are `wanted`."""
        for batch in batches(
            (page for page in pages if page.page_id and page.is_wikitext), _PAGES_PER_TRANSACTION
        ):
            with self.database.read() as connection:
                before = mirror.mirrored_pages(connection, [page.title for page in batch])
                showing = figure_templates(connection)
            for page in batch:
                old = before.get(page.title)
                is_ours = old or page.title in wanted or self._needs_the_store(page, showing)
                if is_ours and (old is None or (old.page_id, old.revision) != (page.page_id, page.revision)):
                    self._save(page, old)
                    if page.title.startswith("Template:"):
                        with self.database.read() as connection:
                            showing = figure_templates(connection)

    def _needs_the_store(self, page: WikiPage, figure_templates: set[str]) -> bool:
        return bool(
            find_directives(page.text, page.title)
            or find_figures(self.as_authored(page.text))
            or (figure_templates and figure_templates & called_templates(page.text))
        )

    def _take_callers(self) -> None:
        """A template that comes to show a figure changes its callers, though nobody has edited them."""
        with self.database.read() as connection:
            showing, known = figure_templates(connection), mirror.titles_by_page_id(connection)
        ids = {page_id for title in sorted(showing) for page_id in self.wiki.callers_of(title)}
        callers = list(self.wiki.pages_by_id(ids - known.keys()))
        # The wiki does not list a template that only passes the call on within <includeonly>.
        levels, seen = [callers], set(known.values())
        while len(levels) <= _TEMPLATE_LEVELS and (
            called := {title for page in levels[-1] for title in called_templates(page.text)} - seen
        ):
            seen |= called
            levels.append(list(self.wiki.pages_by_title(called)))
        for pages in levels[:0:-1]:
            self.take(pages)
        self.take(callers, frozenset(page.title for page in callers))

    def restore(self, page: mirror.Mirrored) -> None:
        """The wiki's text wins over an edit made in the store, or its values would silently stop moving."""
        draft = draft_page(page.title, self.as_authored(page.text), self.config)
        with self.database.write() as connection:
            import_pages(connection, [draft], self.wiki.user, time.time())
        self.remark(f"{page.title}: an edit made in the store was undone; make it on the wiki")

    def _save(self, page: WikiPage, old: mirror.Mirrored | None) -> None:
        try:
            if not _is_storable(page.title):
                raise TaintcrawlError("the store cannot hold a title like this")
            draft = draft_page(page.title, self.as_authored(page.text), self.config)
        except TaintcrawlError as error:
            self.remark(f"{page.title}: skipped: {error}")
            return
        removed = (
            noticed_ids(old.text) - noticed_ids(page.text) if old and old.page_id == page.page_id else set()
        )
        with self.database.read() as connection:
            # Only this page's own: a forged notice must not clear another's.
            removed &= {taint.id for taint in taints_of_page(connection, page.title) if not taint.cleared_at}
        reviewer = self._remover(page, old, removed) if old and removed else page.author
        with self.database.write() as connection:
            faults = import_pages(connection, [draft], page.author, time.time())
            if old and old.page_id == page.page_id:
                note_edited_items(
                    connection,
                    page.title,
                    edited_items(old.text, page.text),
                    items_in(page.text),
                    time.time(),
                )
            clear_taints(connection, removed, reviewer, time.time())
            mirror.save_mirrored(
                connection,
                [mirror.Mirrored(page.title, page.page_id, page.namespace, page.revision, page.text)],
            )
        self.pulled += page.author != self.wiki.user
        for fault in faults.get(page.title, ())[:3]:
            self.remark(f"{page.title}: bad-directive: {fault}")

    def _remover(self, page: WikiPage, old: mirror.Mirrored, removed: set[int]) -> str:
        later = self.wiki.revisions_after(page.page_id or 0, old.revision)
        return next((author for author, text in later if not removed <= noticed_ids(text)), page.author)

    def _follow_moves(self, known: dict[int, str], suspects: set[int]) -> None:
        now_at = {
            page.page_id: page.title for page in self.wiki.pages_by_id(suspects) if _is_storable(page.title)
        }
        deleted = [known[page_id] for page_id in suspects if page_id not in now_at]
        moves = [(known[i], now_at[i]) for i in suspects if i in now_at and now_at[i] != known[i]]
        with self.database.write() as connection:
            for title in deleted:
                self._delete(connection, title)
            _move(connection, moves, self.wiki.user)
        for text in (
            *(f"{title}: deleted" for title in deleted),
            *(f"{old}: moved to {new}" for old, new in moves),
        ):
            self.remark(text)

    def _delete(self, connection: Connection, title: str) -> None:
        namespace = mirror.mirrored_pages(connection, [title])[title].namespace
        mirror.save_mirrored(connection, [mirror.Mirrored(title, None, namespace)])
        _remove_if_present(connection, title, self.wiki.user)

    def _take_targets_and_templates(self) -> None:
        with self.database.read() as connection:
            wanted = mirror.targets(connection) | mirror.templates(connection)
            wanted -= mirror.mirrored_pages(connection, wanted).keys()
        self.take(self.wiki.pages_by_title(wanted), frozenset(wanted))


def _move(connection: Connection, moves: Sequence[tuple[str, str]], by: str) -> None:
    # In two steps, as pages may have swapped titles. No real title holds a "|".
    for old, _ in moves:
        mirror.rename_page(connection, old, f"|{old}")
    for old, new in moves:
        _remove_if_present(connection, new, by)
        mirror.rename_page(connection, f"|{old}", new)
        if holders := mirror.holders_aiming_at(connection, old):
            detail = f"the page has moved, but a directive in {', '.join(holders)} is still aimed at {old}"
            open_taints(connection, [StoredTaint(new, Cause.MISSING_PARAMETER, detail, time.time())])


def _remove_if_present(connection: Connection, title: str, by: str) -> None:
    if current_revisions(connection, [title]):
        remove_page(connection, title, by, time.time())


def _is_storable(title: str) -> bool:
    try:
        return normalize_title(title) == title
    except TaintcrawlError:
        return False
