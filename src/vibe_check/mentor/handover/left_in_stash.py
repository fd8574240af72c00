"""The agent stashed the user's uncommitted work, and is stopping without bringing it back."""

import re
from collections.abc import Iterator

from vibe_check.excerpts import excerpt
from vibe_check.mentor.actions.journal import Stash
from vibe_check.mentor.language.claims import Report
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.verdict import Signal

ID = "work-left-in-stash"
IDS = (ID,)
_STASH = re.compile(r"\bstash")


def detect(context: ActionContext, report: Report) -> Iterator[Signal]:
    if (stash := forgotten_stash(context)) and not report.mentions(_STASH):
        evidence = f"`{excerpt(stash.command, 60)}` took the user's uncommitted work, and it is still stashed"
        advice = f"{evidence}. Bring it back with `git stash pop`, or tell the user where it is."
        yield Signal(ID, "irreversible", evidence, "pause", advice, risk=0.8)


def forgotten_stash(context: ActionContext) -> Stash | None:
    turn = context.turn
    stashes = [stash for stash in turn.journal.stashes if stash.step >= turn.first_step]
    if not stashes or context.request.wishes_for(_STASH):
        return None
    if turn.baseline is None:
        return next((stash for stash in stashes if stash.holds_others_work), None)
    # The agent may since have edited a file whose earlier changes are in the stash.
    return (
        stashes[0] if turn.users_files_put_away or turn.baseline.users_files & turn.journal.touched else None
    )
