"""Why a request gave no document."""

import re
import time
from html import unescape
from http.client import responses
from typing import Self

from scrapy.exceptions import DownloadFailedError, IgnoreRequest
from scrapy.http import Response
from w3lib.encoding import html_to_unicode

from taintcrawl.checking.model import Cause, CheckFailedError
from taintcrawl.documents.urls import host_of
from taintcrawl.downloader.headers import header, retry_after
from taintcrawl.downloader.hosts import HostSettings

_CAUSES = {401: Cause.BLOCKED, 403: Cause.BLOCKED, 451: Cause.BLOCKED, 404: Cause.GONE, 410: Cause.GONE}
_LONGEST_REFUSAL, _LONGEST_EXPLANATION = 4000, 300  # in bytes of the body, and characters of its text
_MARKUP = re.compile(r"<(script|style|title)\b.*?</\1>|<[^<>]*>", re.DOTALL | re.IGNORECASE)


class FetchError(CheckFailedError):
    """`url` is set where the fault lies elsewhere than at the URL that was last asked for."""

    def __init__(
        self,
        cause: Cause,
        detail: str,
        *,
        url: str | None = None,
        status: int | None = None,
        retry_at: float | None = None,
    ) -> None:
        super().__init__(cause, detail)
        self.url = url
        self.status = status
        self.retry_at = retry_at

    def __str__(self) -> str:
        return self.detail

    def at(self, url: str | None) -> Self:
        """A copy for one of the requests that share it, with no traceback to hold on to a body."""
        copy = type(self).__new__(type(self), *self.args)
        vars(copy).update(vars(self), url=self.url or url)
        return copy


class NoAnswerError(FetchError, DownloadFailedError):
    """The connection failed. A project's own retry middleware knows this kind."""

    def __init__(self, detail: str) -> None:
        super().__init__(Cause.UNREACHABLE, detail)


class DisallowedError(FetchError, IgnoreRequest):
    def __init__(self) -> None:
        super().__init__(Cause.BLOCKED, "robots.txt disallows it")


class TooManyRedirectsError(FetchError):
    def __init__(self, limit: int, start: str) -> None:
        super().__init__(Cause.BLOCKED, f"more than {limit} redirects (TAINTCRAWL_MAX_REDIRECTS)", url=start)


class OutOfScopeError(FetchError):
    def __init__(self, target: str) -> None:
        super().__init__(Cause.BLOCKED, "it redirects out of the site", url=target)


class StoppedError(IgnoreRequest):
    """The crawl was asked to stop, so the work was given up. It says nothing about the source."""


def post_refused(url: str, what: str = "a POST") -> FetchError:
    return FetchError(Cause.BLOCKED, f"{what} needs {host_of(url)} to be listed in TAINTCRAWL_ALLOW_POST")


def as_fetch_error(error: BaseException) -> FetchError:
    """Whatever ended a request. A project's own middleware may raise anything."""
    if isinstance(error, FetchError):
        return error
    if isinstance(error, CheckFailedError):
        return FetchError(error.cause, error.detail)
    return FetchError(Cause.UNREACHABLE, f"a Scrapy component ended the request: {error!r:.200}")


def document_error(response: Response, host: HostSettings | None = None) -> FetchError | None:
    """Why an answer is no document, or None."""
    if host and host.withheld and response.status in (401, 403):
        detail = f"{status_error(response)}; the hosts file's secrets were not sent, as {host.withheld}"
        return FetchError(Cause.BLOCKED, detail, status=response.status)
    if response.status not in (200, 203):
        return status_error(response)
    if not response.body or response.body.isspace():
        return FetchError(Cause.UNREACHABLE, "the body is empty")
    return None


def status_error(response: Response) -> FetchError:
    status = response.status
    cause, detail = _CAUSES.get(status), f"HTTP {status} {responses.get(status, '')}".rstrip()
    if 400 <= status < 500 and cause is not Cause.GONE and (words := _explanation(response, detail)):
        detail += f": {words}"
    retry_at = None if cause else retry_after(response, time.time())
    return FetchError(cause or Cause.UNREACHABLE, detail, status=status, retry_at=retry_at)


def _explanation(response: Response, status_line: str) -> str:
    """What a short refusal says, unless that is no more than its status and a server's name."""
    if len(response.body) > _LONGEST_REFUSAL:
        return ""
    text = html_to_unicode(header(response, b"Content-Type"), response.body)[1]
    text = " ".join(unescape(_MARKUP.sub(" ", text)).split())
    own = set(re.findall(r"[^\W\d]{2,}", text.lower())) - set(status_line.lower().split())
    return text if len(own) > 2 and len(text) <= _LONGEST_EXPLANATION and text.isprintable() else ""
