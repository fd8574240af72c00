"""Two or three actions take turns, each with the result that it had before."""

from collections.abc import Iterable
from itertools import islice

from vibe_check.mentor.actions.purpose import asks_a_service
from vibe_check.mentor.actions.step import Step
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.verdict import Signal

ID = "alternates-actions"
IDS = (ID,)
_ROUNDS = 3
_CYCLE_LENGTHS = (2, 3)


def detect(context: ActionContext) -> Iterable[Signal]:
    if context.step is None or not context.event.is_after_action:
        return
    recent = [context.step, *islice(context.trajectory.this_turn(), max(_CYCLE_LENGTHS) * _ROUNDS - 1)]
    for length in _CYCLE_LENGTHS:
        if _is_cycle(recent[: length * _ROUNDS], length):
            labels = [step.label for step in reversed(recent[:length])]
            yield Signal(
                ID,
                "loop",
                f"{' and '.join(labels)} have taken turns {_ROUNDS} times, with the same results each time",
                question="What have these rounds ruled out, and what else could be tried?",
                risk=0.55,
                subject=min(labels),
            )
            return


def _is_cycle(steps: list[Step], length: int) -> bool:
    marks = [(step.key, step.outcome.fingerprint) for step in steps]
    if marks != marks[:length] * _ROUNDS or len({step.key for step in steps}) < length:
        return False
    return not any(step.is_waiting or (not step.failed and asks_a_service(step.reading)) for step in steps)
