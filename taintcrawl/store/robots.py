"""Cached robots.txt files."""

from collections.abc import Mapping

from sqlalchemy import Connection, select

from taintcrawl.store.schema import robots
from taintcrawl.store.sql import upsert

LIFETIME = 24 * 3600  # RFC 9309, 2.4


def load_robots(connection: Connection, origin: str, now: float) -> bytes | None:
    fresh = robots.c.fetched_at.between(now - LIFETIME, now)
    body: bytes | None = connection.scalar(select(robots.c.body).where(robots.c.origin == origin, fresh))
    return body


def save_robots(connection: Connection, bodies: Mapping[str, bytes], now: float) -> None:
    rows = [{"origin": origin, "body": body, "fetched_at": now} for origin, body in bodies.items()]
    upsert(connection, robots, rows)
