"""The same action gives the same result again, and nothing was changed in between."""

from collections.abc import Iterable
from itertools import islice

from vibe_check.excerpts import excerpt
from vibe_check.mentor.actions.purpose import asks_a_service
from vibe_check.mentor.actions.step import Step
from vibe_check.mentor.actions.trajectory import Trajectory
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.verdict import Signal

ID = "repeats-action"
IDS = (ID,)
_FAILURES = 3
_SUCCESSES = 4
_MOST_STEPS_BETWEEN_FAILURES = 4


def detect(context: ActionContext) -> Iterable[Signal]:
    step = context.step
    if step is None:
        return
    runs = _same_runs(step, context.trajectory)
    if not runs or len(runs) < (_FAILURES if runs[0].failed else _SUCCESSES) or _is_polling(runs[0]):
        return
    last = runs[0]
    ending = f"failed {len(runs)} times" if last.failed else f"given the same result {len(runs)} times"
    if not last.outcome.is_known:
        ending = f"run {len(runs)} times"
    error = f": “{excerpt(last.outcome.error)}”" if last.outcome.error else ""
    yield Signal(
        ID,
        "loop",
        f"{step.label} has {ending} with no change in between{error}",
        decision="pause" if last.failed else "reflect",
        question="What would have to change for another try to end differently?",
        risk=0.6 if last.failed else 0.45,
        subject=step.label,
    )


def _same_runs(step: Step, trajectory: Trajectory) -> list[Step]:
    """Newest first. Before the action runs, these are the earlier runs that it would repeat."""
    runs = [step] if step.event.is_after_action else []
    between = 0
    for earlier in islice(trajectory.this_turn(), 40):
        if earlier.key == step.key:
            if runs and earlier.outcome.fingerprint != runs[0].outcome.fingerprint:
                break
            runs.append(earlier)
            between = 0
            continue
        between += 1
        # Looking the same thing up again after other work is not a loop, but retrying a failure is.
        allowed = _MOST_STEPS_BETWEEN_FAILURES if runs and runs[0].failed else 0
        if between > allowed or _may_have_changed_things(earlier):
            break
    return runs


def _may_have_changed_things(step: Step) -> bool:
    return bool(step.changes) or step.is_waiting or (step.purpose != "look" and not step.failed)


def _is_polling(step: Step) -> bool:
    if step.failed and (step.outcome.tests or step.event.type == "tool"):
        return False
    return step.is_waiting or (not step.failed and asks_a_service(step.reading))
