"""Which pages use which figures, worked out when a page is saved so that a release need not."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from sqlalchemy import Connection, bindparam, func, select

from taintcrawl.checking.model import Cause
from taintcrawl.checking.verdict import fingerprint
from taintcrawl.directives.calls import called_templates, expand_templates, transcluded_text
from taintcrawl.directives.figure_calls import ALL_KEYS, FigureCall, find_figures, may_show_figures
from taintcrawl.directives.views import View
from taintcrawl.errors import LimitError
from taintcrawl.quoting.quotes import needs_memory
from taintcrawl.store.figure_views import load_named
from taintcrawl.store.pages import all_current_revisions, current_revisions
from taintcrawl.store.schema import directives
from taintcrawl.store.schema_figures import figure_uses as uses
from taintcrawl.store.schema_figures import quotes
from taintcrawl.store.sql import insert_many, rows_among
from taintcrawl.store.taints import StoredTaint, open_taints

IN_PLACE = ""  # for a view, if the figure is written into its page, and so needs no data template
_MOST_ROUNDS = 20
_Use = tuple[str, str, str, str]


def figure_templates(connection: Connection) -> set[str]:
    """The templates that show a figure, by themselves or through another."""
    return set(connection.scalars(select(uses.c.page).where(uses.c.name == "").distinct()))


def templates_for(connection: Connection, texts: Iterable[str]) -> dict[str, str]:
    """The figure templates that these texts need, with their own text."""
    known, found = figure_templates(connection), dict[str, str]()
    while known and (wanted := {title for text in texts for title in called_templates(text)} & known):
        known -= wanted
        more = {title: each.text for title, each in current_revisions(connection, wanted).items()}
        found, texts = found | more, more.values()
    return found


def refresh_uses(connection: Connection, titles: Collection[str], now: float) -> set[str]:
    """After these pages have been saved or removed. A template's callers follow it.

    Returns the pages whose figures may need a quote, or have needed one.
    """
    quoting: set[str] = set()
    for _ in range(_MOST_ROUNDS):
        before, marks = figure_templates(connection), dict[str, str]()
        by_page = calls_by_page(connection, titles, marks)
        quoting.update(title for title, calls in by_page.items() if needs_memory(calls))
        quoting.update(
            row.page for row in rows_among(connection, select(quotes.c.page), quotes.c.page, titles)
        )
        new = {use for title, calls in by_page.items() for use in uses_of(title, calls)}
        # These rows mark the figure templates, and change whenever their callers may show something else.
        changed = _replace_uses(connection, titles, new | {(t, "", "", m) for t, m in marks.items()}, now)
        templates = (before | figure_templates(connection)).intersection(changed)
        if not templates:
            break
        titles = [
            page.title
            for page in all_current_revisions(connection)
            if called_templates(page.text) & templates
        ]
    return quoting


def _replace_uses(connection: Connection, titles: Collection[str], new: set[_Use], now: float) -> set[str]:
    """Returns the pages whose uses have changed."""
    query = select(uses.c.page, uses.c.name, uses.c.key, uses.c.view)
    old: set[_Use] = {tuple(row) for row in rows_among(connection, query, uses.c.page, titles)}
    if gone := [dict(zip("pnkv", use, strict=True)) for use in old - new]:
        same = (column == bindparam(column.name[0]) for column in uses.primary_key)
        connection.execute(uses.delete().where(*same), gone)
    insert_many(connection, uses, [dict(zip(uses.c.keys(), use, strict=False)) for use in new - old])
    flag_faults(connection, {use[1] for use in new - old}, now, {use[0] for use in new - old})
    return {use[0] for use in old ^ new}


def calls_by_page(
    connection: Connection, titles: Iterable[str], marks: dict[str, str] | None = None
) -> dict[str, list[FigureCall]]:
    """With their templates expanded. `marks` is given a fingerprint of each template that has any."""
    texts = {title: each.text for title, each in current_revisions(connection, titles).items()}
    templates, found = templates_for(connection, texts.values()), {}
    for title, text in texts.items():
        if not (templates or may_show_figures(text)):
            continue
        with suppress(LimitError):  # the page says so when it is shown
            is_template = title.startswith("Template:")
            # The markers of a template are kept up to date in it, and are no matter of its callers.
            marked = [call for call in find_figures(text) if call.marker] if is_template else []
            text = expand_templates(transcluded_text(text, title) if is_template else text, templates)
            calls = find_figures(text, title=title)
            found[title] = [*calls, *marked]
            if is_template and calls and marks is not None:
                marks[title] = fingerprint(text)
    return found


def uses_of(title: str, calls: Iterable[FigureCall]) -> Iterator[_Use]:
    for call in (each for each in calls if not each.fault):
        for name, key, _ in call.inputs:
            view = str(call.view) if call.kind == "FIGURE" and not call.marker else IN_PLACE
            if "{{" not in name:
                yield title, name, ALL_KEYS if call.is_open or key is None else key, view


def flag_faults(
    connection: Connection, names: Iterable[str], now: float, pages: Collection[str] | None = None
) -> None:
    """Taint the pages whose FIGURE names an unknown key or no one directive, once for each fault."""
    new: dict[tuple[str, Cause], dict[str, None]] = {}
    for name in sorted(set(names) - {""}):
        query = select(uses.c.page, uses.c.key, uses.c.fault).where(
            uses.c.name == name, uses.c.key != ALL_KEYS
        )
        rows = list(
            connection.execute(query) if pages is None else rows_among(connection, query, uses.c.page, pages)
        )
        if not rows:
            continue
        named = load_named(connection, name, {row.key for row in rows})
        changes = []
        for page, key, reported in rows:
            fault = named.fault(key)
            if (cause := fault.cause if fault else None) != reported:
                changes.append({"p": page, "k": key, "fault": cause and cause.value})
                if fault and cause:
                    new.setdefault((page, cause), {})[fault.detail] = None
        if changes:
            same = uses.c.page == bindparam("p"), uses.c.name == name, uses.c.key == bindparam("k")
            connection.execute(uses.update().where(*same), changes)
    taints = [
        StoredTaint(page, cause, "; ".join(list(each)[:20]), now) for (page, cause), each in new.items()
    ]
    open_taints(connection, taints)


def _flag_removed(connection: Connection, names: Iterable[str], now: float) -> None:
    """One taint for each name that pages still use, though no directive has it any more."""
    for name in sorted(names):
        query = select(func.min(uses.c.page), func.count(uses.c.page.distinct())).where(uses.c.name == name)
        first, count = connection.execute(query).one()
        if count:
            pages = "this page uses" if count == 1 else f"this page and {count - 1:,} more use"
            detail = f"the directive named {name} was removed, but {pages} its figures"
            open_taints(connection, [StoredTaint(first, Cause.MISSING_PARAMETER, detail, now)])


def shows_figures(connection: Connection, title: str) -> bool:
    return connection.scalar(select(uses.c.page).where(uses.c.page == title).limit(1)) is not None


def pages_using(connection: Connection, name: str, keys: Iterable[str]) -> dict[str, list[str]]:
    """By key."""
    query = select(uses.c.key, uses.c.page).where(uses.c.name == name).distinct().order_by(uses.c.page)
    found: dict[str, list[str]] = {}
    for key, page in rows_among(connection, query, uses.c.key, keys):
        found.setdefault(key, []).append(page)
    return found


def views_in_use(connection: Connection, name: str) -> set[View]:
    """Those that a wiki must be able to look up."""
    query = select(uses.c.view).where(uses.c.name == name, uses.c.view != IN_PLACE)
    return set(map(View.parse, connection.scalars(query.distinct())))


def unknown_names(connection: Connection, title: str) -> list[str]:
    """Those that the page's figures use, but no directive has."""
    known = select(directives.c.id).where(directives.c.name == uses.c.name).exists()
    query = select(uses.c.name).where(uses.c.page == title, uses.c.name != "", ~known).distinct()
    return sorted(connection.scalars(query))


def directive_names(connection: Connection, holders: Iterable[str]) -> set[tuple[str, str, str]]:
    """The name, page and key of each named directive in these pages."""
    query = select(directives.c.name, directives.c.holder, directives.c.key).where(
        directives.c.name.is_not(None)
    )
    return {tuple(row) for row in rows_among(connection, query, directives.c.holder, holders)}


def follow_names(connection: Connection, names: set[str], now: float) -> None:
    """After directives with these names have come or gone."""
    used = {row.name for row in rows_among(connection, select(uses.c.name).distinct(), uses.c.name, names)}
    kept = {row.name for row in rows_among(connection, select(directives.c.name), directives.c.name, used)}
    flag_faults(connection, kept, now)
    _flag_removed(connection, used - kept, now)
