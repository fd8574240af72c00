"""Reads for the dashboard, a page at a time. None costs more as a session grows."""

# ruff: noqa: S608 - the queries are put together from our own constants

import json
import time
from dataclasses import dataclass
from typing import Any

from vibe_check.scope import Scope
from vibe_check.store.database import Database, Row
from vibe_check.store.events import IN_SESSION, SessionSummary, StoredEvent, stored_event, summary_of
from vibe_check.store.holds import HOLD_SECONDS

NEWEST = 2**62
"""Above every id."""
_READINGS = f"SELECT id, step, risk, verdict FROM events WHERE {IN_SESSION}"


@dataclass(frozen=True, slots=True)
class RiskReading:
    event_id: int
    step: int | None
    """None for a plan check."""
    risk: float
    decision: str


@dataclass(frozen=True, slots=True)
class Totals:
    sessions: int
    events: int
    interrupts: int


class Browser:
    def __init__(self, database: Database) -> None:
        self._database = database

    def projects(self) -> list[str]:
        """Every project that has a session, a rule or an exemption, the most recently active first."""
        rows = self._query(
            """SELECT project FROM (
                SELECT project, max(last_at) AS at FROM sessions WHERE member = :member GROUP BY project
                UNION ALL SELECT project, created_at FROM rules WHERE member = :member
                UNION ALL SELECT project, 0 FROM exemptions
                UNION ALL SELECT project, 0 FROM accepted_project_files
            ) AS known WHERE project != '' GROUP BY project ORDER BY max(at) DESC, project"""
        )
        return [row["project"] for row in rows]

    def totals(self, project: str | None) -> Totals:
        sql = f"""SELECT count(*), coalesce(sum(events), 0), coalesce(sum(interrupts), 0)
            FROM sessions WHERE {_of_project(project)}"""
        return Totals(*map(int, self._query(sql, project=project)[0]))

    def sessions(self, project: str | None, limit: int, offset: int) -> list[SessionSummary]:
        """The most recent first; of every project for None."""
        sql = f"""SELECT * FROM sessions WHERE {_of_project(project)}
            ORDER BY last_at DESC LIMIT :limit OFFSET :offset"""
        return [summary_of(row) for row in self._query(sql, project=project, limit=limit, offset=offset)]

    def session(self, scope: Scope) -> SessionSummary | None:
        return next(map(summary_of, self._query(f"SELECT * FROM sessions WHERE {IN_SESSION}", scope)), None)

    def first_of_type(self, scope: Scope, kind: str) -> StoredEvent | None:
        """The session's first prompt or plan."""
        condition = "type IN ('plan', 'prompt') AND type = :kind"
        return next(iter(self._events(scope, condition, "id", 1, kind=kind)), None)

    def before(self, scope: Scope, event_id: int, limit: int) -> list[StoredEvent]:
        """Oldest first."""
        return self._events(scope, "id < :id", "id DESC", limit, id=event_id)[::-1]

    def starting_at(self, scope: Scope, event_id: int, limit: int) -> list[StoredEvent]:
        return self._events(scope, "id >= :id", "id", limit, id=event_id)

    def interrupts_before(self, scope: Scope, event_id: int, limit: int) -> list[int]:
        """Ids, the newest first."""
        sql = f"""SELECT id FROM events WHERE {IN_SESSION} AND is_interrupt = 1 AND id < :id
            ORDER BY id DESC LIMIT :limit"""
        return [row["id"] for row in self._query(sql, scope, id=event_id, limit=limit)]

    def risk_before(self, scope: Scope, event_id: int, limit: int) -> list[RiskReading]:
        """Oldest first."""
        sql = f"{_READINGS} AND id < :id ORDER BY id DESC LIMIT :limit"
        return [_reading(row) for row in reversed(self._query(sql, scope, id=event_id, limit=limit))]

    def risk_from(self, scope: Scope, event_id: int, limit: int) -> list[RiskReading]:
        sql = f"{_READINGS} AND id >= :id ORDER BY id LIMIT :limit"
        return [_reading(row) for row in self._query(sql, scope, id=event_id, limit=limit)]

    def outcomes(self, event_ids: list[int]) -> dict[int, bool]:
        """Whether the notes on these events were followed, where that is known."""
        rows = self._query(
            """SELECT event_id, followed FROM note_outcomes
            WHERE event_id IN (SELECT CAST(value AS BIGINT) FROM json_each(:ids))""",
            ids=json.dumps(event_ids),
        )
        return {event_id: bool(followed) for event_id, followed in rows}

    def newest_event_id(self) -> int:
        return int(self._query("SELECT coalesce(max(id), 0) FROM events")[0][0])

    def projects_with_holds(self) -> list[str]:
        sql = "SELECT DISTINCT project FROM holds WHERE held_at >= :cutoff"
        return [row["project"] for row in self._query(sql, cutoff=time.time() - HOLD_SECONDS)]

    def lesson_ids(self, limit: int, offset: int) -> list[int]:
        """The most recently seen first."""
        sql = """SELECT id FROM lessons WHERE member = :member
            ORDER BY last_seen_at DESC, id DESC LIMIT :limit OFFSET :offset"""
        return [row["id"] for row in self._query(sql, limit=limit, offset=offset)]

    def _events(
        self, scope: Scope, condition: str, order: str, limit: int, **values: Any
    ) -> list[StoredEvent]:
        sql = f"SELECT * FROM events WHERE {IN_SESSION} AND {condition} ORDER BY {order} LIMIT :limit"
        return [stored_event(row) for row in self._query(sql, scope, limit=limit, **values)]

    def _query(self, sql: str, scope: Scope | None = None, **values: Any) -> list[Row]:
        named = {"project": scope.project, "session": scope.session} if scope else {}
        return self._database.query(sql, {"member": self._database.member} | named | values)


def _of_project(project: str | None) -> str:
    return "member = :member" + ("" if project is None else " AND project = :project")


def _reading(row: Row) -> RiskReading:
    verdict = json.loads(row["verdict"] or "{}")
    risk = verdict.get("riskScore", row["risk"] or 0)
    return RiskReading(row["id"], row["step"], risk, verdict.get("decision", "proceed"))
