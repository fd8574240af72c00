"""What SQLite and PostgreSQL must both offer."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, Literal, Protocol

Parameters = Sequence[Any] | Mapping[str, Any]
Dialect = Literal["sqlite", "postgres"]
LOCK_WAIT_SECONDS = 30
_HURRIED_WAIT_SECONDS = 1.5
_wait_seconds: ContextVar[float] = ContextVar("wait_seconds", default=LOCK_WAIT_SECONDS)


@contextmanager
def in_a_hurry() -> Iterator[None]:
    """Within this, a locked SQLite store raises StoreError after one short wait, and at once from then on."""
    if lock_wait_seconds() < LOCK_WAIT_SECONDS:
        yield
        return
    token = _wait_seconds.set(_HURRIED_WAIT_SECONDS)
    try:
        yield
    finally:
        _wait_seconds.reset(token)


def lock_wait_seconds() -> float:
    return _wait_seconds.get()


def note_lock_timeout() -> None:
    if lock_wait_seconds() < LOCK_WAIT_SECONDS:
        _wait_seconds.set(0)


class Row(Protocol):
    """Read by a column's name or position."""

    def __getitem__(self, column: int | str, /) -> Any: ...
    def __iter__(self) -> Iterator[Any]: ...
    def keys(self) -> list[str]: ...


class Engine(Protocol):
    """Connects and migrates on first use, is safe to share between threads, and raises only StoreError."""

    dialect: Dialect
    name: str
    """Holds no password."""

    @property
    def path(self) -> Path | None: ...
    def query(self, sql: str, parameters: Parameters = ()) -> list[Row]: ...
    def execute(self, sql: str, parameters: Parameters = ()) -> int: ...
    def transaction(self, lock: str | None) -> AbstractContextManager[None]: ...
    def verify(self) -> None: ...
    def compact(self) -> None: ...
    def close(self) -> None: ...
