"""Figures that are no longer being updated, although no open taint says so."""

from collections.abc import Collection, Iterator

from sqlalchemy import ColumnElement, Connection, func, select, union

from taintcrawl.checking.state import StoredDirective
from taintcrawl.checking.verdict import FAILURES_BEFORE_TAINT
from taintcrawl.store.schema import directives, taints
from taintcrawl.store.schema_figures import figure_uses, figures, quotes
from taintcrawl.store.sql import rows_among
from taintcrawl.store.stored_directives import load_directives
from taintcrawl.store.taints import IS_OPEN

_MOST_READ = 5000  # failing directives, so that an outage does not slow the inbox


def frozen_directives(
    connection: Connection, title: str, readers: Collection[int], reported: Collection[int | None]
) -> Iterator[str]:
    """Of a page's own, and of the `readers` of the figures that it shows. `reported` have an open taint."""
    failing = select(directives.c.id, directives.c.problem).where(directives.c.problem.is_not(None))
    rows = [*connection.execute(failing.where(directives.c.page == title))]
    problems = {
        row.id: row.problem for row in (*rows, *rows_among(connection, failing, directives.c.id, readers))
    }
    for stored in sorted(
        load_directives(connection, problems.keys() - set(reported)), key=lambda each: each.id
    ):
        if _is_lasting(stored):
            yield f"{_describe(stored)}: {problems[stored.id]}"


def _is_lasting(stored: StoredDirective) -> bool:
    return bool(stored.state.findings) or stored.state.failures >= FAILURES_BEFORE_TAINT


def _describe(stored: StoredDirective) -> str:
    directive, values = stored.directive, stored.state.values
    if directive.key_column:
        return f"the dataset {directive.name}"
    return ", ".join(values.items)[:80] if values else f"what it takes from {directive.src}"


def frozen_pages(connection: Connection, limit: int) -> tuple[int, list[str]]:
    """How many pages have such a figure, and the first few."""

    def is_unreported(*conditions: ColumnElement[bool]) -> ColumnElement[bool]:
        return ~select(taints.c.id).where(IS_OPEN, *conditions).exists()

    broken = directives.c.problem.is_not(None), is_unreported(taints.c.directive == directives.c.id)
    candidates = load_directives(
        connection, connection.scalars(select(directives.c.id).where(*broken).limit(_MOST_READ))
    )
    same_key = (figure_uses.c.name == figures.c.dataset) & (figure_uses.c.key == figures.c.key)
    is_listed = func.coalesce(taints.c.matter, taints.c.id) == figures.c.matter
    others = union(
        select(figure_uses.c.page)
        .join(figures, same_key)
        .where(figures.c.matter.is_not(None), is_unreported(is_listed)),
        select(quotes.c.page).where(quotes.c.is_told, is_unreported(taints.c.page == quotes.c.page)),
    )
    titles = {each.page for each in candidates if _is_lasting(each)}.union(connection.scalars(others))
    return len(titles), sorted(titles)[:limit]
