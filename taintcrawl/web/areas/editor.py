"""Editing a page, with a live trial of the directive under the cursor."""

from fastapi import Request, Response

from taintcrawl.checking.diffs import compare_texts
from taintcrawl.directives.titles import normalize_title
from taintcrawl.errors import EditConflictError, TaintcrawlError
from taintcrawl.store.browsing import list_revisions
from taintcrawl.store.editing import draft_page
from taintcrawl.store.pages import current_revisions
from taintcrawl.web import actions
from taintcrawl.web.desk import AtDesk, Desk, Form, Reviewer, status_for
from taintcrawl.web.views import go_to, html_router, page_path, show

router = html_router()


@router.get("/edit")
def start_page(title: str) -> Response:
    return go_to(page_path(normalize_title(title), "edit"))


@router.get("/edit/{title:path}")
def edit(request: Request, desk: AtDesk, title: str) -> Response:
    title = normalize_title(title)
    with desk.database.read() as connection:
        page = current_revisions(connection, [title]).get(title)
    return show(
        request,
        "editor.html",
        title=title,
        text=page.text if page else "",
        based_on=page.number if page else 0,
    )


@router.post("/edit/{title:path}")
def save(request: Request, desk: AtDesk, title: str, form: Form, by: Reviewer) -> Response:
    """Whatever goes wrong, the editor comes back with what was typed."""
    title, text, based_on = normalize_title(title), form.text("text"), form.number("based_on")
    try:
        actions.save_page(desk, title, text, by, based_on)
    except EditConflictError:
        return _conflict(request, desk, title, text, based_on)
    except TaintcrawlError as error:
        return show(
            request, "editor.html", status_for(error), title=title, text=text, based_on=based_on, error=error
        )
    return go_to(page_path(title), done="saved")


def _conflict(request: Request, desk: Desk, title: str, text: str, based_on: int) -> Response:
    with desk.database.read() as connection:
        theirs = current_revisions(connection, [title]).get(title)
        base = list_revisions(connection, title, based_on, 1)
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
def try_at_cursor(request: Request, desk: AtDesk, form: Form) -> Response:
    """While a person types (`live`), only the source that they last tried is fetched: never half a URL."""
    found = draft_page(form.text("title"), form.text("text"), desk.config).found
    cursor = form.number("cursor")
    nearest = min(found, key=lambda each: max(each.start - cursor, cursor - each.end), default=None)
    faults = [each.error for each in found if each.error]
    directive, seen = nearest and nearest.directive, None
    if directive and "live" in form and not faults and directive.key() == form.text("shown"):
        return Response(status_code=204)
    if directive and ("live" not in form or directive.src == form.text("source")):
        seen = actions.try_directive(desk, directive)
    return show(request, "trial.html", faults=faults[:10], directive=directive, seen=seen)
