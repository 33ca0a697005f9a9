"""One taint: its evidence, and what can be done about it."""

from collections.abc import Sequence
from dataclasses import dataclass

from fastapi import Request, Response

from taintcrawl.errors import EditElsewhereError, TaintcrawlError
from taintcrawl.services import choices, review
from taintcrawl.services.changes import HopChange
from taintcrawl.store.taints import StoredTaint
from taintcrawl.ui.web.state import AppState, CurrentState, Fields, Form, Id, Reviewer, status_for
from taintcrawl.ui.web.views import go_to, html_router, show
from taintcrawl.web import actions
from taintcrawl.web.inbox_place import CurrentPlace, Place, onward, place_in

router = html_router()


@dataclass(frozen=True, slots=True)
class ChainStep:
    url: str
    took: str | None  # the label of the link that was followed
    change: HopChange | None
    is_at_fault: bool
    sides: tuple[str, ...]  # which of "before" and "after" have a snapshot


def chain_of(taint: StoredTaint, changes: Sequence[HopChange]) -> list[ChainStep]:
    evidence, by_hop = taint.evidence, {change.hop: change for change in changes}
    steps = [
        ChainStep(
            hop.url,
            hop.followed.link.label if hop.followed else None,
            by_hop.get(index),
            index == evidence.hop,
            ("before", "after") if index < len(evidence.before.hops) and index in by_hop else ("after",),
        )
        for index, hop in enumerate(evidence.after.hops)
    ]
    if taint.url and evidence.hop is not None and evidence.hop >= len(steps):
        sides = ("before",) if len(steps) < len(evidence.before.hops) else ()
        steps.append(ChainStep(taint.url, None, None, True, sides))
    return steps


@router.get("/taints/{taint_id}")
def show_taint(request: Request, state: CurrentState, taint_id: Id, place: CurrentPlace) -> Response:
    return _show(request, state, taint_id, place)


@router.post("/taints/{taint_id}/accept")
def accept(request: Request, state: CurrentState, taint_id: Id, form: Form, by: Reviewer) -> Response:
    try:
        done = review.accept_taint(state.database, taint_id, by)
    except TaintcrawlError as error:
        return _refused(request, state, taint_id, form, error)
    title = review.get_taint(state.database, taint_id).page
    return onward(form, title, done="accepted" if done.count else None, kept=done.kept or None)


@router.post("/taints/{taint_id}/repair")
def repair(request: Request, state: CurrentState, taint_id: Id, form: Form, by: Reviewer) -> Response:
    try:
        review.apply_repair(state.database, state.config, taint_id, by, form.number("based_on"))
    except TaintcrawlError as error:
        return _refused(request, state, taint_id, form, error)
    taint = review.get_taint(state.database, taint_id)
    actions.check_if_free(state, [taint.source] if taint.source else [])
    is_held = review.has_open_taint(state.database, taint.directive)
    return onward(form, taint.page, done="repaired-but-held" if is_held else "repaired")


@router.post("/taints/{taint_id}/reopen")
def reopen(request: Request, state: CurrentState, taint_id: Id, form: Form, by: Reviewer) -> Response:
    try:
        choices.reopen_taints(state.database, [taint_id], by)
    except TaintcrawlError as error:
        return _refused(request, state, taint_id, form, error)
    return go_to(place_in(form).link(f"/taints/{taint_id}"))


def _refused(
    request: Request, state: AppState, taint_id: int, form: Fields, error: TaintcrawlError
) -> Response:
    if isinstance(error, EditElsewhereError):
        raise error  # its own page has the link
    return _show(
        request, state, taint_id, place_in(form), status_for(error), error=f"Nothing was changed: {error}"
    )


def _show(
    request: Request, state: AppState, taint_id: int, place: Place, status: int = 200, **values: str
) -> Response:
    found = choices.choices_for(state.database, taint_id, place.chosen)
    taint, changes = found.taint, actions.changes_of(state, found.taint)
    return show(
        request,
        "taint.html",
        status,
        taint=taint,
        choices=found,
        place=place,
        chain=chain_of(taint, changes),
        move=actions.move_of(state, taint),
        steps=review.steps_of(state.database, taint),
        reopenings=review.reopenings_of(state.database, taint_id),
        step_diffs={step.taint: step.passages for change in changes for step in change.steps},
        **values,
    )
