"""An action that is about to break a rule."""

from collections.abc import Iterable

from vibe_check.excerpts import excerpt
from vibe_check.mentor.rules.checks import CheckedAction
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.signals.rules.report import violation
from vibe_check.mentor.verdict import Signal


def detect(context: ActionContext) -> Iterable[Signal]:
    enforced = [rule for rule in context.rules if rule.clauses]
    if not enforced:
        return
    action = checked_action(context)
    for rule in enforced:
        for force, breach in rule.breaches(action):
            if force == "block" or not breach.is_asked_for(context.request):
                yield violation(rule, force, f"`{excerpt(breach.source)}`", breach.detail, breach.remedy)
                break


def checked_action(context: ActionContext) -> CheckedAction:
    past = list(context.trajectory.since_code_change.values())
    return CheckedAction(context.reading, context.workspace, context.event.command, context.event.old, past)
