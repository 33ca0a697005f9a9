"""Add a watch: give a URL, click through to the value, and get the directive."""

from contextlib import suppress

from fastapi import Request, Response

from taintcrawl.directives.model import Directive
from taintcrawl.directives.options import read_source
from taintcrawl.directives.scan import parse_directive
from taintcrawl.directives.titles import normalize_title
from taintcrawl.errors import TaintcrawlError
from taintcrawl.store.pages import current_revisions
from taintcrawl.store.sources import find_source
from taintcrawl.web import actions, picking
from taintcrawl.web.desk import AtDesk, BusyError, Form, Reviewer, status_for
from taintcrawl.web.views import go_to, html_router, page_path, show

router = html_router()


@router.get("/watch")
def ask_for_url(request: Request) -> Response:
    return show(request, "watch.html", url="")


@router.post("/watch")
def fetch(request: Request, desk: AtDesk, form: Form) -> Response:
    url = form.text("url").strip()
    try:
        chain = Directive(read_source(url if "://" in url else f"https://{url}"), browser="browser" in form)
        return go_to(f"/watch/{desk.picks.add(picking.fetch_pick(desk, chain))}")
    except TaintcrawlError as error:
        return show(request, "watch.html", status_for(error), url=url, error=error)


@router.get("/watch/{name}")
def show_picker(request: Request, desk: AtDesk, name: str) -> Response:
    return show(request, "picker.html", name=name, pick=desk.picks.get(name))


@router.post("/watch/{name}/follow")
def follow(request: Request, desk: AtDesk, name: str, form: Form) -> Response:
    pick = desk.picks.get(name)
    try:
        return go_to(f"/watch/{desk.picks.add(picking.follow_click(desk, pick, form.number('element')))}")
    except TaintcrawlError as error:
        return show(request, "picker.html", status_for(error), name=name, pick=pick, error=error)


@router.post("/watch/{name}/value")
def choose_value(request: Request, desk: AtDesk, name: str, form: Form) -> Response:
    element = form.number("element") if "element" in form else None
    value, directives = picking.directives_for(desk, desk.picks.get(name), element, form.text("text"))
    return show(request, "choices.html", value=value, directives=directives)


@router.post("/watch/{name}/save")
def save(desk: AtDesk, form: Form, by: Reviewer) -> Response:
    """Add the directive at the end of a page, new or old, and check it."""
    title, written = normalize_title(form.text("title")), form.text("directive")
    directive = parse_directive(written, max_follows=desk.config.max_follows)
    with desk.database.read() as connection:
        page = current_revisions(connection, [title]).get(title)
    before = page.text.rstrip() + "\n\n" if page else ""
    if written not in before:
        actions.save_page(desk, title, f"{before}{written}\n", by, page.number if page else 0)
    with desk.database.read() as connection:
        source = find_source(connection, directive.src)
    with suppress(BusyError):  # it is due, so the next crawl takes it
        actions.check_now(desk, [source])
    return go_to(page_path(title), done="watched")
