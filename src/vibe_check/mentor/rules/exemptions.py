"""Signals that the user has turned off in a project."""

import hashlib
from collections.abc import Iterable

from vibe_check.mentor.verdict import Signal
from vibe_check.scope import Scope
from vibe_check.store.database import Database
from vibe_check.store.projects import IN_PROJECT, project_keys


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
    """A `project` may be any of a repository's working trees. What is exempt in one is exempt in all."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def ids(self, scope: Scope) -> frozenset[str]:
        return frozenset(self.granted(scope.project)) | self.from_accepted_file(scope.root)

    def granted(self, project: str) -> dict[str, str]:
        """The ids that the user exempted one by one, each with its rule if it has one."""
        sql = f"SELECT id, subject FROM exemptions WHERE {IN_PROJECT}"  # noqa: S608
        return {
            row["id"]: row["subject"] for row in self._database.query(sql, {"keys": project_keys(project)})
        }

    def grant(self, project: str, signal_id: str, rule: str = "") -> None:
        self._database.execute(
            "INSERT INTO exemptions VALUES (?, ?, ?)"
            " ON CONFLICT (project, id) DO UPDATE SET subject = excluded.subject",
            (Scope.named(project).project, signal_id, rule),
        )

    def withdraw(self, project: str, signal_id: str) -> bool:
        sql = f"DELETE FROM exemptions WHERE {IN_PROJECT} AND id = :id"  # noqa: S608
        return self._database.execute(sql, {"keys": project_keys(project), "id": signal_id}) > 0

    def forget_rule(self, project: str, rule: str) -> None:
        """Withdraw a removed rule's exemptions: in its project, or in all if it held in all."""
        sql = f"DELETE FROM exemptions WHERE id LIKE :id AND {IN_PROJECT if project else 'TRUE'}"  # noqa: S608
        self._database.execute(sql, {"id": f"%{_suffix(rule)}", "keys": project_keys(project)})

    def from_accepted_file(self, project: str) -> frozenset[str]:
        """The exemptions of this working tree's file, while it is still one that the user accepted."""
        sql = f"SELECT digest FROM accepted_project_files WHERE {IN_PROJECT}"  # noqa: S608
        accepted = {row["digest"] for row in self._database.query(sql, {"keys": project_keys(project)})}
        if not accepted:
            return frozenset()
        from vibe_check.mentor.rules.project_file import load_project_file

        file = load_project_file(project)
        return frozenset(file.exempt) if file.digest in accepted else frozenset()

    def accept_file(self, project: str, digest: str) -> None:
        """Kept for each working tree, since their branches may have different files."""
        self._database.execute(
            "INSERT INTO accepted_project_files VALUES (?, ?)"
            " ON CONFLICT (project) DO UPDATE SET digest = excluded.digest",
            (project, digest),
        )

    def withdraw_file(self, project: str) -> bool:
        sql = f"DELETE FROM accepted_project_files WHERE {IN_PROJECT}"  # noqa: S608
        return self._database.execute(sql, {"keys": project_keys(project)}) > 0
