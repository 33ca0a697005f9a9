"""/healthz and /metrics. The figures come from the store, so they cover crawls in other processes."""

import time
from collections.abc import Iterator

from fastapi import Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import Connection, func, select

from taintcrawl.checking.model import Cause
from taintcrawl.store import inbox, outbox, schema
from taintcrawl.store.browsing import count_rows
from taintcrawl.store.sources import is_failing, is_overdue, sources_where
from taintcrawl.web.desk import AtDesk
from taintcrawl.web.views import html_router

router = html_router()


class _StoreCollector(Collector):
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def collect(self) -> Iterator[GaugeMetricFamily]:
        connection = self._connection
        counts = inbox.count_by_cause(connection, inbox.Filter())
        by_cause = GaugeMetricFamily("taintcrawl_open_taints", "Open taints.", labels=["cause"])
        for cause in Cause:
            by_cause.add_metric([cause.value], counts.get(cause, 0))
        yield by_cause
        last_check = connection.scalar(select(func.max(schema.directives.c.checked_at)))
        for name, meaning, value in (
            ("pages", "Pages in the store.", count_rows(connection, schema.pages)),
            ("sources", "Sources.", count_rows(connection, schema.sources)),
            ("directives", "Directives.", count_rows(connection, schema.directives)),
            (
                "failing_directives",
                "Those whose last check failed.",
                sources_where(connection, is_failing(), 0)[0],
            ),
            (
                "overdue_directives",
                "Those that have missed a whole interval.",
                sources_where(connection, is_overdue(time.time()), 0)[0],
            ),
            ("last_check_timestamp_seconds", "When anything was last checked.", last_check or 0),
            (
                "waiting_notifications",
                "Entries that some endpoint has yet to get.",
                outbox.waiting(connection),
            ),
        ):
            yield GaugeMetricFamily(f"taintcrawl_{name}", meaning, value)


@router.api_route("/healthz", methods=["GET", "HEAD"])
def health(desk: AtDesk) -> dict[str, str]:
    with desk.database.read() as connection:
        count_rows(connection, schema.store_format)
    return {"status": "ok"}


@router.get("/metrics")
def metrics(desk: AtDesk) -> Response:
    with desk.database.read() as connection:
        return Response(generate_latest(_StoreCollector(connection)), media_type=CONTENT_TYPE_LATEST)
