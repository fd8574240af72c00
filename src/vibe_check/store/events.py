"""Sessions, and the events in them."""

import json
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from vibe_check.scope import Scope
from vibe_check.store.database import Database, Row

_PAGE = 500
_QUESTION = '%"name": "AskUserQuestion"%'
IN_SESSION = "member = :member AND project = :project AND session = :session"


@dataclass(frozen=True, slots=True)
class StoredEvent:
    id: int
    type: str
    at: float
    body: dict[str, Any]
    verdict: dict[str, Any] | None
    step: int | None = None


@dataclass(frozen=True, slots=True)
class SessionSummary:
    scope: Scope
    started_at: float
    last_at: float
    events: int
    interrupts: int


class EventLog:
    """Callers mask what they append."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def append(
        self,
        scope: Scope,
        body: dict[str, Any],
        verdict: dict[str, Any] | None,
        *,
        state: dict[str, Any] | None = None,
        at: float | None = None,
        step: int | None = None,
        risk: float | None = None,
    ) -> int:
        """Returns the event's id. With no `state`, the session keeps the one that it has."""
        row = self._named(scope) | {
            "type": body["type"],
            "now": time.time(),
            "at": time.time() if at is None else at,
            "body": json.dumps(body),
            "verdict": verdict and json.dumps(verdict),
            "interrupts": int(bool(verdict and verdict.get("decision", "proceed") != "proceed")),
            "step": step,
            "risk": risk,
            "state": state and json.dumps(state),
        }
        # The session's row is locked first, so its events are committed in the order of their ids.
        with self._database.transaction(exclusive=False):
            self._database.execute(
                """INSERT INTO sessions
                VALUES (:member, :project, :session, :at, :at, :now, 1, :interrupts, :state)
                ON CONFLICT (member, project, session) DO UPDATE SET
                    last_at = CASE WHEN sessions.last_at > :at THEN sessions.last_at ELSE :at END,
                    touched_at = :now, events = sessions.events + 1,
                    interrupts = sessions.interrupts + :interrupts,
                    state = coalesce(excluded.state, sessions.state)""",
                row,
            )
            inserted = self._database.query(
                """INSERT INTO events
                    (member, project, session, type, at, body, verdict, step, risk, is_interrupt)
                VALUES (:member, :project, :session, :type, :at, :body, :verdict, :step, :risk, :interrupts)
                RETURNING id""",
                row,
            )
        return int(inserted[0]["id"])

    def latest(self, scope: Scope, limit: int, *, after: int = 0) -> list[StoredEvent]:
        """The newest events whose id is above `after`, oldest first."""
        return self._newest(scope, "id > :after", limit, after=after)

    def latest_of_type(self, scope: Scope, kind: str, limit: int) -> list[StoredEvent]:
        """The newest plans or prompts, oldest first."""
        return self._newest(scope, "type IN ('plan', 'prompt') AND type = :kind", limit, kind=kind)

    def conversation(self, scope: Scope, limit: int, *, before: int) -> list[StoredEvent]:
        """The newest prompts, plans, final messages and answered questions below an id, oldest first."""
        said = "(type IN ('plan', 'prompt', 'stop') OR (type = 'tool' AND body LIKE :question))"
        return self._newest(scope, f"id < :before AND {said}", limit, before=before, question=_QUESTION)

    def all(self, scope: Scope) -> Iterator[StoredEvent]:
        after = 0
        while rows := self._database.query(
            f"SELECT * FROM events WHERE {IN_SESSION} AND id > :after ORDER BY id LIMIT {_PAGE}",  # noqa: S608
            self._named(scope) | {"after": after},
        ):
            yield from map(stored_event, rows)
            after = rows[-1]["id"]

    def state(self, scope: Scope) -> dict[str, Any]:
        rows = self._database.query(f"SELECT state FROM sessions WHERE {IN_SESSION}", self._named(scope))  # noqa: S608
        return dict(json.loads(rows[0]["state"])) if rows and rows[0]["state"] else {}

    def sessions(self) -> list[SessionSummary]:
        """The most recent first."""
        sql = "SELECT * FROM sessions WHERE member = ? ORDER BY last_at DESC"
        return [summary_of(row) for row in self._database.query(sql, (self._database.member,))]

    def purge(self) -> int:
        """Delete every session, of every member. Returns the number of events."""
        with self._database.transaction():
            self._database.execute("DELETE FROM sessions")
            return self._database.execute("DELETE FROM events")

    def expire(self, cutoff: float) -> None:
        """Delete every member's sessions to which nothing has been added since `cutoff`."""
        idle = "FROM sessions WHERE touched_at < ?"
        # Looking first spares a write lock, since there is seldom anything to do.
        if self._database.query(f"SELECT 1 {idle} LIMIT 1", (cutoff,)):
            with self._database.transaction():
                self._database.execute(
                    "DELETE FROM events WHERE (member, project, session)"  # noqa: S608
                    f" IN (SELECT member, project, session {idle})",
                    (cutoff,),
                )
                self._database.execute(f"DELETE {idle}", (cutoff,))

    def _newest(self, scope: Scope, condition: str, limit: int, **values: Any) -> list[StoredEvent]:
        rows = self._database.query(
            f"SELECT * FROM events WHERE {IN_SESSION} AND {condition} ORDER BY id DESC LIMIT :limit",  # noqa: S608
            self._named(scope) | values | {"limit": limit},
        )
        return [stored_event(row) for row in reversed(rows)]

    def _named(self, scope: Scope) -> dict[str, Any]:
        return {"member": self._database.member, "project": scope.project, "session": scope.session}


def stored_event(row: Row) -> StoredEvent:
    verdict = json.loads(row["verdict"]) if row["verdict"] else None
    return StoredEvent(row["id"], row["type"], row["at"], json.loads(row["body"]), verdict, row["step"])


def summary_of(row: Row) -> SessionSummary:
    scope = Scope(row["project"], row["session"])
    return SessionSummary(scope, row["started_at"], row["last_at"], row["events"], row["interrupts"])
