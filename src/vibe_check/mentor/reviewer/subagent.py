"""A review by the client's own subagent, which the agent runs. We hand it the brief and check its answer."""

from vibe_check.mentor.events import REVIEWER_AGENT, Event
from vibe_check.mentor.reviewer.brief import Brief
from vibe_check.mentor.reviewer.concerns import as_signal, worded
from vibe_check.mentor.signals.patterns import REVIEW_REQUESTED
from vibe_check.mentor.verdict import Signal, Verdict
from vibe_check.models.exchange import ModelError, Reply, Usage
from vibe_check.models.prompting import Recipient, load_instructions
from vibe_check.scope import Scope
from vibe_check.settings import Settings
from vibe_check.store.model_reviews import Budget, ModelReview, ModelReviews

SOURCE = "claude-code/subagent"
_NOT_RUN = "the agent did not run the reviewer subagent"
_SECONDS_TO_RUN_IT = 30 * 60
_THEN = {
    "plan": "Then propose the plan again.",
    "handover": "Then act on its answer, and end with your report.",
}


class Subagent:
    def __init__(self, settings: Settings, reviews: ModelReviews, scope: Scope, recipient: Recipient) -> None:
        self._settings = settings
        self._reviews = reviews
        self._scope = scope
        self._recipient = recipient

    def request(self, brief: Brief, budget: Budget) -> Signal:
        review_id = self._reviews.begin(
            self._scope, SOURCE, brief.kind, brief.text, _SECONDS_TO_RUN_IT, budget
        )
        advice = (
            f"The user has turned reviews on. Run the `{REVIEWER_AGENT}` subagent now, "
            f"with the prompt “Review”: Vibe Check gives it the brief. {_THEN[brief.kind]}"
        )
        evidence = f"The {'plan' if brief.kind == 'plan' else 'turn'} is to be reviewed"
        return Signal(
            REVIEW_REQUESTED, "uncertainty", evidence, "pause", advice, risk=0, subject=str(review_id)
        )

    def answer(self, event: Event) -> Verdict:
        pending = self._pending()
        if pending is None:
            return (
                Verdict("pause", advice="No review is waiting. Go on without it.")
                if event.result is None
                else Verdict()
            )
        if event.result is None:
            instructions = load_instructions(self._settings, f"{pending.kind}-review")
            return Verdict(brief=f"{instructions}\n{pending.brief}")
        review = self._checked(event, Brief(pending.kind, pending.brief))
        self._reviews.finish(pending.id, review)
        if review.failure:
            advice = "The reviewer's answer could not be used, so disregard it and go on."
            return Verdict("reflect", advice=advice).telling_user(f"Not reviewed: {review.failure}.")
        if review.note is None:
            return Verdict(source=SOURCE)
        signal = as_signal(review.note)
        return Verdict("reflect", signal.risk, worded(signal), signals=(signal,), source=SOURCE)

    def close_pending(self) -> str:
        """The agent has moved on. Returns why a review that was asked for was not made, if one was."""
        if pending := self._pending():
            self._reviews.finish(pending.id, ModelReview("", failure=_NOT_RUN))
        return _NOT_RUN if pending else ""

    def _pending(self) -> ModelReview | None:
        latest = self._reviews.latest(self._scope, kinds=("plan", "handover"))
        return latest if latest and latest.model == SOURCE and not latest.is_finished else None

    def _checked(self, event: Event, brief: Brief) -> ModelReview:
        from vibe_check.mentor.reviewer.reply import Opinion, concern_in
        from vibe_check.models.asking import validated

        tokens = {name: int(event.input.get(name, 0)) for name in ("input_tokens", "output_tokens")}
        output = event.result.output if event.result else ""
        try:
            opinion = validated(Reply(output, Usage(), "finished"), Opinion)
            note = concern_in(opinion, brief, self._recipient, "the reviewer subagent")
        except ModelError as error:
            return ModelReview(SOURCE, tokens["input_tokens"], tokens["output_tokens"], failure=str(error))
        return ModelReview(SOURCE, tokens["input_tokens"], tokens["output_tokens"], note=note)
