"""The SQLite file: opening, transactions, and errors that name their cause."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from vibe_check.errors import StoreError
from vibe_check.store.engine import Dialect, Parameters, Row, lock_wait_seconds, note_lock_timeout
from vibe_check.store.schema import migration_scripts, pending_migrations

FILE_NAME = "vibe-check.db"


class Sqlite:
    """One connection, opened on first use and shared by the threads of a process."""

    dialect: Dialect = "sqlite"

    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = str(path)
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._wait_seconds: float | None = None

    def query(self, sql: str, parameters: Parameters = ()) -> list[Row]:
        with self._connected() as connection:
            return connection.execute(sql, parameters).fetchall()

    def execute(self, sql: str, parameters: Parameters = ()) -> int:
        with self._connected() as connection:
            return connection.execute(sql, parameters).rowcount

    @contextmanager
    def cursor(self, sql: str) -> Iterator[sqlite3.Cursor]:
        """For more rows than fit in memory."""
        with self._connected() as connection, closing(connection.execute(sql)) as cursor:
            yield cursor

    @contextmanager
    def transaction(self, lock: str | None) -> Iterator[None]:
        """SQLite has one lock, which every writer takes."""
        with self._connected() as connection:
            if connection.in_transaction:
                yield
                return
            connection.execute("BEGIN IMMEDIATE")
            with connection:
                yield

    def verify(self) -> None:
        """Read every page, and raise StoreError if one is damaged."""
        outcome = self.query("PRAGMA quick_check(1)")[0][0]
        if outcome != "ok":
            raise StoreError(self._damaged(" ".join(outcome.split())))

    def compact(self) -> None:
        # Deleted rows stay readable in free pages and in the log until these have run.
        self.execute("VACUUM")
        self.query("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._lock:
            if self._connection is not None:
                self._connection.close()
                self._connection = None

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        seconds = lock_wait_seconds()
        if not self._lock.acquire(timeout=seconds):
            note_lock_timeout()
            raise StoreError(f"the store {self.path} failed: database is locked")
        try:
            if self._connection is None:
                self._connection = self._open()
            elif seconds != self._wait_seconds:
                self._connection.execute(f"PRAGMA busy_timeout = {seconds * 1000:.0f}")
            self._wait_seconds = seconds
            yield self._connection
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
                note_lock_timeout()
            raise StoreError(self._explain(error)) from error
        finally:
            self._lock.release()

    def _open(self) -> sqlite3.Connection:
        self._create_private_file()
        connection = sqlite3.connect(
            self.path, timeout=lock_wait_seconds(), isolation_level=None, check_same_thread=False
        )
        try:
            connection.row_factory = sqlite3.Row
            # First, so that a file which is not ours to open is not changed at all.
            self._migrate(connection)
            _enter_wal_mode(connection)
            # In WAL mode this survives a killed process without paying for an fsync on every commit.
            connection.execute("PRAGMA synchronous = NORMAL")
            connection.execute("PRAGMA foreign_keys = ON")
        except BaseException:
            connection.close()
            raise
        return connection

    def _migrate(self, connection: sqlite3.Connection) -> None:
        if not pending_migrations(connection.execute, self.dialect, self.name):
            return
        connection.execute("BEGIN IMMEDIATE")
        with connection:
            # Another process may have migrated while this one waited for the lock.
            pending = pending_migrations(connection.execute, self.dialect, self.name)
            for script in migration_scripts(pending, self.dialect):
                for statement in _statements(script):
                    connection.execute(statement)

    def _create_private_file(self) -> None:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Exclusive, because closing any handle to an existing file drops this process's locks on it.
            os.close(os.open(self.path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
        except OSError as error:
            if not os.path.isfile(self.path):
                raise StoreError(
                    f"cannot create the store {self.path}: {error.strerror}. "
                    "Set VIBE_CHECK_HOME to a folder that you can write to."
                ) from error
        # SQLite takes a file of one byte for an empty database, and would write over it.
        if self.path.stat().st_size == 1:
            raise StoreError(self._damaged("file is not a database"))

    def _explain(self, error: sqlite3.DatabaseError) -> str:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            return self._damaged(str(error))
        return f"the store {self.path} failed: {error}"

    def _damaged(self, cause: str) -> str:
        return (
            f"the store {self.path} is damaged ({cause}) and was left as it is. Restore a backup, "
            "salvage it with the sqlite3 program's .recover, or move it aside to start afresh."
        )


def _statements(script: str) -> Iterator[str]:
    """`executescript` would commit the transaction that makes a migration atomic."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""


def _enter_wal_mode(connection: sqlite3.Connection) -> None:
    """Changing the mode ignores the busy timeout, so processes that start together must retry."""
    deadline = time.monotonic() + lock_wait_seconds()
    while True:
        try:
            with closing(connection.execute("PRAGMA journal_mode = WAL")):
                return
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
