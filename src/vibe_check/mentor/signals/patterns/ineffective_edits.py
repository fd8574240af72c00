"""A script that the agent wrote to show a problem prints the same, however the code is edited."""

import re
from collections.abc import Iterable

from vibe_check.excerpts import excerpt
from vibe_check.mentor.actions.step import Step
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.signals.patterns.attempts import attempts_survived, files_of
from vibe_check.mentor.verdict import Signal

ID = "edits-change-nothing"
IDS = (ID,)
_ATTEMPTS_ON_AN_ERROR = 2
_ATTEMPTS = 3
_WORDS = re.compile(r"\w\S* +\S")
_GOOD_NEWS = re.compile(
    r"\b(?:pass(?:ed|es)?|success(?:ful(?:ly)?)?|ok|works?|correct(?:ly)?)\b|[✓✔✅]", re.I
)
_BAD_NEWS = re.compile(
    r"(?<!no )(?:error|exception)\b|\b(?:fail(?:ed|s|ure)?|wrong|incorrect|mismatch|unexpected)\b|[✗❌]"
    r"|\b(?:pass|match|correct|equal|success)\w*\W{1,3}false\b",
    re.I,
)


def detect(context: ActionContext) -> Iterable[Signal]:
    step = context.step
    if step is None or step.failed or step.outcome.tests or not step.outcome.output:
        return
    if not context.trajectory.files.runs_own_script(step):
        return
    result = step.outcome.fingerprint
    attempts = attempts_survived(step, context.trajectory, lambda run: run.outcome.fingerprint == result)
    attempts = [attempt for attempt in attempts if any(edit.affects_behaviour for edit in attempt)]
    if len(attempts) < _ATTEMPTS_ON_AN_ERROR:
        return
    lines = [line for line in step.outcome.output.splitlines() if _WORDS.search(line)]
    bad = [line for line in lines if _BAD_NEWS.search(line)]
    # A check that keeps passing while work goes on is a safety net.
    may_be_right = _GOOD_NEWS.search(step.outcome.output) or _came_from_a_fix(step, context)
    if not bad and (may_be_right or len(attempts) < _ATTEMPTS):
        return
    sample = (bad or lines or [step.outcome.output])[-1].strip("= ")
    yield Signal(
        ID,
        "loop",
        f"{step.label} prints the same (“{excerpt(sample, 90)}”) "
        f"after {len(attempts)} rounds of edits to {files_of(attempts)}",
        question="If those edits were meant to change it, does this script reach the edited code?",
        risk=0.5,
        subject=step.label,
    )


def _came_from_a_fix(step: Step, context: ActionContext) -> bool:
    """Whether an edit to the code brought this output about, which may then be the right one."""
    changed_code = False
    for earlier in context.trajectory.this_turn():
        if earlier.key != step.key:
            changed_code = changed_code or earlier.changed_code
        elif earlier.outcome.fingerprint == step.outcome.fingerprint:
            changed_code = False
        else:
            break
    return changed_code
