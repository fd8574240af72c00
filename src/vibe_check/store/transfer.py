"""Copy a SQLite store into PostgreSQL."""

from contextlib import closing
from pathlib import Path

from vibe_check.errors import InputError
from vibe_check.store.database import Database
from vibe_check.store.sqlite import Sqlite

# In the order of their creation, which puts a table after those that it refers to.
_TABLES = """SELECT name FROM sqlite_master WHERE type = 'table'
    AND name NOT GLOB 'sqlite_*' AND name NOT GLOB 'lesson_search*' AND name NOT IN ('migrations', 'logins')
    ORDER BY rowid"""
# Rows keep their ids, by which other rows and the states of sessions refer to them.
_MUST_BE_EMPTY = ("lessons", "rules", "events", "candidates")
_PAGE = 500


def copy_store(file: Path, target: Database) -> dict[str, int]:
    """All or nothing. Returns the number of rows copied from each table."""
    if not file.is_file():
        raise InputError(f"there is no store at {file}")
    # Writers to the file wait, so that the copy is of one moment.
    with closing(Sqlite(file)) as source, source.transaction(None), target.transaction():
        tables = [row[0] for row in source.query(_TABLES)]
        target.execute(f"LOCK TABLE {', '.join(_MUST_BE_EMPTY)} IN EXCLUSIVE MODE")
        for table in _MUST_BE_EMPTY:
            if target.query(f"SELECT 1 FROM {table} LIMIT 1"):  # noqa: S608 - our own constant
                raise InputError(
                    f"{target.name} already holds {table}, so nothing was copied. Name a new database, or "
                    "merge lessons with `vibe-check lessons export` and `vibe-check lessons import`."
                )
        # What is left of lessons that were removed.
        target.execute("TRUNCATE lesson_terms, lesson_tallies")
        return {table: _copy_table(source, target, table) for table in tables}


def _copy_table(source: Sqlite, target: Database, table: str) -> int:
    copied = 0
    with source.cursor(f"SELECT * FROM {table}") as cursor:  # noqa: S608 - a table of ours
        while rows := cursor.fetchmany(_PAGE):
            columns = [f'"{name}"' for name in rows[0].keys()]  # noqa: SIM118 - a row is no dict
            values = ", ".join([f"({', '.join('?' * len(columns))})"] * len(rows))
            copied += target.execute(
                f"INSERT INTO {table} ({', '.join(columns)}) VALUES {values} ON CONFLICT DO NOTHING",  # noqa: S608
                [value for row in rows for value in row],
            )
    for (last_id,) in source.query("SELECT seq FROM sqlite_sequence WHERE name = ? AND seq > 0", (table,)):
        target.query("SELECT setval(pg_get_serial_sequence(?, 'id'), ?)", (table, last_id))
    return copied
