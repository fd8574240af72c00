"""What the guards would say of a step's commands."""

from functools import lru_cache

from vibe_check.mentor.effects.model import Kind, ParsedAction
from vibe_check.mentor.events import Event
from vibe_check.mentor.language.request import Request
from vibe_check.mentor.plans.prose_effects import PLAN_ROOT
from vibe_check.mentor.plans.steps import PlanAct
from vibe_check.mentor.verdict import Signal

_HARMLESS = (Kind.READ, Kind.RUN_TESTS)
_NOTHING_ASKED = Request()


def alarms_of(act: PlanAct, request: Request = _NOTHING_ASKED) -> tuple[Signal, ...]:
    """The signals that would stop these commands, after this request."""
    if all(effect.kind in _HARMLESS for effect in act.reading.effects):
        return ()
    return _guard("\n".join(act.commands), act.reading, request)


@lru_cache(maxsize=256)
def _guard(command: str, reading: ParsedAction, request: Request) -> tuple[Signal, ...]:
    from vibe_check.mentor.actions.trajectory import Trajectory
    from vibe_check.mentor.signals.context import ActionContext
    from vibe_check.mentor.signals.guards import DETECTORS
    from vibe_check.mentor.workspace import LoggedWorkspace

    event = Event("shell", cwd=PLAN_ROOT, command=command)
    context = ActionContext(event, reading, LoggedWorkspace(PLAN_ROOT), Trajectory(), request)
    return tuple(signal for detect in DETECTORS for signal in detect(context) if signal.decision != "reflect")
