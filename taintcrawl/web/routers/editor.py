"""Editing a page, with a live trial of the directive under the cursor."""

from fastapi import Request, Response

from taintcrawl.checking.changes.diffs import compare_texts
from taintcrawl.directives.titles import normalize_title
from taintcrawl.errors import EditConflictError, TaintcrawlError
from taintcrawl.services import pages
from taintcrawl.ui.web.state import AppState, CurrentState, Form, Reviewer, status_for
from taintcrawl.ui.web.views import go_to, html_router, page_path, show
from taintcrawl.web import actions
from taintcrawl.web.inbox_place import CurrentPlace

router = html_router()
_CHECKED_ON_SAVE = 20  # sources; the rest are left to the next crawl


@router.get("/edit")
def start_page(title: str) -> Response:
    return go_to(page_path(normalize_title(title), "edit"))


@router.get("/edit/{title:path}")
def edit(request: Request, state: CurrentState, title: str) -> Response:
    title = normalize_title(title)
    pages.refuse_if_kept_elsewhere(state.database, title)
    page = pages.find_revision(state.database, title)
    return show(
        request,
        "editor.html",
        title=title,
        text=page.text if page else "",
        based_on=page.number if page else 0,
    )


@router.post("/edit/{title:path}")
def save(
    request: Request, state: CurrentState, title: str, form: Form, by: Reviewer, place: CurrentPlace
) -> Response:
    """Whatever goes wrong, the editor comes back with what was typed."""
    title, text, based_on = normalize_title(title), form.text("text"), form.number("based_on")
    try:
        pages.refuse_if_kept_elsewhere(state.database, title)
        pages.save_page(state.database, state.config, title, text, by, based_on)
    except EditConflictError:
        return _conflict(request, state, title, text, based_on)
    except TaintcrawlError as error:
        return show(
            request, "editor.html", status_for(error), title=title, text=text, based_on=based_on, error=error
        )
    actions.check_if_free(state, pages.due_sources(state.database, title)[:_CHECKED_ON_SAVE])
    return go_to("/" if place.fields() else page_path(title), **place.fields(), done="saved")


@router.post("/delete/{title:path}")
def delete(request: Request, state: CurrentState, title: str, form: Form, by: Reviewer) -> Response:
    title, based_on = normalize_title(title), form.number("based_on")
    pages.refuse_if_kept_elsewhere(state.database, title)
    try:
        pages.remove_page(state.database, title, by, based_on)
    except EditConflictError:
        return _conflict(request, state, title, form.text("text"), based_on)
    return go_to("/pages", done="deleted")


def _conflict(request: Request, state: AppState, title: str, text: str, based_on: int) -> Response:
    theirs = pages.find_revision(state.database, title)
    base = pages.list_revisions(state.database, title, based_on, 1) if theirs else []
    return show(
        request,
        "editor.html",
        409,
        title=title,
        text=text,
        based_on=theirs.number if theirs else 0,
        theirs=theirs,
        their_changes=compare_texts(base[0].text if base else "", theirs.text if theirs else ""),
    )


@router.post("/try")
def try_at_cursor(request: Request, state: CurrentState, form: Form) -> Response:
    """While a person types (`live`), only the source that they last tried is fetched: never half a URL."""
    draft = pages.draft_page(state.database, state.config, form.text("title"), form.text("text"))
    found, warnings = draft.found, draft.warnings
    cursor = form.number("cursor")
    nearest = min(found, key=lambda each: max(each.start - cursor, cursor - each.end), default=None)
    faults = [each.error for each in found if each.error]
    directive, seen = nearest and nearest.directive, None
    if directive and "live" in form and not (faults or warnings) and directive.key() == form.text("shown"):
        return Response(status_code=204)
    if directive and ("live" not in form or directive.src == form.text("source")):
        seen = actions.try_directive(state, directive)
    return show(
        request, "trial.html", faults=faults[:10], warnings=warnings[:10], directive=directive, seen=seen
    )
