"""The process that keeps the mentor loaded between hooks: `python -m vibe_check.hook.resident HOME`."""

import os
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from vibe_check.hook import channel
from vibe_check.hook.endpoint import Endpoint
from vibe_check.hook.faults import report_fault
from vibe_check.hook.freshness import Freshness
from vibe_check.hook.options import deadline_seconds, hook_settings, idle_seconds
from vibe_check.hook.responder import Responder, open_mentor
from vibe_check.mentor.review import Mentor

_TICK_SECONDS = 1


class Resident:
    def __init__(self, mentor: Mentor, endpoint: Endpoint) -> None:
        settings = mentor.settings
        self._responder = Responder(mentor)
        self._home = settings.home
        self._endpoint = endpoint
        self._deadline = deadline_seconds(settings)
        self._idle = idle_seconds(settings)
        self._freshness = Freshness(settings)
        self._retired = threading.Event()
        self._retiring = threading.Lock()
        self._last_used = time.monotonic()
        self._callers: list[threading.Thread] = []

    def serve(self) -> None:
        """Returns once it has retired, and has answered all who were waiting."""
        threading.Thread(target=self._accept, daemon=True).start()
        while self._is_wanted() and not self._retired.wait(_TICK_SECONDS):
            pass
        self._retire()
        for caller in self._callers:
            caller.join(self._deadline + channel.REVIEWER_SECONDS)

    def _is_wanted(self) -> bool:
        return (
            time.monotonic() - self._last_used < self._idle
            and self._endpoint.is_reachable
            and self._freshness.files_are_unchanged()
            and self._freshness.code_is_unchanged()
        )

    def _retire(self) -> None:
        with self._retiring:
            self._endpoint.release()
            self._retired.set()

    def _accept(self) -> None:
        # With no descriptor or thread to spare, a hook is better off reviewing by itself.
        with suppress(OSError, RuntimeError):
            while True:
                connection, _ = self._endpoint.socket.accept()
                caller = threading.Thread(target=self._converse, args=(connection,), daemon=True)
                caller.start()
                self._callers = [*filter(threading.Thread.is_alive, self._callers), caller]
        self._retire()

    def _converse(self, connection: socket.socket) -> None:
        # A caller may hang up at any point; `doctor` does so after the greeting.
        with connection, suppress(OSError, ValueError):
            connection.settimeout(self._deadline)
            self._endpoint.greet(connection, os.getpid(), self._deadline)
            request = channel.Request.from_bytes(channel.read_to_end(connection))
            connection.sendall(self._reply(request, lambda: connection.sendall(channel.LONG_WAIT)))

    def _reply(self, request: channel.Request, on_long_wait: Callable[[], None]) -> bytes:
        if self._retired.is_set() or not self._freshness.suits(request):
            self._retire()
            return channel.UNREVIEWED
        self._last_used = time.monotonic()
        try:
            return self._responder.respond(request, on_long_wait)
        except Exception as error:  # noqa: BLE001 - no fault of ours may stop the user's work
            return report_fault(self._home, request.client, error, request.payload)
        finally:
            self._freshness.remember_store()
            if self._responder.is_stuck:
                # The late review may hold its session's lock for ever, and only an exit ends a thread.
                self._retire()


def main(home: str) -> None:
    try:
        endpoint = Endpoint.claim(Path(home, channel.FOLDER))
        if endpoint is None:
            return
        try:
            resident = Resident(open_mentor(hook_settings(home), long_lived=True), endpoint)
            # The mentor imports this on first use. It is slow, so only the endpoint's winner does it now.
            import_module("vibe_check.mentor.sessions.stored")
            resident.serve()
        finally:
            endpoint.release()
    except Exception as error:  # noqa: BLE001 - nobody sees this process's stderr
        # Recording would bring a deleted home back.
        if os.path.isdir(os.path.join(home, channel.FOLDER)):
            report_fault(home, "resident", error)


if __name__ == "__main__":
    main(sys.argv[1])
