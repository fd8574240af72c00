"""Each time that a model was asked about a session's actions: what it cost, and what came of it."""

import json
import time
from dataclasses import dataclass, replace
from typing import Any

from vibe_check.scope import Scope
from vibe_check.store.database import Database, Row

_ABANDONED = "no answer was recorded: the process that asked has ended"


@dataclass(frozen=True, slots=True)
class ModelReview:
    model: str
    """`provider/model`. Empty if none could be asked."""
    started_at: float = 0
    is_finished: bool = True
    input_tokens: int = 0
    output_tokens: int = 0
    failure: str | None = None
    note: dict[str, Any] | None = None


@dataclass(frozen=True, slots=True)
class ModelUse:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    failures: int = 0
    last_failure: str | None = None

    def including(self, review: ModelReview) -> "ModelUse":
        return ModelUse(
            self.calls + bool(review.model),
            self.input_tokens + review.input_tokens,
            self.output_tokens + review.output_tokens,
            self.failures + bool(review.failure),
            review.failure or self.last_failure,
        )


class ModelReviews:
    def __init__(self, database: Database) -> None:
        self._database = database

    def begin(self, scope: Scope, model: str, *, seconds: float, budget: int) -> int | None:
        """The review's id, or None if the session has spent its budget, in whichever processes."""
        with self._database.transaction():
            rows = self._database.query(
                """INSERT INTO model_reviews (project, session, started_at, deadline, model)
                SELECT :project, :session, :now, :now + :seconds, :model
                WHERE :budget > (
                    SELECT count(*) FROM model_reviews WHERE project = :project AND session = :session)
                RETURNING id""",
                {
                    "project": scope.project,
                    "session": scope.session,
                    "now": time.time(),
                    "seconds": seconds,
                    "model": model,
                    "budget": budget,
                },
            )
        return int(rows[0]["id"]) if rows else None

    def finish(self, review_id: int, review: ModelReview) -> None:
        note = review.note and json.dumps(review.note)
        self._database.execute(
            """UPDATE model_reviews SET is_finished = 1, model = ?, input_tokens = ?, output_tokens = ?,
                failure = ?, note = ? WHERE id = ?""",
            (review.model, review.input_tokens, review.output_tokens, review.failure, note, review_id),
        )

    def latest(self, scope: Scope | None = None) -> ModelReview | None:
        """Of one session, or of any."""
        where = "WHERE project = ? AND session = ?" if scope else ""
        rows = self._database.query(
            f"SELECT * FROM model_reviews {where} ORDER BY id DESC LIMIT 1",  # noqa: S608 - our own constant
            (scope.project, scope.session) if scope else (),
        )
        return _review(rows[0]) if rows else None

    def use_by_session(self) -> dict[Scope, ModelUse]:
        totals: dict[Scope, ModelUse] = {}
        for row in self._database.query("SELECT * FROM model_reviews ORDER BY id"):
            scope = Scope(row["project"], row["session"])
            totals[scope] = totals.get(scope, ModelUse()).including(_review(row))
        return totals


def _review(row: Row) -> ModelReview:
    review = ModelReview(
        row["model"],
        row["started_at"],
        bool(row["is_finished"]),
        row["input_tokens"],
        row["output_tokens"],
        row["failure"],
        json.loads(row["note"]) if row["note"] else None,
    )
    is_abandoned = not review.is_finished and row["deadline"] < time.time()
    return replace(review, is_finished=True, failure=_ABANDONED) if is_abandoned else review
