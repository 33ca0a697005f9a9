"""Add a watch: give a URL, click through to the value, and get the directive."""

from fastapi import Request, Response

from taintcrawl.directives.model import Directive
from taintcrawl.directives.options import read_source
from taintcrawl.directives.scan import parse_directive
from taintcrawl.directives.titles import normalize_title
from taintcrawl.errors import TaintcrawlError
from taintcrawl.services import pages, sources
from taintcrawl.ui.web.state import CurrentState, Form, Reviewer, status_for
from taintcrawl.ui.web.views import go_to, html_router, page_path, show
from taintcrawl.web import actions, picking
from taintcrawl.web.clicks import Click

router = html_router()


@router.get("/watch")
def ask_for_url(request: Request) -> Response:
    return show(request, "watch.html", url="")


@router.post("/watch")
def fetch(request: Request, state: CurrentState, form: Form) -> Response:
    url = form.text("url").strip()
    try:
        chain = Directive(read_source(url if "://" in url else f"https://{url}"), browser="browser" in form)
        return go_to(f"/watch/{state.picks.add(picking.fetch_pick(state, chain))}")
    except TaintcrawlError as error:
        return show(request, "watch.html", status_for(error), url=url, browser="browser" in form, error=error)


@router.get("/watch/{name}")
def show_picker(request: Request, state: CurrentState, name: str) -> Response:
    return show(request, "picker.html", name=name, pick=state.picks.get(name))


@router.post("/watch/{name}/follow")
def follow(request: Request, state: CurrentState, name: str, form: Form) -> Response:
    pick = state.picks.get(name)
    try:
        return go_to(f"/watch/{state.picks.add(picking.follow_click(state, pick, form.number('element')))}")
    except TaintcrawlError as error:
        return show(request, "picker.html", status_for(error), name=name, pick=pick, error=error)


@router.post("/watch/{name}/value")
def choose_value(request: Request, state: CurrentState, name: str, form: Form) -> Response:
    asked: Click | str = form.text("text")
    if "element" in form:
        asked = Click(form.number("element"), form.text("text"), form.number("ink") if "ink" in form else 0)
    return show(request, "choices.html", choices=picking.choices_for(state, state.picks.get(name), asked))


@router.post("/watch/{name}/save")
def save(request: Request, state: CurrentState, name: str, form: Form, by: Reviewer) -> Response:
    """Add the directive at the end of a page, new or old, and check it. An error keeps the form."""
    pick, choices = state.picks.get(name), None
    try:
        if (typed := " ".join(form.text("text").split())) not in ("", form.text("found")):
            # A value that has been typed, but not looked for, is still what its author wants.
            directive = _only_place(choices := picking.choices_for(state, pick, typed))
        else:
            directive = parse_directive(form.text("directive"), max_follows=state.config.max_follows)
            choices = picking.Choices(form.text("found"), {"": [directive]}) if directive.extracting else None
        title = normalize_title(form.text("title"))
        is_added = pages.add_directive(state.database, state.config, title, directive, by)
    except TaintcrawlError as error:
        kept = {"name": name, "pick": pick, "error": error, "form": form, "choices": choices}
        return show(request, "picker.html", status_for(error), **kept)
    actions.check_if_free(state, [sources.find_source(state.database, directive.src)])
    return go_to(page_path(title), done="watched" if is_added else "watched-before")


def _only_place(choices: picking.Choices) -> Directive:
    value, places = repr(choices.value[:100]), list(choices.places.values())
    if not places:
        raise TaintcrawlError(f"the page does not show {value}: click the value, or empty that field")
    if len(places) > 1:
        raise TaintcrawlError(f"{value} stands in several places: choose one")
    return places[0][0]
