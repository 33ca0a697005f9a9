"""The records of the public API. Their fields are also those of the JSON output."""

from dataclasses import dataclass, field
from datetime import UTC, datetime


@dataclass(frozen=True, slots=True)
class CheckResult:
    """What one check of one directive came to."""

    page: str
    source: str
    url: str
    outcome: str
    cause: str | None
    detail: str | None


@dataclass(frozen=True, slots=True)
class Taint:
    """An open request that a person look at a page."""

    id: int
    cause: str
    url: str | None
    detail: str
    opened: str
    held: list[str] | None
    repair: str | None
    repair_values: list[str] | None = field(default=None, kw_only=True)  # that the repair reads


@dataclass(frozen=True, slots=True)
class Page:
    """`text` is the rendered page, and `wikitext` what its author wrote."""

    title: str
    text: str
    values: list[str]
    tainted: bool
    taints: list[Taint]
    wikitext: str
    revision: int
    # The values of directives that have been edited, until they are checked.
    waiting: list[str] = field(default_factory=list, kw_only=True)
    # Each figure that is no longer being updated, and why, unless an open taint says so.
    frozen: list[str] = field(default_factory=list, kw_only=True)


def iso_time(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%SZ}"


def optional_time(seconds: float | None) -> str | None:
    return None if seconds is None else iso_time(seconds)
