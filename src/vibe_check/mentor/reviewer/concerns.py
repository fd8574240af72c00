"""A reviewer's concern as a signal."""

from vibe_check.mentor.signals.patterns import MODEL_CONCERN
from vibe_check.mentor.verdict import MODEL_RISK, Signal
from vibe_check.store.model_reviews import Concern


def as_signal(concern: Concern) -> Signal:
    return Signal(MODEL_CONCERN, **concern, risk=MODEL_RISK[concern["decision"]], subject=concern["evidence"])


def worded(concern: Signal) -> str:
    """For the agent, which must know that this is an opinion, and that it may disagree."""
    return f"A reviewer says: {concern.advice} If that is right, mend it or tell the user; if not, say why."
