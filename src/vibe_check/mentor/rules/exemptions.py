"""Signals that the user has turned off in a project."""

import hashlib
from collections.abc import Iterable

from vibe_check.mentor.verdict import Signal
from vibe_check.scope import Scope
from vibe_check.store.database import Database


def exemption_id(signal: Signal) -> str:
    """Rules share their signals, so the id of a broken rule also says which rule it is."""
    if signal.trait != "rule-violation":
        return signal.id
    return signal.id + _suffix(signal.subject)


def exempts_rule(exempt: Iterable[str], rule: str) -> list[str]:
    """Those of these ids that exempt the rule with this text."""
    suffix = _suffix(rule)
    return [signal_id for signal_id in exempt if signal_id.endswith(suffix)]


def _suffix(rule: str) -> str:
    return "-" + hashlib.sha256(rule.encode(errors="replace")).hexdigest()[:6]


class Exemptions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def ids(self, scope: Scope) -> frozenset[str]:
        return frozenset(self.granted(scope.project)) | self.from_accepted_file(scope.project)

    def granted(self, project: str) -> dict[str, str]:
        """The ids that the user exempted one by one, each with its rule if it has one."""
        rows = self._database.query("SELECT id, subject FROM exemptions WHERE project = ?", (project,))
        return {row["id"]: row["subject"] for row in rows}

    def grant(self, project: str, signal_id: str, rule: str = "") -> None:
        self._database.execute(
            "INSERT INTO exemptions VALUES (?, ?, ?)"
            " ON CONFLICT (project, id) DO UPDATE SET subject = excluded.subject",
            (project, signal_id, rule),
        )

    def withdraw(self, project: str, signal_id: str) -> bool:
        sql = "DELETE FROM exemptions WHERE project = ? AND id = ?"
        return self._database.execute(sql, (project, signal_id)) > 0

    def from_accepted_file(self, project: str) -> frozenset[str]:
        """The exemptions of the project's file, while it is still the file that the user accepted."""
        rows = self._database.query("SELECT digest FROM accepted_project_files WHERE project = ?", (project,))
        if not rows:
            return frozenset()
        from vibe_check.mentor.rules.project_file import load_project_file

        file = load_project_file(project)
        return frozenset(file.exempt) if file.digest == rows[0]["digest"] else frozenset()

    def accept_file(self, project: str, digest: str) -> None:
        self._database.execute(
            "INSERT INTO accepted_project_files VALUES (?, ?)"
            " ON CONFLICT (project) DO UPDATE SET digest = excluded.digest",
            (project, digest),
        )

    def withdraw_file(self, project: str) -> bool:
        return self._database.execute("DELETE FROM accepted_project_files WHERE project = ?", (project,)) > 0
