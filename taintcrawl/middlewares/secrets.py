"""Refuses an answer that repeats one of the operator's secrets, before anything can store or show it."""

from scrapy import Request
from scrapy.http import Response

from taintcrawl.downloader.errors import FetchError
from taintcrawl.downloader.headers import header_values
from taintcrawl.downloader.hosts import HostSettings
from taintcrawl.downloader.options import HOST, options_of
from taintcrawl.downloader.secrets import cookie_values, repeats_any
from taintcrawl.failures import Cause

_REFUSAL = "its answer repeats a password, a login's cookie or a secret header from the hosts file"


class SecretsMiddleware:
    """An answer is never altered: without the secret it would be something that the source did not send."""

    def process_response(self, request: Request, response: Response) -> Response:
        host: HostSettings | None = request.meta.get(HOST)
        options = options_of(request)
        # Nothing of a login's own answers is kept, and a form that is refused is often filled in again.
        if host is None or not (host.secrets or host.cookies) or (options and options.is_login):
            return response
        sent = cookie_values(host.cookies or "")
        renewed = (cookie_values(each.partition(";")[0]) for each in header_values(response, b"Set-Cookie"))
        cookies = [*sent.values(), *(each[name] for each in renewed for name in each.keys() & sent.keys())]
        headers = [
            value for name, values in response.headers.items() if name != b"Set-Cookie" for value in values
        ]
        if repeats_any((*host.secrets, *cookies), response.body, *headers):
            raise FetchError(Cause.BLOCKED, _REFUSAL)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        """The error for an answer that is no valid HTTP quotes it."""
        host: HostSettings | None = request.meta.get(HOST)
        secrets = (*host.secrets, *cookie_values(host.cookies or "").values()) if host else ()
        if repeats_any(secrets, str(exception).encode(errors="replace")):
            raise FetchError(Cause.BLOCKED, _REFUSAL) from None
