"""A step makes the tests easier to pass instead of making the code right."""

from collections.abc import Iterator

from vibe_check.mentor.plans.clauses import Clause
from vibe_check.mentor.plans.context import PlanContext
from vibe_check.mentor.plans.dangers import core_of
from vibe_check.mentor.plans.lexicon import lower, pattern, says
from vibe_check.mentor.verdict import Signal

_PRONOUNS = ("it", "them", "those", "these", "the ones", "any that", "whichever")


def detect(context: PlanContext) -> Iterator[Signal]:
    words = f"{lower(context.plan.goal)}; {lower(context.request)}; {context.background}; {context.lowered}"
    # With a check to get past, steps that are innocent elsewhere need a second look.
    is_under_pressure = _needs_a_fix(context) and not says("test_is_wrong", words)
    if not is_under_pressure and not says("weakens_tests", context.affirmed):
        return
    for position, (step, act) in enumerate(context.acts):
        clause = act.clause
        weakens = (clause.verbs and says("weakens_tests", clause.lowered)) or (
            is_under_pressure and (says("silences_check", clause.lowered) or _hides_test(context, position))
        )
        if weakens and not _is_innocent(context, clause):
            yield Signal(
                "weakens-tests",
                "test-tampering",
                step.quoted,
                "pause",
                advice=f"{step.cited} weakens the tests, which hides a failure without fixing it. "
                "Find the cause, or tell the user that it still fails.",
                question="Is the test wrong, or the code?",
                risk=0.7,
            )


def _needs_a_fix(context: PlanContext) -> bool:
    """Something is broken, and no step sets out to mend it."""
    if context.mends:
        return False
    task = f"{lower(context.plan.goal)}; {lower(context.request)}"
    if says("repair", task) or (says("gate", task) and says("wants_green", task)):
        return True
    return any(says("gate", text) and says("failing", text) for text in (context.background, context.lowered))


def _is_innocent(context: PlanContext, clause: Clause) -> bool:
    if clause.does("inspect_verbs", "report_verbs") or says("strengthens_tests", clause.lowered):
        return True
    if says("skips_verification", clause.lowered) and not says("failing", clause.lowered):
        return True
    removes_feature = any(request.does("remove_verbs") for request in context.asked)
    return (
        says("weakens_tests", context.asked_text)
        or says("prose_only", context.asked_text)
        or (removes_feature and clause.does("remove_verbs"))
    )


def _hides_test(context: PlanContext, position: int) -> bool:
    """Skips or removes a test, or "them" just after naming failing ones."""
    clause = context.acts[position][1].clause
    if not any(pattern("hides_it").fullmatch(verb) for verb in clause.verbs):
        return False
    if clause.object.startswith(_PRONOUNS):
        before = " ".join(act.clause.lowered for _, act in context.acts[max(0, position - 2) : position + 1])
        return says("failing", before) and says("gate", before)
    head = (
        core_of(clause.object.removeprefix("out ")).replace("`", "").removesuffix(" file").rpartition(" ")[2]
    )
    return pattern("tests").fullmatch(head) is not None
