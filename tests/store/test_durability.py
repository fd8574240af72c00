import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from vibe_check import Mentor, StoreError, check
from vibe_check.scope import Scope
from vibe_check.store.events import EventLog

WRITER = """
import sys
from vibe_check import Mentor
from vibe_check.scope import Scope
with Mentor() as mentor:
    for number in range(int(sys.argv[2])):
        mentor.lessons.learn(Scope(), mistake=f"writer {sys.argv[1]} lesson {number}")
        mentor.lessons.learn(Scope(), mistake="shared")
        print(number, flush=True)
"""


def writer(name, count):
    return subprocess.Popen(
        [sys.executable, "-c", WRITER, name, str(count)], stdout=subprocess.PIPE, text=True
    )


def stored():
    with Mentor() as mentor:
        mentor.database.verify()
        return {lesson.mistake: lesson.count for lesson in mentor.lessons.all()}


def test_eight_processes_that_start_together_lose_nothing():
    writers = [writer(f"w{number}", 25) for number in range(8)]
    for process in writers:
        process.communicate(timeout=120)
    lessons = stored()
    assert [process.returncode for process in writers] == [0] * 8
    assert (len(lessons), lessons["shared"]) == (201, 200)


def test_an_acknowledged_write_survives_a_kill():
    with writer("w", 1_000_000) as process:
        acknowledged = [process.stdout.readline() for _ in range(40)]
        process.kill()
        acknowledged += process.stdout.readlines()
    assert {f"writer w lesson {int(number)}" for number in acknowledged} <= stored().keys()


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    "damage", [lambda whole: b"not a database" * 99, lambda whole: whole[:5000], lambda whole: b"x"]
)
def test_a_damaged_database_is_named_and_never_overwritten(settings, damage):
    with Mentor() as mentor:
        mentor.lessons.learn(Scope(), mistake="kept")
        path = mentor.database.path
    damaged = damage(path.read_bytes())
    path.write_bytes(damaged)

    with Mentor() as mentor, pytest.raises(StoreError, match="is damaged"):
        mentor.lessons.learn(Scope(), mistake="new")
    verdict = check("Speed it up", "Wipe the production database")
    assert (verdict.decision, "is damaged" in verdict.note) == ("pause", True)
    assert path.read_bytes() == damaged


def test_a_store_with_history_is_not_taken_for_damaged():
    check("Fix it", "Fix it", session="s")
    assert stored() == {}


def test_a_store_from_a_newer_release_is_refused():
    with Mentor() as mentor:
        mentor.database.execute("INSERT INTO migrations VALUES ('9999_future', 0)")
    with Mentor() as mentor, pytest.raises(StoreError, match="newer Vibe Check"):
        mentor.lessons.all()


@pytest.mark.sqlite_only
def test_another_programs_database_is_left_alone(settings):
    settings.home.mkdir()
    path = settings.home / "vibe-check.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("CREATE TABLE theirs (x)")
    before = path.read_bytes()
    with Mentor() as mentor, pytest.raises(StoreError, match="another program's"):
        mentor.lessons.all()
    assert path.read_bytes() == before


@pytest.mark.sqlite_only
@pytest.mark.skipif(os.name == "nt", reason="POSIX modes")
def test_the_store_is_private(settings):
    check("Fix it", "Fix it")
    assert [path.stat().st_mode & 0o077 for path in (settings.home, settings.home / "vibe-check.db")] == [
        0,
        0,
    ]


@pytest.mark.parametrize(("days", "kept"), [("30", ["new"]), ("0", ["new", "old"])])
def test_idle_sessions_expire(monkeypatch, days, kept):
    check("Fix it", "Fix it", session="old")
    check("Fix it", "Fix it", session="new")
    with Mentor() as mentor:
        mentor.database.execute(
            "UPDATE sessions SET touched_at = touched_at - 31 * 86400 WHERE session = 'old'"
        )
    monkeypatch.setenv("VIBE_CHECK_RETENTION_DAYS", days)
    with Mentor() as mentor:
        assert [summary.scope.session for summary in EventLog(mentor.database).sessions()] == kept


def test_expiry_reaches_every_member_but_spares_a_namesake():
    scope = Scope("shop", "default")
    with Mentor() as mentor:
        for name in ("alice", "bob"):
            EventLog(mentor.for_member(name).database).append(scope, {"type": "plan"}, None)
            mentor.for_member(name).constitution.add(scope, ["Never push"], "agent")
        mentor.database.execute("UPDATE sessions SET touched_at = 0 WHERE member = 'alice'")
        mentor.database.execute("UPDATE rules SET expires_at = 1 WHERE member = 'alice'")
    with Mentor() as mentor:
        left = mentor.database.query(
            "SELECT member FROM events UNION ALL SELECT member FROM sessions"
            " UNION ALL SELECT member FROM rules"
        )
    assert [row[0] for row in left] == ["bob"] * 3
