"""Datasets: the list, one as a table, and one key with its history and evidence."""

import heapq
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from typing import Annotated, Any, Literal

from fastapi import Query, Request, Response

from taintcrawl.checking.state import Hop
from taintcrawl.errors import NotFoundError, TaintcrawlError
from taintcrawl.figures.model import Figure
from taintcrawl.figures.releases import Entry
from taintcrawl.quantities.numbers import relative_change
from taintcrawl.services import datasets
from taintcrawl.store.figures import Past
from taintcrawl.ui.web.charts import Point, line_chart, sparkline
from taintcrawl.ui.web.state import CurrentState, Form, Reviewer, Search
from taintcrawl.ui.web.views import SCREENFUL, go_to, html_router, link, show
from taintcrawl.web.picking import read_hop
from taintcrawl.web.routers.snapshots import confined
from taintcrawl.web.snapshot import figure_html

router = html_router()
Count = Annotated[int, Query(ge=0, le=10**9)]
Order = Literal["key", "label", "old", "value", "period", "change"]


def _step(entry: Entry) -> tuple[Figure | None, Figure | None]:
    """The old figure and the new one, which is the held one where there is any."""
    return (
        (entry.figure, entry.hold.figure)
        if entry.hold and entry.hold.figure
        else (entry.replaced, entry.figure)
    )


def _size(figure: Figure | None) -> tuple[Decimal, str]:
    return (Decimal(figure.number or 0), figure.text) if figure else (Decimal(0), "")


def _change(entry: Entry) -> Decimal | None:
    old, new = _step(entry)
    return relative_change(old.number, new.number) if old and new and old.number and new.number else None


_ORDERS: dict[Order, Callable[[Entry], Any]] = {
    "key": lambda _: 0,
    "label": lambda entry: entry.label.casefold(),
    "old": lambda entry: _size(_step(entry)[0]),
    "value": lambda entry: _size(_step(entry)[1]),
    "period": lambda entry: entry.figure.period_end if entry.figure else "",
    "change": lambda entry: _change(entry) or 0,
}


@router.get("/datasets")
def list_datasets(request: Request, state: CurrentState) -> Response:
    return show(request, "datasets.html", datasets=datasets.list_datasets(state.database))


@router.get("/datasets/{name}")
def show_dataset(
    request: Request,
    state: CurrentState,
    name: str,
    q: Search = "",
    sort: Order = "key",
    down: bool = False,
    held: bool = False,
    skip: Count = 0,
) -> Response:
    overview, named = datasets.open_dataset(state.database, name)
    words = q.casefold().split()
    found = [
        (key, entry)
        for key, entry in named.entries.items()
        if (entry.hold or not held) and all(word in f"{key} {entry.label}".casefold() for word in words)
    ]
    first = heapq.nlargest if down else heapq.nsmallest
    rows = first(skip + SCREENFUL, found, key=lambda row: (_ORDERS[sort](row[1]), row[0]))[skip:]
    history = datasets.history_of(state.database, name, [key for key, _ in rows])
    return show(
        request,
        "dataset.html",
        overview=overview,
        named=named,
        rows=[
            (key, entry, *_step(entry), _change(entry), sparkline(_points(history.get(key, ())), key))
            for key, entry in rows
        ],
        count=len(found),
        chosen={"q": q, "sort": sort, "down": 1 if down else None, "held": 1 if held else None},
        skip=skip,
        following=skip + SCREENFUL if skip + SCREENFUL < len(found) else None,
    )


@router.post("/datasets/{name}/accept")
def accept(state: CurrentState, name: str, form: Form, by: Reviewer) -> Response:
    keys = None if "all" in form else form.getlist("key")
    if keys == []:
        raise TaintcrawlError("select the keys to accept")
    done = datasets.accept_keys(state.database, name, keys, by, seen=form.number("seen"))
    place = {field: form.text(field) for field in ("q", "sort", "down", "held", "skip")}
    news = {"published": done.published, "kept": done.kept or None, "settled": done.settled or None}
    return go_to(f"/datasets/{name}", **place, **news)


@router.get("/datasets/{name}/figure")
def show_figure(request: Request, state: CurrentState, name: str, key: Search) -> Response:
    details = datasets.key_details(state.database, name, key)
    points = _points([past for past, _ in details.history], link(f"/datasets/{name}/figure", key=key))
    chart = line_chart(points, key) if len(points) > 1 else None
    return show(request, "figure.html", name=name, key=key, details=details, chart=chart)


@router.get("/datasets/{name}/snapshot")
def show_snapshot(request: Request, state: CurrentState, name: str, key: Search, release: Count) -> Response:
    details = datasets.key_details(state.database, name, key)
    known = [(past.figure, origin) for past, origin in details.history]
    if (hold := details.entry.hold) and hold.figure:
        known.append((hold.figure, details.dataset.origins[hold.figure.release]))
    found = next((each for each in known if each[0].release == release), None)
    if found is None:
        raise NotFoundError(f"release {release} of {name} has no figure for {key!r}")
    figure, origin = found
    hop = Hop(origin.url, origin.snapshot, origin.content_type)
    return confined(
        request,
        "snapshot.html",
        lambda: read_hop(state, state.database, hop, figure_html, origin.file, figure),
    )


def _points(history: Sequence[Past], path: str = "") -> list[Point]:
    """One for each period, as last revised. Figures with no period stand where they were published."""
    by_time = {}
    for past in history:
        figure = past.figure
        if figure.number:
            start = figure.period_start and datetime.fromisoformat(figure.period_start).replace(tzinfo=UTC)
            time = start.timestamp() if start else past.published_at
            label = f"{figure.text} {figure.period}".strip()
            by_time[time] = Point(time, float(figure.number), label, f"{path}#release-{figure.release}")
    return [by_time[time] for time in sorted(by_time)]
