"""Queries over rules, and over the bindings between a hook's session and an agent's own."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from vibe_check.scope import Scope, keys_of
from vibe_check.store.database import CACHED, Database, Row
from vibe_check.store.events import IN_SESSION
from vibe_check.store.projects import IN_PROJECT

_FROM_TEAM = f"SELECT id, '', '', 'user', text, 0, NULL, '{CACHED}' FROM team_rules WHERE :member = ''"  # noqa: S608
_UNEXPIRED = "(expires_at IS NULL OR expires_at > :now)"
# What the operator sets for a project, or for all, binds every member.
_APPLYING = f"""
    SELECT * FROM rules WHERE {IN_SESSION} AND {_UNEXPIRED}
    UNION ALL
    SELECT rules.* FROM session_bindings AS bound JOIN rules USING (project, session)
    WHERE member = :member AND project = :project AND hook_session = :session AND {_UNEXPIRED}
    UNION ALL
    SELECT * FROM rules WHERE member = '' AND project IN (:project, '') AND session = '' AND owner = 'user'
    UNION ALL
    {_FROM_TEAM}
    ORDER BY id
"""  # noqa: S608
_OF_PROJECT = f"""
    SELECT * FROM rules WHERE member = :member AND project = :project AND {_UNEXPIRED}
    UNION ALL
    SELECT * FROM rules WHERE member = '' AND project IN (:project, '') AND session = '' AND owner = 'user'
    UNION ALL
    {_FROM_TEAM}
    ORDER BY id
"""  # noqa: S608


class RuleStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def applying(self, scope: Scope, now: float) -> list[Row]:
        """Oldest first. A rule that applies for two reasons comes twice."""
        return self._in_every_worktree(_APPLYING, scope, now)

    def of_project(self, project: str, now: float) -> list[Row]:
        return self._in_every_worktree(_OF_PROJECT, Scope(project), now)

    def owned(self, scope: Scope, owner: str) -> list[Row]:
        sql = f"SELECT * FROM rules WHERE {IN_SESSION} AND owner = :owner ORDER BY id"  # noqa: S608
        return self._query(sql, scope, owner=owner)

    def insert(self, scope: Scope, owner: str, text: str, now: float, expires_at: float | None) -> Row:
        sql = """INSERT INTO rules (member, project, session, owner, text, created_at, expires_at)
            VALUES (:member, :project, :session, :owner, :text, :now, :expires_at) RETURNING *"""
        return self._query(sql, scope, owner=owner, text=text, now=now, expires_at=expires_at)[0]

    def extend(self, scopes: Iterable[Scope], now: float, expires_at: float) -> None:
        sql = f"UPDATE rules SET expires_at = :expires_at WHERE {IN_SESSION} AND expires_at > :now"  # noqa: S608
        for scope in scopes:
            self._query(sql, scope, now=now, expires_at=expires_at)

    def delete(self, rule_id: int) -> Row | None:
        sql = "DELETE FROM rules WHERE member = ? AND id = ? RETURNING *"
        return next(iter(self._database.query(sql, (self._database.member, rule_id))), None)

    def delete_agent_rules(self, scope: Scope) -> None:
        sql = f"DELETE FROM rules WHERE {IN_SESSION} AND owner = 'agent'"  # noqa: S608
        for key in keys_of(scope.project):
            self._query(sql, Scope(key, scope.session))

    def delete_expired(self, now: float) -> None:
        """Only the member's, since touching others' rows in a transaction could deadlock with them."""
        sql = "DELETE FROM rules WHERE member = ? AND expires_at <= ?"
        self._database.execute(sql, (self._database.member, now))

    def members_with_expired(self, now: float) -> list[str]:
        rows = self._database.query("SELECT DISTINCT member FROM rules WHERE expires_at <= ?", (now,))
        return [row[0] for row in rows]

    def cache_team_rules(self, texts_by_id: Mapping[int, str]) -> None:
        with self._database.transaction():
            self._database.execute("DELETE FROM team_rules")
            for row in texts_by_id.items():
                self._database.execute("INSERT INTO team_rules VALUES (?, ?)", row)

    def bind(self, hook_scope: Scope, session: str, now: float) -> None:
        self._database.execute(
            """INSERT INTO session_bindings VALUES (?, ?, ?, ?)
               ON CONFLICT (project, hook_session, session) DO UPDATE SET bound_at = excluded.bound_at""",
            (hook_scope.project, hook_scope.session, session, now),
        )

    def delete_empty_bindings(self, bound_before: float) -> None:
        self._database.execute(
            """DELETE FROM session_bindings WHERE bound_at < ? AND NOT EXISTS (
                   SELECT 1 FROM rules WHERE member = ''
                   AND rules.project = session_bindings.project AND rules.session = session_bindings.session
               )""",
            (bound_before,),
        )

    def _in_every_worktree(self, sql: str, scope: Scope, now: float) -> list[Row]:
        rows = self._query(sql, scope, now=now)
        if len(keys := keys_of(scope.project)) > 1:
            used = f"SELECT DISTINCT project FROM rules WHERE {IN_PROJECT} AND project != :project"  # noqa: S608
            for (key,) in self._query(used, scope, keys=json.dumps(keys)):
                rows += [
                    row for row in self._query(sql, Scope(key, scope.session), now=now) if row["project"]
                ]
        return rows

    def _query(self, sql: str, scope: Scope, **values: Any) -> list[Row]:
        named = {"member": self._database.member, "project": scope.project, "session": scope.session}
        return self._database.query(sql, named | values)
