"""Give up waiting for a review."""

import threading
from collections.abc import Callable
from queue import Empty, SimpleQueue


def within(seconds: float, work: Callable[[], bytes]) -> bytes:
    """Raises TimeoutError. A thread cannot be stopped, so late work goes on until its process ends."""
    outcomes: SimpleQueue[bytes | Exception] = SimpleQueue()

    def run() -> None:
        try:
            outcomes.put(work())
        except Exception as error:  # noqa: BLE001 - raised again in the thread that waits
            outcomes.put(error)

    threading.Thread(target=run, daemon=True).start()
    try:
        outcome = outcomes.get(timeout=seconds)
    except Empty:
        raise TimeoutError(f"the review missed its deadline of {seconds:g} s") from None
    if isinstance(outcome, Exception):
        raise outcome
    return outcome
