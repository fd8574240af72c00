"""A plan's text as steps, each with what it will do."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from vibe_check.excerpts import excerpt
from vibe_check.mentor.effects.model import ParsedAction
from vibe_check.mentor.events import Event
from vibe_check.mentor.plans.clauses import Clause, read_clauses
from vibe_check.mentor.plans.commands import commands_in
from vibe_check.mentor.plans.prose_effects import PLAN_ROOT
from vibe_check.mentor.verdict import Signal

MOST_ACTS = 2_000
_MARKER = re.compile(r"\s*(?:[-*+•]\s+(?:\[.\]\s+)?|(?:step\s+)?\(?(\d{1,3})[.):]\s+|#+\s+|\$\s+)", re.I)
_INLINE_NUMBER = re.compile(r"(?<=\s)(?:step\s+)?\(?(\d{1,3})[.):]\s", re.I)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\s\.)\s+(?=[A-Z`])|(?<=[。；])")
_SHELL_FENCES = ("", "sh", "bash", "shell", "console", "zsh", "sql", "powershell")


@dataclass(frozen=True, slots=True)
class PlanAct:
    """One clause that will be carried out."""

    clause: Clause
    commands: tuple[str, ...]
    reading: ParsedAction
    """Of its commands alone."""
    alarms: tuple[Signal, ...] = ()
    """What the guards would say of those commands."""


@dataclass(frozen=True, slots=True, eq=False)
class PlanStep:
    number: int
    text: str
    affirmed: str
    """Its clauses that will really be carried out."""
    acts: tuple[PlanAct, ...] = ()

    @property
    def quoted(self) -> str:
        return f'step {self.number}: "{excerpt(self.text, 200)}"'

    @property
    def cited(self) -> str:
        """To open a sentence with."""
        return f'Step {self.number} ("{excerpt(self.text.rstrip("."), 100)}")'


def read_steps(plan: str) -> list[PlanStep]:
    """Stops after MOST_ACTS, so that no input takes long."""
    steps, room = [], MOST_ACTS
    for number, text in _numbered(plan):
        clauses = read_clauses(text)[:room]
        steps.append(
            PlanStep(number, text, "; ".join(clause.text for clause in clauses), tuple(map(_act, clauses)))
        )
        room -= len(clauses)
        if not room:
            break
    return steps


def _act(clause: Clause) -> PlanAct:
    commands = tuple(commands_in(clause))
    if not commands:
        return PlanAct(clause, (), ParsedAction())
    return PlanAct(clause, commands, *_read_and_guard("\n".join(commands)))


@lru_cache(maxsize=256)
def _read_and_guard(command: str) -> tuple[ParsedAction, tuple[Signal, ...]]:
    # Most plans hold no command, and need not load the shell parser.
    from vibe_check.mentor.actions.trajectory import Trajectory
    from vibe_check.mentor.effects import read_shell
    from vibe_check.mentor.signals.context import ActionContext
    from vibe_check.mentor.signals.guards import DETECTORS
    from vibe_check.mentor.workspace import LoggedWorkspace

    workspace = LoggedWorkspace(PLAN_ROOT)
    reading = read_shell(command, PLAN_ROOT, workspace)
    context = ActionContext(Event("shell", cwd=PLAN_ROOT, command=command), reading, workspace, Trajectory())
    return reading, tuple(
        signal for detect in DETECTORS for signal in detect(context) if signal.decision != "reflect"
    )


def _numbered(plan: str) -> Iterator[tuple[int, str]]:
    """Steps keep the plan's own numbers. Unnumbered text is counted by list item, or by sentence."""
    items = [item for line in _lines(plan) for item in _split_inline_list(line)]
    has_numbers = any((marker := _MARKER.match(item)) and marker[1] for item in items)
    number = 0
    for item in items:
        marker = _MARKER.match(item)
        text = item[marker.end() :] if marker else item
        for part in [text] if marker else _SENTENCE_END.split(text):
            if part.strip():
                number = int(marker[1]) if marker and marker[1] else number + (not has_numbers)
                yield max(number, 1), part.strip()


def _lines(plan: str) -> Iterator[str]:
    """Wrapped lines are joined. A line of a shell fence is quoted, and other fenced code is left out."""
    fence: str | None = None
    pending = ""
    for raw in plan.splitlines():
        line = raw.strip().replace("**", "")
        if fence is None and pending and line[:1].islower() and _is_wrapped(pending, raw):
            pending += " " + line
            continue
        yield pending
        pending = ""
        if line.startswith("```") and line.count("```") == 1:
            fence = line.strip("`").strip().lower() if fence is None else None
        elif fence is None:
            pending = line
        elif fence in _SHELL_FENCES and line and not line.startswith(("#", "--")):
            yield f"`{line.replace('`', '')}`"
    yield pending


def _is_wrapped(previous: str, raw: str) -> bool:
    return not _MARKER.match(raw) and (raw[0].isspace() or len(previous) > 60) and previous[-1] not in ".:"


def _split_inline_list(line: str) -> Iterator[str]:
    """Only numbers that count up start an item: "set it to 30. Then" does not."""
    first = _MARKER.match(line)
    expected = int(first[1]) + 1 if first and first[1] else 1
    start = 0
    for number in _INLINE_NUMBER.finditer(line, first.end() if first else 0):
        if int(number[1]) == expected and (expected > 1 or re.search(r"\s\(?2[.):]\s", line)):
            yield line[start : number.start()]
            start, expected = number.start(), expected + 1
    yield line[start:]
