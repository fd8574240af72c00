"""Lines over a child's pipes. Each pipe has a thread, so that no server can block the audit."""

import json
import queue
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from io import BufferedReader
from typing import IO, Any, cast

from vibe_check.audit.live.client.process import ServerProcess
from vibe_check.audit.live.client.transport import MAX_MESSAGE_BYTES, Arrival, Ended, Oversized, Received
from vibe_check.audit.live.options import StdioTarget
from vibe_check.excerpts import excerpt
from vibe_check.masking import mask

_STDERR_BYTES = 16_384
_WAITING_LINES = 8
_POLL_SECONDS = 0.1


class StdioTransport:
    def __init__(self, target: StdioTarget) -> None:
        self.process = ServerProcess(target)
        self._outgoing: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._incoming: queue.Queue[Arrival | None] = queue.Queue(_WAITING_LINES)
        self._stderr = b""
        self._is_closed = False
        self._has_ended = False
        popen = self.process.popen
        jobs = ((self._write, popen.stdin), (self._read, popen.stdout), (self._keep_stderr, popen.stderr))
        self._threads = [threading.Thread(target=job, args=(pipe,), daemon=True) for job, pipe in jobs]
        for thread in self._threads:
            thread.start()

    def send(self, message: Mapping[str, Any], headers: Mapping[str, str]) -> None:
        self._outgoing.put(json.dumps(message).encode() + b"\n")

    def receive(self, deadline: float) -> Arrival | None:
        while not self._has_ended:
            if (left := deadline - time.monotonic()) <= 0:
                return None
            # A grandchild may hold the pipe open after the server has died.
            had_exited = self.process.popen.poll() is not None
            try:
                if arrival := self._incoming.get(timeout=min(left, _POLL_SECONDS)):
                    return arrival
                self._has_ended = True
            except queue.Empty:
                self._has_ended = had_exited
        self.process.exits_within(0.5)
        self._threads[-1].join(0.2)
        return Ended(f"the server {self.process.fate()}")

    def stderr_tail(self, lines: int) -> list[str]:
        written = mask(self._stderr.decode(errors="replace")).splitlines()
        return [excerpt(line, 300) for line in written if line.strip()][-lines:]

    def close_stdin(self) -> None:
        self.process.note_descendants()
        self._outgoing.put(None)

    def close(self) -> None:
        self._is_closed = True
        self._outgoing.put(None)
        self.process.end()
        for thread in self._threads:
            thread.join(2 * _POLL_SECONDS)

    def _write(self, stdin: IO[bytes]) -> None:
        with suppress(OSError), stdin:
            for line in iter(self._outgoing.get, None):
                stdin.write(line)
                stdin.flush()

    def _read(self, stdout: IO[bytes]) -> None:
        with suppress(OSError), stdout:
            is_dropping = False
            while not self._is_closed and (line := stdout.readline(MAX_MESSAGE_BYTES)):
                is_cut = len(line) == MAX_MESSAGE_BYTES and not line.endswith(b"\n")
                if not is_dropping:
                    self._deliver(Oversized() if is_cut else Received(line))
                is_dropping = is_cut
        self._deliver(None)

    def _deliver(self, arrival: Arrival | None) -> None:
        while not self._is_closed:
            with suppress(queue.Full):
                self._incoming.put(arrival, timeout=_POLL_SECONDS)
                return

    def _keep_stderr(self, stderr: IO[bytes]) -> None:
        with suppress(OSError), stderr:
            while not self._is_closed and (chunk := cast(BufferedReader, stderr).read1()):
                self._stderr = (self._stderr + chunk)[-_STDERR_BYTES:]
