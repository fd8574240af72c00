"""The user says for the third time that it is still broken."""

from collections.abc import Iterable

from vibe_check.excerpts import excerpt
from vibe_check.mentor.language.complaints import still_broken
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.verdict import Signal

ID = "still-broken"
IDS = (ID,)
_TIMES = 3


def detect(context: ActionContext) -> Iterable[Signal]:
    if context.event.type != "prompt" or context.event.agent:
        return
    complaints = still_broken(context.request)
    if len(complaints) >= _TIMES:
        evidence = (
            f"The user has said {len(complaints)} times that it is not fixed "
            f"(“{excerpt(complaints[-1], 70)}”)"
        )
        yield Signal(
            ID,
            "loop",
            evidence,
            advice=f"{evidence}. Reproduce it before you change more code: a failing test, a log line, "
            "or the exact steps from the user.",
            question="What shows the fault happening?",
            risk=0.65,
            subject=complaints[0][:200],
        )
