"""Ordered, named migrations: the `.sql` files beside this module. A released one is never edited.

`NAME.sql` serves both engines. `NAME.sqlite.sql` and `NAME.postgres.sql` hold what only one understands.
"""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from vibe_check.errors import StoreError
from vibe_check.store.engine import Dialect

MIGRATIONS = Path(__file__).with_name("migrations")
_LEDGER = "CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY, applied_at REAL);"
_LIST_TABLES = {
    "sqlite": "SELECT name FROM sqlite_master WHERE type = 'table'",
    "postgres": "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()",
}


def pending_migrations(query: Callable[[str], Any], dialect: Dialect, store: str) -> list[str]:
    """Refuses a database that is not ours to change."""
    tables = {row[0] for row in query(_LIST_TABLES[dialect])}
    if tables and "migrations" not in tables:
        remedy = "move it, or set VIBE_CHECK_HOME" if dialect == "sqlite" else "name an empty one"
        raise StoreError(f"{store} is another program's database; {remedy}")
    applied = {row[0] for row in query("SELECT name FROM migrations")} if tables else set()
    known = {file.name.partition(".")[0] for file in MIGRATIONS.glob("*.sql")}
    if applied - known:
        raise StoreError(f"the store {store} was written by a newer Vibe Check; upgrade to open it")
    return sorted(known - applied)


def migration_scripts(names: list[str], dialect: Dialect) -> Iterator[str]:
    """To be run in one transaction. Column types are spelled as SQLite spells them."""
    for name in names:
        yield _LEDGER
        for file in (MIGRATIONS / f"{name}.sql", MIGRATIONS / f"{name}.{dialect}.sql"):
            if file.exists():
                yield file.read_text(encoding="utf-8")
        yield f"INSERT INTO migrations VALUES ('{name}', {time.time()});"  # noqa: S608 - our own file's name
