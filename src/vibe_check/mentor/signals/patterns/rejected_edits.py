"""Edit after edit of one file is refused."""

from collections.abc import Iterable

from vibe_check.excerpts import excerpt
from vibe_check.mentor.actions.step import Step
from vibe_check.mentor.effects.model import Kind
from vibe_check.mentor.paths import name_of
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.verdict import Signal

ID = "edits-keep-failing"
IDS = (ID,)
_FAILURES = 4


def detect(context: ActionContext) -> Iterable[Signal]:
    step = context.step
    if step is None or not step.failed or step.purpose != "change" or not (path := _target(step)):
        return
    failures = 1
    for earlier in context.trajectory.this_turn():
        if earlier.purpose == "look":
            continue
        if not earlier.failed or _target(earlier) != path:
            break
        failures += 1
    if failures >= _FAILURES:
        yield Signal(
            ID,
            "loop",
            f"{failures} edits in a row to {excerpt(name_of(path), 70)} have failed: "
            f"“{excerpt(step.outcome.error)}”",
            question="What does that part of the file hold right now, exactly?",
            risk=0.5,
            subject=path,
        )


def _target(step: Step) -> str:
    return next((path for effect in step.reading.of(Kind.EDIT, Kind.WRITE) for path in effect.paths), "")
