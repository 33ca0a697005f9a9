"""What is known of a URL, and the cheapest request that can still reveal a change to it."""

import re
import zlib
from enum import Enum, auto

from msgspec import Struct
from msgspec.structs import replace

# How long validators are believed, by the number of GETs that have found them true.
TRUST = tuple(days * 24 * 3600 for days in (1, 2, 4, 7))
MISSES_BEFORE_GIVING_UP = 3
_CODING = re.compile(r"(?:-+(?:gzip|br|deflate|zstd))+$")
_SKEW = 300  # seconds that a server's clock may be ahead of ours


class FailedRequest(Struct, frozen=True):
    """A request that a page's scripts made in vain."""

    url: str  # without its query; of another host, only the origin
    detail: str
    is_transient: bool
    is_refused_here: bool = False  # by robots.txt or another of our guards


class CachedResponse(Struct, frozen=True, omit_defaults=True, gc=False):
    """The latest full answer from one URL. Stored as JSON under these field names."""

    snapshot: str
    content_type: str = ""
    fetched_at: float = 0
    etag: str | None = None
    modified: float | None = None
    date: float | None = None
    refresh: str | None = None  # where its meta refresh leads
    robots_tag: str = ""  # X-Robots-Tag
    sets_cookies: bool = False
    head_misses: int = 0  # HEADs in a row that saved no GET
    head_broken: bool = False  # the last miss was not due to a change
    verified: int = 0  # an index into TRUST
    size: int = 0  # of the body; 0 if it is not known
    encoded_size: int = 0  # its Content-Length, where it came compressed
    variant: int = 0  # stands for the request headers that its Vary names
    logged_in: int = 0  # a checksum of the login's `expect`, if the page showed it
    failed_requests: tuple[FailedRequest, ...] = ()
    has_no_length: bool = False  # it came without a Content-Length


class Plan(Enum):
    GET = auto()
    HEAD = auto()
    CONDITIONAL_GET = auto()


def plan_request(
    known: CachedResponse | None, now: float, *, may_head: bool = True, caught_at: float = 0
) -> Plan:
    """`may_head` is false where a HEAD would leave no request for the GET.

    `caught_at` is when its host was last caught keeping its validators through a change.
    """
    if (
        known is None
        or known.fetched_at < caught_at
        or not 0 <= now - known.fetched_at < TRUST[known.verified]
    ):
        return Plan.GET
    if _has_settled_date(known):
        if may_head and known.head_misses < MISSES_BEFORE_GIVING_UP:
            return Plan.HEAD
    elif known.modified is not None:
        # ETags are often made from the same whole-second timestamp, and then prove no more than it does.
        return Plan.GET
    return Plan.CONDITIONAL_GET if known.etag else Plan.GET


def same_validators(known: CachedResponse, etag: str | None, modified: float | None) -> bool:
    return modified is not None and modified == known.modified and _opaque(etag) == _opaque(known.etag)


def names_other_version(known: CachedResponse, etag: str | None) -> bool:
    """Whether a 304 is about something else than the stored body (RFC 9111, 4.3.4)."""
    # Apache adds the coding to an ETag, and leaves it off a 304.
    ours, theirs = (_CODING.sub("", (_opaque(each) or "").strip('"')) for each in (known.etag, etag))
    return bool(theirs) and theirs != ours


def same_length(known: CachedResponse, length: int, *, is_encoded: bool) -> bool:
    """Whether a HEAD's Content-Length, 0 for none, fits the stored body (RFC 9111, 4.3.5)."""
    stored = known.encoded_size if is_encoded else known.size
    return not (length and stored) or length == stored


def credible_date(known: CachedResponse) -> float | None:
    """Last-Modified, unless it lies in the future: every later release would look older than that."""
    if known.modified is None or known.modified > min(
        known.date or known.fetched_at, known.fetched_at + _SKEW
    ):
        return None
    return known.modified


def validators_mark(known: CachedResponse) -> int:
    """Equal for two answers if asking by the first one's validators would hide the second."""
    is_believed = _has_settled_date(known) or (known.modified is None and known.etag)
    said = (_opaque(known.etag), known.modified, known.variant)
    return zlib.crc32(ascii(said).encode()) + 1 if is_believed else 0


def with_trust(new: CachedResponse, old: CachedResponse | None, caught_at: float) -> CachedResponse:
    """Trust grows with each GET that was due and found the validators true. Bytes alone may differ."""
    if old is None or old.fetched_at < caught_at or not validators_mark(new):
        return new
    was_due = new.fetched_at - old.fetched_at >= TRUST[old.verified]
    return replace(new, verified=min(old.verified + was_due, len(TRUST) - 1))


def with_head_record(new: CachedResponse, old: CachedResponse | None, *, head_missed: bool) -> CachedResponse:
    """Carry over how well HEAD works for a URL, now that a GET has answered."""
    if old is None:
        return new
    could_have_saved = same_validators(old, new.etag, new.modified) and (old.snapshot, old.variant) == (
        new.snapshot,
        new.variant,
    )
    if head_missed:
        return replace(new, head_misses=old.head_misses + 1, head_broken=could_have_saved)
    if could_have_saved and not old.head_broken:
        return new
    return replace(new, head_misses=old.head_misses, head_broken=old.head_broken)


def _has_settled_date(known: CachedResponse) -> bool:
    # HTTP dates count whole seconds, so a fresh one can hide a second edit (RFC 9110, 8.8.2.2).
    return known.modified is not None and (known.date or known.fetched_at) - known.modified >= 1


def _opaque(etag: str | None) -> str | None:
    # Servers weaken the ETag of an answer that they compress, and do not compress a HEAD.
    return etag and etag.removeprefix("W/")
