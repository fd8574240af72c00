"""Ordered, named migrations: the `.sql` files beside this module. A released one is never edited."""

import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path

from vibe_check.errors import StoreError

MIGRATIONS = Path(__file__).with_name("migrations")


def migrate(connection: sqlite3.Connection, path: Path) -> None:
    known = {file.stem: file for file in sorted(MIGRATIONS.glob("*.sql"))}
    applied = _applied(connection, path)
    if applied - known.keys():
        raise StoreError(f"the store {path} was written by a newer Vibe Check; upgrade to open it")
    if applied == known.keys():
        return
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        connection.execute("CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY, applied_at REAL)")
        # Another process may have migrated while this one waited for the lock.
        for name in sorted(known.keys() - _applied(connection, path)):
            for statement in _statements(known[name].read_text(encoding="utf-8")):
                connection.execute(statement)
            connection.execute("INSERT INTO migrations VALUES (?, ?)", (name, time.time()))


def _applied(connection: sqlite3.Connection, path: Path) -> set[str]:
    tables = {row[0] for row in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    if "migrations" in tables:
        return {row[0] for row in connection.execute("SELECT name FROM migrations")}
    if tables:
        raise StoreError(f"{path} is another program's database; move it, or set VIBE_CHECK_HOME")
    return set()


def _statements(script: str) -> Iterator[str]:
    """`executescript` would commit the transaction that makes a migration atomic."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
