"""Minor changes, learned parts, and "ignore this part"."""

from fastapi import Request, Response

from taintcrawl.checking.verdict import fingerprint
from taintcrawl.directives.titles import normalize_title
from taintcrawl.errors import EditConflictError
from taintcrawl.services import changes, choices, ignoring, review
from taintcrawl.ui.web.state import CurrentState, Form, Id, Reviewer
from taintcrawl.ui.web.views import go_to, html_router, page_path, show
from taintcrawl.web.inbox_place import CurrentPlace, onward, place_in, selection_in

router = html_router()


@router.get("/ignore/{taint_id}/{hop}/{passage}")
def preview(
    request: Request,
    state: CurrentState,
    taint_id: Id,
    hop: int,
    passage: int,
    place: CurrentPlace,
    only: int | None = None,
) -> Response:
    with state.workers.take():
        proposal = ignoring.propose_ignore(state.database, state.config, taint_id, hop, passage, only)
    found = choices.choices_for(state.database, taint_id, place.chosen)
    return show(
        request,
        "ignore.html",
        proposal=proposal,
        taint=proposal.taint,
        mark=_mark(proposal),
        place=place,
        choices=found,
    )


@router.post("/ignore/{taint_id}/{hop}/{passage}")
def ignore(
    state: CurrentState,
    taint_id: Id,
    hop: int,
    passage: int,
    form: Form,
    by: Reviewer,
    only: int | None = None,
) -> Response:
    with state.workers.take():
        proposal = ignoring.propose_ignore(state.database, state.config, taint_id, hop, passage, only)
    if form.text("mark") != _mark(proposal):
        raise EditConflictError("the diff has changed since you looked; open the taint again")
    place = place_in(form)
    if "group" in form:
        group = review.open_among(state.database, selection_in(form))
        with state.workers.take():
            count = ignoring.ignore_alike(
                state.database, state.config, proposal, group, (hop, passage, only), by
            )
        return go_to("/", **place.fields(), ignored=count, left=len(group) - count or None)
    ignoring.add_ignore(state.database, state.config, proposal, by)
    if proposal.settles:
        return onward(form, proposal.taint.page, done="ignored")
    return go_to(f"/taints/{taint_id}", **place.fields(), done="ignored")


@router.post("/unlearn")
def unlearn(state: CurrentState, form: Form) -> Response:
    title = normalize_title(form.text("title"))
    ignoring.unlearn(state.database, title, form.text("part"))
    return go_to(page_path(title))


@router.get("/minor/{change_id}")
def show_minor(request: Request, state: CurrentState, change_id: Id) -> Response:
    with state.workers.take():
        minor, diffs = changes.minor_change(state.database, state.config, change_id)
    return show(request, "minor.html", minor=minor, diffs=diffs)


def _mark(proposal: ignoring.Proposal) -> str:
    return fingerprint(proposal.ignores, proposal.settles)
