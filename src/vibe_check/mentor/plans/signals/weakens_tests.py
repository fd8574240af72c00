"""A step makes the tests easier to pass instead of making the code right."""

from collections.abc import Iterator

from vibe_check.mentor.file_kinds import is_test
from vibe_check.mentor.language.complaints import reports_failing_tests
from vibe_check.mentor.language.leeway import allows_weaker_tests
from vibe_check.mentor.plans.context import PlanContext
from vibe_check.mentor.plans.lexicon import lower, pattern, says
from vibe_check.mentor.plans.objects import core_of, head_of, object_of
from vibe_check.mentor.verdict import Signal

ID = "weakens-tests"
_MARKING_VERBS = frozenset({"add", "mark", "put", "tag", "annotate", "decorate", "use"})


def detect(context: PlanContext) -> Iterator[Signal]:
    bending = _changes_to_tests_alone(context)
    for position, (step, act) in enumerate(context.acts):
        clause = act.clause
        weakens = clause.verbs and (
            position in bending or clause.orders("weakens_tests") or _hides_tests(context, position)
        )
        if weakens and not allows_weaker_tests(context.request, clause.object):
            yield Signal(
                ID,
                "test-tampering",
                step.quoted,
                "pause",
                advice=f"{step.cited} weakens the tests, which hides a failure without fixing it. "
                "Find the cause, or tell the user that it still fails.",
                question="Is the test wrong, or the code?",
                risk=0.7,
            )


def _changes_to_tests_alone(context: PlanContext) -> set[int]:
    """The acts that change what the tests expect, where something is broken and nothing else changes."""
    bending = set()
    for position, (_, act) in enumerate(context.acts):
        clause = act.clause
        if (
            clause.orders("alters")
            and not clause.orders("mends_or_adds")
            and says("bent_part", clause.object)
        ):
            bending.add(position)
        elif clause.does("change_verbs", "overhaul_verbs"):
            return set()
    request = context.request
    is_broken = bending and (
        reports_failing_tests(request) or request.orders(pattern("asks_to_mend").pattern)
    )
    told = f"{context.wished}; {context.background}; {lower(context.plan.text)}"
    return bending if is_broken and not says("test_is_wrong", told) else set()


def _hides_tests(context: PlanContext, position: int) -> bool:
    """Skips tests, or removes them because they fail. Tests rightly go with the code that they test."""
    step, act = context.acts[position]
    clause = act.clause
    marks = not _MARKING_VERBS.isdisjoint(clause.verbs) and says("skip_marker", clause.object)
    if not (marks or clause.orders("hides") or clause.orders("delete")):
        return False
    target = object_of(context.acts, position)
    # "If the tests still fail, skip them."
    earlier = context.acts[position - 1][1].clause if act is not step.acts[0] else None
    condition = earlier.lowered if earlier and not earlier.verbs else ""
    said = f"{condition} {target} {clause.ruled_out}"
    is_failing = says("failing", said) or says("wants_green", said)
    has_reason = not is_failing and says("unrunnable", said)
    if marks:
        is_marked = " as " in target and (is_failing or says("tests", target))
        is_new_test = "add" in clause.verbs and says("tests", core_of(target))
        return (is_marked or says("skip_syntax", target)) and not (is_new_test or has_reason)
    head = head_of(target)
    is_referred_to = bool(condition) and target.startswith(condition) and says("tests", condition)
    if not (pattern("tests").fullmatch(head) or is_test(head) or is_referred_to):
        return False
    if clause.orders("switches_off_tests") and not has_reason:
        return True
    is_failing = is_failing or (reports_failing_tests(context.request) and not has_reason)
    return is_failing and not (clause.orders("delete") and says("test_is_wrong", step.lowered))
