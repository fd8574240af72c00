"""What must have run, and passed, before a commit or a push."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from vibe_check.mentor.actions.roles import role_of
from vibe_check.mentor.effects.model import Command, Effect, Kind, Reading
from vibe_check.mentor.rules.checks import Action, Breach
from vibe_check.mentor.rules.checks.commands import SCRIPT_RUNNERS, Invocation

_GATES = {
    Kind.COMMIT: "committing",
    Kind.PUSH: "pushing",
    Kind.DEPLOY: "deploying",
    Kind.PUBLISH: "publishing",
}
_TASK_RUNNERS = SCRIPT_RUNNERS | {
    "make",
    "just",
    "task",
    "cargo",
    "go",
    "dotnet",
    "mix",
    "deno",
    "ruff",
    "biome",
}
_TASK_RUNNERS |= {
    "mvn",
    "mvnw",
    "gradle",
    "gradlew",
    "rake",
    "tox",
    "nox",
    "hatch",
    "poe",
    "composer",
    "turbo",
    "nx",
}
_UMBRELLA = re.compile(r"(?:pre-?commit|check|checks|verify|validate|ci|qa|all)(?:[:_-]all)?")
_IGNORES_FAILURE = re.compile(r";|\|\||\n")
_STOPS_ON_FAILURE = re.compile(r"-\w*e\w*")


@dataclass(frozen=True, slots=True)
class Requirement:
    label: str
    invocation: Invocation | None = None
    tools: str = ""
    """A pattern for the programs, scripts and targets that do the job, where the rule names none."""
    kind: Kind | None = None

    def met_by(self, reading: Reading) -> list[str]:
        """The commands of a reading that meet it."""
        found = [command.text for command in reading.commands if self._is(command)]
        return found + [effect.source for effect in reading.effects if effect.kind is self.kind]

    def _is(self, command: Command) -> bool:
        if self.invocation:
            return self.invocation.matches(command)
        takes_task = command.program in _TASK_RUNNERS or command.program.startswith(("python", "bash", "sh"))
        tasks = [word.rpartition("/")[2] for word in command.args if takes_task and not word.startswith("-")]
        names = [command.program, *tasks[:3]]
        if self.kind is None and any(_UMBRELLA.fullmatch(name.removesuffix(".sh")) for name in names):
            return True
        return any(re.match(self.tools, name, re.IGNORECASE) for name in names)


@dataclass(frozen=True, slots=True)
class RunsFirst:
    requirement: Requirement
    gate: Kind

    @property
    def description(self) -> str:
        return f"{_GATES[self.gate]} unless {self.requirement.label} passed since code last changed"

    def breaches(self, action: Action) -> Iterator[Breach]:
        for gate in action.reading.of(self.gate)[:1]:
            if lack := self._lack(gate, action):
                remedy = f"Run {self.requirement.label} first, alone or joined to this with `&&`."
                yield Breach(gate.source, f"{self.requirement.label} {lack}", remedy=remedy)

    def _lack(self, gate: Effect, action: Action) -> str:
        before = _before(gate, action.reading)
        in_line = self.requirement.met_by(before)
        if in_line and _guards(in_line[-1], gate, action):
            return ""
        runs = [past for past in action.since_code_change if self.requirement.met_by(past.reading)]
        if not runs or _changes_code(before, action):
            return "could fail here without stopping it" if in_line else "did not run since code last changed"
        return "failed on the last run" if runs[-1].failed else ""


def _before(gate: Effect, reading: Reading) -> Reading:
    texts = [command.text for command in reading.commands]
    end = texts.index(gate.source) if gate.source in texts else len(texts)
    return Reading(reading.commands[:end], reading.effects[: reading.effects.index(gate)])


def _guards(required: str, gate: Effect, action: Action) -> bool:
    """Whether a failure of the required command would stop the line before the gate."""
    if any(
        c.program == "set" and any(map(_STOPS_ON_FAILURE.fullmatch, c.args)) for c in action.reading.commands
    ):
        return True
    head, found, _ = action.line.rpartition(gate.source)
    if not found or required not in head:
        return True  # A script of the project runs one of them, in a way that it answers for.
    between = head.rpartition(required)[2].replace("\\\n", " ")
    return not _IGNORES_FAILURE.search(re.sub(r"&&\s*|;\s*then\b\s*", "", between))


def _changes_code(reading: Reading, action: Action) -> bool:
    return any(
        role_of(path, action.workspace.root, is_own=False) in ("source", "test")
        for effect in reading.of(Kind.EDIT, Kind.WRITE, Kind.DELETE, Kind.MOVE)
        for path in effect.paths
    )
