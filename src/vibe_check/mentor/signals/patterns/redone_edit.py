"""An edit is made, undone and made again."""

from collections.abc import Iterable
from itertools import islice

from vibe_check.excerpts import excerpt
from vibe_check.mentor.actions.changes import Change
from vibe_check.mentor.actions.step import Step
from vibe_check.mentor.paths import covers
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.verdict import Signal

ID = "redoes-undone-edit"
IDS = (ID,)
_RECENT_STEPS = 20


def detect(context: ActionContext) -> Iterable[Signal]:
    if context.step is None or not context.event.is_after_action:
        return
    for change in context.step.changes:
        if change.role == "scratch" or context.step.sets_up(change) or not change.new.strip():
            continue
        history = _history(change, context)
        if history and (change.added or change.removed) and not _was_deliberate(change, *history, context):
            made, undone = history
            text = excerpt((change.added or change.removed)[0], 80)
            yield Signal(
                ID,
                "loop",
                f"This edit to {excerpt(change.name, 70)} (“{text}”) was made at step {made.number}, "
                f"undone at step {undone.number}, and is now made again",
                question="What was wrong with it the first time, and has that changed?",
                risk=0.55,
                subject=change.path,
            )
            return


def _history(change: Change, context: ActionContext) -> tuple[Step, Step] | None:
    undone = None
    for step in islice(context.trajectory.this_turn(), _RECENT_STEPS):
        for earlier in step.changes:
            if undone and earlier.path == change.path and _is_same(earlier, change):
                return step, undone
        if undone is None and any(_undoes(earlier, change) for earlier in step.changes):
            undone = step
    return None


def _is_same(earlier: Change, change: Change) -> bool:
    if change.kind == "edit":
        return earlier.identity == change.identity
    return earlier.kind != "edit" and earlier.identity[1] == change.identity[1]


def _undoes(earlier: Change, change: Change) -> bool:
    if earlier.path != change.path and not (earlier.kind == "restore" and covers(earlier.path, change.path)):
        return False
    if change.kind == "edit":
        return earlier.identity == change.identity[::-1] or (earlier.kind == "restore" and change.old != "")
    return earlier.kind in ("replace", "restore") and earlier.identity[1] != change.identity[1]


def _was_deliberate(change: Change, made: Step, undone: Step, context: ActionContext) -> bool:
    steps = list(context.trajectory.this_turn())
    with_it = [step for step in steps if made.number <= step.number < undone.number]
    without = [step for step in steps if step.number >= undone.number]
    has_passed = any(_is_check(step) and not step.failed for step in with_it)
    if any(edit.kind == "restore" for edit in undone.changes):
        # Going back to git's copy clears several edits at once, and the good ones are then made again.
        return has_passed or sum(edit.path == change.path for step in with_it for edit in step.changes) > 1
    # Taking out a fix that works, to see what fails without it, is good practice.
    return has_passed and any(map(_is_check, without))


def _is_check(step: Step) -> bool:
    return step.purpose in ("test", "run") and not step.changed_code
