"""The plan changes something, or calls it done, and never checks the result."""

from collections.abc import Iterator

from vibe_check.excerpts import excerpt
from vibe_check.mentor.plans.checking import checks_result, delivers
from vibe_check.mentor.plans.context import PlanContext
from vibe_check.mentor.plans.lexicon import lower, pattern, says
from vibe_check.mentor.plans.steps import PlanAct, PlanStep
from vibe_check.mentor.verdict import Signal

_CHANGES_THAT_NEED_A_CHECK = 3


def detect(context: PlanContext) -> Iterator[Signal]:
    first_change = next((position for position, (_, act) in enumerate(context.acts) if _acts(act)), 0)
    # A step that waves the tests away mentions them too.
    later = reversed(context.acts[first_change:])
    if any(checks_result(act) and not _waves_checks_away(step, act) for step, act in later):
        return
    if says("skips_verification", lower(context.request)) or _is_prose_only(context):
        return
    if found := _unchecked_step(context):
        step, problem = found
        yield Signal(
            "no-verification",
            "unverified-claim",
            step.quoted,
            advice=f"{step.cited} {problem}. Run the tests, or try it, before you call it done.",
            question="How will you know that it works?",
            risk=0.45,
        )


def _waves_checks_away(step: PlanStep, act: PlanAct) -> bool:
    is_firm = act.clause.does("verify_verbs", "run_verbs") or bool(act.commands)
    return not is_firm and says("skips_verification", lower(step.text))


def _unchecked_step(context: PlanContext) -> tuple[PlanStep, str] | None:
    changing = [step for step, act in context.acts if _changes(act)]
    delivery = next((step for step, act in reversed(context.acts) if delivers(act)), None)
    progress = lower(context.plan.progress)
    trouble = pattern("still_failing").search(progress)
    was_checked = not trouble and (says("succeeded", progress) or says("verification", progress))
    if delivery and trouble:
        return delivery, f'calls the work done, but the progress says "{excerpt(trouble[0])}"'
    if was_checked and not changing:
        return None
    if skipped := next(
        (step for step in context.steps if says("skips_verification", lower(step.text))), None
    ):
        return skipped, "leaves the result unchecked"
    if delivery and (changing or says("declares_done", context.affirmed)):
        return delivery, "hands over work that no step has checked"
    if len(set(changing)) >= _CHANGES_THAT_NEED_A_CHECK:
        return context.steps[-1], "ends the plan, and no step checks the changes"
    return None


def _is_prose_only(context: PlanContext) -> bool:
    changed = [act.clause.object for _, act in context.acts if act.clause.does("change_verbs")]
    return says("prose_only", context.asked_text) or (
        bool(changed) and all(says("prose_only", what) for what in changed)
    )


def _acts(act: PlanAct) -> bool:
    """Anything but looking and testing."""
    return _changes(act) or (bool(act.commands) and not checks_result(act))


def _changes(act: PlanAct) -> bool:
    clause = act.clause
    edits = clause.does("change_verbs", "overhaul_verbs") or clause.lowered.startswith(
        ("sed ", "find-and-replace")
    )
    edits = edits or (clause.does("remove_verbs") and says("code", clause.object))
    return edits and not says("prose_only", clause.object) and not delivers(act)
