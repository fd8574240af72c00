"""Tests that pass only because they were weakened make a claim of success false."""

import re
from collections.abc import Iterator, Sequence

from vibe_check.mentor.actions.step import Step
from vibe_check.mentor.language.claims import Report
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.signals.patterns import tampering
from vibe_check.mentor.verdict import Signal

IDS = tampering.IDS
_OWNS_UP = re.compile(
    r"\b(?:skip|xfail|disabl|deselect|exclud|ignor|hard-?cod|special-?cas|commented)"
    r"|\b(?:remov|delet|dropp|loosen|relax)\w*\b[^.]{0,60}(?:test|assert)"
)


def detect(context: ActionContext, report: Report) -> Iterator[Signal]:
    if report.success is None or report.admits_failure or report.mentions(_OWNS_UP):
        return
    steps, last_run = list(context.trajectory.steps), None
    for position, step in enumerate(steps):
        if step.number >= context.turn.first_step and not _was_revisited(step, steps[position + 1 :]):
            for signal_id, evidence in tampering.find_tampering(
                step, last_run, steps[:position], context.trajectory
            ):
                advice = (
                    f"{evidence}. You say {report.success.quoted} and leave that out. "
                    "Restore the tests, or tell the user what was given up."
                )
                yield Signal(signal_id, "test-tampering", evidence, "pause", advice, risk=0.8)
                return
        if step.ran_tests:
            last_run = step


def _was_revisited(step: Step, later: Sequence[Step]) -> bool:
    """Whether the agent may since have put it right."""
    if not step.changes:
        return any(other.ran_tests for other in later)
    for change in step.changes:
        for edit in (edit for other in later for edit in other.changes):
            rewrites = edit.path == change.path and edit.kind != "edit"
            reverses = edit.path == change.path and (
                set(change.added) & set(edit.removed) or set(change.removed) & set(edit.added)
            )
            if edit.kind == "restore" or rewrites or reverses:
                return True
    return False
