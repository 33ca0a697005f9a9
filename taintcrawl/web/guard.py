"""What every request must pass: the Host header, the token, the origin of a write, and its size."""

import hmac
import ipaddress
import socket
from html import escape
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from taintcrawl.config import Config
from taintcrawl.ui.web.state import credentials

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",  # under no-referrer, our own forms would send Origin: null
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}
_CHALLENGE = {"WWW-Authenticate": 'Basic realm="Your name, and the token as the password", charset="UTF-8"'}
# A browser forgets a password only when it is refused, so signing out has the next request refused.
_SIGNED_OUT, _COOKIE = "taintcrawl-signed-out", "Path=/; HttpOnly; SameSite=Strict"
# The style sheet is behind the token too.
_REFUSED = """<!doctype html><html lang="en"><title>Refused · taintcrawl</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<main><h1>taintcrawl</h1><p role="alert">{}</p><p><a href="">Try again</a></main>"""
_SIGN_IN = (
    "You are not signed in. Give your own name, which is recorded with your decisions. "
    "The password is the token that this site's operator has set in TAINTCRAWL_TOKEN."
)
_ENCODED_BYTES_PER_BYTE = 6  # a line break in a form is %0D%0A

Refusal = tuple[int, str]


class Guard:
    def __init__(self, app: ASGIApp, config: Config, host: str) -> None:
        self._app = app
        self._token = config.token.encode(errors="replace")
        self._most_bytes = config.max_page_bytes * _ENCODED_BYTES_PER_BYTE + 65536
        base = urlsplit(config.base_url.lower())
        self._names = {"localhost", host.lower(), base.hostname}
        if config.token:
            self._names.add(socket.gethostname().lower())
        # A proxy may rewrite Host. The default address, though, may belong to some other program.
        self._public_origin = (
            f"{base.scheme}://{base.netloc}" if config.base_url != Config().base_url else None
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        app = self._app
        refusal = self._refuse(scope, Headers(scope=scope))
        if not refusal and (scope["method"], scope["path"]) == ("POST", "/sign-out"):
            app = RedirectResponse("/", 303, {"Set-Cookie": f"{_SIGNED_OUT}=1; {_COOKIE}; Max-Age=60"})
        elif refusal:
            status, detail = refusal
            challenge = (
                _CHALLENGE | {"Set-Cookie": f"{_SIGNED_OUT}=; {_COOKIE}; Max-Age=0"}
                if status == 401
                else None
            )
            if "text/html" in Headers(scope=scope).get("accept", "") and not scope["path"].startswith(
                "/api/"
            ):
                app = HTMLResponse(
                    _REFUSED.format(escape(_SIGN_IN if challenge else detail)), status, challenge
                )
            else:
                app = JSONResponse({"detail": detail}, status, challenge)
        await app(scope, receive, send_with_headers)

    def _refuse(self, scope: Scope, headers: Headers) -> Refusal | None:
        if not self._is_our_host(headers.get("host", "")):
            return 400, "this Host is not served; name the public address in TAINTCRAWL_BASE_URL"
        if (
            self._token
            and scope["path"] != "/healthz"
            and (
                f"{_SIGNED_OUT}=1" in headers.get("cookie", "")
                or not hmac.compare_digest(credentials(headers)[1], self._token)
            )
        ):
            return 401, "give TAINTCRAWL_TOKEN as the password, or as a Bearer token"
        if scope["method"] in ("GET", "HEAD"):
            return None
        return self._refuse_foreign(scope, headers) or self._refuse_large(headers)

    def _is_our_host(self, header: str) -> bool:
        """A page that points its own name at us (DNS rebinding) still sends that name."""
        try:
            name = urlsplit(f"//{header}").hostname or ""
            return name in self._names or ipaddress.ip_address(name).is_loopback or bool(self._token)
        except ValueError:
            return False

    def _refuse_foreign(self, scope: Scope, headers: Headers) -> Refusal | None:
        origin, host = headers.get("origin", "").lower(), headers["host"].lower()
        is_ours = origin in (f"http://{host}", f"https://{host}", self._public_origin)
        if (origin and not is_ours) or headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
            return 403, "a write from another site is refused"
        if is_ours:
            return None
        if not scope["path"].startswith("/api/"):
            return 403, "a form must come with this site's Origin; scripts use /api"
        # No page can send JSON or DELETE to another origin without a CORS preflight, which we never grant.
        media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
        if scope["method"] != "DELETE" and media_type != "application/json":
            return 403, "a write needs Content-Type: application/json"
        return None

    def _refuse_large(self, headers: Headers) -> Refusal | None:
        if "transfer-encoding" in headers:
            return 411, "a write needs a Content-Length"
        if int(headers.get("content-length", 0)) > self._most_bytes:
            return 413, f"the request is over {self._most_bytes:,} bytes (TAINTCRAWL_MAX_PAGE_BYTES)"
        return None
