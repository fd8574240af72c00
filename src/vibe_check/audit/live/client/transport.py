"""What a transport does, and what can arrive through one."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

MAX_MESSAGE_BYTES = 32 * 2**20


@dataclass(frozen=True, slots=True)
class Received:
    """A line of stdout, an HTTP body or a server-sent event."""

    data: bytes
    answering: Mapping[str, Any] | None = None
    """Over HTTP, the message that was posted."""
    status: int | None = None


@dataclass(frozen=True, slots=True)
class Oversized:
    """A message passed `MAX_MESSAGE_BYTES`, and was dropped."""

    answering: Mapping[str, Any] | None = None


@dataclass(frozen=True, slots=True)
class Ended:
    """No more will come: the process is gone, or one HTTP exchange is over."""

    reason: str
    answering: Mapping[str, Any] | None = None
    status: int | None = None
    """None if the connection was lost."""


Arrival = Received | Oversized | Ended


class Transport(Protocol):
    def send(self, message: Mapping[str, Any], headers: Mapping[str, str]) -> None: ...

    def receive(self, deadline: float) -> Arrival | None:
        """The next arrival, or None at `deadline`, a reading of `time.monotonic`."""

    def close(self) -> None: ...
