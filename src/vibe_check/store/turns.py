"""Each finished turn: what it changed, what was checked, and what the user was told."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

from vibe_check.scope import Scope
from vibe_check.store.database import Database, Row
from vibe_check.store.events import IN_SESSION
from vibe_check.store.projects import IN_PROJECT

KEPT_TURNS = 200
"""Of each session."""
HAS_RECEIPT = """body NOT LIKE '%"receipt": []%'"""


@dataclass(frozen=True, slots=True)
class TurnFile:
    name: str
    kind: str
    """`added`, `modified` or `deleted`."""
    added: int
    removed: int
    patch: str
    """A unified diff."""
    is_cut: bool = False
    """The patch is partial, or is withheld because the file holds credentials."""
    by_program: bool = False


@dataclass(frozen=True, slots=True)
class TurnCheck:
    kind: str
    command: str
    status: str
    """`passed`, `failed` or `unknown`."""
    summary: str
    is_current: bool
    """No code changed after it."""


@dataclass(frozen=True, slots=True)
class TurnRecord:
    files: tuple[TurnFile, ...] = ()
    checks: tuple[TurnCheck, ...] = ()
    receipt: tuple[str, ...] = ()
    gap: str = ""
    """What `files` leaves out, if anything."""


@dataclass(frozen=True, slots=True)
class FinishedTurn:
    scope: Scope
    stop_id: int
    ended_at: float
    prompt: str
    record: TurnRecord


class TurnLog:
    """Callers mask what they save. A turn is deleted with its session."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, scope: Scope, stop_id: int, record: TurnRecord) -> None:
        """`stop_id` is the stop's event. It replaces what an earlier stop of the same turn saved."""
        row = self._named(scope) | {"stop": stop_id, "body": json.dumps(asdict(record))}
        prompts = self._database.query(
            f"""SELECT id, body FROM events WHERE {IN_SESSION} AND type IN ('plan', 'prompt')
            AND type = 'prompt' ORDER BY id DESC LIMIT 100""",  # noqa: S608 - our own constant
            self._named(scope),
        )
        prompt_id = next((found["id"] for found in prompts if not json.loads(found["body"]).get("agent")), 0)
        self._database.execute(
            """INSERT INTO turns VALUES (:member, :project, :session, :prompt, :stop, :body)
            ON CONFLICT (member, project, session, prompt_id)
            DO UPDATE SET stop_id = excluded.stop_id, body = excluded.body""",
            row | {"prompt": prompt_id},
        )
        self._database.execute(
            f"""DELETE FROM turns WHERE {IN_SESSION} AND prompt_id NOT IN (
            SELECT prompt_id FROM turns WHERE {IN_SESSION} ORDER BY prompt_id DESC LIMIT {KEPT_TURNS})""",  # noqa: S608
            self._named(scope),
        )

    def of_session(self, scope: Scope, first_id: int = 0, last_id: int = 2**62) -> dict[int, TurnRecord]:
        """By the id of the stop's event, oldest first, for the stops between two ids."""
        rows = self._database.query(
            f"""SELECT stop_id, body FROM turns WHERE {IN_SESSION} AND stop_id BETWEEN :first AND :last
            ORDER BY stop_id""",  # noqa: S608 - our own constant
            self._named(scope) | {"first": first_id, "last": last_id},
        )
        return {row["stop_id"]: _record(row) for row in rows}

    def before(self, scope: Scope, stop_id: int, limit: int) -> list[FinishedTurn]:
        """The newest first."""
        condition = "turns.project = :project AND turns.session = :session AND stop_id < :before"
        return self._finished(condition, limit, self._named(scope) | {"before": stop_id})

    def with_receipt(self, projects: Sequence[str] | None, since: float, limit: int) -> list[FinishedTurn]:
        """The newest first; of every project for None."""
        condition = f"stop.at >= :since AND turns.{HAS_RECEIPT}"
        condition += "" if projects is None else f" AND turns.{IN_PROJECT}"
        return self._finished(condition, limit, {"since": since, "keys": json.dumps(projects)})

    def _finished(self, condition: str, limit: int, values: Mapping[str, object]) -> list[FinishedTurn]:
        rows = self._database.query(
            f"""SELECT turns.*, stop.at, prompt.body AS prompt FROM turns
            JOIN events AS stop ON stop.id = stop_id LEFT JOIN events AS prompt ON prompt.id = prompt_id
            WHERE turns.member = :member AND {condition} ORDER BY stop_id DESC LIMIT :limit""",  # noqa: S608
            {"member": self._database.member, "limit": limit, **values},
        )
        return [
            FinishedTurn(
                Scope(row["project"], row["session"]),
                row["stop_id"],
                row["at"],
                json.loads(row["prompt"] or "{}").get("text", ""),
                _record(row),
            )
            for row in rows
        ]

    def _named(self, scope: Scope) -> dict[str, str]:
        return {"member": self._database.member, "project": scope.project, "session": scope.session}


def _record(row: Row) -> TurnRecord:
    body = json.loads(row["body"])
    return TurnRecord(
        tuple(TurnFile(**file) for file in body["files"]),
        tuple(TurnCheck(**check) for check in body["checks"]),
        tuple(body["receipt"]),
        body["gap"],
    )
