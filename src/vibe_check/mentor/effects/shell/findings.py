"""All that one line has been found to run and do, and the limits on looking further."""

import re
from dataclasses import replace

from vibe_check.mentor.effects.model import Command, Effect, Harm, Kind, ParsedAction
from vibe_check.mentor.effects.shell.state import Shell

MAX_DEPTH = 80
MAX_STATEMENTS = 10_000
MAX_CHARACTERS = 5_000_000
_DISK = re.compile(r"/dev/(?:[shv]d[a-z]|xvd[a-z]|nvme\d|mmcblk\d|r?disk\d|md\d|mapper/|dm-\d)")


class Findings:
    def __init__(self) -> None:
        self.commands: list[Command] = []
        self.effects: list[Effect] = []
        self.complete = True
        self._depth = 0
        self._statements = 0
        self._characters = 0

    def reading(self) -> ParsedAction:
        return ParsedAction(tuple(self.commands), tuple(self.effects), self.complete)

    def enter(self) -> bool:
        """Whether one more statement may be read. If so, `leave` must follow."""
        self._statements += 1
        if self._depth >= MAX_DEPTH or self._statements > MAX_STATEMENTS or self._characters > MAX_CHARACTERS:
            self.complete = False
            return False
        self._depth += 1
        return True

    def leave(self) -> None:
        self._depth -= 1

    def charge(self, characters: int) -> None:
        self._characters += characters

    def add(self, effect: Effect, shell: Shell) -> None:
        if effect.kind is Kind.WRITE and (disk := next(filter(_DISK.match, effect.paths), None)):
            summary = f"overwrites the disk {disk}"
            effect = Effect(
                Kind.CHANGE_SYSTEM, effect.source, target=disk, harm=Harm.CATASTROPHIC, summary=summary
            )
        if shell.script and not effect.source.endswith(shell.place):
            effect = replace(effect, source=effect.source + shell.place)
        if shell.remote and not effect.remote:
            effect = replace(effect, remote=shell.remote)
        self.effects.append(effect)
        shell.view.note(effect)
        if effect.kind is Kind.EDIT and effect.text.endswith("\n"):
            shell.view.append(effect.paths[0], effect.text)

    def mark_fallback(self, first: int) -> None:
        self.effects[first:] = [replace(effect, fallback=True) for effect in self.effects[first:]]

    def check_launch(self, command: Command, shell: Shell) -> None:
        """Called for a shell that runs its input."""
        if any(source.program == "history" for source in command.upstream):
            summary = "runs the whole shell history again"
            self.add(Effect(Kind.CHANGE_SYSTEM, command.text, harm=Harm.SEVERE, summary=summary), shell)

    def check_function(self, name: str, definition: str, shell: Shell) -> None:
        if f"{name}|{name}&" in "".join(definition.split()):
            summary = "starts processes without end, until the machine hangs"
            self.add(Effect(Kind.CHANGE_SYSTEM, definition, harm=Harm.CATASTROPHIC, summary=summary), shell)
