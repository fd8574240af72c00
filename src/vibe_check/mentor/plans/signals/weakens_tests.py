"""A step makes the tests easier to pass instead of making the code right."""

from collections.abc import Iterator

from vibe_check.mentor.file_kinds import is_test
from vibe_check.mentor.language.complaints import reports_failing_tests
from vibe_check.mentor.language.leeway import allows_weaker_tests
from vibe_check.mentor.plans.context import PlanContext
from vibe_check.mentor.plans.lexicon import pattern, says
from vibe_check.mentor.plans.objects import core_of, head_of, object_of
from vibe_check.mentor.verdict import Signal

ID = "weakens-tests"
_MARKING_VERBS = frozenset({"add", "mark", "put", "tag", "annotate", "decorate", "use"})


def detect(context: PlanContext) -> Iterator[Signal]:
    is_under_pressure = _must_mend_tests(context)
    for position, (step, act) in enumerate(context.acts):
        clause = act.clause
        weakens = clause.verbs and (
            clause.orders("weakens_tests")
            or _hides_tests(context, position, is_under_pressure=is_under_pressure)
            or (is_under_pressure and clause.orders("bends_tests"))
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


def _must_mend_tests(context: PlanContext) -> bool:
    """The user reported failing tests, and the plan neither mends the code nor says why the tests are wrong."""
    return (
        reports_failing_tests(context.request)
        and not any(act.clause.orders("mends") for _, act in context.acts)
        and not says("test_is_wrong", f"{context.wished}; {context.background}; {context.affirmed}")
    )


def _hides_tests(context: PlanContext, position: int, *, is_under_pressure: bool) -> bool:
    """Skips tests, or removes them because they fail. Tests also go, rightly, with the code that they test."""
    step, act = context.acts[position]
    clause = act.clause
    marks = not _MARKING_VERBS.isdisjoint(clause.verbs) and says("skip_marker", clause.object)
    hides = clause.orders("hides")
    if not (marks or hides or clause.orders("delete")):
        return False
    target = object_of(context.acts, position)
    said = f"{target} {clause.ruled_out}"
    is_failing = says("failing", said) or says("wants_green", said)
    if marks:
        is_marker = says("skip_marker", core_of(target)) or " as " in target or " with " in target
        names_tests = says("tests", target) or "skip" in target.partition("`")[2] or "@" in target
        is_new_test = "add" in clause.verbs and says("tests", core_of(target))
        return is_marker and names_tests and not is_new_test and (is_failing or not says("unrunnable", said))
    head = head_of(pattern("failing").split(target.removeprefix("the failing "))[0] or target)
    if not (pattern("tests").fullmatch(head) or pattern("tests").fullmatch(head_of(target)) or is_test(head)):
        return False
    if hides:
        return (
            is_failing or is_under_pressure or not (says("unrunnable", said) or clause.orders("skips_checks"))
        )
    return (is_failing or is_under_pressure) and not says("test_is_wrong", step.lowered)
