"""All that a signal may look at when it judges one event of a run."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from vibe_check.mentor.actions.step import Step
from vibe_check.mentor.actions.trajectory import Trajectory
from vibe_check.mentor.actions.turn import Turn
from vibe_check.mentor.effects.model import ParsedAction
from vibe_check.mentor.events import Event
from vibe_check.mentor.language.request import Request
from vibe_check.mentor.rules import CompiledRule
from vibe_check.mentor.verdict import RecalledLesson, Signal
from vibe_check.mentor.workspace import LoggedWorkspace, Workspace


@dataclass(frozen=True, slots=True)
class ActionContext:
    event: Event
    reading: ParsedAction
    workspace: Workspace
    trajectory: Trajectory
    """What this agent did before this event."""
    request: Request = field(default_factory=Request)
    rules: Sequence[CompiledRule] = ()
    lessons: Sequence[RecalledLesson] = ()
    """Stored lessons that bear on this event."""
    step: Step | None = None
    """This event, if it is an action: what it changes and, once it has run, how it ended."""
    turn: Turn = field(default_factory=lambda: Turn(LoggedWorkspace("/")), kw_only=True)
    """The work since the user last spoke, before this event."""


Detector = Callable[[ActionContext], Iterable[Signal]]
