"""Questions that fit the phase: wider where the agent is unsure, narrower where it is confident."""

from collections.abc import Sequence

from vibe_check.mentor.events import Phase, Plan
from vibe_check.mentor.verdict import Signal

LOW_CONFIDENCE = 0.5
HIGH_CONFIDENCE = 0.85

# From the narrowest to the widest.
_BY_PHASE: dict[Phase, tuple[str, str, str, str]] = {
    "planning": (
        "Which one assumption, if wrong, would change this plan?",
        "Is this the smallest plan that gives the user what they asked for?",
        "What other approach could work, and why is this one better?",
        "What could you read, or ask the user, before you commit to it?",
    ),
    "implementation": (
        "Which check will show that this step worked?",
        "Does what you have seen so far still support the plan?",
        "What has surprised you so far, and what does it say about the approach?",
        "If you stepped back to the last working state, would you take the same path?",
    ),
    "review": (
        "Did the last check run after the last change?",
        "What evidence shows that each part of the request is met?",
        "What is still untested, and have you told the user?",
        "What else could these changes have broken?",
    ),
}


def questions_for(plan: Plan, signals: Sequence[Signal]) -> tuple[str, ...]:
    if not signals and plan.phase is None and plan.confidence is None:
        return ()
    specific = list(dict.fromkeys(signal.question for signal in signals if signal.question))
    narrow, usual, *wide = _BY_PHASE[plan.phase or ("implementation" if plan.progress else "planning")]
    if plan.confidence is not None and plan.confidence >= HIGH_CONFIDENCE:
        return (specific[0] if specific else narrow,)
    if plan.confidence is not None and plan.confidence < LOW_CONFIDENCE:
        return (*specific[:3], usual, *wide)
    return (*specific[:2], usual)
