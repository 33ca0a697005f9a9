"""The download handler: verified TLS, bounded time and size, and a guard on every socket."""

import errno
import socket
from typing import Any

import aiohttp
from scrapy import Request
from scrapy.http import Response
from yarl import URL

from taintcrawl.checking.model import Cause, CheckFailedError
from taintcrawl.crawling.addresses import refusal
from taintcrawl.crawling.component import Component
from taintcrawl.crawling.context import CrawlContext

_LONGEST_HEADER = 65536
_KEEP_ALIVE_SECONDS = 2


class GuardedHandler(Component):
    lazy = False

    def __init__(self, context: CrawlContext) -> None:
        super().__init__(context)
        self._allowed = context.config.networks()
        self._direct = self._session(socket_factory=self._guarded_socket)
        # The proxy is the operator's own. The address middleware has vetted the host behind it.
        self._proxied = self._session()

    def _session(self, **connector: Any) -> aiohttp.ClientSession:
        config = self.context.config
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(
                limit=0, keepalive_timeout=_KEEP_ALIVE_SECONDS + config.delay, ttl_dns_cache=300, **connector
            ),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            timeout=aiohttp.ClientTimeout(total=config.request_timeout),
            max_line_size=_LONGEST_HEADER,
            max_field_size=_LONGEST_HEADER,
        )

    def _guarded_socket(self, address_info: Any) -> socket.socket:
        """Sees the very address that is about to be connected to, so DNS cannot answer differently later."""
        family, kind, protocol, _, address = address_info
        if reason := refusal(address[0], self._allowed):
            raise OSError(errno.EACCES, reason)
        return socket.socket(family, kind, protocol)

    async def download_request(self, request: Request) -> Response:
        proxy = request.meta.get("proxy")
        try:
            async with (self._proxied if proxy else self._direct).request(
                request.method,
                URL(request.url, encoded=True),
                headers=[
                    (name.decode(), value.decode())
                    for name, values in request.headers.items()
                    for value in values
                ],
                data=request.body or None,
                allow_redirects=False,
                proxy=proxy,
                ssl=request.meta.get("tls") or True,
            ) as answer:
                body = b"" if request.method == "HEAD" else await self._read(answer)
                return Response(request.url, answer.status, answer.raw_headers, body, request=request)
        except TimeoutError:
            seconds = self.context.config.request_timeout
            detail = f"no whole answer within {seconds:g} s (TAINTCRAWL_REQUEST_TIMEOUT)"
            raise CheckFailedError(Cause.UNREACHABLE, detail) from None
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError, ValueError) as error:
            raise _explain(error) from None

    async def _read(self, answer: aiohttp.ClientResponse) -> bytes:
        limit = self.context.config.max_response_bytes
        if (answer.content_length or 0) > limit:
            raise too_large(limit)
        chunks, size = [], 0
        while chunk := await answer.content.readany():
            size += len(chunk)
            if size > limit:
                raise too_large(limit)
            chunks.append(chunk)
        return b"".join(chunks)

    async def close(self) -> None:
        await self._direct.close()
        await self._proxied.close()


def too_large(limit: int) -> CheckFailedError:
    return CheckFailedError(
        Cause.BLOCKED, f"the response is over {limit:,} bytes (TAINTCRAWL_MAX_RESPONSE_BYTES)"
    )


def _explain(error: Exception) -> CheckFailedError:
    match error:
        case aiohttp.ClientConnectorCertificateError():
            detail = f"the TLS certificate is not valid: {error.certificate_error}"
        case aiohttp.ClientConnectorDNSError():
            detail = f"DNS does not know {error.host}: {error.strerror}"
        case aiohttp.ClientConnectorError() if error.errno == errno.EACCES:
            return CheckFailedError(Cause.BLOCKED, f"{error.host}: {error.strerror}")
        case aiohttp.ClientConnectorError():
            detail = f"cannot connect to {error.host}:{error.port}: {error.strerror or error.os_error}"
        case aiohttp.ClientHttpProxyError():  # its own text would show the proxy's password
            detail = f"the proxy answered HTTP {error.status}"
        case aiohttp.ClientResponseError():
            detail = f"the answer is not valid HTTP: {' '.join(error.message.split())[:200]}"
        case aiohttp.ClientPayloadError():
            detail = "the body was cut off"
        case _:
            detail = f"the request failed: {str(error)[:200] or type(error).__name__}"
    return CheckFailedError(Cause.UNREACHABLE, detail)
