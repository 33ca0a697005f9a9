"""Fetched documents, rebuilt as harmless HTML and served with an opaque origin that can load nothing."""

import secrets
from collections.abc import Callable
from typing import Literal

from fastapi import Request, Response
from fastapi.responses import HTMLResponse
from markupsafe import Markup

from taintcrawl.checking.state import Hop
from taintcrawl.errors import NotFoundError, TaintcrawlError
from taintcrawl.services import pages, review
from taintcrawl.ui.web.state import CurrentState, Id, status_for
from taintcrawl.ui.web.views import html_router, render
from taintcrawl.web.clicks import clickable_html
from taintcrawl.web.picking import read_hop, read_pick
from taintcrawl.web.snapshot import harmless_html

router = html_router()


@router.get("/watch/{name}/snapshot")
def of_pick(request: Request, state: CurrentState, name: str) -> Response:
    def read() -> str:
        pick = state.picks.get(name)
        return read_pick(state, pick, clickable_html, pick.chain.file)

    return confined(request, "snapshot_picker.html", read)


@router.get("/readings/{reading_id}/snapshot")
def of_reading(request: Request, state: CurrentState, reading_id: Id) -> Response:
    reading, _ = pages.reading_with_earlier(state.database, reading_id)
    hop, read = Hop(reading.url, reading.snapshot, reading.content_type), reading.extraction
    directive = pages.directive_behind(state.database, reading)
    return confined(
        request,
        "snapshot.html",
        lambda: read_hop(
            state, state.database, hop, harmless_html, read.items, read.cell, directive, read.file
        ),
    )


@router.get("/taints/{taint_id}/{side}/{index}")
def of_taint(
    request: Request, state: CurrentState, taint_id: Id, side: Literal["before", "after"], index: Id
) -> Response:
    evidence = review.get_taint(state.database, taint_id).evidence
    seen = evidence.before if side == "before" else evidence.after
    hops = seen.hops
    read = seen.values if index == len(hops) - 1 else None
    marked = (read.items, read.cell, evidence.directive, read.file) if read else ()
    if index >= len(hops):
        raise NotFoundError(f"taint {taint_id} has no such snapshot")
    return confined(
        request,
        "snapshot.html",
        lambda: read_hop(state, state.database, hops[index], harmless_html, *marked),
    )


def confined(request: Request, template: str, read: Callable[[], str]) -> Response:
    try:
        status, body = 200, Markup(read())
    except TaintcrawlError as error:  # answered here, as the ordinary error page may not be framed
        status, body = status_for(error), Markup("<p>It cannot be shown: {}</p>").format(error)
    nonce = secrets.token_urlsafe(16)
    policy = (
        f"sandbox allow-scripts; default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
    )
    page = render(request, template, body=body, nonce=nonce)
    return HTMLResponse(page.encode(errors="replace"), status, {"Content-Security-Policy": policy})
