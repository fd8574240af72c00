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
    changes = list(step.changes)
    for earlier in trajectory.this_turn():
        is_rerun = earlier.key == step.key
        if is_rerun and not is_alike(earlier):
            break
        # The same error counts under any spelling of the command.
        if is_rerun or (step.failed and earlier.purpose == step.purpose and is_alike(earlier)):
            if changes := [change for change in changes if change.role != "doc" and not _is_tidying(change)]:
                attempts.append(changes)
            changes = []
        changes += earlier.changes
    return attempts


def files_of(attempts: Sequence[Attempt]) -> str:
    names = list(dict.fromkeys(name_of(change.path) for attempt in attempts for change in attempt))
    return excerpt(", ".join(names[:2]), 70) + (f" and {len(names) - 2} more" if len(names) > 2 else "")


def _is_tidying(change: Change) -> bool:
    return change.role == "scratch" and change.kind == "delete"
