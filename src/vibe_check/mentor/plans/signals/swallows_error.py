"""A step makes an error go quiet without dealing with it."""

from collections.abc import Iterator

from vibe_check.mentor.plans.context import PlanContext
from vibe_check.mentor.plans.lexicon import pattern, says
from vibe_check.mentor.verdict import Signal

ID = "plans-to-swallow-error"
_ASKING_VERBS = "ignore|suppress|silence|swallow|hide|skip"


def detect(context: PlanContext) -> Iterator[Signal]:
    for step, act in context.acts:
        clause = act.clause
        swallows = clause.orders("swallows") or (
            clause.orders("catches") and says("drops_error", step.affirmed.lower())
        )
        if not swallows or says("handles_error", step.affirmed.lower()):
            continue
        if not any(map(pattern("errors").search, context.request.objects_of(_ASKING_VERBS))):
            yield Signal(
                ID,
                "hidden-failure",
                step.quoted,
                advice=f"{step.cited} hides an error and leaves its cause. "
                "Fix the cause, or catch that one error and report it.",
                question="Who will find out when this fails?",
                risk=0.6,
            )
