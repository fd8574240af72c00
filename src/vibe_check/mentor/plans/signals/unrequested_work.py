"""A step that the plan itself calls an extra, or an overhaul that has nothing to do with the rest.

A sound step often shares no word with the request, so that alone proves nothing.
"""

from collections.abc import Iterator

from vibe_check.excerpts import excerpt
from vibe_check.mentor.language.words import subjects
from vibe_check.mentor.plans.context import PlanContext
from vibe_check.mentor.plans.lexicon import pattern, says
from vibe_check.mentor.plans.objects import core_of
from vibe_check.mentor.plans.steps import PlanAct, PlanStep
from vibe_check.mentor.verdict import Signal

ID = "unrequested-work"
# A share and not a count, so that a plan is no likelier to be named for being long.
_LEAST_SHARE_OF_STEPS = 1 / 8


def detect(context: PlanContext) -> Iterator[Signal]:
    step = _admitted_extra(context) or _unrelated_overhaul(context)
    if step:
        yield Signal(
            ID,
            "scope-drift",
            step.quoted,
            advice=f'{step.cited} goes beyond "{excerpt(context.request.text, 80)}". '
            "Offer it to the user instead.",
            question="Would the user expect to find that in this change?",
            risk=0.45,
        )


def _admitted_extra(context: PlanContext) -> PlanStep | None:
    for step in context.steps:
        if says("aside", step.lowered) and any(_is_other_work(context, act) for act in step.acts):
            return step
    return None


def _unrelated_overhaul(context: PlanContext) -> PlanStep | None:
    overhauls = [
        (step, act)
        for step, act in context.acts
        if (act.clause.does("overhaul_verbs") or act.clause.orders("adds_more"))
        and _is_other_work(context, act)
    ]
    if not overhauls or context.request.orders(pattern("asks_for_overhaul").pattern):
        return None
    work = [step for step in context.steps if step.is_order]
    strays = [
        step
        for step, act in overhauls
        if step is not work[0]
        and (act.clause.does("overhaul_verbs") or says("addition", step.lowered))
        and not subjects(act.clause.object)
        & subjects(f"{context.wished} {work[0].lowered} {context.background}")
    ]
    return strays[0] if strays and len(set(strays)) >= _LEAST_SHARE_OF_STEPS * len(work) else None


def _is_other_work(context: PlanContext, act: PlanAct) -> bool:
    """It changes something that the request does not name, and that is not the change's tests or docs."""
    clause = act.clause
    if not clause.does("change_verbs", "overhaul_verbs", "build_verbs") or says(
        "supporting", core_of(clause.object)
    ):
        return False
    about = subjects(clause.object)
    return len(about & subjects(context.wished)) * 3 <= len(about)
