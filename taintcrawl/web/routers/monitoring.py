"""/healthz and /metrics. The figures come from the store, so they cover crawls in other processes."""

from collections.abc import Iterator

from fastapi import HTTPException, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from taintcrawl.checking.model import Cause
from taintcrawl.errors import StoreError
from taintcrawl.services import status
from taintcrawl.ui.web.state import CurrentState
from taintcrawl.ui.web.views import html_router

router = html_router()


class _StoreCollector(Collector):
    def __init__(self, counts: status.Counts) -> None:
        self._counts = counts

    def collect(self) -> Iterator[GaugeMetricFamily]:
        counts = self._counts
        by_cause = GaugeMetricFamily("taintcrawl_open_taints", "Open taints.", labels=["cause"])
        for cause in Cause:
            by_cause.add_metric([cause.value], counts.open_taints.get(cause, 0))
        yield by_cause
        for name, meaning, value in (
            ("pages", "Pages in the store.", counts.pages),
            ("sources", "Sources.", counts.sources),
            ("directives", "Directives.", counts.directives),
            ("failing_directives", "Those whose last check failed.", counts.failing),
            ("overdue_directives", "Those that have missed a whole interval.", counts.overdue),
            ("last_check_timestamp_seconds", "When anything was last checked.", counts.last_check),
            (
                "waiting_notifications",
                "Entries that some endpoint has yet to get.",
                counts.waiting_notifications,
            ),
        ):
            yield GaugeMetricFamily(f"taintcrawl_{name}", meaning, value)


@router.api_route("/healthz", methods=["GET", "HEAD"])
def health(state: CurrentState) -> dict[str, str]:
    try:
        status.require_working(state.database)
    except StoreError:  # anybody may ask here, and the message names the store
        raise HTTPException(503, "the store cannot be used") from None
    return {"status": "ok"}


@router.get("/metrics")
def metrics(state: CurrentState) -> Response:
    return Response(
        generate_latest(_StoreCollector(status.counts(state.database))), media_type=CONTENT_TYPE_LATEST
    )
