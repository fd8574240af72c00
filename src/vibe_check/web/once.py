"""A form that is sent twice, as by a double click, makes its change once."""

import threading
import time
from collections.abc import Callable, Hashable

from starlette.responses import Response

_REPEAT_SECONDS = 10


class Changes:
    """Makes changes one at a time. A repeat of the latest waits for it, and gets the same answer.

    A repeat that comes later, or to another process, meets each page's own check of what it showed.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._latest: tuple[Hashable, float, Response] | None = None

    def make(self, submission: Hashable, change: Callable[[], Response]) -> Response:
        """`submission` tells a repeat. With None, nothing is one."""
        with self._lock:
            if submission is not None and self._latest:
                known, made_at, answer = self._latest
                if known == submission and time.monotonic() - made_at < _REPEAT_SECONDS:
                    return answer
            answer = change()
            self._latest = (submission, time.monotonic(), answer)
            return answer
