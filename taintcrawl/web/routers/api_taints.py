"""The API for taints."""

from dataclasses import asdict, dataclass

from fastapi import Request, Response

from taintcrawl.records import Taint, iso_time, optional_time
from taintcrawl.services import choices, review
from taintcrawl.services.changes import HopChange
from taintcrawl.store.taints import StoredTaint
from taintcrawl.store.views import view_taint
from taintcrawl.ui.web.jsonapi import DEFAULT_LIMIT, Limit, Number, Signed, api_router, link_next
from taintcrawl.ui.web.state import LARGEST_ID, CurrentState, Id, Reviewer, Search, Through
from taintcrawl.web import actions
from taintcrawl.web.inbox_place import Sort, read_filter
from taintcrawl.web.routers.inbox import prepare_sort

router = api_router("taints")


@dataclass(frozen=True, slots=True)
class ListedTaint(Taint):
    page: str
    source: str | None
    snapshot: str | None


@dataclass(frozen=True, slots=True)
class TaintEvidence(ListedTaint):
    cleared: str | None
    cleared_by: str | None
    old: list[str] | None
    hops: list[str]
    hop: int | None
    changes: list[HopChange]
    likely_address: str | None
    superseded_by: int | None
    decision: str | None
    reopenings: list[dict[str, str]]  # cleared_by, cleared, reopened_by and reopened


class Clearing(Signed):
    ids: list[Number]


class Repairing(Signed):
    based_on: Number | None = None


def _listed(taint: StoredTaint) -> ListedTaint:
    return ListedTaint(
        **asdict(view_taint(taint)), page=taint.page, source=taint.source, snapshot=taint.snapshot
    )


@router.get("/taints")
def list_taints(
    request: Request,
    response: Response,
    state: CurrentState,
    cause: str = "",
    q: Search = "",
    tag: Search = "",
    through: Through = LARGEST_ID,
    limit: Limit = DEFAULT_LIMIT,
    sort: Sort = "newest",
) -> list[ListedTaint]:
    """The open taints, newest first, or with `sort=size` those with the most changed words first."""
    chosen = read_filter(cause, q, tag)
    prepare_sort(request, state, sort)
    found = review.list_open(state.database, chosen, through, limit + 1, by_size=sort == "size")
    if len(found) > limit:
        link_next(request, response, through=found.pop().id)
    return list(map(_listed, found))


@router.get("/taints/{id}")
def read_taint(state: CurrentState, id: Id) -> TaintEvidence:
    """A taint, open or cleared, with its chain and its word-level changes. Hops count from 0."""
    taint = review.get_taint(state.database, id)
    old, moved = taint.evidence.before.values, actions.move_of(state, taint).match
    return TaintEvidence(
        **asdict(_listed(taint)),
        cleared=optional_time(taint.cleared_at),
        cleared_by=taint.cleared_by,
        old=list(old.items) if old else None,
        hops=[hop.url for hop in taint.evidence.after.hops],
        hop=taint.evidence.hop,
        changes=actions.changes_of(state, taint),
        likely_address=moved.url if moved else None,
        superseded_by=taint.superseded_by,
        decision=taint.decision,
        reopenings=[
            {
                "cleared_by": it.cleared_by,
                "cleared": iso_time(it.cleared_at),
                "reopened_by": it.reopened_by,
                "reopened": iso_time(it.reopened_at),
            }
            for it in review.reopenings_of(state.database, id)
        ],
    )


@router.post("/taints/clear")
def clear(state: CurrentState, body: Clearing, by: Reviewer) -> dict[str, int]:
    """Clear exactly these. `cleared` counts those that were open."""
    return {"cleared": review.clear_taints(state.database, body.ids, body.by or by)}


@router.post("/taints/{id}/reopen")
def reopen(state: CurrentState, id: Id, by: Reviewer, body: Signed | None = None) -> dict[str, int]:
    """Undo clearing it."""
    return {"reopened": choices.reopen_taints(state.database, [id], (body and body.by) or by)}


@router.post("/taints/{id}/accept")
def accept(state: CurrentState, id: Id, by: Reviewer, body: Signed | None = None) -> dict[str, int]:
    """Write the held values, and clear the taint."""
    review.accept_taint(state.database, id, (body and body.by) or by)
    return {"cleared": 1}


@router.post("/taints/{id}/repair")
def repair(state: CurrentState, id: Id, by: Reviewer, body: Repairing | None = None) -> dict[str, str | int]:
    """Write the proposed repair into the page that holds the directive, and clear the taint."""
    page = review.apply_repair(
        state.database, state.config, id, (body and body.by) or by, body.based_on if body else None
    )
    return {"title": page.title, "revision": page.number}
