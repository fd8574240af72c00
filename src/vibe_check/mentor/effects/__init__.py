"""Work out what an action would do. Readers load on first use, as the model is imported far more widely."""

from typing import TYPE_CHECKING

from vibe_check.mentor.effects.model import Effect, Kind, ParsedAction
from vibe_check.mentor.effects.patches import patch_effects
from vibe_check.mentor.events import Event
from vibe_check.mentor.paths import resolve

if TYPE_CHECKING:
    from vibe_check.mentor.workspace import Workspace

__all__ = ["read_event", "read_shell"]


def read_event(event: Event, workspace: "Workspace") -> ParsedAction:
    """Empty for an event that is not an action."""
    cwd = resolve(event.cwd or ".", workspace.root)
    if event.type == "shell":
        reading = read_shell(event.command, cwd, workspace)
    elif event.type == "tool":
        reading = ParsedAction(effects=_tool_effects(event, cwd))
    elif event.type in ("read", "edit", "write") and event.path:
        reading = ParsedAction(effects=(_file_effect(event, cwd, workspace.home),))
    else:
        return ParsedAction()
    if event.is_before_action:
        workspace.expect(reading)
    return reading


def read_shell(command: str, cwd: str, workspace: "Workspace") -> ParsedAction:
    from vibe_check.mentor.effects.shell import read_line

    return read_line(command, resolve(cwd or ".", workspace.root), workspace)


def _file_effect(event: Event, cwd: str, home: str) -> Effect:
    path = resolve(home + event.path[1:] if event.path.startswith("~/") else event.path, cwd)
    text = event.content if event.type == "write" else event.new
    source = f"{event.type} {event.path.removeprefix(cwd + '/')}"
    return Effect(Kind(event.type), source, (path,), text=text, recursive=False)


def _tool_effects(event: Event, cwd: str) -> tuple[Effect, ...]:
    if event.name == "apply_patch":
        return tuple(patch_effects(str(event.input.get("patch", "")), cwd))
    from vibe_check.mentor.effects.tools import call_effects

    return tuple(call_effects(event.name, event.input))
