"""Saving, removing and reading pages."""

import getpass
import os
import time
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from taintcrawl.config import Config
from taintcrawl.directives.format import format_directive
from taintcrawl.directives.model import Directive
from taintcrawl.directives.names import misspelt_directives
from taintcrawl.directives.render import Rendered
from taintcrawl.directives.titles import normalize_title
from taintcrawl.errors import EditConflictError, EditElsewhereError, TaintcrawlError
from taintcrawl.records import Page
from taintcrawl.services.reads import reads
from taintcrawl.store import browsing, editing, pages, views
from taintcrawl.store.database import Database
from taintcrawl.store.directives import take_as_reviewed
from taintcrawl.store.figure_uses import unknown_names
from taintcrawl.store.minor import MinorChange, minor_changes_of_page
from taintcrawl.store.readings import Reading, current_readings, history
from taintcrawl.store.stored_directives import directives_of_page, load_directives
from taintcrawl.store.taints import StoredTaint


@dataclass(frozen=True, slots=True)
class Saved:
    title: str
    revision: int
    warnings: list[str]  # about directives that may not mean what their author thinks


@dataclass(frozen=True, slots=True)
class PageDetails:
    revision: pages.Revision
    rendered: Rendered
    taints: list[StoredTaint]  # newest first, cleared ones too
    readings: list[Reading]  # newest first
    sources: list[str]
    waiting: list[str]  # the values of edited directives
    frozen: list[str]


def current_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container may run as a user with no name
        return f"uid {os.getuid()}"


def add_directive(database: Database, config: Config, title: str, directive: Directive, by: str) -> bool:
    """At the end of a page, new or old. False if the page has it already."""

    def is_live(text: str) -> bool:
        found = draft_page(database, config, title, text).found
        return any(each.directive and each.directive.key() == directive.key() for each in found)

    refuse_if_kept_elsewhere(database, title)
    page = find_revision(database, title)
    before = page.text.rstrip() + "\n\n" if page else ""
    if is_live(before):
        return False
    if not is_live(text := f"{before}{format_directive(directive)}\n"):
        raise TaintcrawlError(
            f"{title} ends inside a comment or a code block, where a directive does nothing"
        )
    save_page(database, config, title, text, by, page.number if page else 0)
    return True


def draft_page(database: Database, config: Config, title: str, text: str) -> editing.Draft:
    """The page's directives, faults and warnings, as saving it would find them."""
    draft = editing.draft_page(title, text, config)
    with database.read() as connection:
        [draft] = editing.with_kept_regexes(connection, [draft])
        named = {
            found.directive.template: found.line
            for found in draft.found
            if found.directive and found.directive.template
        }
        present = {draft.title, *pages.current_revisions(connection, named)}
    missing = [
        f"line {line}: the page {name} does not exist yet"
        for name, line in named.items()
        if name not in present
    ]
    return replace(draft, page_warnings=(*misspelt_directives(text), *missing))


def save_page(
    database: Database,
    config: Config,
    title: str,
    text: str,
    by: str,
    based_on: int | None = None,
    *,
    reviewed: bool = False,
) -> Saved:
    draft = draft_page(database, config, title, text)
    with database.write() as connection:
        revision = editing.put_page(connection, draft, by, time.time(), based_on=based_on)
        unknown = unknown_names(connection, draft.title)
        if reviewed:
            take_as_reviewed(connection, [draft.title])
    warnings = [*draft.warnings, *(f"FIGURE: no directive is named {name} yet" for name in unknown)]
    try:
        refuse_if_kept_elsewhere(database, title)
    except EditElsewhereError as error:  # only the screens refuse: programs have always been able to do this
        warnings.append(str(error))
    return Saved(draft.title, revision, warnings)


@reads
def refuse_if_kept_elsewhere(connection: Connection, title: str) -> None:
    editing.refuse_if_kept_elsewhere(connection, normalize_title(title))


def remove_page(database: Database, title: str, by: str, based_on: int | None = None) -> None:
    with database.write() as connection:
        if based_on not in (None, pages.current_revision(connection, normalize_title(title)).number):
            raise EditConflictError(f"{title} has been changed since you opened it")
        editing.remove_page(connection, normalize_title(title), by, time.time())


list_pages = reads(browsing.list_pages)


@reads
def view_page(connection: Connection, title: str) -> Page:
    return views.view_page(connection, normalize_title(title))


@reads
def all_titles(connection: Connection) -> list[str]:
    return list(pages.all_titles(connection))


@reads
def find_revision(connection: Connection, title: str) -> pages.Revision | None:
    """The current one, if there is such a page."""
    return next(iter(pages.current_revisions(connection, [normalize_title(title)]).values()), None)


@reads
def list_revisions(connection: Connection, title: str, through: int, limit: int) -> list[pages.Revision]:
    return browsing.list_revisions(connection, _known_title(connection, title), through, limit)


@reads
def value_history(connection: Connection, title: str) -> list[Reading]:
    return list(history(connection, _known_title(connection, title)))


@reads
def minor_history(connection: Connection, title: str, limit: int | None = None) -> list[MinorChange]:
    """Newest first."""
    return minor_changes_of_page(connection, _known_title(connection, title), limit)


@reads
def reading_with_earlier(connection: Connection, reading_id: int) -> tuple[Reading, Reading | None]:
    reading = browsing.find_reading(connection, reading_id)
    return reading, browsing.reading_before(connection, reading)


@reads
def directive_behind(connection: Connection, reading: Reading) -> Directive | None:
    """As it was then. An older release did not keep that, so only its latest reading is known by today's."""
    if reading.spec or current_readings(connection, [reading.directive])[reading.directive].id != reading.id:
        return reading.spec
    stored = load_directives(connection, [reading.directive])
    return next((each.directive for each in stored if each.state.baseline), None)


@reads
def due_sources(connection: Connection, title: str) -> list[str]:
    """Of the page's own directives. One that is new or edited is due at once."""
    return browsing.due_sources(connection, normalize_title(title), time.time())


@reads
def page_details(connection: Connection, title: str, most_readings: int) -> PageDetails | None:
    title = normalize_title(title)
    if not (revision := pages.current_revisions(connection, [title]).get(title)):
        return None
    rendered = views.render(connection, revision)
    taints = views.taints_shown_on(connection, title, rendered)
    return PageDetails(
        revision,
        rendered,
        taints[::-1],
        browsing.latest_readings(connection, most_readings, title),
        sorted({stored.source for stored in directives_of_page(connection, title)}),
        views.waiting_values(connection, title),
        views.frozen_figures(connection, title, rendered, taints),
    )


def _known_title(connection: Connection, title: str) -> str:
    return pages.current_revision(connection, normalize_title(title)).title
