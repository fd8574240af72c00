"""What is done to the store once an hour, by whoever uses it: imports and expiry."""

import threading
import time
from collections.abc import Callable

from vibe_check.errors import StoreError, StoreUnavailableError
from vibe_check.mentor.lessons.legacy import import_legacy_files
from vibe_check.settings import Settings
from vibe_check.store.database import Database
from vibe_check.store.events import EventLog
from vibe_check.store.rules import RuleStore

DEFAULT_RETENTION_DAYS = 30
_RETENTION = "VIBE_CHECK_RETENTION_DAYS"
_HOUR = 60 * 60
_RETRY_SECONDS = 10


class Housekeeping:
    def __init__(self, settings: Settings, database: Database, notify: Callable[[str], None]) -> None:
        self._home = settings.home
        self._database = database
        self._notify = notify
        days = settings.number(_RETENTION, default=DEFAULT_RETENTION_DAYS)
        # The user may have meant a longer time than the default, and expiry cannot be undone.
        self._retention = 0 if _RETENTION in (settings.mistakes or ()) else days * 24 * _HOUR
        self._lock = threading.Lock()
        self._next_at = 0.0

    def run_if_due(self) -> None:
        if time.monotonic() >= self._next_at:
            with self._lock:
                if time.monotonic() >= self._next_at:
                    self._next_at = self._run() + time.monotonic()

    def _run(self) -> float:
        """Returns how long to wait. Whoever uses the store next meets any error again, and reports it."""
        try:
            for report in import_legacy_files(self._home, self._database):
                self._notify(report)
            if self._retention:
                EventLog(self._database).expire(time.time() - self._retention)
            self._forget_expired_rules()
        except StoreError as error:
            return _RETRY_SECONDS if isinstance(error, StoreUnavailableError) else 0
        return _HOUR

    def _forget_expired_rules(self) -> None:
        now = time.time()
        for member in RuleStore(self._database).members_with_expired(now):
            view = self._database.seen_by(member)
            with view.transaction():
                RuleStore(view).delete_expired(now)
