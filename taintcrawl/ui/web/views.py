"""Templates, and the few helpers that they call."""

import time
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote, urlencode

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from taintcrawl.directives.format import format_directive
from taintcrawl.features import Nav
from taintcrawl.records import iso_time
from taintcrawl.ui.web.diffs import fit_diff
from taintcrawl.ui.web.state import credentials

SCREENFUL = 50
_UNITS = (("year", 365 * 86400), ("day", 86400), ("hour", 3600), ("minute", 60))


def html_router() -> APIRouter:
    return APIRouter(include_in_schema=False)


def make_templates(packages: Sequence[str], nav: Sequence[Nav]) -> Environment:
    templates = Environment(
        loader=ChoiceLoader([PackageLoader(f"taintcrawl.{package}") for package in packages]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.globals.update(nav=nav, link=link, page_path=page_path, fit_diff=fit_diff, number_in=number_in)
    templates.filters.update(
        when=when, iso=iso_time, counted=counted, outside=outside, directive=format_directive
    )
    return templates


def render(request: Request, template: str, **values: Any) -> str:
    templates: Environment = request.app.state.templates
    signed_in = (
        (credentials(request.headers)[0] or "token") if request.app.state.shared.config.token else None
    )
    return templates.get_template(template).render(request=request, signed_in=signed_in, **values)


def show(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    return HTMLResponse(render(request, template, **values), status)


def go_to(path: str, **query: object) -> RedirectResponse:
    return RedirectResponse(link(path, **query), 303)


def link(path: str, **query: object) -> str:
    given = {name: value for name, value in query.items() if value not in (None, "")}
    return f"{path}?{urlencode(given)}" if given else path


def number_in(request: Request, name: str) -> int:
    """A count that a redirect has passed on, or 0."""
    given = request.query_params.get(name, "")
    return int(given) if given.isascii() and given.isdecimal() and len(given) < 13 else 0


def page_path(title: str, section: str = "pages") -> str:
    return f"/{section}/{quote(title.replace(' ', '_'), safe='/:')}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def outside(url: str) -> Markup:
    """A link to a source. Anything but a web address stays text."""
    if not url.startswith(("http://", "https://")):
        return Markup.escape(url)
    return Markup('<a class="url" href="{0}" rel="noreferrer">{0}</a>').format(url)


def when(seconds: float | None) -> Markup:
    if seconds is None:
        return Markup("never")
    ago = time.time() - seconds
    span = next((counted(round(abs(ago) / size), unit) for unit, size in _UNITS if abs(ago) >= size), None)
    words = "just now" if span is None else f"{span} ago" if ago > 0 else f"in {span}"
    return Markup('<time datetime="{0}" title="{0}">{1}</time>').format(iso_time(seconds), words)
