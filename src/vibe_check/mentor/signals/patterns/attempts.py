"""The rounds of editing that lie between runs of one check."""

import re
from collections.abc import Callable, Sequence

from vibe_check.excerpts import excerpt
from vibe_check.mentor.actions.changes import Change
from vibe_check.mentor.actions.step import Step
from vibe_check.mentor.actions.trajectory import Trajectory
from vibe_check.mentor.paths import name_of

Attempt = list[Change]

_DEBUG_OUTPUT = re.compile(
    r"(?:e?print(?:ln)?!?|console\.log|dbg!|fmt\.Print\w*|log\w*\.debug|System\.out\.\w+)\("
)


def attempts_survived(step: Step, trajectory: Trajectory, is_alike: Callable[[Step], bool]) -> list[Attempt]:
    """The rounds after which `step` ended as it had before, newest first."""
    attempts: list[Attempt] = []
    changes = _edits(step)
    any_spelling = step.failed
    for earlier in trajectory.this_turn():
        is_rerun = earlier.key == step.key
        # An error may only have given way to another, or the agent's script stopped showing it.
        may_come_back = (
            is_rerun and step.failed and (earlier.failed or trajectory.files.runs_own_script(earlier))
        )
        if is_rerun and not is_alike(earlier) and not may_come_back:
            break
        # The same error counts under any spelling of the command, back to the last check that passed.
        if earlier.purpose in ("run", "test") and not earlier.failed and not earlier.changes:
            any_spelling = False
        if (is_rerun or (any_spelling and earlier.purpose != "look")) and is_alike(earlier):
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
    return [change for change in step.changes if _is_attempt(change, step)]


def _is_attempt(change: Change, step: Step) -> bool:
    """Tidying up, a check's own set-up and added debug output are no attempts at a fix."""
    if change.role == "doc" or change.kind in ("delete", "restore") or step.sets_up(change):
        return False
    if change.kind != "edit":
        return True
    lines = change.added or change.removed
    if not lines:
        return "debug" not in step.event.command.lower()
    return not all(_DEBUG_OUTPUT.match(line) for line in lines) or bool(change.added and change.removed)
