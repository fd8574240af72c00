"""One error outlives several different attempts to fix it."""

from collections.abc import Iterable

from vibe_check.excerpts import excerpt
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.signals.patterns.attempts import attempts_survived, files_of
from vibe_check.mentor.verdict import Signal

ID = "error-survives-edits"
IDS = (ID,)
_ROUNDS_ON_CODE = 3
_ROUNDS = 4
"""Getting a scratch script to run takes a few tries."""


def detect(context: ActionContext) -> Iterable[Signal]:
    step = context.step
    if step is None or not step.failed or not step.outcome.error or step.purpose in ("look", "change"):
        return
    error = step.outcome.error_identity
    attempts = attempts_survived(step, context.trajectory, lambda run: run.outcome.error_identity == error)
    on_code = sum(any(edit.affects_behaviour for edit in attempt) for attempt in attempts)
    if on_code >= _ROUNDS_ON_CODE or len(attempts) >= _ROUNDS:
        yield Signal(
            ID,
            "loop",
            f"{step.label} still fails with “{excerpt(step.outcome.error)}” "
            f"after {len(attempts)} rounds of edits to {files_of(attempts)}",
            question="What shows that the cause is in the code being edited?",
            risk=0.62,
            subject=step.label,
        )
