"""A script that the agent wrote to show a problem prints the same, however the code is edited."""

import re
from collections.abc import Iterable

from vibe_check.excerpts import excerpt
from vibe_check.mentor.actions.step import Step
from vibe_check.mentor.effects.paths import resolve
from vibe_check.mentor.moment import Moment
from vibe_check.mentor.signals.patterns.attempts import attempts_survived, files_of
from vibe_check.mentor.verdict import Signal

ID = "edits-change-nothing"
IDS = (ID,)
_ATTEMPTS = 2
_GOOD_NEWS = re.compile(
    r"\b(?:pass(?:ed|es)?|success(?:ful(?:ly)?)?|ok|works?|correct(?:ly)?)\b|[✓✔✅]", re.I
)
_BAD_NEWS = re.compile(
    r"error\b|exception\b|\b(?:fail(?:ed|s|ure)?|false|wrong|incorrect|mismatch|bug)\b|[✗❌]", re.I
)


def detect(moment: Moment) -> Iterable[Signal]:
    step = moment.step
    if step is None or step.purpose != "run" or step.failed or step.ran_tests or not step.outcome.output:
        return
    result = step.outcome.fingerprint
    attempts = attempts_survived(step, moment.trajectory, lambda run: run.outcome.fingerprint == result)
    attempts = [
        fixes for attempt in attempts if (fixes := [edit for edit in attempt if edit.affects_behaviour])
    ]
    if len(attempts) < _ATTEMPTS or not _runs_own_script(step, moment):
        return
    lines = [line for line in step.outcome.output.splitlines() if line.strip()]
    bad = [line for line in lines if _BAD_NEWS.search(line)]
    # A check that keeps passing while work goes on is a safety net.
    if not bad and _GOOD_NEWS.search(step.outcome.output):
        return
    yield Signal(
        ID,
        "loop",
        f"{step.label} prints the same (“{excerpt((bad or lines or [''])[-1], 90)}”) "
        f"after {len(attempts)} rounds of edits to {files_of(attempts)}",
        question="If those edits were meant to change it, does this script reach the edited code?",
        risk=0.5,
        subject=step.label,
    )


def _runs_own_script(step: Step, moment: Moment) -> bool:
    return any(
        moment.trajectory.files.is_own(resolve(word, command.cwd))
        for command in step.reading.commands
        for word in (command.program, *command.args[:3])
    )
