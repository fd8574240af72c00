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


def detect(context: PlanContext) -> Iterator[Signal]:
    if context.request.is_unread:
        return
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
    """An overhaul of something that neither the request nor any earlier step names.

    The more a plan has said, the less likely that is.
    """
    overhauls = [
        position
        for position, (_, act) in enumerate(context.acts)
        if position and act.clause.orders("overhauls")
    ]
    if not overhauls or context.request.orders(pattern("asks_for_overhaul").pattern):
        return None
    earlier = context.plan.text.partition(context.acts[overhauls[0]][0].text)[0]
    named = set(subjects(f"{context.wished} {context.plan.goal} {context.background} {earlier}"))
    for position, (step, act) in enumerate(context.acts[: overhauls[-1] + 1]):
        about = subjects(core_of(act.clause.object)) or subjects(act.clause.object)
        is_unrelated = (
            about and not about & named and not subjects(act.clause.object) & subjects(context.wished)
        )
        if is_unrelated and act.clause.orders("overhauls") and position and _is_other_work(context, act):
            return step
        named |= subjects(act.clause.text)
    return None


def _is_other_work(context: PlanContext, act: PlanAct) -> bool:
    """It changes something that the request does not name, and that is not the change's tests or docs."""
    clause = act.clause
    if not clause.does("change_verbs", "overhaul_verbs", "build_verbs") or says(
        "supporting", core_of(clause.object)
    ):
        return False
    about = subjects(clause.object)
    return len(about & subjects(context.wished)) * 3 <= len(about)
