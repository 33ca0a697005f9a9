"""The Python API."""

import os
from collections.abc import Iterable
from typing import Any, Self

from taintcrawl.config import Config
from taintcrawl.errors import TaintcrawlError
from taintcrawl.records import CheckResult, Page
from taintcrawl.services import pages, review
from taintcrawl.services.pages import current_user
from taintcrawl.store.database import Database


def open_store(location: str | os.PathLike[str] | None = None, **settings: object) -> "Store":
    """Open a store, creating it if need be. Settings go by their full names: `TAINTCRAWL_DELAY=2`."""
    if unknown := settings.keys() - Config().as_settings().keys():
        raise TaintcrawlError(f"there is no setting {min(unknown)}")
    if location is not None:
        settings["TAINTCRAWL_STORE"] = os.fspath(location)
    config = Config.load(settings)
    return Store(Database.open(config.store), config)


class Store:
    """A page store. Make one with `open_store`."""

    def __init__(self, database: Database, config: Config) -> None:
        self._database = database
        self._config = config

    def put(self, title: str, text: str, *, author: str | None = None) -> int:
        """Save a page and return its revision. A malformed directive raises DirectiveError."""
        return pages.save_page(self._database, self._config, title, text, author or current_user()).revision

    def page(self, title: str) -> Page:
        return pages.view_page(self._database, title)

    def titles(self) -> list[str]:
        return pages.all_titles(self._database)

    def remove(self, title: str, *, author: str | None = None) -> None:
        """Delete a page with its directives."""
        pages.remove_page(self._database, title, author or current_user())

    def check(
        self, sources: Iterable[str] = (), *, due: bool = False, force: bool = False
    ) -> list[CheckResult]:
        """Check every source, or those given by name or URL. Blocks until all are done."""
        from taintcrawl.services.check import check_sources

        results: list[CheckResult] = []
        names = [sources] if isinstance(sources, str) else list(sources)
        check_sources(self._database, self._config, names, due=due, force=force, on_results=results.extend)
        return results

    def clear(
        self, title: str, *, taint: int | None = None, accept: bool = False, by: str | None = None
    ) -> int:
        """Clear a page's taints, or one of them, and return how many. `accept` writes their held values."""
        return review.clear_page(self._database, title, by or current_user(), taint=taint, accept=accept)

    def dataset(self, name: str) -> list[dict[str, Any]]:
        """A record for each key, as `pandas.DataFrame` takes them. `number` is a float, or None."""
        from taintcrawl.services.datasets import figure_records, open_dataset

        records = figure_records(open_dataset(self._database, name)[1])
        return [{**each, "number": each["number"] and float(each["number"])} for each in records]

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
