"""On which days a known mistake was made again."""

import time

from vibe_check.store.database import Database

DAY_SECONDS = 24 * 60 * 60
DAYS_KEPT = 30
_OF_MEMBER = """FROM recurrences JOIN lessons ON lessons.id = lesson_id
    WHERE member = :member AND type = 'mistake' AND day >= :first"""


class Recurrences:
    """A day is counted from 1970, in UTC."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def record(self, lesson_id: int) -> None:
        days = _days()
        self._database.execute("DELETE FROM recurrences WHERE day < ?", (days[0],))
        self._database.execute(
            """INSERT INTO recurrences VALUES (?, ?, 1)
            ON CONFLICT (day, lesson_id) DO UPDATE SET times = recurrences.times + 1""",
            (days[-1], lesson_id),
        )

    def by_day(self) -> dict[int, int]:
        """Every day that is kept, oldest first."""
        days = _days()
        rows = self._database.query(
            f"SELECT day, sum(times) {_OF_MEMBER} GROUP BY day",
            {"member": self._database.member, "first": days[0]},
        )
        found = {day: int(times) for day, times in rows}
        return {day: found.get(day, 0) for day in days}

    def most_frequent(self, limit: int) -> dict[int, int]:
        """How often each lesson recurred, by its id."""
        rows = self._database.query(
            f"SELECT lesson_id, sum(times) AS n {_OF_MEMBER} GROUP BY lesson_id ORDER BY n DESC, lesson_id"
            " LIMIT :limit",
            {"member": self._database.member, "first": _days()[0], "limit": limit},
        )
        return {lesson_id: int(times) for lesson_id, times in rows}


def _days() -> range:
    today = int(time.time() // DAY_SECONDS)
    return range(today - DAYS_KEPT + 1, today + 1)
