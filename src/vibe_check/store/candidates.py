"""What was learned without being asked, and whether notes were followed."""

import json
import time
from collections.abc import Collection
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from vibe_check.scope import Scope
from vibe_check.store.database import Database, Row
from vibe_check.store.projects import IN_PROJECT, project_keys

MAX_CANDIDATES = 200
"""For each project."""
MAX_AGE_SECONDS = 30 * 24 * 60 * 60
_IS_CURRENT = "(lesson_id IS NOT NULL OR last_seen_at >= :cutoff)"


@dataclass(frozen=True, slots=True)
class Candidate:
    kind: Literal["command", "setup", "edit", "course"]
    """What helped: another command, a step beforehand, a change to the code, or a new course."""
    identity: str
    """A digest that is equal when the same thing goes wrong again."""
    mistake: str
    solution: str
    evidence: tuple[str, ...]
    attempt: str = ""
    """A digest of the command that is about to make this mistake, if one can tell beforehand."""
    remedy: str = ""
    """A digest of the command that helped."""
    project: str = ""
    session: str = ""
    last_seen_at: float = 0
    is_doubted: bool = False
    """The command has since worked without the remedy."""
    lesson_id: int | None = None
    """Set once it is promoted."""
    id: int = 0


class CandidateTable:
    """Callers mask what they save."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, candidate: Candidate) -> Candidate:
        """Replaces the one with its identity, and drops the project's oldest beyond the limits."""
        row = asdict(candidate) | {"evidence": json.dumps(candidate.evidence)}
        with self._database.transaction():
            self._database.execute(
                "DELETE FROM candidates WHERE id = :id OR (project = :project AND identity = :identity)", row
            )
            saved_id = self._database.insert("candidates", row)
            self._database.execute(
                """DELETE FROM candidates WHERE project = :project AND lesson_id IS NULL AND id NOT IN (
                    SELECT id FROM candidates
                    WHERE project = :project AND lesson_id IS NULL AND last_seen_at >= :cutoff
                    ORDER BY last_seen_at DESC LIMIT :limit)""",
                {"project": candidate.project, "cutoff": _cutoff(), "limit": MAX_CANDIDATES},
            )
        return replace(candidate, id=saved_id)

    def find(self, project: str, identity: str) -> Candidate | None:
        found = self._select(f"{IN_PROJECT} AND identity = :it", keys=project_keys(project), it=identity)
        return found[0] if found else None

    def attempted_by(self, project: str, attempts: Collection[str]) -> list[Candidate]:
        condition = f"{IN_PROJECT} AND attempt IN (SELECT value FROM json_each(:attempts))"  # noqa: S608
        return self._select(condition, keys=project_keys(project), attempts=json.dumps(list(attempts)))

    def promoted(self, project: str) -> list[Candidate]:
        """Those whose mistake can be seen coming."""
        return self._select(
            f"{IN_PROJECT} AND attempt != '' AND lesson_id IS NOT NULL", keys=project_keys(project)
        )

    def behind(self, lesson_id: int) -> Candidate | None:
        return next(iter(self._select("lesson_id = :id", id=lesson_id)), None)

    def waiting(self) -> list[Candidate]:
        """Those not promoted, of every project, oldest first."""
        return sorted(self._select("lesson_id IS NULL"), key=lambda candidate: candidate.id)

    def remove(self, candidate_id: int) -> None:
        self._database.execute("DELETE FROM candidates WHERE id = ?", (candidate_id,))

    def _select(self, condition: str, **values: Any) -> list[Candidate]:
        sql = f"SELECT * FROM candidates WHERE {condition} AND {_IS_CURRENT}"  # noqa: S608 - our own constants
        return [_candidate(row) for row in self._database.query(sql, values | {"cutoff": _cutoff()})]


class NoteOutcomes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def record(self, event_id: int, *, followed: bool) -> None:
        self._database.execute(
            """INSERT INTO note_outcomes SELECT id, project, session, ? FROM events WHERE id = ?
            ON CONFLICT (event_id) DO UPDATE SET followed = excluded.followed""",
            (followed, event_id),
        )

    def of_session(self, scope: Scope) -> dict[int, bool]:
        """By the id of the event that drew the note."""
        rows = self._database.query(
            "SELECT event_id, followed FROM note_outcomes WHERE project = ? AND session = ?",
            (scope.project, scope.session),
        )
        return {row["event_id"]: bool(row["followed"]) for row in rows}


def _cutoff() -> float:
    return time.time() - MAX_AGE_SECONDS


def _candidate(row: Row) -> Candidate:
    fields = dict(zip(row.keys(), row, strict=True))
    fields["evidence"] = tuple(json.loads(row["evidence"]))
    fields["is_doubted"] = bool(row["is_doubted"])
    return Candidate(**fields)
