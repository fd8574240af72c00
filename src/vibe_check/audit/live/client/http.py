"""Streamable HTTP. Each POST has a thread, so that a server that trickles bytes cannot pass a deadline."""

import json
import queue
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import httpx2

from vibe_check.audit.live.client.events import TooLargeError, events_in
from vibe_check.audit.live.client.transport import MAX_MESSAGE_BYTES, Arrival, Ended, Oversized, Received
from vibe_check.audit.live.options import HttpTarget
from vibe_check.errors import InputError
from vibe_check.excerpts import excerpt
from vibe_check.loopback import is_loopback

CONNECTION_ERRORS = (httpx2.HTTPError, httpx2.InvalidURL, OSError, RuntimeError, UnicodeError)

_SESSION = "mcp-session-id"
_MAX_REDIRECTS = 3
_SECONDS_TO_SAY_GOODBYE = 1.0
_SECONDS_BEFORE_RESUMING = 0.2


class HttpTransport:
    def __init__(self, target: HttpTarget, timeout: float, patience: float) -> None:
        """A tool call's stream is closed after `timeout`, and any other after `patience`."""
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
            timeout=patience,
            trust_env=not is_loopback(self._url.host),
            limits=httpx2.Limits(max_connections=None),
        )
        self._timeout = timeout
        self._patience = patience
        self._incoming: queue.SimpleQueue[Arrival] = queue.SimpleQueue()
        self._session: dict[str, str] = {}
        self._last_headers: Mapping[str, str] = {}

    def send(self, message: Mapping[str, Any], headers: Mapping[str, str]) -> None:
        self._last_headers = {name: headers[name] for name in headers.keys() & {"mcp-protocol-version"}}
        thread = threading.Thread(target=self._post, args=(message, headers), daemon=True)
        thread.start()
        if "id" not in message:
            # `initialized` must arrive before the request that follows it.
            thread.join(min(self._patience, 2))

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
            if ended := self._exchange(message, headers):
                self._incoming.put(ended)
        except TooLargeError:
            self._incoming.put(Oversized(message))
        except httpx2.ReadTimeout:
            pass  # Whoever waits has a deadline of their own.
        except CONNECTION_ERRORS as error:
            self._incoming.put(Ended(f"the connection failed: {excerpt(str(error) or repr(error))}", message))

    def _exchange(self, message: Mapping[str, Any], headers: Mapping[str, str]) -> Ended | None:
        content, all_headers = json.dumps(message).encode(), {**headers, **self._session}
        seconds = self._seconds_for(message)
        for _ in range(_MAX_REDIRECTS):
            with self._client.stream(
                "POST", self._url, content=content, headers=all_headers, timeout=seconds
            ) as response:
                moved = response.next_request.url if response.next_request else None
                if moved and self._is_same_origin(moved):
                    self._url = moved
                    continue
                if message.get("method") == "initialize" and _SESSION in response.headers:
                    self._session = {_SESSION: response.headers[_SESSION]}
                if moved:
                    said = f"a redirect to {moved}"
                elif is_event_stream(response):
                    said = self._follow(response, message, headers)
                else:
                    said = self._read(response, message)
                reason = f"HTTP {response.status_code}" + (f": {said}" if said else "")
                return Ended(reason, message, response.status_code)
        return Ended("too many redirects", message)

    def _is_same_origin(self, url: httpx2.URL) -> bool:
        """The user's headers never go to another."""
        return (url.scheme, url.netloc) == (self._url.scheme, self._url.netloc)

    def _seconds_for(self, message: Mapping[str, Any]) -> float:
        return self._timeout if message.get("method") == "tools/call" else self._patience

    def _follow(
        self, response: httpx2.Response, message: Mapping[str, Any], headers: Mapping[str, str]
    ) -> str:
        """Deliver a stream's events. Before 2026-07-28 a server may break off, and have the client resume."""
        deadline = time.monotonic() + self._seconds_for(message)
        may_resume = "id" in message and "mcp-method" not in headers
        last_id, pause = b"", _SECONDS_BEFORE_RESUMING
        while True:
            try:
                for event in events_in(_bounded(response, deadline)):
                    last_id = last_id if event.id is None else event.id
                    pause = pause if event.retry_seconds is None else event.retry_seconds
                    if event.data.strip():
                        self._incoming.put(Received(event.data, message, response.status_code))
                        may_resume = may_resume and not (last_id and _is_reply(event.data))
            except (httpx2.RemoteProtocolError, httpx2.ReadError):
                if not (may_resume and last_id):
                    raise
            finally:
                response.close()
            if not (may_resume and last_id):
                return "the event stream ended without a reply"
            if time.monotonic() + pause > deadline:
                raise httpx2.ReadTimeout("the reply did not come")
            time.sleep(pause)
            resuming = {**headers, **self._session, "last-event-id": last_id.decode(errors="replace")}
            response = self._client.send(
                self._client.build_request("GET", self._url, headers=resuming), stream=True
            )
            if not is_event_stream(response):
                response.close()
                return f"the event stream ended without a reply, and resuming it got {response.status_code}"

    def _read(self, response: httpx2.Response, message: Mapping[str, Any]) -> str:
        """Deliver the message in a response, and return the start of its body."""
        kind = response.headers.get("content-type", "").lower()
        body = b"".join(_bounded(response, time.monotonic() + self._seconds_for(message)))
        if body.strip() and "json" in kind:
            self._incoming.put(Received(body, message, response.status_code))
        elif response.is_success and body.strip():
            return f"the content type is {kind or 'missing'}, not JSON or an event stream"
        return body[:4000].decode(errors="replace")


def is_event_stream(response: httpx2.Response) -> bool:
    return response.headers.get("content-type", "").lower().startswith("text/event-stream")


def _bounded(response: httpx2.Response, deadline: float) -> Iterator[bytes]:
    size = 0
    for chunk in response.iter_bytes():
        if (size := size + len(chunk)) > MAX_MESSAGE_BYTES:
            raise TooLargeError
        yield chunk
        if time.monotonic() > deadline:
            raise httpx2.ReadTimeout("the response did not end")


def _is_reply(data: bytes) -> bool:
    with suppress(ValueError, RecursionError):
        message = json.loads(data)
        return isinstance(message, dict) and "method" not in message
    return False
