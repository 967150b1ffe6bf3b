"""Lets in only the person who launched the dashboard, and only from its own pages."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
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


class Guard:
    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app = app
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}
        self._cookie = f"gitmem-{port}"  # Browsers share cookies between ports.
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
        if reading and self._accepts(request.query_params.get("token", "")):
            return self._admit(request)
        if not _same(request.cookies.get(self._cookie, ""), self.token):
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

    def _admit(self, request: Request) -> Response:
        """Trade the token for a cookie, so that it stays out of the address bar and of bookmarks."""
        response = RedirectResponse(request.url.remove_query_params("token"), 303)
        response.set_cookie(self._cookie, self.token, httponly=True, samesite="strict")
        return response


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())
