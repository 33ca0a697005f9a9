"""The API for datasets."""

import io
from typing import Any, Literal

from fastapi import Response
from fastapi.responses import JSONResponse
from pydantic import Field

from taintcrawl.services import datasets
from taintcrawl.services.export import write_csv
from taintcrawl.ui.web.jsonapi import Number, Signed, api_router
from taintcrawl.ui.web.state import CurrentState, Reviewer, Search

router = api_router("datasets")


class Accepting(Signed):
    keys: list[str] | None = Field(description="null stands for every key that the open taint lists.")
    seen: Number | None = Field(None, description="The dataset's `releases` when it was reviewed.")


@router.get("/datasets")
def list_datasets(state: CurrentState) -> list[datasets.Overview]:
    """The same as `taintcrawl dataset list --json`."""
    return datasets.list_datasets(state.database)


@router.get("/datasets/{name}")
def export_dataset(state: CurrentState, name: str, format: Literal["json", "csv"] = "json") -> Response:
    """Every key with its figure and evidence, as in `taintcrawl dataset export`."""
    records = datasets.figure_records(datasets.open_dataset(state.database, name)[1])
    if format == "json":
        return JSONResponse(list(records))
    write_csv(records, text := io.StringIO(newline=""))
    return Response(text.getvalue(), media_type="text/csv", headers={"Content-Disposition": "attachment"})


@router.get("/datasets/{name}/history")
def read_key_history(state: CurrentState, name: str, key: Search) -> list[dict[str, Any]]:
    """The same as `taintcrawl dataset history --json`."""
    return list(datasets.history_records(datasets.key_details(state.database, name, key)))


@router.post("/datasets/{name}/accept")
def accept_keys(state: CurrentState, name: str, body: Accepting, by: Reviewer) -> dict[str, int]:
    """Publish held figures. With `seen`, a later release gives 409."""
    done = datasets.accept_keys(state.database, name, body.keys, body.by or by, seen=body.seen)
    return {"published": done.published}
