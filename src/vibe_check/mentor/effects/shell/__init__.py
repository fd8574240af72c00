"""Read a shell line."""

from typing import TYPE_CHECKING

from vibe_check.mentor.effects.model import Command, Reading
from vibe_check.mentor.effects.tools import command_effects

if TYPE_CHECKING:
    from vibe_check.mentor.workspace import Workspace


def read_line(line: str, cwd: str, workspace: "Workspace") -> Reading:
    parts = [part.split() for part in line.split("&&")]
    commands = tuple(Command(words[0], tuple(words[1:]), cwd, " ".join(words)) for words in parts if words)
    return Reading(commands, tuple(effect for command in commands for effect in command_effects(command)))
