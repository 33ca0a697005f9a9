"""Analysis that a request has to wait for. Each request does a share, so none takes long."""

from collections.abc import Callable
from functools import partial

from fastapi import Request

from taintcrawl.analysis.survey import survey
from taintcrawl.web.desk import Desk, UnfinishedError

_PAGE_SECONDS, _API_SECONDS = 3, 20


def wait_for(request: Request, desk: Desk, work: Callable[[float], int]) -> None:
    """`work` runs for so many seconds and says how much is left. A partial answer is never given."""
    with desk.analyses.take():
        left = work(_API_SECONDS if request.url.path.startswith("/api/") else _PAGE_SECONDS)
    if left:
        raise UnfinishedError(f"the analysis has {left:,} to go; each request carries it on")


def wait_for_survey(request: Request, desk: Desk) -> None:
    wait_for(request, desk, partial(survey, desk.database, desk.config))
