"""What keeps other pages, and programs without the user's login, from reading or changing anything."""

import hmac
import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LOOPBACK_HOST = re.compile(r"(?:localhost|127\.0\.0\.1|\[::1\])(?::\d{1,5})?")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # With no-referrer, browsers would send `Origin: null` from our own forms.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Protected:
    def __init__(self, app: ASGIApp, *, loopback_only: bool) -> None:
        self._app = app
        self._loopback_only = loopback_only

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = self._refusal(Headers(scope=scope))
        app = PlainTextResponse(f"Forbidden: {refusal}\n", 403) if refusal else self._app
        await app(scope, receive, send_with_headers)

    def _refusal(self, headers: Headers) -> str | None:
        host = ",".join(headers.getlist("host")).lower()
        # A name that someone else controls can be pointed at loopback.
        if self._loopback_only and not _LOOPBACK_HOST.fullmatch(host):
            return "this dashboard answers only as localhost or 127.0.0.1"
        # To a cookie, another port of this host is the same site, so SameSite is not enough.
        if not {origin.lower() for origin in headers.getlist("origin")} <= {
            f"http://{host}",
            f"https://{host}",
        }:
            return "the request's Origin is not its Host. A proxy in front of this must pass Host on"
        return None


def csrf_token(login_secret: str) -> str:
    """Derived from the login, so that replicas need share nothing else."""
    return hmac.new(login_secret.encode(errors="replace"), b"csrf", "sha256").hexdigest()


def is_csrf_token(offered: str, login_secret: str) -> bool:
    return hmac.compare_digest(offered.encode(errors="replace"), csrf_token(login_secret).encode())
