"""From clicks to a directive: fetch a chain, follow a link, read a value."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from taintcrawl.checking.model import CheckFailedError
from taintcrawl.checking.state import Hop
from taintcrawl.directives.model import Directive
from taintcrawl.errors import LimitError, TaintcrawlError
from taintcrawl.services.scratch import store_holding, take_body
from taintcrawl.services.trial import fetch_page
from taintcrawl.steps.model import Step
from taintcrawl.store.database import Database
from taintcrawl.store.offline import with_sandbox
from taintcrawl.ui.web.picks import Pick
from taintcrawl.ui.web.state import AppState
from taintcrawl.web.clicks import Click, clicked_value, step_for, typed_value

T = TypeVar("T")


class Choices(NamedTuple):
    value: str
    places: dict[str, list[Directive]]  # by what stands round the value there; the sturdiest first


def fetch_pick(state: AppState, chain: Directive) -> Pick:
    """The whole chain is run each time, which proves its follows against the live site."""
    if len(chain.follows) > state.config.max_follows:
        raise LimitError(
            f"a directive has at most {state.config.max_follows} follows (TAINTCRAWL_MAX_FOLLOWS)"
        )
    with state.crawls.take(), Database.scratch() as scratch:
        hop = fetch_page(scratch, state.config, chain)
        return Pick(chain, hop, take_body(scratch, hop.snapshot))


def follow_click(state: AppState, pick: Pick, element: int) -> Pick:
    file, selector = read_pick(state, pick, step_for, pick.chain.file, element)
    if file:
        return replace(pick, chain=replace(pick.chain, file=file))
    if selector is None:
        raise TaintcrawlError("no selector takes that link and no other; choose another link")
    return fetch_pick(state, pick.chain.with_chain([*pick.chain.chain, Step("follow", selector)]))


def choices_for(state: AppState, pick: Pick, asked: Click | str) -> Choices:
    """For a click, or for a value that was typed."""
    value, found = read_pick(
        state, pick, typed_value if isinstance(asked, str) else clicked_value, pick.chain, asked
    )
    places: dict[str, list[Directive]] = {}
    for each in found:
        places.setdefault(each.context, []).append(each.directive)
    return Choices(value, places)


def read_pick(state: AppState, pick: Pick, function: Callable[..., T], *arguments: Any) -> T:
    with store_holding(pick.hop.snapshot, pick.body) as scratch:
        return read_hop(state, scratch, pick.hop, function, *arguments)


def read_hop(state: AppState, database: Database, hop: Hop, function: Callable[..., T], *arguments: Any) -> T:
    try:
        with state.workers.take():
            return with_sandbox(
                database, state.config, lambda sandbox: sandbox.run(function, [hop], *arguments)
            )
    except CheckFailedError as error:
        raise TaintcrawlError(f"{hop.url}: {error.detail}") from None
