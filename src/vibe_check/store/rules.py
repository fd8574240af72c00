"""Queries over rules, and over the bindings between a hook's session and an agent's own."""

from collections.abc import Iterable
from sqlite3 import Row

from vibe_check.scope import Scope
from vibe_check.store.database import Database

_APPLYING = """
    SELECT * FROM rules
    WHERE project = :project AND session = :session AND (expires_at IS NULL OR expires_at > :now)
    UNION ALL
    SELECT rules.* FROM session_bindings AS bound JOIN rules USING (project, session)
    WHERE project = :project AND hook_session = :session AND (expires_at IS NULL OR expires_at > :now)
    UNION ALL
    SELECT * FROM rules WHERE project IN (:project, '') AND session = '' AND owner = 'user'
    ORDER BY id
"""


class RuleStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def applying(self, scope: Scope, now: float) -> list[Row]:
        """Oldest first. A rule that applies for two reasons comes twice."""
        return self._database.query(
            _APPLYING, {"project": scope.project, "session": scope.session, "now": now}
        )

    def of_project(self, project: str, now: float) -> list[Row]:
        return self._database.query(
            """SELECT * FROM rules
               WHERE (project = ? OR (project = '' AND session = '' AND owner = 'user'))
                 AND (expires_at IS NULL OR expires_at > ?)
               ORDER BY id""",
            (project, now),
        )

    def owned(self, scope: Scope, owner: str) -> list[Row]:
        return self._database.query(
            "SELECT * FROM rules WHERE project = ? AND session = ? AND owner = ? ORDER BY id",
            (scope.project, scope.session, owner),
        )

    def find(self, rule_id: int) -> Row | None:
        return next(iter(self._database.query("SELECT * FROM rules WHERE id = ?", (rule_id,))), None)

    def insert(self, scope: Scope, owner: str, text: str, now: float, expires_at: float | None) -> Row:
        return self._database.query(
            """INSERT INTO rules (project, session, owner, text, created_at, expires_at)
               VALUES (?, ?, ?, ?, ?, ?) RETURNING *""",
            (scope.project, scope.session, owner, text, now, expires_at),
        )[0]

    def extend(self, scopes: Iterable[Scope], now: float, expires_at: float) -> None:
        for scope in scopes:
            self._database.execute(
                "UPDATE rules SET expires_at = ? WHERE project = ? AND session = ? AND expires_at > ?",
                (expires_at, scope.project, scope.session, now),
            )

    def delete(self, rule_id: int) -> None:
        self._database.execute("DELETE FROM rules WHERE id = ?", (rule_id,))

    def delete_agent_rules(self, scope: Scope) -> None:
        self._database.execute(
            "DELETE FROM rules WHERE project = ? AND session = ? AND owner = 'agent'",
            (scope.project, scope.session),
        )

    def delete_expired(self, now: float) -> None:
        self._database.execute("DELETE FROM rules WHERE expires_at <= ?", (now,))

    def bind(self, hook_scope: Scope, session: str, now: float) -> None:
        self._database.execute(
            """INSERT INTO session_bindings VALUES (?, ?, ?, ?)
               ON CONFLICT (project, hook_session, session) DO UPDATE SET bound_at = excluded.bound_at""",
            (hook_scope.project, hook_scope.session, session, now),
        )

    def delete_empty_bindings(self, bound_before: float) -> None:
        self._database.execute(
            """DELETE FROM session_bindings WHERE bound_at < ? AND NOT EXISTS (
                   SELECT 1 FROM rules
                   WHERE rules.project = session_bindings.project AND rules.session = session_bindings.session
               )""",
            (bound_before,),
        )
