"""Refuses what another site, or a name that is not ours, makes a browser send."""

from collections.abc import Collection
from http import HTTPStatus
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from edge.web.refusal import Refusal

CHANGE_HEADER = "X-Inkwatch"  # No form can set it, and no other site's script is allowed to.
MAX_BODY_BYTES = 64_000  # A lesson with all its 50 areas is a tenth of this.

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none';"
    " form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def refusal_response(refusal: Refusal) -> JSONResponse:
    return JSONResponse({"error": str(refusal)}, refusal.status)


class Guard:
    def __init__(self, app: ASGIApp, hosts: Collection[str]) -> None:
        self._app = app
        self._hosts = {"localhost", *(host.lower() for host in hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self._app
        try:
            self._check(scope["method"], scope["path"], Headers(scope=scope))
        except Refusal as refusal:
            app = refusal_response(refusal)
        await app(scope, receive, send_guarded)

    def _check(self, method: str, path: str, headers: Headers) -> None:
        host = headers.get("host", "")
        if not self._is_ours(host):
            message = "the box does not go by this name; add it to web.hosts in the station file"
            raise Refusal(HTTPStatus.MISDIRECTED_REQUEST, message)
        is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        origin = headers.get("origin", f"http://{host}")
        # A link to the page may be anywhere.
        if (is_foreign and path != "/") or origin not in (f"http://{host}", f"https://{host}"):
            raise Refusal(HTTPStatus.FORBIDDEN, "this request comes from another site")
        if method not in ("GET", "HEAD") and CHANGE_HEADER not in headers:
            raise Refusal(HTTPStatus.FORBIDDEN, f"a change needs the header {CHANGE_HEADER}")
        if "transfer-encoding" in headers:
            raise Refusal(HTTPStatus.LENGTH_REQUIRED, "a request needs a Content-Length")
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            message = f"a request may have {MAX_BODY_BYTES} bytes at most"
            raise Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, message)

    def _is_ours(self, host: str) -> bool:
        """Another site can point its name at the box, but not call itself by an address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._hosts or bool(ip_address(name))
        except ValueError:
            return False
