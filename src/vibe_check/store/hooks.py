"""What hook processes must tell each other. All of it is short-lived."""

import time
from dataclasses import dataclass

from vibe_check.masking import mask
from vibe_check.scope import Scope
from vibe_check.store.database import Database, Row

_DELIVERY_SECONDS = 30
_TOGETHER_SECONDS = 1
"""Hooks that start further apart were not fired together, even if the first never answered."""
_MEMO_SECONDS = 7 * 24 * 60 * 60


@dataclass(frozen=True, slots=True)
class Delivery:
    fingerprint: str
    call_id: str
    source: str
    """The hook entry that was fired, as one word."""
    started_at: float
    """When the hook's process started."""


class HookStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def claim(self, delivery: Delivery) -> tuple[int, bool]:
        """The id of the event that this is a delivery of, and whether it is the first."""
        now = time.time()
        with self._database.transaction():
            self._database.execute(
                "DELETE FROM hook_deliveries WHERE received_at < ?", (now - _DELIVERY_SECONDS,)
            )
            latest = self._database.query(
                "SELECT * FROM hook_deliveries WHERE fingerprint = :fingerprint"
                " AND (call_id IN ('', :call_id) OR :call_id = '') ORDER BY id DESC LIMIT 1",
                {"fingerprint": delivery.fingerprint, "call_id": delivery.call_id},
            )
            if latest and _is_same_event(latest[0], delivery):
                self._database.execute(
                    "UPDATE hook_deliveries SET sources = sources || ' ' || ? WHERE id = ?",
                    (delivery.source, latest[0]["id"]),
                )
                return latest[0]["id"], False
            inserted = self._database.query(
                "INSERT INTO hook_deliveries (fingerprint, call_id, sources, started_at, received_at)"
                " VALUES (?, ?, ?, ?, ?) RETURNING id",
                (delivery.fingerprint, delivery.call_id, delivery.source, delivery.started_at, now),
            )
            return inserted[0]["id"], True

    def settle(self, event_id: int, action: str, reason: str) -> None:
        self._database.execute(
            "UPDATE hook_deliveries SET answered_at = ?, action = ?, reason = ? WHERE id = ?",
            (time.time(), action, mask(reason), event_id),
        )

    def outcome(self, event_id: int) -> tuple[str, str, str] | None:
        """The action, its reason and the entries that fired; None until the first has been answered."""
        rows = self._database.query(
            "SELECT * FROM hook_deliveries WHERE id = ? AND answered_at IS NOT NULL", (event_id,)
        )
        return (rows[0]["action"], rows[0]["reason"], rows[0]["sources"]) if rows else None

    def memo(self, scope: Scope, name: str) -> str:
        rows = self._database.query(
            "SELECT text FROM hook_memos WHERE project = ? AND session = ? AND name = ?",
            (scope.project, scope.session, name),
        )
        return str(rows[0]["text"]) if rows else ""

    def write_memo(self, scope: Scope, name: str, text: str) -> None:
        now = time.time()
        with self._database.transaction():
            self._database.execute("DELETE FROM hook_memos WHERE written_at < ?", (now - _MEMO_SECONDS,))
            self._database.execute(
                "INSERT INTO hook_memos VALUES (?, ?, ?, ?, ?) ON CONFLICT (project, session, name)"
                " DO UPDATE SET text = excluded.text, written_at = excluded.written_at",
                (scope.project, scope.session, name, mask(text), now),
            )

    def take_memo(self, scope: Scope, name: str) -> str:
        rows = self._database.query(
            "DELETE FROM hook_memos WHERE project = ? AND session = ? AND name = ? RETURNING text",
            (scope.project, scope.session, name),
        )
        return str(rows[0]["text"]) if rows else ""

    def purge(self) -> None:
        with self._database.transaction():
            self._database.execute("DELETE FROM hook_deliveries")
            self._database.execute("DELETE FROM hook_memos")


def _is_same_event(earlier: Row, delivery: Delivery) -> bool:
    """A retry comes through an entry that has fired already, and only after the agent has had the answer."""
    if delivery.source not in earlier["sources"].split():
        return True
    # The same process again: its resident died in mid-review, and it now reviews by itself.
    if delivery.started_at == earlier["started_at"]:
        return False
    return bool(delivery.started_at < (earlier["answered_at"] or earlier["received_at"] + _TOGETHER_SECONDS))
