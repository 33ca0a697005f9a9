"""The API for sources, and for dry runs against them."""

import time
from dataclasses import dataclass
from typing import Any

from fastapi import Request, Response
from pydantic import Field

from taintcrawl.directives.format import format_directive, format_selector
from taintcrawl.directives.model import Directive
from taintcrawl.directives.options import read_source
from taintcrawl.directives.scan import parse_directive, parse_with_warnings
from taintcrawl.records import CheckResult, optional_time
from taintcrawl.services import sources
from taintcrawl.services.trial import trial_record
from taintcrawl.ui.web.jsonapi import DEFAULT_LIMIT, Body, Limit, api_router, link_next
from taintcrawl.ui.web.state import CurrentState, Search
from taintcrawl.web import actions, picking
from taintcrawl.web.clicks import typed_value
from taintcrawl.web.routers.sources import Health

router = api_router("sources")


@dataclass(frozen=True, slots=True)
class ListedSource:
    name: str
    url: str
    health: str
    problem: str | None
    checked: str | None
    due: str | None


class Trying(Body):
    directive: str


class Suggesting(Body):
    url: str
    follows: list[str] = Field([], description="Selectors for the links that lead to the value.")
    value: str = Field(max_length=10_000)
    browser: bool = False


@router.get("/sources")
def list_sources(
    request: Request,
    response: Response,
    state: CurrentState,
    q: Search = "",
    health: Health = "",
    after: str = "",
    limit: Limit = DEFAULT_LIMIT,
) -> list[ListedSource]:
    """The sources, by name. Health is `healthy`, `unchecked`, `overdue` or `failing`."""
    found = sources.list_some_sources(state.database, q, health, after, limit + 1, time.time())
    if len(found) > limit:
        link_next(request, response, after=found[limit - 1][0].name)
    return [
        ListedSource(
            each.name,
            each.url,
            health,
            each.problem,
            optional_time(each.checked_at),
            optional_time(each.due_at),
        )
        for each, health in found[:limit]
    ]


@router.post("/sources/{name}/check")
def check_source(state: CurrentState, name: str) -> list[CheckResult]:
    """Check a source now, and answer when that is done."""
    return actions.check_now(state, [sources.find_source(state.database, name)])


@router.post("/try")
def try_directive(state: CurrentState, body: Trying) -> dict[str, Any]:
    """The same as `taintcrawl try --json`."""
    directive, warnings = parse_with_warnings(body.directive, max_follows=state.config.max_follows)
    return {
        **trial_record(actions.try_directive(state, directive)),
        **({"warnings": warnings} if warnings else {}),
    }


@router.post("/suggest")
def suggest(state: CurrentState, body: Suggesting) -> list[dict[str, str]]:
    """Directives that read a value, each checked against the page, best first."""
    chain = Directive(read_source(body.url), follows=tuple(body.follows), browser=body.browser)
    chain = parse_directive(
        format_directive(chain), max_follows=state.config.max_follows
    )  # checks the follows
    _, suggestions = picking.read_pick(
        state, picking.fetch_pick(state, chain), typed_value, chain, body.value
    )
    found = (each.directive for each in suggestions)
    return [{"selector": format_selector(each), "directive": format_directive(each)} for each in found]
