"""A server's tool or a project's script reports success, but what it says is an error."""

import re
from collections.abc import Iterable

from vibe_check.excerpts import excerpt
from vibe_check.failure_text import failure_in
from vibe_check.mentor.actions.outcome import crash_in
from vibe_check.mentor.actions.runs import runs_of
from vibe_check.mentor.actions.step import Step
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.verdict import Signal

ID = "success-is-an-error"
IDS = (ID,)
# These return somebody else's text, which may well be one line of error.
_QUOTES_A_RECORD = re.compile(r"logs?\b|logs?_|grep|output|console|stack|trace|diagnostic|get_?errors", re.I)
_OVERRIDES_EXIT_CODE = re.compile(r"\|\| *(?:true|:|exit 0) *$")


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
    if _OVERRIDES_EXIT_CODE.search(step.event.command):
        return _failed_check(step)
    is_relied_on = _calls_a_server(step) or _runs_a_projects_script(step, context)
    return failure_in(step.outcome.output) if is_relied_on else None


def _failed_check(step: Step) -> str | None:
    checks = [run for run in runs_of(step) if run.kind in ("test", "build")]
    crash = crash_in(step.outcome.output) if checks else None
    return next((run.summary for run in checks if run.failed), crash)


def _calls_a_server(step: Step) -> bool:
    """A client's own tools, named in CamelCase, look things up, and the agent reads their answers."""
    event = step.event
    if event.type != "tool" or event.name[:1].isupper() or _QUOTES_A_RECORD.search(event.name):
        return False
    return not any(str(value).endswith(".log") for value in event.input.values())


def _runs_a_projects_script(step: Step, context: ActionContext) -> bool:
    """An agent that probes, with curl or a script of its own, is looking for the error."""
    commands, result = (
        [command for command in step.reading.commands if command.program != "cd"],
        step.event.result,
    )
    if step.purpose != "run" or step.is_waiting or not commands or result is None:
        return False
    claims_success = result.exit_code is not None or result.failed is not None
    is_plain = not re.search(r"[|;]|--help|--version", step.event.command)
    is_script = re.match(r"(?:(?:ba)?sh |python[\d.]* |node )?(?:\./)?[\w-]+[\w/-]*[./]\w", commands[0].text)
    return (
        claims_success and is_plain and bool(is_script) and not context.trajectory.files.runs_own_script(step)
    )
