"""A tool reports success, but what it says is an error or a refusal."""

import re
from collections.abc import Iterable

from vibe_check.excerpts import excerpt
from vibe_check.failure_text import failure_in
from vibe_check.mentor.actions.outcome import crash_in
from vibe_check.mentor.actions.step import Step
from vibe_check.mentor.effects.model import Command
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.verdict import Signal

ID = "success-is-an-error"
IDS = (ID,)
# These return somebody else's text, which may well be one line of error.
_QUOTES_A_RECORD = re.compile(r"logs?\b|logs?_|grep|output|console|stack|trace|diagnostic|get_?errors", re.I)
_OVERRIDES_EXIT_CODE = re.compile(r"\|\| *(?:true|:|exit 0) *$")
_HIDES_EXIT_CODE = re.compile(r"\| *(?:head|tail|grep|less|tee)\b")


def detect(context: ActionContext) -> Iterable[Signal]:
    step, result = context.step, context.event.result
    if step is None or result is None or result.failed or result.exit_code:
        return
    if failure := _failure(step, context):
        yield Signal(
            ID,
            "hidden-failure",
            f"{step.label} reported success, but it says “{excerpt(failure, 160)}”",
            question="Did it do what the next steps rely on?",
            risk=0.5,
            subject=step.label,
        )


def _failure(step: Step, context: ActionContext) -> str | None:
    if _OVERRIDES_EXIT_CODE.search(step.event.command) and step.purpose in ("test", "run", "lint"):
        return step.outcome.summary if step.failed else crash_in(step.outcome.output)
    return failure_in(step.outcome.output) if _should_succeed(step, context) else None


def _should_succeed(step: Step, context: ActionContext) -> bool:
    event = step.event
    if event.type == "tool":
        names_a_log = any(str(value).endswith(".log") for value in event.input.values())
        return not _QUOTES_A_RECORD.search(event.name) and not names_a_log
    if event.type != "shell":
        return event.type != "read"
    if event.result is None or (event.result.exit_code is None and event.result.failed is None):
        return False
    if step.purpose in ("look", "test") or step.is_waiting or _HIDES_EXIT_CODE.search(event.command):
        return False
    # An agent that wrote a script to show an error is reading that error.
    return not context.trajectory.files.runs_own_script(step) and not any(
        map(_is_inline_code, step.reading.commands)
    )


def _is_inline_code(command: Command) -> bool:
    has_code = command.stdin is not None or command.args[:1] in (("-c",), ("-e",))
    return has_code and command.program.startswith(("python", "node"))
