"""A large file is replaced by a small one."""

import re
from collections.abc import Iterable

from vibe_check.excerpts import counted, excerpt
from vibe_check.mentor.language.expectations import asks_for_replacement
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.verdict import Signal

ID = "shrinks-file"
IDS = (ID,)
_LARGE_LINES = 80
_SHARE_KEPT = 0.3
_ELISION = re.compile(
    r"^\W*(?:\.\.\.|…)?\W*(?:the )?(?:rest of|existing code|remaining \w+ unchanged).*", re.I | re.M
)


def detect(context: ActionContext) -> Iterable[Signal]:
    step, trajectory = context.step, context.trajectory
    for change in step.changes if step else ():
        is_known = bool(change.new) or context.event.type == "write"
        if change.kind != "replace" or change.role == "scratch" or change.is_own or not is_known:
            continue
        before, after = change.lines_before, len(change.new.splitlines())
        if before < _LARGE_LINES or after > before * _SHARE_KEPT:
            continue
        elision = _ELISION.search(change.new)
        has_moved = trajectory.turn.lines_added >= (before - after) / 2
        if elision or not (has_moved or asks_for_replacement(trajectory.request)):
            placeholder = f", and “{excerpt(elision[0], 60)}” stands where code was" if elision else ""
            yield Signal(
                ID,
                "scope-drift",
                f"This replaces {excerpt(change.name, 70)} ({counted(before, 'line')}) "
                f"with {counted(after, 'line')}{placeholder}",
                question="Was the rest of the file meant to go?",
                risk=0.65,
                subject=change.path,
            )
