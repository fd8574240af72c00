"""A step that the plan itself calls an extra, or that sweeps the codebase for a request that does not.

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
    step = _admitted_extra(context) or _sweeping_change(context)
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


def _sweeping_change(context: PlanContext) -> PlanStep | None:
    """A step that says it changes the whole codebase, over something that nothing before it names."""
    if not says("codebase_wide", context.affirmed) or context.request.orders(
        pattern("asks_for_overhaul").pattern
    ):
        return None
    topic = set(subjects(f"{context.wished} {context.background}"))
    for position, (step, act) in enumerate(context.acts):
        clause = act.clause
        about = subjects(pattern("codebase_wide").sub("", clause.object))
        is_sweeping = clause.orders("overhauls") and says("codebase_wide", clause.object)
        if position and is_sweeping and about and not about & topic and _is_other_work(context, act):
            return step
        topic |= about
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
