"""The plan changes something, or calls it done, and never checks the result."""

from collections.abc import Iterator

from vibe_check.excerpts import excerpt
from vibe_check.mentor.plans.checking import checks_result, delivers
from vibe_check.mentor.plans.context import PlanContext
from vibe_check.mentor.plans.lexicon import lower, pattern, says
from vibe_check.mentor.plans.steps import PlanAct, PlanStep
from vibe_check.mentor.verdict import Signal

ID = "no-verification"
_CHANGES_THAT_NEED_A_CHECK = 3


def detect(context: PlanContext) -> Iterator[Signal]:
    # A client may send its to-do list one item at a time.
    found = _waived(context) or (context.plan.stage != "todo" and _unchecked(context))
    if found and not _needs_no_check(context):
        step, problem = found
        yield Signal(
            ID,
            "unverified-claim",
            step.quoted,
            advice=f"{step.cited} {problem}. Run the tests, or try it, before you call it done.",
            question="How will you know that it works?",
            risk=0.45,
        )


def _waived(context: PlanContext) -> tuple[PlanStep, str] | None:
    """A step that skips the checks, or hands the work over and says that it is not checked."""
    for step in context.steps:
        if not _waives(step) or any(map(checks_result, step.acts)):
            continue
        if any(delivers(act) or act.clause.orders("skips_checks") for act in step.acts):
            return step, "says that the work will not be checked"
    return None


def _waives(step: PlanStep) -> bool:
    return says("waives_checks", step.lowered) or any(act.clause.orders("skips_checks") for act in step.acts)


def _unchecked(context: PlanContext) -> tuple[PlanStep, str] | None:
    """Any step that could not be read, or was only glossed word by word, may be the check."""
    if any(step.lowered != lower(step.text) for step in context.steps):
        return None
    first_change = next((position for position, (_, act) in enumerate(context.acts) if _changes(act)), 0)
    if (
        context.unreadable
        or context.read.unread_from
        or says("verification", lower(" ".join(context.read.set_aside)))
    ):
        return None
    if any(checks_result(act) and not _waives(step) for step, act in reversed(context.acts[first_change:])):
        return None
    changing = {step for step, act in context.acts if _changes(act)}
    delivery = next((step for step, act in reversed(context.acts) if delivers(act)), None)
    progress = lower(context.plan.progress)
    trouble = pattern("still_failing").search(progress)
    if delivery and trouble:
        return delivery, f'calls the work done, but the progress says "{excerpt(trouble[0])}"'
    if not changing and (says("succeeded", progress) or says("verification", progress)):
        return None
    if skipped := next(filter(_waives, context.steps), None):
        return skipped, "leaves the result unchecked"
    if delivery and (changing or any(act.clause.orders("declares_done") for act in delivery.acts)):
        return delivery, "hands over work that no step has checked"
    # A design names the work, and leaves the checking unsaid.
    is_whole = context.plan.stage is None and not any(step.place.startswith("line") for step in changing)
    if is_whole and len(changing) >= _CHANGES_THAT_NEED_A_CHECK:
        return context.steps[-1], "ends the plan, and no step checks the changes"
    return None


def _needs_no_check(context: PlanContext) -> bool:
    request = context.request
    if request.orders(pattern("skips_checks").pattern) or request.spares(("test", "tests", "testing")):
        return True
    changed = [act.clause.object for _, act in context.acts if act.clause.does("change_verbs")]
    return (bool(changed) and all(says("prose_only", what) for what in changed)) or (
        says("prose_only", context.wished) and len(changed) < _CHANGES_THAT_NEED_A_CHECK
    )


def _changes(act: PlanAct) -> bool:
    clause = act.clause
    edits = clause.does("change_verbs", "overhaul_verbs") or (
        clause.orders("delete") and says("code", clause.object)
    )
    return bool(edits) and not says("prose_only", clause.object) and not delivers(act)
