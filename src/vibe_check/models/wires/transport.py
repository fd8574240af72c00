"""The HTTP client that every SDK is given, and what its failures mean."""

import functools
import ssl
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any

import httpx2

from vibe_check.models.choice import Target
from vibe_check.models.credentials import is_loopback
from vibe_check.models.exchange import FailureKind, ModelError

_PLAIN_HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"}
_STATUS_WORDS = {
    400: "the request was rejected",
    401: "the key was not accepted",
    402: "the account has no credit",
    403: "access was denied",
    404: "the model or the base URL is unknown",
    429: "the rate limit or quota was reached",
}


@functools.cache
def tls_context() -> ssl.SSLContext:
    """Shared, since loading certificates costs more than the rest of a call."""
    return httpx2.create_ssl_context()


def open_client(target: Target) -> httpx2.AsyncClient:
    """A redirect would take the key to another host, and a proxy would take a local plan off the machine."""
    return httpx2.AsyncClient(
        verify=tls_context(),
        follow_redirects=False,
        trust_env=not is_loopback(target.base_url),
        timeout=None,  # `ask` keeps the deadline.
    )


def send_only(http: httpx2.AsyncClient, headers: Mapping[str, str]) -> None:
    """Replace the SDK's headers, to which it adds other credentials that it finds in the environment."""

    async def replace_headers(request: httpx2.Request) -> None:
        for name in set(request.headers) - _PLAIN_HEADERS:
            del request.headers[name]
        request.headers.update(headers)

    http.event_hooks = {"request": [replace_headers]}


def connection_failure(target: Target, error: BaseException) -> ModelError:
    cause = error.__cause__ or error
    return ModelError(
        f"the connection to {target.base_url} failed: {str(cause) or type(cause).__name__}", "unavailable"
    )


def status_failure(status: int, body: Any, headers: Mapping[str, str]) -> ModelError:
    kind: FailureKind = "rejected"
    if status in (408, 409, 429) or status >= 500:
        kind = "unavailable"
    elif status == 404:
        kind = "unusable"
    words = _STATUS_WORDS.get(status, "the server failed" if status >= 500 else "the request failed")
    detail = _message_in(body)
    return ModelError(
        f"{words} (HTTP {status})" + (f": {detail}" if detail else ""), kind, _retry_after(headers)
    )


def _message_in(body: Any) -> str:
    if isinstance(body, dict):
        return _message_in(body.get("error") or body.get("message"))
    return body if isinstance(body, str) else ""


def _retry_after(headers: Mapping[str, str]) -> float | None:
    value = headers.get("retry-after", "")
    try:
        return max(0.0, float(value))
    except ValueError:
        pass
    try:
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    except ValueError:
        return None
