"""The one review that every entry point calls."""

import logging
import threading
import time
from collections.abc import Callable
from functools import cached_property
from types import TracebackType
from typing import TYPE_CHECKING, Self

from vibe_check.errors import StoreError
from vibe_check.mentor.events import Event
from vibe_check.mentor.legacy import import_legacy_files
from vibe_check.mentor.lessons.book import LessonBook
from vibe_check.mentor.rules.constitution import Constitution
from vibe_check.mentor.verdict import Verdict
from vibe_check.scope import Scope, project_root
from vibe_check.settings import Settings, load_settings
from vibe_check.store.database import Database
from vibe_check.store.events import EventLog

if TYPE_CHECKING:
    from vibe_check.mentor.live import LiveSessions
    from vibe_check.mentor.plan_checks import PlanChecks

DEFAULT_RETENTION_DAYS = 30
_DAY = 24 * 60 * 60
_logger = logging.getLogger("vibe_check")


class Mentor:
    """Reviews plans and actions against the stored rules, lessons and history. Safe to share between threads.

    With `local=False` a project is only a name, and nothing but the store is read from the disk.
    `notify` is told of things that happen once, such as an import of the old server's files.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        local: bool = True,
        notify: Callable[[str], None] = _logger.warning,
    ) -> None:
        self.settings = settings or load_settings()
        self._local = local
        self._notify = notify
        self._retention = (
            self.settings.number("VIBE_CHECK_RETENTION_DAYS", default=DEFAULT_RETENTION_DAYS) * _DAY
        )
        self._database = Database(self.settings.home)
        self._housekeeping = threading.Lock()
        self._next_housekeeping = 0.0
        self._sessions_lock = threading.Lock()

    def review(self, event: Event) -> Verdict:
        """Judge an event offline, and remember it."""
        scope = self.scope_of(event)
        if event.plan is not None:
            return self._plan_checks.offline(scope, event.plan)
        with self._sessions_lock:
            sessions = self._live_sessions
        return sessions.review(scope, event)

    async def review_with_model(self, event: Event) -> Verdict:
        """As `review`, without blocking the event loop. A plan also goes to the configured model, if any."""
        if event.plan is not None:
            return await self._plan_checks.with_model(self.scope_of(event), event.plan)
        import anyio.to_thread

        return await anyio.to_thread.run_sync(self.review, event)

    def scope_of(self, event: Event) -> Scope:
        if event.project is not None or not (event.cwd and self._local):
            return Scope(event.project or "", event.session)
        return Scope(project_root(event.cwd), event.session)

    @property
    def database(self) -> Database:
        if time.monotonic() >= self._next_housekeeping:
            with self._housekeeping:
                self._keep_house()
        return self._database

    @property
    def lessons(self) -> LessonBook:
        return LessonBook(self.database)

    @property
    def constitution(self) -> Constitution:
        return Constitution(self.database, read_project_files=self._local)

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()

    def _keep_house(self) -> None:
        if time.monotonic() < self._next_housekeeping:
            return
        try:
            for report in import_legacy_files(self.settings.home, self._database):
                self._notify(report)
            if self._retention:
                EventLog(self._database).expire(time.time() - self._retention)
        except StoreError:
            # Whoever uses the store next meets the same error, and knows how to report it.
            return
        self._next_housekeeping = time.monotonic() + _DAY / 24

    # A process usually reviews either plans or actions, and should not pay to import the other.
    @cached_property
    def _plan_checks(self) -> "PlanChecks":
        from vibe_check.mentor.plan_checks import PlanChecks

        return PlanChecks(self.settings, lambda: self.database, local=self._local)

    @cached_property
    def _live_sessions(self) -> "LiveSessions":
        from vibe_check.mentor.live import LiveSessions

        return LiveSessions(self.settings, self.database, self.constitution, local=self._local)
