"""Reads for the dashboard, a page at a time."""

# ruff: noqa: S608 - the queries are put together from our own constants

import json
import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from vibe_check.scope import Scope
from vibe_check.store.database import Database, Row
from vibe_check.store.events import IN_SESSION, SessionSummary, StoredEvent, stored_event, summary_of
from vibe_check.store.holds import HOLD_SECONDS
from vibe_check.store.lesson_search import like_pattern
from vibe_check.store.projects import IN_PROJECT
from vibe_check.store.turns import HAS_RECEIPT

NEWEST = 2**62
"""Above every id."""
_READINGS = f"SELECT id, step, risk, verdict FROM events WHERE {IN_SESSION}"
_SCANNED_AT_ONCE = 1_000
_STOPPED = """is_interrupt = 1
    AND (verdict LIKE '{"decision": "pause"%' OR verdict LIKE '{"decision": "block"%')"""
_OF_LISTED = "member = listed.member AND project = listed.project AND session = listed.session"
Having = Literal["interrupt", "stop", "receipt"]
_HAVING: dict[Having, str] = {
    "interrupt": "interrupts > 0",
    "stop": f"EXISTS (SELECT 1 FROM events WHERE {_OF_LISTED} AND {_STOPPED})",
    "receipt": f"EXISTS (SELECT 1 FROM turns WHERE {_OF_LISTED} AND {HAS_RECEIPT})",
}


@dataclass(frozen=True, slots=True)
class RiskReading:
    event_id: int
    step: int | None
    """None for a plan check."""
    risk: float
    decision: str


@dataclass(frozen=True, slots=True)
class SessionFilter:
    projects: Sequence[str] | None = None
    """None for all."""
    since: float = 0
    having: Having | None = None
    among: Collection[Scope] | None = None

    @property
    def condition(self) -> str:
        parts = [_in_projects(self.projects), "last_at >= :since"]
        if self.having:
            parts.append(_HAVING[self.having])
        if self.among is not None:
            parts.append("project || ' | ' || session IN (SELECT value FROM json_each(:among))")
        return " AND ".join(parts)

    @property
    def values(self) -> dict[str, Any]:
        among = [f"{scope.project} | {scope.session}" for scope in self.among or ()]
        return {"keys": json.dumps(self.projects), "since": self.since, "among": json.dumps(among)}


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

    def count_sessions(self, wanted: SessionFilter) -> int:
        sql = f"SELECT count(*) FROM sessions AS listed WHERE {wanted.condition}"
        return int(self._query(sql, **wanted.values)[0][0])

    def sessions(self, wanted: SessionFilter, limit: int, offset: int = 0) -> list[SessionSummary]:
        """The most recent first."""
        sql = f"""SELECT * FROM sessions AS listed WHERE {wanted.condition}
            ORDER BY last_at DESC LIMIT :limit OFFSET :offset"""
        return [summary_of(row) for row in self._query(sql, limit=limit, offset=offset, **wanted.values)]

    def sessions_named(self, start: str) -> list[Scope]:
        sql = (
            "SELECT project, session FROM sessions WHERE member = :member AND session LIKE :start ESCAPE '!'"
        )
        return [Scope(*row) for row in self._query(sql, start=like_pattern(start)[1:])]

    def count_stops(self, scope: Scope) -> int:
        return int(self._query(f"SELECT count(*) FROM events WHERE {IN_SESSION} AND {_STOPPED}", scope)[0][0])

    def containing(self, text: str, wanted: SessionFilter) -> Iterator[tuple[Scope, StoredEvent]]:
        """The events whose JSON has this lower-case ASCII text, the newest first."""
        sql = f"""SELECT * FROM events WHERE id < :id AND {_in_projects(wanted.projects, indexed=False)}
            AND lower(body) LIKE :text ESCAPE '!' ORDER BY id DESC LIMIT {_SCANNED_AT_ONCE}"""
        before = NEWEST
        while rows := self._query(sql, id=before, text=like_pattern(text), **wanted.values):
            yield from map(_with_scope, rows)
            before = rows[-1]["id"]

    def interrupts_since(
        self, projects: Sequence[str] | None, since: float, limit: int
    ) -> list[tuple[Scope, StoredEvent]]:
        """The newest first, without their bodies."""
        sql = f"""SELECT id, project, session, type, at, '{{}}' AS body, verdict, step FROM events
            WHERE {_in_projects(projects)} AND is_interrupt = 1 AND at >= :since
            ORDER BY at DESC LIMIT :limit"""
        return list(map(_with_scope, self._query(sql, keys=json.dumps(projects), since=since, limit=limit)))

    def first_id_since(self, scope: Scope, at: float) -> int | None:
        sql = f"SELECT id FROM events WHERE {IN_SESSION} AND at >= :at ORDER BY id LIMIT 1"
        return next((row["id"] for row in self._query(sql, scope, at=at)), None)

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

    def pulse(self) -> tuple[int, ...]:
        """Differs once an event, a review or an exemption has been added."""
        sql = """SELECT (SELECT coalesce(max(id), 0) FROM events), (SELECT count(*) FROM exemptions),
            (SELECT count(*) + coalesce(sum(is_finished), 0) FROM model_reviews WHERE started_at > :since)"""
        return tuple(map(int, self._query(sql, since=time.time() - HOLD_SECONDS)[0]))

    def projects_with_holds(self) -> list[str]:
        sql = "SELECT DISTINCT project FROM holds WHERE held_at >= :cutoff"
        return [row["project"] for row in self._query(sql, cutoff=time.time() - HOLD_SECONDS)]

    def _events(
        self, scope: Scope, condition: str, order: str, limit: int, **values: Any
    ) -> list[StoredEvent]:
        sql = f"SELECT * FROM events WHERE {IN_SESSION} AND {condition} ORDER BY {order} LIMIT :limit"
        return [stored_event(row) for row in self._query(sql, scope, limit=limit, **values)]

    def _query(self, sql: str, scope: Scope | None = None, **values: Any) -> list[Row]:
        named = {"project": scope.project, "session": scope.session} if scope else {}
        return self._database.query(sql, {"member": self._database.member} | named | values)


def _in_projects(projects: Sequence[str] | None, *, indexed: bool = True) -> str:
    """Unless `indexed`, the rows are read in the order of their ids, and need no sorting."""
    member = "member = :member" if indexed else "member || '' = :member"
    return member if projects is None else f"{member} AND {IN_PROJECT}"


def _with_scope(row: Row) -> tuple[Scope, StoredEvent]:
    return Scope(row["project"], row["session"]), stored_event(row)


def _reading(row: Row) -> RiskReading:
    verdict = json.loads(row["verdict"] or "{}")
    risk = verdict.get("riskScore", row["risk"] or 0)
    return RiskReading(row["id"], row["step"], risk, verdict.get("decision", "proceed"))
