"""Actions that were stopped, kept so that a repeat is recognised and the user can let one through."""

import json
import secrets
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Literal, NamedTuple

from vibe_check.masking import mask_json
from vibe_check.scope import Scope, keys_of
from vibe_check.store.database import Database, Row
from vibe_check.store.rulings import Rulings

HOLD_SECONDS = 24 * 60 * 60
PassedBy = Literal["", "user", "client", "checkpoint"]
"""The user's `allow`, their answer to the client's own prompt, or a repeat that a checkpoint covered."""


class Attempt(NamedTuple):
    """An action as the holds know it. The texts are masked."""

    fingerprint: str
    """The same for a repeat in the same directory."""
    key: str
    """The same once it has run, when the directory may have changed."""
    action: str
    detail: str
    agent: str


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
    detail: str = ""
    """The whole command, or what an edit writes, with its line breaks."""
    passed_by: PassedBy = ""
    checkpoint: str = ""
    """The id of the copy that was taken for it, if there is one."""
    agents: tuple[str, ...] = ("",)
    """Those that have been denied it. The main agent's name is empty."""
    was_asked: bool = False
    """The decision was put to the user."""

    @property
    def was_passed_by_user(self) -> bool:
        return self.passed_by == "user" or (self.passed_by == "client" and self.was_asked)

    @property
    def state(self) -> Literal["waiting", "allowed", "run"]:
        return "run" if self.passed_by else "allowed" if self.allowed else "waiting"


class Holds:
    def __init__(self, database: Database) -> None:
        self._database = database

    def hold(
        self,
        scope: Scope,
        attempt: Attempt,
        decision: str,
        concerns: Sequence[Concern],
        repeats: HeldAction | None = None,
    ) -> str:
        """Record a stop and return its id. It replaces an earlier one of the same action."""
        row = {
            "id": repeats.id if repeats else secrets.token_hex(4),
            "project": scope.project,
            "session": scope.session,
            "fingerprint": attempt.fingerprint,
            "action": attempt.action,
            "decision": decision,
            "concerns": json.dumps(mask_json([asdict(concern) for concern in concerns])),
            "held_at": time.time(),
            "action_key": attempt.key,
            "detail": attempt.detail,
            "agents": json.dumps(sorted({attempt.agent, *(repeats.agents if repeats else ())})),
        }
        with self._database.transaction():
            self._database.execute("DELETE FROM holds WHERE held_at < ?", (time.time() - HOLD_SECONDS,))
            if earlier := self.find(scope, attempt.fingerprint):
                self._database.execute("DELETE FROM holds WHERE id = ?", (earlier.id,))
            values = ", ".join(f":{name}" for name in row)
            self._database.execute(f"INSERT INTO holds ({', '.join(row)}) VALUES ({values})", row)  # noqa: S608 - our names
        return str(row["id"])

    def find(self, scope: Scope, fingerprint: str) -> HeldAction | None:
        """One that has not run."""
        condition = "project IN (?, ?) AND session = ? AND fingerprint = ?"
        return next(
            iter(self._select(condition, scope.project, scope.root, scope.session, fingerprint)), None
        )

    def get(self, hold_id: str) -> HeldAction | None:
        return next(iter(self._select("id = ?", hold_id)), None)

    def in_project(self, project: str, *, with_run: bool = False) -> list[HeldAction]:
        """Newest first."""
        keys = keys_of(project)
        found = self._select(f"project IN ({', '.join('?' * len(keys))})", *keys)
        return [hold for hold in found if with_run or hold.state != "run"]

    def set_allowed(self, hold_id: str, *, allowed: bool) -> bool:
        """False if it already was so, or has run."""
        sql = "UPDATE holds SET allowed = ? WHERE id = ? AND allowed = ? AND passed_by = ''"
        return self._database.execute(sql, (int(allowed), hold_id, int(not allowed))) > 0

    def mark_asked(self, hold_id: str, checkpoint: str) -> None:
        self._database.execute(
            "UPDATE holds SET asked = 1, checkpoint = ? WHERE id = ?", (checkpoint, hold_id)
        )

    def set_checkpoint(self, hold_id: str, checkpoint: str) -> None:
        self._database.execute("UPDATE holds SET checkpoint = ? WHERE id = ?", (checkpoint, hold_id))

    def mark_run(self, hold_id: str, passed_by: PassedBy) -> bool:
        """False if another process did so first. The same action's next try is a new hold."""
        sql = "UPDATE holds SET passed_by = ?, fingerprint = id WHERE id = ? AND passed_by = ''"
        is_first = self._database.execute(sql, (passed_by, hold_id)) > 0
        if is_first and (hold := self.get(hold_id)) and hold.was_passed_by_user:
            Rulings(self._database).note_allowed(hold_id)
        return is_first

    def note_result(self, scope: Scope, key: str, *, failed: bool) -> None:
        """A held action has a result. A failure alone proves nothing: it may only report the denial."""
        condition = "project = ? AND session = ? AND action_key = ? AND passed_by = ''"
        for hold in self._select(condition + " AND asked = 1" * failed, scope.project, scope.session, key)[
            :1
        ]:
            self.mark_run(hold.id, "client")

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
        detail=row["detail"],
        passed_by=row["passed_by"],
        checkpoint=row["checkpoint"],
        agents=tuple(json.loads(row["agents"])),
        was_asked=bool(row["asked"]),
    )
