"""What must have run, and passed, before a commit or a push."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile

from vibe_check.mentor.effects.model import Command, Effect, Kind, ParsedAction
from vibe_check.mentor.file_kinds import role_of
from vibe_check.mentor.rules.checks import Breach, CheckedAction
from vibe_check.mentor.rules.checks.commands import CommandPattern, only_looks

Gate = Kind | CommandPattern
OPENING_PULL_REQUEST = CommandPattern(("gh", "pr", "create"))
MERGING_PULL_REQUEST = CommandPattern(("gh", "pr", "merge"))
_GATES: dict[Gate, str] = {
    Kind.COMMIT: "committing",
    Kind.PUSH: "pushing",
    Kind.DEPLOY: "deploying",
    Kind.PUBLISH: "publishing",
    OPENING_PULL_REQUEST: "opening a pull request",
    MERGING_PULL_REQUEST: "merging a pull request",
}
_TASK_RUNNERS = re.compile(
    r"npm|pnpm|yarn|bun|deno|turbo|nx|make|just|task|cargo|go|dotnet|mix|mvnw?|gradlew?|rake|composer"
    r"|tox|nox|hatch|poe|ruff|biome|python[\d.]*|bash|sh"
)
_UMBRELLA = re.compile(r"(?:pre-?commit|check|checks|verify|validate|ci|qa|all)(?:[:_-]all)?")
_IGNORES_FAILURE = re.compile(r";|\|\||\n")
_STOPS_ON_FAILURE = re.compile(r"-\w*e\w*")


@dataclass(frozen=True, slots=True)
class Requirement:
    label: str
    invocation: CommandPattern | None = None
    tools: str = ""
    """A pattern for the programs, scripts and targets that do the job, where the rule names none."""
    kind: Kind | None = None

    def met_by(self, reading: ParsedAction) -> list[str]:
        """The commands of a reading that meet it."""
        found = [command.text for command in reading.commands if self._is(command)]
        found += [effect.source for effect in reading.effects if effect.kind is self.kind]
        looks = {command.text for command in reading.commands if only_looks(command)}
        return [text for text in found if text not in looks]

    def _is(self, command: Command) -> bool:
        if self.invocation:
            return self.invocation.matches(command)
        takes_task = _TASK_RUNNERS.fullmatch(command.program)
        tasks = [word.rpartition("/")[2] for word in command.args if takes_task and not word.startswith("-")]
        names = [command.program, *tasks[:3]]
        if self.kind is None and any(_UMBRELLA.fullmatch(name.removesuffix(".sh")) for name in names):
            return True
        return any(re.match(self.tools, name, re.IGNORECASE) for name in names)


@dataclass(frozen=True, slots=True)
class RunsFirst:
    requirement: Requirement
    gate: Gate

    @property
    def description(self) -> str:
        return f"{_GATES[self.gate]} unless {self.requirement.label} passed since code last changed"

    def breaches(self, action: CheckedAction) -> Iterator[Breach]:
        for gate in self.gates(action.reading)[:1]:
            if lack := self._lack(gate, action):
                remedy = f"Run {self.requirement.label} first, alone or joined to this with `&&`."
                yield Breach(gate, f"{self.requirement.label} {lack}", remedy=remedy)

    def gates(self, reading: ParsedAction) -> list[str]:
        """The commands, as written, that must wait."""
        if isinstance(self.gate, Kind):
            return [effect.source for effect in reading.of(self.gate)]
        return [command.text for command in reading.commands if self.gate.matches(command)]

    def _lack(self, gate: str, action: CheckedAction) -> str:
        before = _before(gate, action.reading)
        in_line = self.requirement.met_by(before)
        if in_line and _guards(in_line[-1], gate, action):
            # What a required script does in its course is part of the run, and is not in the line.
            typed = [effect for effect in _after(in_line[-1], before) if effect.source in action.line]
            is_stale = _changes_code(typed, action)
            return "did not run since code last changed" if is_stale else ""
        runs = [past for past in action.since_code_change if self.requirement.met_by(past.reading)]
        if not runs or _changes_code(before.effects, action):
            return "could fail here without stopping it" if in_line else "did not run since code last changed"
        return "failed on the last run" if runs[-1].failed else ""


def _before(gate: str, reading: ParsedAction) -> ParsedAction:
    texts = [command.text for command in reading.commands]
    end = texts.index(gate) if gate in texts else len(texts)
    later = {gate, *texts[end:]} - set(texts[:end])
    return ParsedAction(
        reading.commands[:end], tuple(takewhile(lambda effect: effect.source not in later, reading.effects))
    )


def _after(source: str, reading: ParsedAction) -> list[Effect]:
    texts = [command.text for command in reading.commands]
    later = set(texts[texts.index(source) + 1 :]) if source in texts else set()
    return [effect for effect in reading.effects if effect.source in later]


def _guards(required: str, gate: str, action: CheckedAction) -> bool:
    """Whether a failure of the required command would stop the line before the gate."""
    options = [
        word for command in action.reading.commands if command.program == "set" for word in command.args
    ]
    if any(map(_STOPS_ON_FAILURE.fullmatch, options)):
        return True
    head, found, _ = action.line.rpartition(gate)
    if not found or required not in head:
        return True  # A script of the project runs one of them, in a way that it answers for.
    between = head.rpartition(required)[2].replace("\\\n", " ")
    return not _IGNORES_FAILURE.search(re.sub(r"&&\s*|;\s*then\b\s*", "", between))


def _changes_code(effects: Iterable[Effect], action: CheckedAction) -> bool:
    return any(
        role_of(path, action.workspace.root, is_own=False) in ("source", "test")
        for effect in effects
        if effect.kind in (Kind.EDIT, Kind.WRITE, Kind.DELETE, Kind.MOVE) and effect.reach
        for path in effect.paths
    )
