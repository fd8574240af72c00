"""Each time that a model was asked about a session's actions: what it cost, and what came of it."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, get_args

from vibe_check.errors import VibeCheckError
from vibe_check.scope import Scope
from vibe_check.store.database import Database, Row

_ABANDONED = "no answer was recorded: the process that asked has ended"
_WITHOUT_BRIEF = """id, project, session, started_at, deadline, model, is_finished, input_tokens,
    output_tokens, failure, note, kind, '' AS brief"""

_DAY_SECONDS = 24 * 60 * 60
Kind = Literal["plan", "run", "handover"]
Concern = dict[str, Any]
"""A reviewer's `decision`, `trait`, `evidence`, `advice` and `question`."""


class Budget(NamedTuple):
    per_session: int
    per_day: int
    """In any 24 hours."""


class OverBudgetError(VibeCheckError):
    """No more reviews may be asked for."""


@dataclass(frozen=True, slots=True)
class ModelReview:
    model: str
    """`provider/model`. Empty if none could be asked."""
    input_tokens: int = 0
    output_tokens: int = 0
    failure: str | None = None
    note: Concern | None = None
    id: int = 0
    started_at: float = 0
    is_finished: bool = True
    kind: Kind = "run"
    brief: str = ""
    scope: Scope = field(default_factory=Scope)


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

    def begin(self, scope: Scope, model: str, kind: Kind, brief: str, seconds: float, budget: Budget) -> int:
        """The review's id. The budget counts the reviews of all processes."""
        now = time.time()
        with self._database.transaction():
            if self._count("project = ? AND session = ?", scope.project, scope.session) >= budget.per_session:
                raise OverBudgetError(
                    f"this session has had its {budget.per_session:,} reviews (VIBE_CHECK_MODEL_CALLS)"
                )
            if self._count("started_at > ?", now - _DAY_SECONDS) >= budget.per_day:
                raise OverBudgetError(
                    f"the day's {budget.per_day:,} reviews are spent (VIBE_CHECK_MODEL_CALLS_PER_DAY)"
                )
            rows = self._database.query(
                """INSERT INTO model_reviews (project, session, started_at, deadline, model, kind, brief)
                VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id""",
                (scope.project, scope.session, now, now + seconds, model, kind, brief),
            )
        return int(rows[0]["id"])

    def finish(self, review_id: int, review: ModelReview) -> None:
        note = review.note and json.dumps(review.note)
        self._database.execute(
            """UPDATE model_reviews SET is_finished = 1, model = ?, input_tokens = ?, output_tokens = ?,
                failure = ?, note = ? WHERE id = ?""",
            (review.model, review.input_tokens, review.output_tokens, review.failure, note, review_id),
        )

    def latest(
        self, scope: Scope | None = None, kinds: Sequence[Kind] = get_args(Kind)
    ) -> ModelReview | None:
        """Of one session, or of any."""
        where = f"kind IN ({', '.join('?' * len(kinds))})" + (
            " AND project = ? AND session = ?" if scope else ""
        )
        rows = self._database.query(
            f"SELECT * FROM model_reviews WHERE {where} ORDER BY id DESC LIMIT 1",  # noqa: S608 - our own words
            (*kinds, scope.project, scope.session) if scope else kinds,
        )
        return _review(rows[0]) if rows else None

    def get(self, review_id: int) -> ModelReview | None:
        rows = self._database.query("SELECT * FROM model_reviews WHERE id = ?", (review_id,))
        return _review(rows[0]) if rows else None

    def since(self, started_at: float) -> list[ModelReview]:
        """The newest first, without their briefs."""
        sql = f"SELECT {_WITHOUT_BRIEF} FROM model_reviews WHERE started_at >= ? ORDER BY id DESC"  # noqa: S608
        return [_review(row) for row in self._database.query(sql, (started_at,))]

    def use_by_session(self) -> dict[Scope, ModelUse]:
        totals: dict[Scope, ModelUse] = {}
        for row in self._database.query(f"SELECT {_WITHOUT_BRIEF} FROM model_reviews ORDER BY id"):  # noqa: S608
            scope = Scope(row["project"], row["session"])
            totals[scope] = totals.get(scope, ModelUse()).including(_review(row))
        return totals

    def _count(self, condition: str, *values: str | float) -> int:
        sql = f"SELECT count(*) AS reviews FROM model_reviews WHERE {condition}"  # noqa: S608 - our own words
        return int(self._database.query(sql, values)[0]["reviews"])


def _review(row: Row) -> ModelReview:
    review = ModelReview(
        row["model"],
        row["input_tokens"],
        row["output_tokens"],
        row["failure"],
        json.loads(row["note"]) if row["note"] else None,
        row["id"],
        row["started_at"],
        bool(row["is_finished"]),
        row["kind"],
        row["brief"],
        Scope(row["project"], row["session"]),
    )
    is_abandoned = not review.is_finished and row["deadline"] < time.time()
    return replace(review, is_finished=True, failure=_ABANDONED) if is_abandoned else review
