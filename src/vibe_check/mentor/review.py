"""The one review that every entry point calls."""

import copy
import logging
import threading
from collections.abc import Callable
from functools import cached_property
from types import TracebackType
from typing import TYPE_CHECKING, Self

from vibe_check.mentor.events import Event
from vibe_check.mentor.lessons.book import LessonBook
from vibe_check.mentor.rules.constitution import Constitution
from vibe_check.mentor.sessions.housekeeping import Housekeeping
from vibe_check.mentor.sessions.policies import Policies
from vibe_check.mentor.team.refresh import Refresher
from vibe_check.mentor.verdict import Verdict
from vibe_check.scope import Scope
from vibe_check.settings import Settings, load_settings
from vibe_check.store.database import OPERATOR, Database

if TYPE_CHECKING:
    from vibe_check.mentor.sessions.plan_checks import PlanChecks
    from vibe_check.mentor.sessions.stored import StoredSessions

_logger = logging.getLogger("vibe_check")


class Mentor:
    """Reviews plans and actions against the stored rules, lessons and history. Safe to share between threads.

    With `local=False` a project is only a name, and nothing but the store is read from the disk.
    With `long_lived=True` the process outlasts an event, so a model may review sessions in the background.
    `notify` is told of things that happen once, such as an import of the old server's files.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        local: bool = True,
        long_lived: bool = False,
        notify: Callable[[str], None] = _logger.warning,
    ) -> None:
        self.settings = settings or load_settings()
        self._local = local
        self._long_lived = long_lived
        self._database = Database(self.settings)
        self._forgiving = self.settings.forgiving()
        self._housekeeping = Housekeeping(self._forgiving, self._database, notify)
        self._refresher = Refresher(self.settings)
        self._sessions_lock = threading.Lock()

    def review(self, event: Event) -> Verdict:
        """Judge an event offline, and remember it."""
        self._refresh_team()
        scope = self.scope_of(event)
        if event.plan and not event.plan.stage:
            return self._plan_checks.offline(scope, event.plan)
        with self._sessions_lock:
            sessions = self._stored_sessions
        return sessions.review(scope, event)

    async def review_with_model(self, event: Event) -> Verdict:
        """As `review`, without blocking the event loop. A plan also goes to the configured model, if any."""
        if event.plan and not event.plan.stage:
            self._refresh_team()
            return await self._plan_checks.with_model(self.scope_of(event), event.plan)
        import anyio.to_thread

        return await anyio.to_thread.run_sync(self.review, event)

    def for_member(self, member: str) -> Self:
        """For the owner of a named token, whose sessions, lessons and agent rules are private. Plans only."""
        mentor = copy.copy(self)
        mentor._database = self._database.seen_by(member)
        for cached in ("policies", "_plan_checks", "_stored_sessions"):
            vars(mentor).pop(cached, None)
        return mentor

    def scope_of(self, event: Event) -> Scope:
        if not self._local:
            return Scope(event.project or "", event.session)
        if event.project is None and event.cwd:
            return Scope.at(event.cwd, event.session)
        return Scope.named(event.project or "", event.session)

    @property
    def database(self) -> Database:
        self._housekeeping.run_if_due()
        return self._database

    @property
    def lessons(self) -> LessonBook:
        return LessonBook(self.database)

    @property
    def constitution(self) -> Constitution:
        return Constitution(self.database, read_project_files=self._local)

    @cached_property
    def policies(self) -> Policies:
        return Policies(self._forgiving, lambda: self.database, local=self._local)

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()

    def _refresh_team(self) -> None:
        if self._local:
            self._refresher.start_if_due()

    # A process usually reviews either plans or actions, and should not pay to import the other.
    @cached_property
    def _plan_checks(self) -> "PlanChecks":
        from vibe_check.mentor.sessions.plan_checks import PlanChecks

        return PlanChecks(self._forgiving, lambda: self.database, self.policies, local=self._local)

    @cached_property
    def _stored_sessions(self) -> "StoredSessions":
        from vibe_check.mentor.sessions.stored import StoredSessions

        if self._database.member != OPERATOR:
            raise TypeError("holds, exemptions and candidates are not kept apart by member")
        return StoredSessions(
            self._forgiving, self.database, self.policies, local=self._local, long_lived=self._long_lived
        )
