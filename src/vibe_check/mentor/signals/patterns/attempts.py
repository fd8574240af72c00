"""The rounds of editing that lie between runs of one check."""

from collections.abc import Callable, Sequence

from vibe_check.excerpts import excerpt
from vibe_check.mentor.actions.changes import Change
from vibe_check.mentor.actions.step import Step
from vibe_check.mentor.effects.paths import name_of
from vibe_check.mentor.trajectory import Trajectory

Attempt = list[Change]


def attempts_survived(step: Step, trajectory: Trajectory, is_alike: Callable[[Step], bool]) -> list[Attempt]:
    """The rounds after which `step` ended as it had before, newest first."""
    attempts: list[Attempt] = []
    changes = _edits(step)
    for earlier in trajectory.this_turn():
        is_rerun = earlier.key == step.key
        # An error that gives way to another and then comes back has not been fixed.
        if is_rerun and not is_alike(earlier) and not (step.failed and earlier.failed):
            break
        # The same error counts under any spelling of the command.
        if (is_rerun or (step.failed and earlier.purpose == step.purpose)) and is_alike(earlier):
            if changes:
                attempts.append(changes)
            changes = []
        changes += _edits(earlier)
    return attempts


def files_of(attempts: Sequence[Attempt]) -> str:
    changes = [change for attempt in attempts for change in attempt]
    changes = [change for change in changes if change.role != "scratch"] or changes
    names = list(dict.fromkeys(name_of(change.path) for change in changes))
    return excerpt(", ".join(names[:2]), 70) + (f" and {len(names) - 2} more" if len(names) > 2 else "")


def _edits(step: Step) -> list[Change]:
    """What a check writes as it sets itself up, and what is tidied away, is no attempt at a fix."""
    is_check = step.purpose in ("run", "test")
    return [
        change
        for change in step.changes
        if change.role != "doc"
        and change.kind != "delete"
        and not (is_check and change.kind != "edit" and change.role == "scratch")
    ]
