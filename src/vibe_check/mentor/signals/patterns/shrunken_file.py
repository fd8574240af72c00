"""A file is written over with a comment that stands where most of its code was."""

import re
from collections.abc import Iterable

from vibe_check.excerpts import counted, excerpt
from vibe_check.mentor.actions.changes import is_comment
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.verdict import Signal

ID = "shrinks-file"
IDS = (ID,)
_SHARE_KEPT = 0.7
_ELISION = re.compile(r"\W*(?:\.\.\.|…)|\W*(?:the )?(?:rest of|existing code|remaining \w+ unchanged)", re.I)


def detect(context: ActionContext) -> Iterable[Signal]:
    for change in context.step.changes if context.step else ():
        before, after = change.lines_before, len(change.new.splitlines())
        if change.kind != "replace" or change.role in ("scratch", "doc") or after > before * _SHARE_KEPT:
            continue
        if elision := next((line for line in change.added if is_comment(line) and _ELISION.match(line)), ""):
            yield Signal(
                ID,
                "scope-drift",
                f"This replaces {excerpt(change.name, 70)} ({counted(before, 'line')}) "
                f"with {counted(after, 'line')}, and “{excerpt(elision, 60)}” stands where code was",
                question="Was the rest of the file meant to go?",
                risk=0.65,
                subject=change.path,
            )
