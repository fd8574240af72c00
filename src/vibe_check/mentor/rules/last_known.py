"""A copy of the stored rules and exemptions in plain files, for when the store cannot be read."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from vibe_check.atomic_files import make_private_folder, write_atomically
from vibe_check.mentor.rules.constitution import Rule
from vibe_check.scope import Scope

_SESSIONS_KEPT = 20
_EXEMPT = "exempt"
_RULES = "rules"
_Copy = dict[str, list[str]]


class LastKnown:
    """One file for each project, and one for the rules that hold in every project."""

    def __init__(self, home: Path) -> None:
        self._folder = home / "last-known-rules"
        self._kept: dict[tuple[str, str], list[str]] = {}

    def keep(self, scope: Scope, rules: Sequence[Rule], exempt: frozenset[str]) -> None:
        stored = [rule for rule in rules if not rule.is_from_file]
        self._keep("", _RULES, [rule.text for rule in stored if rule.scope in ("user", "team")])
        if scope.project:
            self._keep(scope.project, _RULES, [rule.text for rule in stored if rule.scope == "project"])
        self._keep(scope.project, _EXEMPT, sorted(exempt))
        self._keep(scope.project, _key(scope), [rule.text for rule in stored if rule.scope == "session"])

    def read(self, scope: Scope) -> tuple[list[str], frozenset[str]]:
        """The rules and the exemptions."""
        parts = (("", _RULES), (scope.project, _RULES), (scope.project, _key(scope)))
        rules = [text for project, part in parts for text in self._part(project, part)]
        return rules, frozenset(self._part(scope.project, _EXEMPT))

    def _part(self, project: str, part: str) -> list[str]:
        kept = self._kept.get((project, part))
        return self._load(project).get(part, []) if kept is None else kept

    def _keep(self, project: str, part: str, values: list[str]) -> None:
        if self._kept.get((project, part)) == values:
            return
        self._kept[project, part] = values
        copy = self._load(project)
        if copy.pop(part, []) == values:
            return
        sessions = [name for name in copy if name not in (_RULES, _EXEMPT)]
        copy = {name: texts for name, texts in copy.items() if name not in sessions[:-_SESSIONS_KEPT]}
        # With a full disk the copy in memory still serves.
        with suppress(OSError):
            make_private_folder(self._folder)
            write_atomically(self._path(project), json.dumps(copy | {part: values}).encode(), sync=False)

    def _load(self, project: str) -> _Copy:
        try:
            return dict(json.loads(self._path(project).read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}

    def _path(self, project: str) -> Path:
        return self._folder / f"{hashlib.sha256(project.encode(errors='replace')).hexdigest()[:16]}.json"


def _key(scope: Scope) -> str:
    return f"session:{scope.session}"
