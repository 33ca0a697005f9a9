"""Pages: the list, one page with its values over time, the evidence for a value, and revisions."""

from fastapi import Request, Response

from taintcrawl.checking.changes.diffs import compare_texts
from taintcrawl.directives.titles import normalize_title
from taintcrawl.services import pages
from taintcrawl.services.ignoring import learned_parts
from taintcrawl.store.pages import Revision
from taintcrawl.ui.web.charts import line_chart
from taintcrawl.ui.web.state import LARGEST_ID, AppState, CurrentState, Id, Search, Through
from taintcrawl.ui.web.views import SCREENFUL, html_router, show
from taintcrawl.web.series import numeric_series
from taintcrawl.web.wikitext import page_html

router = html_router()
_MINOR_SHOWN = 20
_READINGS_CHARTED = 300
_REVISIONS_SHOWN = 10


@router.get("/pages")
def list_pages(request: Request, state: CurrentState, q: Search = "", after: str = "") -> Response:
    found = pages.list_pages(state.database, q.strip(), after, SCREENFUL + 1)
    return show(request, "pages.html", q=q, pages=found[:SCREENFUL], more=len(found) > SCREENFUL)


@router.get("/pages/{title:path}")
def show_page(request: Request, state: CurrentState, title: str) -> Response:
    title = normalize_title(title)
    page = pages.page_details(state.database, title, _READINGS_CHARTED)
    if page is None:
        return show(request, "missing.html", 404, title=title)
    taints, readings = page.taints, page.readings
    return show(
        request,
        "page.html",
        title=title,
        revision=page.revision,
        html=page_html(page.rendered),
        open=[taint for taint in taints if taint.cleared_at is None],
        cleared=[taint for taint in taints if taint.cleared_by is not None][:SCREENFUL],
        readings=readings[:SCREENFUL],
        charts=[(name, line_chart(points, name)) for name, points in numeric_series(readings[::-1])],
        sources=page.sources,
        waiting=page.waiting,
        frozen=page.frozen,
        minor=pages.minor_history(state.database, title, _MINOR_SHOWN),
        learned=learned_parts(state.database, title),
        warnings=_warnings(state, page.revision) if "done" in request.query_params else [],
    )


def _warnings(state: AppState, revision: Revision) -> list[str]:
    return pages.draft_page(state.database, state.config, revision.title, revision.text).warnings[:10]


@router.get("/readings/{reading_id}")
def show_reading(request: Request, state: CurrentState, reading_id: Id) -> Response:
    reading, earlier = pages.reading_with_earlier(state.database, reading_id)
    return show(request, "reading.html", reading=reading, earlier=earlier)


@router.get("/revisions/{title:path}")
def show_revisions(
    request: Request, state: CurrentState, title: str, through: Through = LARGEST_ID
) -> Response:
    title = normalize_title(title)
    found = pages.list_revisions(state.database, title, through, _REVISIONS_SHOWN + 1)
    earlier = [each.text for each in found[1:]] + [""]
    changes = [
        (new, compare_texts(old, new.text))
        for new, old in zip(found[:_REVISIONS_SHOWN], earlier, strict=False)
    ]
    older = found[-1].number if len(found) > _REVISIONS_SHOWN else None
    return show(request, "revisions.html", title=title, changes=changes, older=older)
