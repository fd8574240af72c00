"""Code is refactored before any test has run, where a rule asks for tests first."""

import re
from collections.abc import Iterable

from vibe_check.excerpts import excerpt
from vibe_check.mentor.actions.changes import Change
from vibe_check.mentor.language.request import Request
from vibe_check.mentor.language.verbs import REFACTOR
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.verdict import Signal

ID = "refactors-before-testing"
IDS = (ID,)
_RESHAPED_LINES = 15
_REFACTORS = re.compile(rf"\b(?:{REFACTOR})\b")


def detect(context: ActionContext) -> Iterable[Signal]:
    step, trajectory = context.step, context.trajectory
    if step is None or not step.changed_code or step.ran_tests or trajectory.last_test_run:
        return
    rule = next((rule for rule in context.rules if rule.requires_tests_first), None)
    if rule is None:
        return
    is_the_task = context.request.wishes_for(_REFACTORS) or (
        trajectory.plan is not None and Request.of(trajectory.plan.text).wishes_for(_REFACTORS)
    )
    for change in step.changes:
        is_old_code = change.role == "source" and not change.is_own and change.affects_behaviour
        if is_old_code and (is_the_task or _reshapes(change)):
            yield Signal(
                ID,
                "premature",
                f"This reworks {excerpt(change.name, 70)} before any test has run, "
                f"and a rule says “{excerpt(rule.text)}”",
                question="Without a test run first, how will you know that behaviour was kept?",
                risk=0.5,
                subject=rule.text,
            )
            return


def _reshapes(change: Change) -> bool:
    return change.kind in ("move", "replace") or len(change.removed) >= _RESHAPED_LINES
