"""What came of each interrupt: whether the agent followed it, and what the user made of it."""

# ruff: noqa: S608 - the queries are put together from our own constants

import json
from collections.abc import Sequence
from dataclasses import dataclass

from vibe_check.store.database import Database

_IN_IDS = "IN (SELECT CAST(value AS BIGINT) FROM json_each(:ids))"


@dataclass(frozen=True, slots=True)
class Outcome:
    followed: bool | None = None
    """None where that could not be told."""
    hold_id: str = ""
    is_allowed: bool = False
    """The action ran because the user let it."""
    false_alarms: frozenset[str] = frozenset()
    """The ids of the signals that the user called so."""


class Rulings:
    """Each is deleted with its event."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def note_hold(self, event_id: int, hold_id: str) -> None:
        self._database.execute("INSERT INTO held_events VALUES (?, ?, 0)", (event_id, hold_id))

    def note_allowed(self, hold_id: str) -> None:
        self._database.execute("UPDATE held_events SET is_allowed = 1 WHERE hold_id = ?", (hold_id,))

    def set_false_alarm(self, event_id: int, signal_id: str, *, is_false: bool) -> None:
        sql = (
            "INSERT INTO false_alarms VALUES (?, ?) ON CONFLICT DO NOTHING"
            if is_false
            else "DELETE FROM false_alarms WHERE event_id = ? AND signal = ?"
        )
        self._database.execute(sql, (event_id, signal_id))

    def outcomes(self, event_ids: Sequence[int]) -> dict[int, Outcome]:
        ids = {"ids": json.dumps(event_ids)}
        false_alarms: dict[int, set[str]] = {}
        for row in self._database.query(f"SELECT * FROM false_alarms WHERE event_id {_IN_IDS}", ids):
            false_alarms.setdefault(row["event_id"], set()).add(row["signal"])
        rows = self._database.query(
            f"""SELECT id, followed, hold_id, is_allowed FROM events
            LEFT JOIN note_outcomes ON note_outcomes.event_id = id
            LEFT JOIN held_events ON held_events.event_id = id WHERE id {_IN_IDS}""",
            ids,
        )
        return {
            event_id: Outcome(
                None if followed is None else bool(followed),
                hold_id or "",
                bool(is_allowed),
                frozenset(false_alarms.get(event_id, ())),
            )
            for event_id, followed, hold_id, is_allowed in rows
        }
