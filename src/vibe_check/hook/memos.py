"""What one hook event leaves for a later one. None of it is worth failing a review for."""

from collections.abc import Callable
from contextlib import suppress

from vibe_check.errors import StoreError
from vibe_check.mentor.workspace.ledger import Recent
from vibe_check.scope import Scope
from vibe_check.store.database import Database
from vibe_check.store.hooks import Delivery, HookStore


class Memos:
    """While the store fails, memos stay in this process, and every delivery counts as the first."""

    def __init__(self, database: Callable[[], Database]) -> None:
        self._database = database
        self._unsaved: Recent[str] = Recent()

    def claim(self, delivery: Delivery) -> tuple[int | None, bool]:
        with suppress(StoreError):
            return self._store.claim(delivery)
        return None, True

    def settle(self, event_id: int, action: str, reason: str) -> None:
        with suppress(StoreError):
            self._store.settle(event_id, action, reason)

    def outcome(self, event_id: int) -> tuple[str, str, str] | None:
        return self._store.outcome(event_id)

    def read(self, scope: Scope, name: str) -> str:
        with suppress(StoreError):
            return self._unsaved.get(_key(scope, name)) or self._store.memo(scope, name)
        return ""

    def take(self, scope: Scope, name: str) -> str:
        unsaved = self._unsaved.pop(_key(scope, name), "")
        with suppress(StoreError):
            # Reading first needs no lock, and there is seldom anything to take.
            saved = self._store.memo(scope, name) and self._store.take_memo(scope, name)
            return unsaved or saved
        return unsaved

    def write(self, scope: Scope, name: str, text: str) -> None:
        self._unsaved.pop(_key(scope, name), "")
        try:
            self._store.write_memo(scope, name, text)
        except StoreError:
            self._unsaved.remember(_key(scope, name), text)

    @property
    def _store(self) -> HookStore:
        return HookStore(self._database())


def _key(scope: Scope, name: str) -> str:
    return f"{scope.project}\0{scope.session}\0{name}"
