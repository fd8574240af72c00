"""The HTTP+SSE transport of 2024-11-05: one GET stream carries every reply, and names where to POST."""

import json
import socket
import threading
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import httpx2

from vibe_check.audit.live.client.events import TooLargeError, events_in
from vibe_check.audit.live.client.http import CONNECTION_ERRORS, HttpTransport, is_event_stream
from vibe_check.audit.live.client.transport import Arrival, Ended, Received
from vibe_check.audit.live.options import HttpTarget
from vibe_check.excerpts import excerpt


class SseTransport(HttpTransport):
    def __init__(self, target: HttpTarget, timeout: float, patience: float) -> None:
        super().__init__(target, timeout, patience)
        self._endpoint: httpx2.URL | None = None
        self._stream: httpx2.Response | None = None
        self._end: Ended | None = None
        self._is_settled = threading.Event()
        threading.Thread(target=self._listen, daemon=True).start()
        self._is_settled.wait(patience)

    @property
    def is_offered(self) -> bool:
        return self._endpoint is not None

    def receive(self, deadline: float) -> Arrival | None:
        return self._end if self._end and self._incoming.empty() else super().receive(deadline)

    def close(self) -> None:
        if self._stream is not None:
            # Closing alone would not wake the thread that reads, nor tell the server.
            with suppress(OSError):
                self._stream.extensions["network_stream"].get_extra_info("socket").shutdown(socket.SHUT_RDWR)
        super().close()

    def _exchange(self, message: Mapping[str, Any], headers: Mapping[str, str]) -> Ended | None:
        if self._endpoint is None:
            return Ended("the event stream names no endpoint", message)
        content = json.dumps(message).encode()
        with self._client.stream("POST", self._endpoint, content=content, headers=headers) as response:
            if response.is_success:
                return None
            said = self._read(response, message)
            return Ended(f"HTTP {response.status_code}: {said}", message, response.status_code)

    def _listen(self) -> None:
        reason = "the server closed its event stream"
        timeout = httpx2.Timeout(self._patience, read=None)
        accept = {"accept": "text/event-stream"}
        try:
            with self._client.stream("GET", self._url, headers=accept, timeout=timeout) as self._stream:
                if is_event_stream(self._stream):
                    self._relay(self._stream)
        except (*CONNECTION_ERRORS, TooLargeError) as error:
            reason = f"the event stream failed: {excerpt(str(error) or repr(error))}"
        self._incoming.put(end := Ended(reason))
        self._end = end
        self._is_settled.set()

    def _relay(self, stream: httpx2.Response) -> None:
        for event in events_in(stream.iter_bytes()):
            if event.kind == b"endpoint":
                endpoint = self._url.join(event.data.decode(errors="replace").strip())
                if not self._is_same_origin(endpoint):
                    return
                self._endpoint = endpoint
                self._is_settled.set()
            elif event.kind == b"message" and event.data:
                self._incoming.put(Received(event.data, status=stream.status_code))
