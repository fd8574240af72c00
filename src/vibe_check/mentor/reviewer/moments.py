"""The moments at which a reviewer is asked. Hooks and `replay --briefs` share them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from vibe_check.mentor.events import Event
from vibe_check.mentor.sessions.session import Examined, Session
from vibe_check.mentor.signals.patterns import MODEL_CONCERN

if TYPE_CHECKING:
    from vibe_check.mentor.reviewer.brief import Brief
    from vibe_check.models.prompting import Recipient

_RISK_WORTH_A_LOOK = 0.2
_MIN_STEPS_APART = 3
_LOOKS_FOR_A_CONCLUSION = 2
_CONCLUSION_CHARS = 80


def waiting_moment(examined: Examined, session: Session) -> Literal["plan", "handover"] | None:
    """A moment at which the agent waits for the review. One that can no longer be held is not worth one."""
    context, pacing = examined.context, session.pacing
    event = context.event
    if event.agent or MODEL_CONCERN in examined.policy.exempt:
        return None
    if event.plan and event.plan.stage == "proposed":
        return None if pacing.plan_held else "plan"
    if event.type != "stop" or pacing.stop_held or pacing.steps == pacing.steps_at_stop:
        return None
    has_concluded = (
        len(event.text) >= _CONCLUSION_CHARS
        and len(list(context.trajectory.this_turn())) >= _LOOKS_FOR_A_CONCLUSION
    )
    return "handover" if context.turn.files or has_concluded else None


def waiting_brief(examined: Examined, recipient: "Recipient") -> "Brief":
    from vibe_check.mentor.reviewer.handover_brief import handover_brief
    from vibe_check.mentor.reviewer.plan_brief import proposed_plan_brief

    write = handover_brief if examined.context.event.type == "stop" else proposed_plan_brief
    return write(examined.context, examined.policy, examined.patterns, recipient)


@dataclass(slots=True)
class RunSchedule:
    """When a run is looked at in the background. Its fields are stored with the session."""

    calls: int = 0
    step: int = 0
    """With `phase`: where the session was at the last review."""
    phase: str = "planning"
    is_awaiting: bool = False
    steps_waited: int = 0

    def is_due(self, event: Event, session: Session, budget: int) -> bool:
        steps, dosage = session.pacing.steps, session.pacing.dosage
        if not (event.is_after_action and dosage) or event.agent or self.is_awaiting:
            return False
        if self.calls >= min(budget, max(1, int(dosage * steps))):
            return False
        if self.calls and steps - self.step < _MIN_STEPS_APART:
            return False
        is_new_phase = session.trajectory.phase not in (self.phase, "planning")
        # A quiet run can drift too, but half of the budget is kept for the moments that show a reason.
        is_overdue = (steps - self.step) * dosage >= 2 and self.calls * 2 < budget
        return is_new_phase or is_overdue or session.pacing.risk >= _RISK_WORTH_A_LOOK

    def next(self, session: Session, *, is_awaiting: bool) -> "RunSchedule":
        return RunSchedule(self.calls + 1, session.pacing.steps, session.trajectory.phase, is_awaiting)
