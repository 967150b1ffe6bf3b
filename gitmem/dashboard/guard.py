"""Lets in only the person who launched the dashboard, and only from its own pages."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gitmem.util import limits

_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}
# All that a browser gets for opening an address. The script fetches the page, with the token in a header.
_ENTRANCE = (
    '<!doctype html><script src="/static/enter.js" data-token="{token}"></script>'
    "<noscript>The dashboard needs JavaScript.</noscript>"
)


class Guard:
    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app = app
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}
        self._cookie = f"gitmem-{port}"
        self.token = secrets.token_urlsafe(24)
        # For the browser's command line, which other users of the machine can read. It works once.
        self.ticket = secrets.token_urlsafe(24)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_hardened(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = self._intercept(Request(scope)) or self._app
        await answer(scope, receive, send_hardened)

    def _intercept(self, request: Request) -> Response | None:
        headers, reading = request.headers, request.method in ("GET", "HEAD")
        if headers.get("host") not in self._hosts:
            return PlainTextResponse("The dashboard answers only at the address that it printed.", 403)
        own = f"http://{headers['host']}"
        if headers.get("origin", own if reading else None) != own:
            return PlainTextResponse("The dashboard takes requests only from its own pages.", 403)
        if reading and request.url.path.startswith("/static/"):
            return None
        is_admitted = reading and self._accepts(request.query_params.get("token", ""))
        if reading and headers.get("sec-fetch-dest") == "document":
            return HTMLResponse(_ENTRANCE.format(token=self.token if is_admitted else ""))
        if is_admitted:
            return self._admit_script(request)
        given = headers.get("authorization", "").removeprefix("Bearer ") or request.cookies.get(
            self._cookie, ""
        )
        if not _same(given, self.token):
            return PlainTextResponse(
                "Open the address that `git mem ui` printed: it holds this launch's token.", 403
            )
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > limits.REQUEST_BYTES:
            return PlainTextResponse(
                f"A request may hold {limits.REQUEST_BYTES:,} bytes, and must say how many.", 413
            )
        return None

    def _accepts(self, given: str) -> bool:
        if _same(given, self.ticket):
            self.ticket = secrets.token_urlsafe(24)
            return True
        return _same(given, self.token)

    def _admit_script(self, request: Request) -> Response:
        """A browser never gets this cookie, since it would send it to every other port too."""
        response = RedirectResponse(request.url.remove_query_params("token"), 303)
        response.set_cookie(self._cookie, self.token, httponly=True, samesite="strict")
        return response


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())
