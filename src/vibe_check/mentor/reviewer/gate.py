"""The reviews that an agent waits for: of a proposed plan, and of a finished turn."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from vibe_check.errors import VibeCheckError
from vibe_check.excerpts import excerpt
from vibe_check.mentor.events import REVIEWER_AGENT, Event
from vibe_check.mentor.reviewer.concerns import as_signal, worded
from vibe_check.mentor.reviewer.moments import waiting_brief, waiting_moment
from vibe_check.mentor.reviewer.options import SUBAGENT, ReviewerOptions, choose_reviewer
from vibe_check.mentor.sessions.session import Examined, Session
from vibe_check.mentor.verdict import Signal, Verdict
from vibe_check.models.credentials import configured_keys
from vibe_check.models.prompting import Recipient
from vibe_check.scope import Scope
from vibe_check.settings import Settings
from vibe_check.store.database import Database
from vibe_check.store.model_reviews import ModelReviews

if TYPE_CHECKING:
    from vibe_check.mentor.reviewer.subagent import Subagent

_GRACE_SECONDS = 10
_RECEIPT_LINES = 3


@dataclass(frozen=True, slots=True)
class Consulted:
    """What came of a moment at which a reviewer might be asked."""

    signal: Signal | None = None
    source: str = ""
    for_user: str = ""

    def before_deciding(self, examined: Examined) -> Examined:
        patterns = [*examined.patterns, self.signal] if self.signal else examined.patterns
        receipt = list(examined.receipt)
        if self.for_user and examined.context.event.type == "stop":
            kept = _RECEIPT_LINES - 1
            receipt = [*receipt[:kept], " ".join([*receipt[kept:], self.for_user])]
        return replace(examined, patterns=patterns, receipt=receipt)

    def after_deciding(self, event: Event, verdict: Verdict) -> Verdict:
        """A hold is kept short, but the reviewer's part is never the one that is cut."""
        if self.signal and verdict.decision != "proceed" and self.signal.advice not in verdict.advice:
            verdict = replace(verdict, advice=f"{verdict.advice}\n{self.signal.advice}")
        verdict = replace(verdict, source=self.source or verdict.source)
        return verdict if event.type == "stop" else verdict.telling_user(self.for_user)


class Gate:
    """Asks the reviewer that the user accepted. Whatever goes wrong costs only the review, and is named."""

    def __init__(self, settings: Settings, database: Database, options: ReviewerOptions) -> None:
        self._settings = settings
        self._options = options
        self._reviews = ModelReviews(database)

    def consult(self, scope: Scope, examined: Examined, session: Session) -> Consulted:
        """May wait for a model, so no lock is held."""
        try:
            if self._options.name == SUBAGENT:
                return self._delegate(scope, examined, session)
            return self._ask(scope, examined) if waiting_moment(examined, session) else Consulted()
        except VibeCheckError as error:
            return _not_reviewed(str(error))

    def answer_subagent(self, scope: Scope, event: Event) -> Verdict | None:
        """The verdict on the agent's own call of the reviewer subagent. None for any other event."""
        if event.name != REVIEWER_AGENT or self._options.name != SUBAGENT:
            return None
        try:
            return self._subagent(scope).answer(event)
        except VibeCheckError as error:
            return Verdict(
                "pause" if event.result is None else "proceed", advice="No review can be made. Go on."
            ).telling_user(_not_reviewed(str(error)).for_user)

    def _ask(self, scope: Scope, examined: Examined) -> Consulted:
        from vibe_check.mentor.reviewer.consultation import consult

        choice = choose_reviewer(self._settings)
        if (target := choice.target) is None:
            return _not_reviewed(choice.reason)
        brief = waiting_brief(examined, Recipient.of(target))
        seconds = target.timeout + _GRACE_SECONDS
        review_id = self._reviews.begin(
            scope, target.name, brief.kind, brief.text, seconds, self._options.budget
        )
        review = consult(self._settings, target, brief)
        self._reviews.finish(review_id, review)
        if review.failure:
            return _not_reviewed(review.failure)
        if review.note is None:
            return Consulted(source=review.model)
        signal = as_signal(review.note)
        # A stop cannot carry a note to the agent, and a small concern is not worth a hold.
        if brief.kind == "handover" and signal.decision == "reflect":
            return Consulted(source=review.model, for_user=f"Reviewer: {excerpt(signal.advice, 300)}")
        return Consulted(replace(signal, advice=worded(signal)), review.model)

    def _delegate(self, scope: Scope, examined: Examined, session: Session) -> Consulted:
        event = examined.context.event
        is_moment = waiting_moment(examined, session) is not None
        if (
            event.agent
            or event.type not in ("stop", "plan", "prompt")
            or (event.plan and event.plan.stage == "todo")
        ):
            return Consulted()
        if failure := self._subagent(scope).close_pending():
            return Consulted() if event.type == "prompt" else _not_reviewed(failure)
        if not is_moment:
            return Consulted()
        if not event.can_delegate:
            return _not_reviewed("the subagent runs only in Claude Code; see `vibe-check install --reviewer`")
        return Consulted(
            self._subagent(scope).request(waiting_brief(examined, self._recipient), self._options.budget)
        )

    def _subagent(self, scope: Scope) -> "Subagent":
        from vibe_check.mentor.reviewer.subagent import Subagent

        return Subagent(self._settings, self._reviews, scope, self._recipient)

    @property
    def _recipient(self) -> Recipient:
        return Recipient(configured_keys(self._settings))


def _not_reviewed(cause: str) -> Consulted:
    return Consulted(for_user=f"Not reviewed: {excerpt(cause, 240).rstrip('.')}.")
