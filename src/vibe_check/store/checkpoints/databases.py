"""SQLite databases, whose latest rows may be in a journal beside the file."""

import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path

HEADER = b"SQLite format 3\0"
JOURNALS = ("-wal", "-shm", "-journal")
_PAGES_PER_STEP = 2_000


def is_database(path: str) -> bool:
    try:
        if not os.path.isfile(path):
            return False
        with open(path, "rb") as file:
            return file.read(len(HEADER)) == HEADER
    except (OSError, ValueError):
        return False


def owner_of(path: str) -> str:
    """The database that a journal would belong to. Empty if the name is not a journal's."""
    return next((path.removesuffix(suffix) for suffix in JOURNALS if path.endswith(suffix)), "")


def journal_bytes(path: str) -> int:
    journals = (path + suffix for suffix in ("-wal", "-journal"))
    return sum(os.path.getsize(journal) for journal in journals if os.path.exists(journal))


def back_up(path: str, target: Path, seconds: float) -> None:
    """Writes one consistent file, even while a program is using the database. Raises sqlite3.Error."""
    deadline = time.monotonic() + seconds

    def require_time(status: int, remaining: int, total: int) -> None:
        if time.monotonic() > deadline:
            raise sqlite3.OperationalError("it stayed locked")

    with (
        closing(sqlite3.connect(f"{Path(path).as_uri()}?mode=ro", uri=True, timeout=0)) as source,
        closing(sqlite3.connect(target)) as copy,
    ):
        copy.execute("PRAGMA synchronous = OFF")
        source.backup(copy, pages=_PAGES_PER_STEP, progress=require_time, sleep=0.01)
