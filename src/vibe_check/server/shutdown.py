"""Stopping when asked to: promptly, and with exit code 0."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_STOPPING_SECONDS = 3
_CLOSING_SECONDS = 0.5


@contextmanager
def stops_cleanly() -> Iterator[None]:
    """SIGTERM is treated as Ctrl-C, which asyncio and uvicorn both turn into an orderly stop."""
    # A shell starts a background job with SIGINT ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: _interrupt())
    with suppress(KeyboardInterrupt):
        yield
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    _exit_within(_CLOSING_SECONDS)


def _interrupt() -> None:
    _exit_within(_STOPPING_SECONDS)
    signal.raise_signal(signal.SIGINT)


def _exit_within(seconds: float) -> None:
    """Python would wait for a thread that is stuck behind another process's lock on the store.

    Leaving it loses nothing: its write was never acknowledged, and SQLite rolls it back.
    """
    timer = threading.Timer(seconds, os._exit, [0])
    timer.daemon = True
    timer.start()
