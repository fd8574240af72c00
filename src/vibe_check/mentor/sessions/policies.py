"""Gather a scope's policy from the store and the project's file."""

from collections.abc import Callable, Sequence
from functools import partial

from vibe_check.errors import StoreError, StoreUnavailableError
from vibe_check.mentor.lessons.book import LessonBook
from vibe_check.mentor.lessons.recall import as_recalled, still_stands
from vibe_check.mentor.rules import compile_rule
from vibe_check.mentor.rules.constitution import Constitution
from vibe_check.mentor.rules.exemptions import Exemptions
from vibe_check.mentor.rules.last_known import LastKnown
from vibe_check.mentor.rules.policy import Policy
from vibe_check.mentor.rules.project_file import ProjectFile, load_project_file
from vibe_check.mentor.verdict import RecalledLesson
from vibe_check.scope import Scope
from vibe_check.settings import Settings
from vibe_check.store.database import Database


class Policies:
    """The one source of a `Policy`. When the store fails, it gives the rules last known."""

    def __init__(self, settings: Settings, database: Callable[[], Database], *, local: bool) -> None:
        self._settings = settings
        self._database = database
        self._local = local
        self._last_known = LastKnown(settings.home)
        self.uses_lessons = settings.switch("USE_LEARNING_HISTORY", default=True)

    def of(self, scope: Scope) -> Policy:
        file = load_project_file(scope.root) if self._local else ProjectFile()
        problems = [file.problem] if file.problem else []
        problems += [f"{mistake}. It is ignored" for mistake in (self._settings.mistakes or {}).values()]
        try:
            database = self._database()
            rules = Constitution(database, read_project_files=self._local).rules(scope)
            exempt = Exemptions(database).ids(scope)
        except StoreError as error:
            # A team's server does not answer without the team's rules. Its callers can try again.
            if isinstance(error, StoreUnavailableError) and not self._local:
                raise
            texts, exempt = self._last_known.read(scope) if self._local else ([], frozenset())
            compiled = [*map(compile_rule, dict.fromkeys((*texts, *file.rules)))]
            return Policy(compiled, exempt, None, (*problems, f"{error}. The rules last known apply"))
        if self._local:
            self._last_known.keep(scope, rules, exempt)
        recall = partial(self._recall, scope) if self.uses_lessons else None
        compiled = [compile_rule(rule.text) for rule in rules]
        return Policy(compiled, exempt, recall, tuple(problems), partial(self._corrections, scope))

    def _corrections(self, scope: Scope) -> Sequence[RecalledLesson]:
        try:
            lessons = LessonBook(self._database()).corrections(scope) if self.uses_lessons else []
        except StoreError:
            return ()
        return [as_recalled(lesson, scope.project) for lesson in lessons if still_stands(lesson)]

    def _recall(self, scope: Scope, text: str) -> Sequence[RecalledLesson]:
        try:
            return LessonBook(self._database()).recall(scope, text)
        except StoreError:
            # A lesson is no guard, and recording the event will meet the same fault and report it.
            return ()
