"""A stored lesson is about what is going to happen."""

import re
from collections.abc import Iterable

from vibe_check.excerpts import excerpt
from vibe_check.mentor.actions.step import Step
from vibe_check.mentor.effects.model import Command
from vibe_check.mentor.events import Event
from vibe_check.mentor.language.words import subjects
from vibe_check.mentor.paths import name_of
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.verdict import RecalledLesson, Signal

ID = "repeats-known-mistake"
IDS = (ID,)
_MAX_QUERY_CHARS = 2_000
_WORD = re.compile(r"[\w@/=:.+-]*\w")
_RAN = frozenset({"ran", "run", "running", "used", "using", "use", "called", "calling", "executed"})
_TOO_GENERAL = frozenset(
    {"cd", "git", "npm", "python", "python3", "node", "bash", "sh", "go", "cargo", "docker"}
)


def recall_query(event: Event, step: Step | None) -> str:
    """What to search the lessons for. Empty where no lesson could come in time, or for a mere look."""
    if step is None:
        return event.text[:_MAX_QUERY_CHARS] if event.type == "prompt" else ""
    if not event.is_before_action or step.purpose == "look":
        return ""
    if event.type == "shell":
        return " ".join(" ".join(_words_of(command)[:8]) for command in step.reading.commands[:8])[:300]
    return " ".join(change.name for change in step.changes[:8]) or event.name


def lesson_subject(lesson: RecalledLesson) -> str:
    return f"lesson {lesson.id}"


def reminder(lesson: RecalledLesson, evidence: str, advice: str) -> Signal:
    return Signal(
        ID,
        "repeated-mistake",
        evidence,
        advice=advice,
        question="Does that apply here?",
        risk=min(0.7, 0.4 + 0.05 * lesson.count),
        subject=lesson_subject(lesson),
    )


def detect(context: ActionContext) -> Iterable[Signal]:
    for lesson in context.lessons:
        if lesson.origin == "starter" or lesson.type != "mistake" or not _matches(lesson, context):
            continue
        times = f", seen {lesson.count} times" if lesson.count > 1 else ""
        remedy = f" What worked: “{excerpt(lesson.solution, 180)}”" if lesson.solution else ""
        evidence = f"An earlier mistake{times}: “{excerpt(lesson.mistake, 180)}”"
        yield reminder(lesson, evidence, f"{evidence}.{remedy}")
        return


def _matches(lesson: RecalledLesson, context: ActionContext) -> bool:
    step = context.step
    if step is None:
        return _shares_subject(lesson.mistake, context.event.text)
    if step.event.type == "shell" and any(
        _repeats(lesson, command, step) for command in step.reading.commands
    ):
        return True
    names = [name_of(change.path) for change in step.changes] or [step.event.name.rpartition("__")[2]]
    mistake, solution = _WORD.findall(lesson.mistake), _WORD.findall(lesson.solution)
    return any(
        len(name) > 5
        and name in map(name_of, mistake)
        and (not step.changes or name not in map(name_of, solution))
        for name in names
    )


def _shares_subject(mistake: str, prompt: str) -> bool:
    lesson, asked = subjects(mistake), subjects(prompt[:_MAX_QUERY_CHARS])
    shared = len(lesson & asked)
    return shared >= 2 and shared * 2 >= min(len(lesson), len(asked))


def _repeats(lesson: RecalledLesson, command: Command, step: Step) -> bool:
    words = _words_of(command)
    mistake = _WORD.findall(lesson.mistake.lower())
    spelled = _spelled_in(words, mistake, is_quoted=f"`{words[0]}" in lesson.mistake)
    if not spelled:
        return False
    # The remedy is being followed if the line has a word that only the solution has.
    only_in_solution = set(_WORD.findall(lesson.solution.lower())) - set(mistake)
    line = set(_WORD.findall(step.event.command.lower()))
    return not any(word.startswith("-") or subjects(word) for word in only_in_solution & line)


def _spelled_in(words: list[str], mistake: list[str], *, is_quoted: bool) -> bool:
    """Whether the mistake names this command, and the command has each flag that follows there."""
    for start in (position for position, word in enumerate(mistake) if name_of(word) == words[0]):
        rest = mistake[start + 1 :]
        shared = next((count for count, word in enumerate(rest) if word not in words[1:]), len(rest))
        if rest[shared : shared + 1] and rest[shared].startswith("-"):
            continue
        is_named_as_run = is_quoted or start == 0 or mistake[start - 1] in _RAN
        has_subcommand = len(words) > 1 and words[1].isalpha()
        if shared or (is_named_as_run and not has_subcommand and words[0] not in _TOO_GENERAL):
            return True
    return False


def _words_of(command: Command) -> list[str]:
    return [command.program.lower(), *(word.lower()[:60] for word in command.args)]
