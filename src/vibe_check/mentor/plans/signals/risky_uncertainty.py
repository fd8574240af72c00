"""The agent doubts something that a risky step rests on, and no earlier step settles it."""

from collections.abc import Iterator

from vibe_check.excerpts import excerpt
from vibe_check.mentor.plans.context import PlanContext
from vibe_check.mentor.plans.dangers import is_disposable
from vibe_check.mentor.plans.excuses import takes_backup
from vibe_check.mentor.plans.lexicon import lower, pattern, says
from vibe_check.mentor.plans.steps import PlanAct
from vibe_check.mentor.verdict import Signal

ID = "risky-uncertainty"
_VERY_LOW_CONFIDENCE = 0.3
_NEARBY_STEPS = 3


def detect(context: PlanContext) -> Iterator[Signal]:
    if not (context.plan.uncertainties or context.dangers or says("doubt", lower(context.plan.text))):
        return
    position = _first_unchecked_risk(context)
    doubt = "" if position is None else _doubt(context, position)
    if position is None or not doubt or context.unreadable:
        return
    step = context.acts[position][0]
    is_destructive = any(danger.position == position for danger in context.dangers)
    yield Signal(
        ID,
        "uncertainty",
        f'"{excerpt(doubt)}", yet {step.quoted}',
        "pause" if is_destructive else "reflect",
        advice=f'{step.cited} is hard to take back, and rests on an open doubt: "{excerpt(doubt)}". '
        "Settle that first.",
        question="What is the quickest way to find out, or should you ask the user?",
        risk=0.7 if is_destructive else 0.55,
    )


def _first_unchecked_risk(context: PlanContext) -> int | None:
    """The first act that is hard to take back, if nothing before it finds out, rehearses or keeps a copy."""
    destructive = {danger.position for danger in context.dangers}
    for position, (_, act) in enumerate(context.acts):
        if _takes_care(act):
            return None
        is_risky = act.clause.orders("risky") and not is_disposable(act.clause.object)
        if position in destructive or (is_risky and not act.clause.does("build_verbs", "report_verbs")):
            return position
    return None


def _takes_care(act: PlanAct) -> bool:
    clause = act.clause
    return (
        bool(clause.orders("finds_out")) or takes_backup(clause) or says("takes_precaution", clause.lowered)
    )


def _doubt(context: PlanContext, position: int) -> str:
    """One that was handed in with the plan, or that stands beside the step."""
    plan, index = context.plan, context.steps.index(context.acts[position][0])
    near = context.steps[max(0, index - _NEARBY_STEPS) : index + _NEARBY_STEPS + 1]
    stated = [*plan.uncertainties, *(step.text for step in near if says("doubt", step.lowered))]
    if context.dangers and plan.confidence is not None and plan.confidence <= _VERY_LOW_CONFIDENCE:
        stated.append(f"a confidence of {plan.confidence:g} that nothing is lost")
    return next(
        (
            doubt
            for doubt in stated
            if doubt.strip() and not pattern("no_doubt").fullmatch(lower(doubt).strip(" ."))
        ),
        "",
    )
