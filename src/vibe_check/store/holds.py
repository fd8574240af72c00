"""Actions that were stopped, kept so that a repeat is recognised and the user can let one through."""

import json
import secrets
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from vibe_check.masking import mask_json
from vibe_check.scope import Scope
from vibe_check.store.database import Database, Row

HOLD_SECONDS = 24 * 60 * 60


@dataclass(frozen=True, slots=True)
class Concern:
    """A signal that stopped an action."""

    id: str
    """What the user can exempt."""
    evidence: str
    rule: str = ""


@dataclass(frozen=True, slots=True)
class HeldAction:
    id: str
    scope: Scope
    action: str
    decision: str
    concerns: tuple[Concern, ...]
    allowed: bool
    held_at: float


class Holds:
    def __init__(self, database: Database) -> None:
        self._database = database

    def hold(
        self, scope: Scope, fingerprint: str, action: str, decision: str, concerns: Sequence[Concern]
    ) -> str:
        """Record a stop and return its id, which stays the same while the action is tried again."""
        with self._database.transaction():
            self._database.execute("DELETE FROM holds WHERE held_at < ?", (time.time() - HOLD_SECONDS,))
            earlier = self.find(scope, fingerprint)
            hold_id = earlier.id if earlier else secrets.token_hex(4)
            self.release(hold_id)
            details = json.dumps(mask_json([asdict(concern) for concern in concerns]))
            self._database.execute(
                "INSERT INTO holds VALUES (?, ?, ?, ?, ?, ?, ?, 0, ?)",
                (hold_id, scope.project, scope.session, fingerprint, action, decision, details, time.time()),
            )
        return hold_id

    def find(self, scope: Scope, fingerprint: str) -> HeldAction | None:
        found = self._select(
            "project = ? AND session = ? AND fingerprint = ?", scope.project, scope.session, fingerprint
        )
        return found[0] if found else None

    def get(self, hold_id: str) -> HeldAction | None:
        found = self._select("id = ?", hold_id)
        return found[0] if found else None

    def in_project(self, project: str) -> list[HeldAction]:
        """Newest first."""
        return self._select("project = ?", project)

    def set_allowed(self, hold_id: str, *, allowed: bool) -> None:
        self._database.execute("UPDATE holds SET allowed = ? WHERE id = ?", (allowed, hold_id))

    def release(self, hold_id: str) -> bool:
        """False if another process released it first."""
        return self._database.execute("DELETE FROM holds WHERE id = ?", (hold_id,)) > 0

    def purge(self) -> int:
        return self._database.execute("DELETE FROM holds")

    def _select(self, condition: str, *values: str) -> list[HeldAction]:
        rows = self._database.query(
            f"SELECT * FROM holds WHERE {condition} AND held_at >= ? ORDER BY held_at DESC",  # noqa: S608 - constants
            (*values, time.time() - HOLD_SECONDS),
        )
        return [_held_action(row) for row in rows]


def _held_action(row: Row) -> HeldAction:
    return HeldAction(
        id=row["id"],
        scope=Scope(row["project"], row["session"]),
        action=row["action"],
        decision=row["decision"],
        concerns=tuple(Concern(**fields) for fields in json.loads(row["concerns"])),
        allowed=bool(row["allowed"]),
        held_at=row["held_at"],
    )
