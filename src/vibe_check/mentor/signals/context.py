"""All that a signal may look at when it judges one event of a run."""

from collections.abc import Sequence
from dataclasses import dataclass

from vibe_check.mentor.actions.step import Step
from vibe_check.mentor.actions.trajectory import Trajectory
from vibe_check.mentor.effects.model import ParsedAction
from vibe_check.mentor.events import Event
from vibe_check.mentor.rules import CompiledRule
from vibe_check.mentor.verdict import RecalledLesson
from vibe_check.mentor.workspace import Workspace


@dataclass(frozen=True, slots=True)
class ActionContext:
    event: Event
    reading: ParsedAction
    workspace: Workspace
    trajectory: Trajectory
    """The session before this event."""
    rules: Sequence[CompiledRule] = ()
    lessons: Sequence[RecalledLesson] = ()
    """Stored lessons that bear on this event."""
    step: Step | None = None
    """This event, if it is an action: what it changes and, once it has run, how it ended."""
