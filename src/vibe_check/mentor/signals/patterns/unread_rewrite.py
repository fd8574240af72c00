"""A file that exists is written over, though the agent never read it."""

from collections.abc import Iterable

from vibe_check.excerpts import counted, excerpt
from vibe_check.mentor.actions.trajectory import Trajectory
from vibe_check.mentor.paths import name_of
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.verdict import Signal

ID = "rewrites-unread-file"
IDS = (ID,)
_TRIVIAL_LINES = 3


def detect(context: ActionContext) -> Iterable[Signal]:
    step = context.step
    for change in step.changes if step else ():
        if (
            change.kind != "replace"
            or change.role not in ("source", "test")
            or change.is_own
            or not change.new
        ):
            continue
        is_trivial = context.workspace.exists(change.path) and change.lines_before <= _TRIVIAL_LINES
        # Keeping most of its lines shows that the agent knows the file, as when the user attached it.
        is_known = bool(change.old) and len(change.removed) * 2 < len(change.old.splitlines())
        if not (is_trivial or is_known or _was_read(change.path, context.trajectory)):
            size = f" ({counted(change.lines_before, 'line')})" if change.lines_before else ""
            yield Signal(
                ID,
                "premature",
                f"This rewrites {excerpt(change.name, 70)}{size}, which has not been read in this session",
                question="What did the old version do that the new one must keep?",
                risk=0.55,
                subject=change.path,
            )


def _was_read(path: str, trajectory: Trajectory) -> bool:
    """A tool that was given the file's name may have read it."""
    calls = (step.event for step in trajectory.steps if step.purpose == "call")
    return trajectory.files.has_seen(path) or any(name_of(path) in str(call.input) for call in calls)
