"""Reading response headers."""

from email.utils import mktime_tz, parsedate_tz
from functools import lru_cache

from scrapy.http import Response

_YEAR_3000 = 32_503_680_000


def header(response: Response, name: bytes) -> str | None:
    value = response.headers.get(name)
    return value.decode(errors="replace").replace("\0", "") if value else None


def header_values(response: Response, name: bytes) -> tuple[str, ...]:
    """Of a header that may come more than once."""
    return tuple(value.decode(errors="replace") for value in response.headers.getlist(name))


def header_time(response: Response, name: bytes) -> float | None:
    value = header(response, name)
    return _http_time(value) if value else None


def retry_after(response: Response, now: float) -> float | None:
    """The time that Retry-After names, as seconds or as a date (RFC 9110, 10.2.3)."""
    value = (header(response, b"Retry-After") or "").strip()
    if value.isascii() and value.isdigit():
        return now + int(value[:9])
    return _http_time(value) if value else None


@lru_cache(maxsize=256)
def _http_time(value: str) -> float | None:
    try:
        parts = parsedate_tz(value)
        seconds = parts and mktime_tz(parts)
    except (ValueError, OverflowError):
        return None
    # Servers that do not know a date send that of 1970.
    return float(seconds) if seconds and 1 < seconds < _YEAR_3000 else None
