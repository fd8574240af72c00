"""Streamable HTTP. Each POST has a thread, so that a server that trickles bytes cannot pass a deadline."""

import json
import queue
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

import httpx2

from vibe_check.audit.live.client.transport import MAX_MESSAGE_BYTES, Arrival, Ended, Oversized, Received
from vibe_check.audit.live.options import HttpTarget
from vibe_check.errors import InputError
from vibe_check.excerpts import excerpt

_SESSION = "mcp-session-id"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_MAX_REDIRECTS = 3
_SECONDS_TO_SAY_GOODBYE = 1.0


class _TooLargeError(Exception):
    pass


class HttpTransport:
    def __init__(self, target: HttpTarget, timeout: float) -> None:
        usual = {"accept": "application/json, text/event-stream", "accept-encoding": "identity"}
        try:
            self._url = httpx2.URL(target.url)
            headers = httpx2.Headers(usual | {"content-type": "application/json"})
            headers.update(dict(target.headers))
        except (httpx2.InvalidURL, UnicodeError) as error:
            raise InputError(f"the URL or a header is not valid: {excerpt(str(error))}") from error
        if self._url.scheme not in ("http", "https") or not self._url.host:
            raise InputError(f"--url: {excerpt(target.url)} is not an http:// or https:// address")
        self._client = httpx2.Client(
            headers=headers,
            timeout=timeout,
            trust_env=self._url.host not in _LOOPBACK,
            limits=httpx2.Limits(max_connections=None),
        )
        self._timeout = timeout
        self._incoming: queue.SimpleQueue[Arrival] = queue.SimpleQueue()
        self._session: dict[str, str] = {}
        self._last_headers: Mapping[str, str] = {}

    def send(self, message: Mapping[str, Any], headers: Mapping[str, str]) -> None:
        self._last_headers = headers
        thread = threading.Thread(target=self._post, args=(message, headers), daemon=True)
        thread.start()
        if "id" not in message:
            # `initialized` must arrive before the request that follows it.
            thread.join(min(self._timeout, 2))

    def receive(self, deadline: float) -> Arrival | None:
        if (left := deadline - time.monotonic()) > 0:
            with suppress(queue.Empty):
                return self._incoming.get(timeout=left)
        return None

    def close(self) -> None:
        if self._session:
            goodbye = threading.Thread(target=self._end_session, daemon=True)
            goodbye.start()
            goodbye.join(_SECONDS_TO_SAY_GOODBYE)
        self._client.close()

    def _end_session(self) -> None:
        headers = {**self._last_headers, **self._session}
        with (
            suppress(httpx2.HTTPError, RuntimeError),
            self._client.stream("DELETE", self._url, headers=headers),
        ):
            pass

    def _post(self, message: Mapping[str, Any], headers: Mapping[str, str]) -> None:
        try:
            self._incoming.put(self._exchange(message, headers))
        except _TooLargeError:
            self._incoming.put(Oversized(message))
        except httpx2.ReadTimeout:
            pass  # Whoever waits has a deadline of their own.
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError, RuntimeError, UnicodeError) as error:
            self._incoming.put(Ended(f"the connection failed: {excerpt(str(error) or repr(error))}", message))

    def _exchange(self, message: Mapping[str, Any], headers: Mapping[str, str]) -> Ended:
        content, all_headers = json.dumps(message).encode(), {**headers, **self._session}
        for _ in range(_MAX_REDIRECTS):
            with self._client.stream("POST", self._url, content=content, headers=all_headers) as response:
                moved = response.next_request.url if response.next_request else None
                # The user's headers never go to another origin.
                if moved and (moved.scheme, moved.netloc) == (self._url.scheme, self._url.netloc):
                    self._url = moved
                    continue
                if message.get("method") == "initialize" and _SESSION in response.headers:
                    self._session = {_SESSION: response.headers[_SESSION]}
                said = f"a redirect to {moved}" if moved else self._read(response, message)
                reason = f"HTTP {response.status_code}" + (f": {said}" if said else "")
                return Ended(reason, message, response.status_code)
        return Ended("too many redirects", message)

    def _read(self, response: httpx2.Response, message: Mapping[str, Any]) -> str:
        """Deliver the messages in a response, and return the start of a plain body."""
        kind = response.headers.get("content-type", "").lower()
        if kind.startswith("text/event-stream"):
            for data in _events(self._bounded(response)):
                self._incoming.put(Received(data, message, response.status_code))
            return "the event stream ended without a reply"
        body = b"".join(self._bounded(response))
        if body.strip() and "json" in kind:
            self._incoming.put(Received(body, message, response.status_code))
        elif response.is_success and body.strip():
            return f"the content type is {kind or 'missing'}, not JSON or an event stream"
        return body[:4000].decode(errors="replace")

    def _bounded(self, response: httpx2.Response) -> Iterator[bytes]:
        size, deadline = 0, time.monotonic() + self._timeout
        for chunk in response.iter_bytes():
            if (size := size + len(chunk)) > MAX_MESSAGE_BYTES:
                raise _TooLargeError
            yield chunk
            if time.monotonic() > deadline:
                raise httpx2.ReadTimeout("the response did not end")


def _events(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The data of each server-sent event."""
    partial: list[bytes] = []
    data: list[bytes] = []
    for chunk in chunks:
        *complete, rest = chunk.split(b"\n")
        for end in complete:
            line, partial = b"".join([*partial, end]).removesuffix(b"\r"), []
            if line.startswith(b"data:"):
                data.append(line[5:].removeprefix(b" "))
            elif not line:
                if any(data):
                    yield b"\n".join(data)
                data = []
        partial.append(rest)
