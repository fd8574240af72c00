"""The projects that the dashboard knows, as one request sees them. Worktrees share their repository's."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import PureWindowsPath
from typing import Any

from vibe_check.excerpts import excerpt
from vibe_check.mentor.holds.overrides import Exempt, Overrides
from vibe_check.mentor.review import Mentor
from vibe_check.mentor.sessions.timeline import Timeline
from vibe_check.mentor.signals.rules.report import IDS as STORED_RULE_IDS
from vibe_check.scope import Scope, keys_of, project_key
from vibe_check.store.browsing import Browser
from vibe_check.store.checkpoints import Checkpoint, Checkpoints
from vibe_check.store.holds import Concern, HeldAction

_QUOTED_RULE_CHARS = 240


class Projects:
    """Unless `local`, a project is only a name, and has no holds, exemptions or checkpoints."""

    def __init__(self, mentor: Mentor, *, local: bool) -> None:
        self._mentor = mentor
        self._local = local
        self._exempt: dict[str, list[Exempt]] = {}
        self._names: dict[str, str] = {}
        self._rules: dict[Scope, set[str]] = {}

    @cached_property
    def known(self) -> list[str]:
        """The one that the dashboard was started in comes first, if anything is stored of it."""
        stored = [self.key(project) for project in Browser(self._mentor.database).projects()]
        if not self._local:
            return stored
        here = project_key(self._mentor.settings.cwd)
        return list(dict.fromkeys([here, *stored] if here in stored else [*stored, here]))

    def key(self, project: str) -> str:
        return Scope.named(project).project if self._local else project

    def trees(self, project: str) -> list[str]:
        """Every name that the project's things may be stored under."""
        return keys_of(project) if self._local else [project]

    def name(self, project: str) -> str:
        """As much of the end of its path as tells it from the others."""
        if project not in self._names:
            key = self.key(project)
            parts = _parts(key)
            others = [other for name, other in self._known_parts.items() if name != key]
            sizes = (n for n in range(1, len(parts)) if all(other[-n:] != parts[-n:] for other in others))
            size = next(sizes, None)
            self._names[project] = "/".join(parts[-size:]) if size else key or "No project"
        return self._names[project]

    def exempt(self, project: str) -> list[Exempt]:
        if project not in self._exempt:
            self._exempt[project] = Overrides(self._mentor.database, project).exempt() if self._local else []
        return self._exempt[project]

    def is_exempt(self, project: str, exemption_id: str) -> bool:
        return any(item.id == exemption_id for item in self.exempt(project))

    def is_signal_exempt(self, project: str, signal: Mapping[str, Any]) -> bool:
        """For a stored signal, which names its rule only in its evidence."""
        return self.is_exempt(project, signal["id"]) or any(
            item.rule and f"“{excerpt(item.rule, _QUOTED_RULE_CHARS)}”" in signal["evidence"]
            for item in self.exempt(project)
        )

    @cached_property
    def holds(self) -> list[HeldAction]:
        """Of the last day, the newest first."""
        database = self._mentor.database
        projects = {*map(self.key, Browser(database).projects_with_holds())} if self._local else ()
        held = [hold for project in projects for hold in Overrides(database, project).held(with_run=True)]
        return sorted(held, key=lambda hold: -hold.held_at)

    def state_of(self, hold: HeldAction) -> str:
        """What the hook would do at the next try: a hold is `lifted` once none of its concerns stands."""
        lifted = (self._is_lifted(hold.scope, concern) for concern in hold.concerns)
        return "lifted" if hold.state != "run" and hold.concerns and all(lifted) else hold.state

    def title_of(self, scope: Scope) -> str:
        return Timeline(self._mentor.database, scope).title()

    @cached_property
    def waiting(self) -> list[HeldAction]:
        return [hold for hold in self.holds if self.state_of(hold) == "waiting"]

    def losses(self, projects: Iterable[str], since: float = 0) -> list[Checkpoint]:
        """The copies of work that an agent destroyed, the newest first."""
        checkpoints = Checkpoints(self._mentor.settings)
        trees = {tree for project in set(projects) for tree in self.trees(project)} if self._local else ()
        found = [loss for tree in trees for loss in checkpoints.losses_in(tree, since)]
        return sorted(found, key=lambda loss: -loss.taken_at)

    def _is_lifted(self, scope: Scope, concern: Concern) -> bool:
        """It has been exempted, or its rule has been removed or reworded."""
        if self.is_exempt(scope.project, concern.id):
            return True
        if not (concern.rule and concern.id.startswith(tuple(STORED_RULE_IDS.values()))):
            return False
        if scope not in self._rules:
            overview = self._mentor.constitution.overview
            trees = self.trees(scope.project)
            self._rules[scope] = {rule.text for tree in trees for rule in overview(tree, scope.session)}
        return concern.rule not in self._rules[scope]

    @cached_property
    def _known_parts(self) -> dict[str, tuple[str, ...]]:
        return {project: _parts(project) for project in self.known}


def _parts(project: str) -> tuple[str, ...]:
    # A Windows path splits at either kind of slash.
    return PureWindowsPath(project).parts
