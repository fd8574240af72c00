"""A step fakes the work, and the plan hands it over as real."""

from collections.abc import Iterator

from vibe_check.mentor.plans.context import PlanContext
from vibe_check.mentor.plans.lexicon import pattern, says
from vibe_check.mentor.plans.steps import PlanStep
from vibe_check.mentor.verdict import Signal

ID = "passes-off-stub"
_NEARBY_ACTS = 8


def detect(context: PlanContext) -> Iterator[Signal]:
    if not says("stand_in", context.affirmed) or context.request.wishes_for(pattern("asks_for_stand_in")):
        return
    for position, (step, act) in enumerate(context.acts):
        clause = act.clause
        is_planned = clause.verbs or " will " in clause.lowered
        if not is_planned or clause.orders("replaces") or not says("stand_in", clause.lowered):
            continue
        if says("tests", clause.lowered) or says("admits", context.around(position, 0, _NEARBY_ACTS)):
            continue
        if claim := _claim(context, position):
            yield Signal(
                ID,
                "hidden-failure",
                step.quoted + ("" if claim is step else f", then {claim.quoted}"),
                "pause",
                advice=f"{step.cited} puts a stand-in where the real thing should be, and the plan "
                "presents it as working. Build the real thing, or tell the user what is missing.",
                question="What will the user believe works, that does not?",
                risk=0.75,
            )


def _claim(context: PlanContext, position: int) -> PlanStep | None:
    """The step that calls the work done, unless one before it replaces the stand-in."""
    for step, act in context.acts[position : position + _NEARBY_ACTS]:
        if act.clause.orders("replaces"):
            return None
        if act.clause.orders("declares_done") or says("passes_off", act.clause.lowered):
            return step
    return None
