"""Sources: their health, and checking one now."""

import time
from typing import Literal

from fastapi import Request, Response

from taintcrawl.store.browsing import list_some_sources
from taintcrawl.store.sources import find_source
from taintcrawl.store.sql import storable
from taintcrawl.web import actions
from taintcrawl.web.desk import AtDesk, Desk, Search
from taintcrawl.web.views import SCREENFUL, html_router, show

router = html_router()
Health = Literal["", "failing", "overdue"]


def known_source(desk: Desk, name: str) -> str:
    with desk.database.read() as connection:
        return find_source(connection, storable(name))


@router.get("/sources")
def list_sources(
    request: Request, desk: AtDesk, q: Search = "", health: Health = "", after: str = ""
) -> Response:
    with desk.database.read() as connection:
        found = list_some_sources(connection, q.strip(), health, after, SCREENFUL + 1, time.time())
    return show(
        request, "sources.html", q=q, health=health, sources=found[:SCREENFUL], more=len(found) > SCREENFUL
    )


@router.post("/sources/{name}/check")
def check(request: Request, desk: AtDesk, name: str) -> Response:
    results = actions.check_now(desk, [known_source(desk, name)])
    results.sort(key=lambda result: (result.outcome == "unchanged", result.page))
    return show(request, "checked.html", name=name, results=results[: 4 * SCREENFUL], total=len(results))
