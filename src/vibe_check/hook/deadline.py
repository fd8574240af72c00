"""Give up waiting for a review."""

import threading
from collections.abc import Callable
from queue import Empty, SimpleQueue
from typing import TypeVar

_T = TypeVar("_T")


def within(seconds: float, work: Callable[[], _T]) -> _T:
    """Raises TimeoutError. A thread cannot be stopped, so late work goes on until its process ends."""
    outcomes: SimpleQueue[_T | BaseException] = SimpleQueue()

    def run() -> None:
        try:
            outcomes.put(work())
        except BaseException as error:  # noqa: BLE001 - raised again in the thread that waits
            outcomes.put(error)

    threading.Thread(target=run, daemon=True).start()
    try:
        outcome = outcomes.get(timeout=seconds)
    except Empty:
        raise TimeoutError(f"the review missed its deadline of {seconds:g} s") from None
    if isinstance(outcome, BaseException):
        raise outcome
    return outcome
