"""Choose the moments at which a model looks at one session, and bring its note to a later event."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any

from vibe_check.errors import StoreError
from vibe_check.excerpts import excerpt
from vibe_check.mentor.events import Event
from vibe_check.mentor.reviewer.options import choose_for_loop
from vibe_check.mentor.reviewer.outline import Outline
from vibe_check.mentor.rules import CompiledRule
from vibe_check.mentor.sessions.session import Session
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.signals.patterns import MODEL_CONCERN
from vibe_check.mentor.verdict import MODEL_RISK, Signal, Verdict
from vibe_check.models.choice import Target
from vibe_check.scope import Scope
from vibe_check.settings import Settings
from vibe_check.store.database import Database
from vibe_check.store.events import EventLog
from vibe_check.store.model_reviews import ModelReview, ModelReviews

_RISK_WORTH_A_LOOK = 0.2
_MIN_STEPS_APART = 3
_STALE_AFTER_STEPS = 15
_GRACE_SECONDS = 10
_EVENTS_WITH_NOTES = 60


@dataclass(slots=True)
class _Progress:
    calls: int = 0
    step: int = 0
    """With `phase`: where the session was at the last review."""
    phase: str = "planning"
    is_awaiting: bool = False
    steps_waited: int = 0


class Watcher:
    """The observer that has a model look at a session in the background.

    Only a `long_lived` process starts a review, since the answer comes after the event's own.
    """

    state_key = "model"

    def __init__(
        self, settings: Settings, database: Database, scope: Scope, budget: int, *, long_lived: bool
    ) -> None:
        self._long_lived = long_lived
        self._settings = settings
        self._database = database
        self._reviews = ModelReviews(database)
        self._scope = scope
        self._budget = budget
        self._progress = _Progress()
        self._arrived: ModelReview | None = None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self._progress)

    def load(self, saved: Mapping[str, Any]) -> None:
        self._progress = _Progress(**saved)

    def detect(self, context: ActionContext) -> Iterator[Signal]:
        if not self._progress.is_awaiting:
            return
        review = self._reviews.latest(self._scope) or ModelReview("")
        note = review.note
        # A stop can be held, but cannot carry a mere note.
        if not review.is_finished or (note and context.event.type == "stop" and note["decision"] != "pause"):
            return
        self._arrived = review
        if note and self._progress.steps_waited <= _STALE_AFTER_STEPS:
            yield Signal(MODEL_CONCERN, **note, risk=MODEL_RISK[note["decision"]], subject=note["evidence"])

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
        if self._is_worth_a_look(event, session):
            calls = self._progress.calls + 1
            self._progress = _Progress(
                calls, session.pacing.steps, session.trajectory.phase, is_awaiting=True
            )
            self._start(session, session.policy.rules_in_force)

    def _is_worth_a_look(self, event: Event, session: Session) -> bool:
        last, steps, dosage = self._progress, session.pacing.steps, session.pacing.dosage
        if not (event.is_after_action and dosage) or last.is_awaiting:
            return False
        if last.calls >= min(self._budget, max(1, int(dosage * steps))):
            return False
        if last.calls and steps - last.step < _MIN_STEPS_APART:
            return False
        is_new_phase = session.trajectory.phase not in (last.phase, "planning")
        # A quiet run can drift too, but half of the budget is kept for the moments that show a reason.
        is_overdue = (steps - last.step) * dosage >= 2 and last.calls * 2 < self._budget
        return is_new_phase or is_overdue or session.pacing.risk >= _RISK_WORTH_A_LOOK

    def _start(self, session: Session, rules: Sequence[CompiledRule]) -> None:
        choice = choose_for_loop(self._settings)
        target = choice.target
        seconds = _GRACE_SECONDS + (target.timeout if target else 0)
        name = target.name if target else ""
        review_id = self._reviews.begin(self._scope, name, seconds=seconds, budget=self._budget)
        if review_id is None:
            self._progress.is_awaiting = False
        elif target is None:
            self._reviews.finish(review_id, ModelReview("", failure=choice.reason))
        else:
            advisory = [rule.text for rule in rules if rule.enforcement == "advisory"]
            work = (review_id, target, Outline.of(session.trajectory, advisory))
            threading.Thread(target=self._review, args=work, daemon=True).start()

    def _review(self, review_id: int, target: Target, outline: Outline) -> None:
        try:
            # Here, so that no event waits for an SDK to load.
            from vibe_check.mentor.reviewer.consultation import consult

            review = consult(self._settings, target, outline, self._notes_given())
        except Exception as error:  # noqa: BLE001 - nobody sees this thread's traceback
            review = ModelReview(target.name, failure=excerpt(f"{type(error).__name__}: {error}", 240))
        # A review that cannot be stored shows as abandoned once its deadline has passed.
        with suppress(StoreError):
            self._reviews.finish(review_id, review)

    def _notes_given(self) -> list[str]:
        """Only their ids: the text of one may quote another project's lesson."""
        events = EventLog(self._database).latest(self._scope, _EVENTS_WITH_NOTES)
        signals = (signal for event in events for signal in (event.verdict or {}).get("signals", ()))
        return list(dict.fromkeys(f"{signal['id']} ({signal['trait']})" for signal in signals))
