"""What each tool does: turn its arguments into a call on the mentor."""

import os
from contextlib import nullcontext
from pathlib import Path

import anyio
from mcp.types import CallToolResult

from vibe_check.mentor.events import Event
from vibe_check.mentor.review import Mentor
from vibe_check.scope import Scope, project_root
from vibe_check.server import answers
from vibe_check.server.arguments import (
    Arguments,
    CheckConstitution,
    ResetConstitution,
    UpdateConstitution,
    VibeCheck,
    VibeLearn,
)
from vibe_check.server.model_list import ModelList
from vibe_check.settings import Settings
from vibe_check.store.database import OPERATOR


class Calls:
    def __init__(self, settings: Settings, *, local: bool) -> None:
        self._settings = settings
        self._local = local
        self._mentors = {OPERATOR: Mentor(settings, local=local)}
        self._models = ModelList(settings)
        # Keeps the order of calls that were sent without waiting: a rule, then a check against it.
        # Over HTTP calls have no order, and one caller must not wait for another.
        self._turn = anyio.Lock(fast_acquire=True) if local else nullcontext()

    def mentor_of(self, member: str) -> Mentor:
        if member not in self._mentors:
            self._mentors[member] = self._mentors[OPERATOR].for_member(member)
        return self._mentors[member]

    async def answer(self, arguments: Arguments, member: str) -> CallToolResult:
        mentor = self.mentor_of(member)
        scope = (Scope.named if self._local else Scope)(
            self._project(arguments.project), arguments.session_id
        )
        async with self._turn:
            if not isinstance(arguments, VibeCheck):
                return await anyio.to_thread.run_sync(
                    self._use_store, mentor, scope, arguments, abandon_on_cancel=True
                )
        plan = arguments.to_plan()
        self._models.require(plan.provider, plan.model)
        event = Event("plan", session=scope.session, project=scope.root, plan=plan)
        return answers.reviewed(await mentor.review_with_model(event))

    def close(self) -> None:
        self._mentors[OPERATOR].close()

    def _use_store(self, mentor: Mentor, scope: Scope, arguments: Arguments) -> CallToolResult:
        lessons, constitution = mentor.lessons, mentor.constitution
        match arguments:
            case VibeLearn(mistake=mistake, solution=solution, category=category, type=kind):
                learned = lessons.learn(
                    scope, mistake=mistake, solution=solution, category=category, type=kind
                )
                return answers.lesson_learned(learned, lessons.top_categories(scope))
            case UpdateConstitution(texts=texts):
                added = constitution.add(scope, texts, "agent")
                return answers.rules_added(added, constitution.rules(scope))
            case ResetConstitution(texts=texts):
                constitution.replace(scope, texts)
                return answers.rules_replaced(constitution.rules(scope))
            case CheckConstitution():
                return answers.rules_listed(constitution.rules(scope))
        raise TypeError(f"no tool takes {type(arguments).__name__}")

    def _project(self, named: str) -> str:
        """A working directory outranks the argument, so an agent cannot step outside its project's rules."""
        if not self._local:
            return named
        cwd = self._settings.cwd
        # Clients that have no working directory start their servers in one of these.
        if cwd == cwd.parent or _is_in_windows_folder(cwd, self._settings):
            return _named_project(named)
        if named and cwd == self._settings.user_home:
            return _named_project(named)
        return project_root(cwd)


def _named_project(named: str) -> str:
    """A folder on this machine is the same project that a client started inside it would have."""
    return project_root(named) if os.path.isabs(named) and os.path.isdir(named) else named


def _is_in_windows_folder(directory: Path, settings: Settings) -> bool:
    windows = settings.process_variables.get("SYSTEMROOT")
    return windows is not None and directory.is_relative_to(windows)
