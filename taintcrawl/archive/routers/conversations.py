"""Conversations between sites, as pages and in the API."""

from dataclasses import replace
from datetime import datetime
from itertools import accumulate
from typing import Annotated

from fastapi import Query, Request, Response
from markupsafe import Markup

from taintcrawl.archive import conversations
from taintcrawl.archive.conversation_cache import ConversationCache
from taintcrawl.archive.conversations import Conversation, Findings
from taintcrawl.archive.graphml import graphml
from taintcrawl.archive.weblog_archive import WeblogArchive, configured_sites
from taintcrawl.errors import TaintcrawlError
from taintcrawl.ui.web.charts import Point, lane_chart
from taintcrawl.ui.web.jsonapi import DEFAULT_LIMIT, Limit, api_router, link_next
from taintcrawl.ui.web.state import AppState, CurrentState, status_for
from taintcrawl.ui.web.views import html_router, show
from taintcrawl.ui.web.waiting import wait_for

router = html_router()
api = api_router("conversations")
Pair = Annotated[tuple[str, ...], Query(description="Give it twice: both sites must take part.")]
After = Annotated[int, Query(ge=0, description="How many to pass over.")]
_SHOWN, _MOST_DRAWN = 10, 200


def _find(request: Request, state: AppState, pair: tuple[str, ...]) -> Findings:
    def find() -> Findings:
        archive = WeblogArchive(state.database, state.config)
        wait_for(request, state, archive.read_new)
        with state.analyses.take():
            return conversations.find_conversations(archive.posts())

    with state.database.read() as connection:
        conversations.check_pair(pair, configured_sites(connection))
    findings = state.kept(ConversationCache).get(state.database, state.config, find)
    return replace(findings, conversations=conversations.between(findings.conversations, pair))


def _graph(conversation: Conversation) -> Markup:
    nodes = conversation.nodes[:_MOST_DRAWN]
    # By the days that the list shows, and never left of the post that it lists before.
    times = accumulate((datetime.fromisoformat(f"{node.local}Z").timestamp() for node in nodes), max)
    lanes = [
        (node.site, Point(time, place, node.title or node.url, node.url))
        for place, (node, time) in enumerate(zip(nodes, times, strict=True), 1)
    ]
    return lane_chart(
        lanes, [link for link in conversation.links if max(link) < len(nodes)], conversation.title
    )


@router.get("/conversations")
def show_conversations(
    request: Request, state: CurrentState, between: Pair = (), after: After = 0
) -> Response:
    pair = tuple(filter(None, between))
    with state.database.read() as connection:
        sites = list(configured_sites(connection))
    try:
        conversations.check_pair(pair, sites)
    except TaintcrawlError as error:
        nothing: dict[str, object] = {
            "findings": None,
            "shown": [],
            "after": None,
            "pair": (*pair, "", "")[:2],
        }
        return show(request, "conversations.html", status_for(error), sites=sites, error=error, **nothing)
    findings = _find(request, state, pair)
    return show(
        request,
        "conversations.html",
        findings=findings,
        shown=[(each, _graph(each)) for each in findings.conversations[after : after + _SHOWN]],
        most=_MOST_DRAWN,
        sites=sites,
        pair=pair,
        after=after + _SHOWN if len(findings.conversations) > after + _SHOWN else None,
    )


@api.get("/conversations")
def list_conversations(
    request: Request,
    response: Response,
    state: CurrentState,
    between: Pair = (),
    after: After = 0,
    limit: Limit = DEFAULT_LIMIT,
) -> Findings:
    """The threads in which the configured sites answer each other, the liveliest first."""
    findings = _find(request, state, between)
    if len(findings.conversations) > after + limit:
        link_next(request, response, after=after + limit)
    return replace(findings, conversations=findings.conversations[after : after + limit])


@api.get("/conversations.graphml", response_class=Response)
def export_conversations(request: Request, state: CurrentState, between: Pair = ()) -> Response:
    """The same, as one GraphML graph."""
    text = "".join(graphml(_find(request, state, between).conversations))
    headers = {"Content-Disposition": 'attachment; filename="conversations.graphml"'}
    return Response(text, headers=headers, media_type="application/graphml+xml")
