"""The Python API."""

import getpass
import os
import time
from collections.abc import Iterable
from typing import Self

from taintcrawl.config import Config
from taintcrawl.directives.titles import normalize_title
from taintcrawl.errors import NotFoundError, TaintcrawlError
from taintcrawl.records import CheckResult, Page
from taintcrawl.store import editing, pages, taints
from taintcrawl.store.database import Database
from taintcrawl.store.views import view_page


def open_store(location: str | os.PathLike[str] | None = None, **settings: object) -> "Store":
    """Open a store, creating it if need be. Settings go by their full names: `TAINTCRAWL_DELAY=2`."""
    if unknown := settings.keys() - Config().as_settings().keys():
        raise TaintcrawlError(f"there is no setting {min(unknown)}")
    if location is not None:
        settings["TAINTCRAWL_STORE"] = os.fspath(location)
    config = Config.load(settings)
    return Store(Database.open(config.store), config)


def current_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container may run as a user with no name
        return f"uid {os.getuid()}"


class Store:
    """A page store. Make one with `open_store`."""

    def __init__(self, database: Database, config: Config) -> None:
        self._database = database
        self._config = config

    def put(self, title: str, text: str, *, author: str | None = None) -> int:
        """Save a page and return its revision. A malformed directive raises DirectiveError."""
        draft = editing.draft_page(title, text, self._config)
        with self._database.write() as connection:
            return editing.put_page(connection, draft, author or current_user(), time.time())

    def page(self, title: str) -> Page:
        with self._database.read() as connection:
            return view_page(connection, normalize_title(title))

    def titles(self) -> list[str]:
        with self._database.read() as connection:
            return list(pages.all_titles(connection))

    def remove(self, title: str, *, author: str | None = None) -> None:
        """Delete a page with its directives."""
        with self._database.write() as connection:
            editing.remove_page(connection, normalize_title(title), author or current_user(), time.time())

    def check(
        self, sources: Iterable[str] = (), *, due: bool = False, force: bool = False
    ) -> list[CheckResult]:
        """Check every source, or those given by name or URL. Blocks until all are done."""
        from taintcrawl.spiders.many import check_sources

        results: list[CheckResult] = []
        names = [sources] if isinstance(sources, str) else list(sources)
        check_sources(self._database, self._config, names, due=due, force=force, on_results=results.extend)
        return results

    def clear(
        self, title: str, *, taint: int | None = None, accept: bool = False, by: str | None = None
    ) -> int:
        """Clear a page's taints, or one of them, and return how many. `accept` writes their held values."""
        title, by, now = normalize_title(title), by or current_user(), time.time()
        with self._database.write() as connection:
            pages.current_revision(connection, title)
            chosen = [each for each in taints.taints_of_page(connection, title) if taint in (None, each.id)]
            if taint is not None and not chosen:
                raise NotFoundError(f"{title} has no taint {taint}")
            still_open = [each for each in chosen if each.cleared_at is None]
            if accept:
                taints.accept_held(connection, still_open, by, now)
            return taints.clear_taints(connection, [each.id for each in still_open], by, now)

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
