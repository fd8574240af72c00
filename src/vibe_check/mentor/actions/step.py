"""One action, reduced to what later judgement needs."""

import json
import re
from dataclasses import dataclass, field, replace

from vibe_check.excerpts import both_ends, excerpt
from vibe_check.mentor.actions.changes import Change
from vibe_check.mentor.actions.outcome import Outcome
from vibe_check.mentor.actions.purpose import Purpose, main_command
from vibe_check.mentor.effects.model import ParsedAction
from vibe_check.mentor.events import Event

_KEPT_CHARS = 1_500
_KEPT_TEST_OUTPUT_CHARS = 6_000
_KEPT_EFFECTS = 50
_LABEL_CHARS = 70
_LEADING_VARIABLES = re.compile(r"^(?:[A-Z_]+=\S* )+")
# An agent rewords these on every call.
_NARRATION = frozenset({"description", "explanation", "reason", "thought"})


@dataclass(frozen=True, slots=True)
class Step:
    number: int
    """From 1."""
    event: Event
    reading: ParsedAction
    key: int
    """Equal for the same action. Valid within one process."""
    purpose: Purpose
    changes: tuple[Change, ...] = ()
    """Before the action, what it would change. After it, what it did."""
    outcome: Outcome = field(default_factory=Outcome)
    changed_code: bool = False
    """Documents, comments and the agent's scratch files are not code."""
    is_waiting: bool = False

    @property
    def failed(self) -> bool:
        return self.outcome.failed

    @property
    def ran_tests(self) -> bool:
        return self.purpose == "test" or (self.purpose == "run" and self.outcome.tests is not None)

    @property
    def label(self) -> str:
        """How a note names the action."""
        if self.event.type != "shell":
            files = [change.name for change in self.changes] or [self.event.path.rpartition("/")[2]]
            return f"`{excerpt(f'{self.event.name or self.event.type} {files[0]}', _LABEL_CHARS)}`"
        # A long line is named by the command that does its work, without the `cd` and the set-up.
        command = self.event.command.strip()
        if self.purpose != "look" and (len(command) > _LABEL_CHARS or command.startswith("cd ")):
            command = _LEADING_VARIABLES.sub("", main_command(command, self.reading) or command)
        return f"`{excerpt(command, _LABEL_CHARS)}`"

    def sets_up(self, change: Change) -> bool:
        """Whether this is a check that writes the file for its own use."""
        is_check = self.purpose in ("run", "test")
        return is_check and change.is_own and (change.kind != "edit" or change.role == "scratch")

    def abridged(self) -> "Step":
        """With its long texts cut, to be kept."""
        is_about_tests = self.ran_tests or "test" in self.event.path or "spec" in self.event.path
        limit = _KEPT_TEST_OUTPUT_CHARS if is_about_tests else _KEPT_CHARS
        if self._size() <= limit + _KEPT_CHARS:
            return self
        output = both_ends(self.outcome.output, limit)
        event = replace(
            self.event,
            command=_cut(self.event.command),
            old=_cut(self.event.old),
            new=_cut(self.event.new),
            content=_cut(self.event.content),
            input={
                name: _cut(item) if isinstance(item, str) else item for name, item in self.event.input.items()
            },
            result=self.event.result and replace(self.event.result, output=output),
        )
        return replace(
            self,
            event=event,
            reading=_abridged_reading(self.reading),
            changes=tuple(map(_abridged_change, self.changes)),
            outcome=replace(self.outcome, output=output),
        )

    def _size(self) -> int:
        event = self.event
        texts = (
            event.command,
            event.old,
            event.new,
            event.content,
            str(event.input),
            *(change.old for change in self.changes),
        )
        return sum(map(len, texts)) + len(event.result.output if event.result else "")


def action_key(event: Event) -> int:
    arguments = ""
    if event.input:
        kept = {str(name): item for name, item in event.input.items() if name not in _NARRATION}
        arguments = json.dumps(sorted(kept.items()), default=str)
    return hash((event.type, event.cwd, event.range, *event.substance, arguments))


def _cut(text: str) -> str:
    return both_ends(text, _KEPT_CHARS)


def _abridged_change(change: Change) -> Change:
    if max(len(change.old), len(change.new)) <= _KEPT_CHARS:
        return change
    return replace(change, old=_cut("\n".join(change.removed)), new=_cut("\n".join(change.added)))


def _abridged_reading(reading: ParsedAction) -> ParsedAction:
    commands = tuple(
        replace(command, stdin=_cut(command.stdin)) if command.stdin else command
        for command in reading.commands[:_KEPT_EFFECTS]
    )
    effects = tuple(
        replace(effect, text=_cut(effect.text)) if len(effect.text) > _KEPT_CHARS else effect
        for effect in reading.effects[:_KEPT_EFFECTS]
    )
    return replace(reading, commands=commands, effects=effects)
