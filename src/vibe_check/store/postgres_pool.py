"""Connections that are made on demand, and dropped when they die.

Not `psycopg_pool`: it connects in the background with a growing delay, so a caller in an outage would wait
for a timeout that names no cause, and service would resume long after the database has.
"""

import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from psycopg.pq import TransactionStatus

Connection = psycopg.Connection[Any]
_MAX_CONNECTIONS = 10
_WAIT_SECONDS = 10


class Pool:
    def __init__(self, connect: Callable[[], Connection]) -> None:
        self._connect = connect
        self._idle: deque[Connection] = deque()
        self._slots = threading.BoundedSemaphore(_MAX_CONNECTIONS)
        # As with SQLite, a store that is dropped without being closed leaks nothing.
        weakref.finalize(self, _close_all, self._idle)

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        if not self._slots.acquire(timeout=_WAIT_SECONDS):
            raise psycopg.OperationalError(f"no connection came free in {_WAIT_SECONDS} seconds")
        try:
            connection = self._take_idle() or self._connect()
            try:
                yield connection
            finally:
                if connection.pgconn.transaction_status == TransactionStatus.IDLE:
                    self._idle.append(connection)
                else:
                    connection.close()
        finally:
            self._slots.release()

    def close(self) -> None:
        _close_all(self._idle)

    def _take_idle(self) -> Connection | None:
        with suppress(IndexError):
            while not _is_alive(connection := self._idle.pop()):
                connection.close()
            return connection
        return None


def _close_all(connections: deque[Connection]) -> None:
    with suppress(IndexError):
        while True:
            connections.pop().close()


def _is_alive(connection: Connection) -> bool:
    """Costs no round trip. A server that stopped has left a farewell to read, then the stream's end."""
    try:
        connection.pgconn.consume_input()
        connection.pgconn.consume_input()
    except psycopg.OperationalError:
        return False
    return True
