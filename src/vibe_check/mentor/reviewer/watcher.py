"""Have a model look at a run in the background, and bring its note to a later event."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from vibe_check.errors import StoreError
from vibe_check.excerpts import excerpt
from vibe_check.mentor.events import Event
from vibe_check.mentor.reviewer.brief import Brief
from vibe_check.mentor.reviewer.concerns import as_signal
from vibe_check.mentor.reviewer.moments import RunSchedule
from vibe_check.mentor.reviewer.options import ReviewerOptions, choose_reviewer
from vibe_check.mentor.reviewer.run_brief import Outline
from vibe_check.mentor.sessions.session import Session
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.signals.patterns import MODEL_CONCERN
from vibe_check.mentor.verdict import Signal, Verdict
from vibe_check.models.choice import Target
from vibe_check.models.prompting import Recipient
from vibe_check.scope import Scope
from vibe_check.settings import Settings
from vibe_check.store.database import Database
from vibe_check.store.model_reviews import ModelReview, ModelReviews, OverBudgetError

_STALE_AFTER_STEPS = 15
_GRACE_SECONDS = 10


class Watcher:
    """The observer that has a model look at a session in the background.

    Only a `long_lived` process starts a review, since the answer comes after the event's own.
    """

    state_key = "model"

    def __init__(
        self,
        settings: Settings,
        database: Database,
        scope: Scope,
        options: ReviewerOptions,
        *,
        long_lived: bool,
    ) -> None:
        self._long_lived = long_lived
        self._settings = settings
        self._reviews = ModelReviews(database)
        self._scope = scope
        self._options = options
        self._progress = RunSchedule()
        self._arrived: ModelReview | None = None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self._progress)

    def load(self, saved: Mapping[str, Any]) -> None:
        self._progress = RunSchedule(**saved)

    def detect(self, context: ActionContext) -> Iterator[Signal]:
        if not self._progress.is_awaiting:
            return
        review = self._reviews.latest(self._scope, kinds=("run",)) or ModelReview("")
        note = review.note
        # A stop can be held, but cannot carry a mere note.
        if not review.is_finished or (note and context.event.type == "stop" and note["decision"] != "pause"):
            return
        self._arrived = review
        if note and self._progress.steps_waited <= _STALE_AFTER_STEPS:
            yield as_signal(note)

    def amend(self, event: Event, verdict: Verdict, session: Session) -> Verdict:
        """Pacing is offered a note once. One that it turns down is dropped."""
        review, self._arrived = self._arrived, None
        is_delivered = any(signal.id == MODEL_CONCERN for signal in verdict.signals)
        if review:
            self._progress.is_awaiting = False
        if review and review.failure:
            return verdict.noted(f"the background review failed: {review.failure}")
        return replace(verdict, source=review.model) if review and is_delivered else verdict

    def observe(self, event: Event, verdict: Verdict, session: Session, event_id: int) -> None:
        if not self._long_lived:
            return
        self._progress.steps_waited = session.pacing.steps - self._progress.step
        # Most of a reviewer's budget is kept for plans and hand-overs.
        share = self._options.budget.per_session // (3 if self._options.name else 1)
        if self._progress.is_due(event, session, share):
            self._progress = self._progress.next(session, is_awaiting=self._start(session))

    def _start(self, session: Session) -> bool:
        choice = choose_reviewer(self._settings)
        target = choice.target
        seconds = _GRACE_SECONDS + (target.timeout if target else 0)
        brief = Outline.of(session).brief(Recipient.of(target)) if target else Brief("run", "")
        try:
            review_id = self._reviews.begin(
                self._scope, target.name if target else "", "run", brief.text, seconds, self._options.budget
            )
        except OverBudgetError:
            return False
        if target is None:
            self._reviews.finish(review_id, ModelReview("", failure=choice.reason))
        else:
            threading.Thread(target=self._review, args=(review_id, target, brief), daemon=True).start()
        return True

    def _review(self, review_id: int, target: Target, brief: Brief) -> None:
        try:
            # Here, so that no event waits for an SDK to load.
            from vibe_check.mentor.reviewer.consultation import consult

            review = consult(self._settings, target, brief)
        except Exception as error:  # noqa: BLE001 - nobody sees this thread's traceback
            review = ModelReview(target.name, failure=excerpt(f"{type(error).__name__}: {error}", 240))
        # A review that cannot be stored shows as abandoned once its deadline has passed.
        with suppress(StoreError):
            self._reviews.finish(review_id, review)
