"""PostgreSQL: connecting, transactions, and errors that name their cause."""

import threading
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.adapt import Buffer, Loader
from psycopg.types.string import StrDumper

from vibe_check.errors import StoreError, StoreUnavailableError
from vibe_check.store.engine import LOCK_WAIT_SECONDS, Dialect, Parameters, Row
from vibe_check.store.postgres_address import Address
from vibe_check.store.postgres_dialect import bind, with_postgres_types
from vibe_check.store.postgres_pool import Connection, Pool
from vibe_check.store.schema import migration_scripts, pending_migrations

# An advisory lock has two keys: ours, and what it is for.
_MIGRATION_LOCK, _MEMBER_LOCKS = 0x7663_0001, 0x7663_0002
_PROGRAM_LIMIT_EXCEEDED = "54"
# The second ends a transaction whose replica has frozen, which would otherwise keep its locks.
_SESSION_SETTINGS = f"""SET lock_timeout = '{LOCK_WAIT_SECONDS}s';
    SET idle_in_transaction_session_timeout = '{2 * LOCK_WAIT_SECONDS}s';
    SET default_transaction_isolation = 'read committed'"""


class Postgres:
    dialect: Dialect = "postgres"
    path = None

    def __init__(self, url: str) -> None:
        self._address = Address.from_url(url)
        self.name = self._address.name
        self._pool = Pool(self._connect)
        self._thread = threading.local()
        self._is_migrated = False

    def query(self, sql: str, parameters: Parameters = ()) -> list[Row]:
        with self._connected() as connection:
            cursor = connection.execute(*bind(sql, parameters))
            return [] if cursor.rownumber is None else cursor.fetchall()

    def execute(self, sql: str, parameters: Parameters = ()) -> int:
        with self._connected() as connection:
            return connection.execute(*bind(sql, parameters)).rowcount

    @contextmanager
    def transaction(self, lock: str | None) -> Iterator[None]:
        if getattr(self._thread, "connection", None):
            yield
            return
        with self._connected() as connection:
            self._thread.connection = connection
            try:
                with _transaction(connection, None if lock is None else _member_lock(lock)):
                    yield
            finally:
                self._thread.connection = None

    def verify(self) -> None:
        self.query("SELECT 1 FROM migrations LIMIT 1")

    def compact(self) -> None:
        self.execute("VACUUM")

    def close(self) -> None:
        self._pool.close()

    @contextmanager
    def _connected(self) -> Iterator[Connection]:
        try:
            if in_transaction := getattr(self._thread, "connection", None):
                yield in_transaction
            else:
                with self._pool.connection() as connection:
                    yield connection
        except psycopg.Error as error:
            # The original holds the connection's options, and may quote a row.
            raise self._explained(error) from None

    def _connect(self) -> Connection:
        connection: Connection = psycopg.connect(
            **self._address.options, autocommit=True, cursor_factory=psycopg.RawCursor, row_factory=_rows
        )
        try:
            connection.adapters.register_dumper(str, StrDumper)
            connection.adapters.register_loader("numeric", _NumberLoader)
            connection.execute(_SESSION_SETTINGS)
            if not self._is_migrated:
                self._migrate(connection)
                self._is_migrated = True
        except BaseException:
            connection.close()
            raise
        return connection

    def _migrate(self, connection: Connection) -> None:
        with _transaction(connection, f"{_MIGRATION_LOCK}, 0"):
            pending = pending_migrations(connection.execute, self.dialect, self.name)
            for script in migration_scripts(pending, self.dialect):
                connection.execute(with_postgres_types(script), prepare=False)

    def _explained(self, error: psycopg.Error) -> StoreError:
        cause = " ".join((error.diag.message_primary or str(error)).partition("\n")[0].split())
        is_our_request = (error.sqlstate or "").startswith(_PROGRAM_LIMIT_EXCEEDED)
        if isinstance(error, psycopg.OperationalError) and not is_our_request:
            return StoreUnavailableError(f"the database {self.name} is unavailable: {cause}")
        return StoreError(f"the database {self.name} failed: {cause}")


@contextmanager
def _transaction(connection: Connection, lock: str | None) -> Iterator[None]:
    """The pool closes a connection that is left in a transaction, which rolls it back."""
    connection.execute(f"BEGIN; SELECT pg_advisory_xact_lock({lock})" if lock else "BEGIN", prepare=False)
    yield
    # After an error that a caller swallowed, COMMIT rolls back and reports success.
    if connection.execute("COMMIT", prepare=False).statusmessage != "COMMIT":
        raise psycopg.InternalError("a statement failed, so its transaction was rolled back")


def _member_lock(member: str) -> str:
    return f"{_MEMBER_LOCKS}, {zlib.crc32(member.encode()) >> 1}"


class _NumberLoader(Loader):
    """A sum would otherwise be a Decimal."""

    def load(self, data: Buffer) -> int | float:
        text = bytes(data)
        return float(text) if b"." in text else int(text)


class _Row:
    __slots__ = ("_positions", "_values")

    def __init__(self, positions: dict[str, int], values: Sequence[Any]) -> None:
        self._positions = positions
        self._values = values

    def __getitem__(self, column: int | str) -> Any:
        return self._values[self._positions[column] if isinstance(column, str) else column]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._values)

    def keys(self) -> list[str]:
        return list(self._positions)


def _rows(cursor: psycopg.Cursor[Any]) -> Callable[[Sequence[Any]], Any]:
    result = cursor.pgresult
    names = [result.fname(column) or b"" for column in range(result.nfields)] if result else []
    positions = {name.decode(): position for position, name in enumerate(names)}
    return lambda values: _Row(positions, values)
