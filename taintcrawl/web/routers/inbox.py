"""The inbox: open taints, filters, and deciding on many at once."""

import time
from functools import partial

from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from taintcrawl.errors import TaintcrawlError
from taintcrawl.services import choices, review, status
from taintcrawl.ui.web.state import LARGEST_ID, AppState, CurrentState, Form, Id, Reviewer, Through
from taintcrawl.ui.web.views import SCREENFUL, html_router, show
from taintcrawl.ui.web.waiting import wait_for
from taintcrawl.web import actions
from taintcrawl.web.inbox_place import CurrentPlace, Place, Sort, place_in, selection_in

router = html_router()


def prepare_sort(request: Request, state: AppState, sort: Sort) -> None:
    if sort == "size":
        wait_for(request, state, partial(review.measure_changes, state.database, state.config))


@router.get("/")
def show_inbox(request: Request, state: CurrentState, place: CurrentPlace) -> Response:
    prepare_sort(request, state, place.sort)
    found = review.open_inbox(
        state.database, place.chosen, place.through, SCREENFUL + 1, by_size=place.sort == "size"
    )
    counts, groups = found.counts, found.groups
    return show(
        request,
        "inbox.html",
        place=place,
        counts=counts,
        total=counts.get(place.cause, 0) if place.cause else sum(counts.values()),
        groups=groups[:SCREENFUL],
        older=groups[-1].newest.id if len(groups) > SCREENFUL else None,
        seen=found.seen,
        frozen=found.frozen,
        tags=found.tags,
        has_pages=found.has_pages,
        lacks_checker=status.lacks_checker(state.database, time.time()),
    )


@router.get("/groups/{taint_id}")
def show_group(
    request: Request,
    state: CurrentState,
    taint_id: Id,
    place: CurrentPlace,
    members_through: Through = LARGEST_ID,
) -> Response:
    newest = review.get_taint(state.database, taint_id)
    members, seen = review.list_group(state.database, newest, place.chosen, members_through, SCREENFUL + 1)
    older = members[-1].id if len(members) > SCREENFUL else None
    return show(
        request, "group.html", place=place, newest=newest, members=members[:SCREENFUL], seen=seen, older=older
    )


@router.post("/clear")
def clear(state: CurrentState, form: Form, by: Reviewer) -> Response:
    place, selection = place_in(form), selection_in(form)
    done = review.clear_selection(state.database, selection, by)
    if not (done.count or done.overtaken > 1) and len(asked := [*selection.ids, *selection.groups]) == 1:
        return back_to(place, f"/taints/{asked[0]}", late=1)
    return back_to(
        place,
        cleared=done.count,
        left=done.left or None,
        overtaken=done.overtaken or None,
        at=repr(done.at) if done.count else None,
    )


@router.post("/accept")
def accept(state: CurrentState, form: Form, by: Reviewer) -> Response:
    done = review.accept_selection(state.database, selection_in(form), by)
    return back_to(place_in(form), accepted=done.count, left=done.left or None, kept=done.kept or None)


@router.post("/repair")
def repair(state: CurrentState, form: Form, by: Reviewer) -> Response:
    done, sources = review.repair_selection(state.database, state.config, selection_in(form), by)
    actions.check_if_free(state, sorted(sources))
    return back_to(place_in(form), repaired=done.count, left=done.left or None)


@router.post("/undo")
def undo(state: CurrentState, form: Form, by: Reviewer) -> Response:
    try:
        at = float(form.text("at"))
    except ValueError:
        raise TaintcrawlError("at must be a time") from None
    return back_to(place_in(form), reopened=choices.undo_clearing(state.database, by, at))


def back_to(place: Place, path: str = "/", **news: object) -> Response:
    return RedirectResponse(place.link(path, **news), 303)
