"""The store, on whichever engine the settings select, as one member sees it."""

import copy
from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Any, Self

from vibe_check.errors import StoreError
from vibe_check.settings import Settings
from vibe_check.store.engine import Engine, Parameters, Row
from vibe_check.store.sqlite import FILE_NAME, Sqlite

__all__ = ["CACHED", "FILE_NAME", "OPERATOR", "PUBLISHED", "Database", "Row"]

# Values of the column `member` besides the names of tokens, none of which can be spelled like these.
OPERATOR = ""
"""Whoever can open the store, and whoever holds VIBE_CHECK_TOKEN."""
PUBLISHED = "*"
"""Lessons that were published to this store's team."""
CACHED = "~"
"""Copies from the team server that this machine has joined."""


class Database:
    """Queries are written once, with `?` or `:name`, in the SQL that both engines accept.

    Every query on sessions, events, rules or lessons must name `member`: that is what keeps them private.
    """

    def __init__(self, settings: Settings) -> None:
        self._engine = _engine(settings)
        self.member = OPERATOR
        self.dialect = self._engine.dialect
        self.name = self._engine.name
        self.path = self._engine.path

    def seen_by(self, member: str) -> Self:
        """Shares this one's connections and transactions."""
        view = copy.copy(self)
        view.member = member
        return view

    def query(self, sql: str, parameters: Parameters = ()) -> list[Row]:
        return self._engine.query(sql, parameters)

    def execute(self, sql: str, parameters: Parameters = ()) -> int:
        """Run one write, and return the number of rows that it changed."""
        return self._engine.execute(sql, parameters)

    def insert(self, table: str, row: Mapping[str, Any]) -> int:
        """Returns the row's id, which is a new one unless `row` has an id above 0."""
        columns = [name for name in row if name != "id" or row[name]]
        values = ", ".join(f":{name}" for name in columns)
        sql = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({values}) RETURNING id"  # noqa: S608 - our names
        return int(self.query(sql, row)[0][0])

    def transaction(self, *, exclusive: bool = True) -> AbstractContextManager[None]:
        """All or nothing, with the member's other writers held off from the start. May be nested.

        Writes that depend on no earlier read need not be `exclusive`, and PostgreSQL then runs them together.
        """
        return self._engine.transaction(self.member if exclusive else None)

    def verify(self) -> None:
        """Raise StoreError if the store is damaged or out of reach."""
        self._engine.verify()

    def compact(self) -> None:
        """Make deleted rows unreadable, as far as the engine can."""
        self._engine.compact()

    def close(self) -> None:
        self._engine.close()


def _engine(settings: Settings) -> Engine:
    if settings.database_url is None:
        return Sqlite(settings.home / FILE_NAME)
    try:
        from vibe_check.store.postgres import Postgres
    except ImportError as error:
        raise StoreError(
            "VIBE_CHECK_DATABASE_URL is set, but PostgreSQL support is not installed. Install Vibe Check "
            "again with its extra; in a checkout: pip install '.[postgres]'"
        ) from error
    return Postgres(settings.database_url)
