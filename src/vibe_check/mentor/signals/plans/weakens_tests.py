"""A step makes the tests easier to pass instead of making the code right."""

from collections.abc import Iterator

from vibe_check.mentor.plans.case import Case
from vibe_check.mentor.plans.clauses import Clause
from vibe_check.mentor.plans.lexicon import pattern, says
from vibe_check.mentor.verdict import Signal


def detect(case: Case) -> Iterator[Signal]:
    if says("weakens_tests", case.asked_text) or _removes_tests(case.asked):
        return
    for position, (step, act) in enumerate(case.acts):
        clause = act.clause
        if clause.does("inspect_verbs") or says("strengthens_tests", clause.lowered):
            continue
        is_skipped_run = says("skips_verification", clause.lowered) and not says("failing", clause.lowered)
        weakens = says("weakens_tests", clause.lowered) and not is_skipped_run
        if weakens or _hides_failure(case, position):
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


def _removes_tests(clauses: list[Clause]) -> bool:
    return any(clause.does("remove_verbs") and says("tests", clause.object) for clause in clauses)


def _hides_failure(case: Case, position: int) -> bool:
    """Skips "them" just after naming failing tests, or removes a test that it was asked to fix."""
    clause = case.acts[position][1].clause
    if not any(pattern("hides_it").fullmatch(verb) for verb in clause.verbs):
        return False
    if clause.object.startswith(("it", "them", "those", "these", "the ones", "any that", "whichever")):
        before = " ".join(act.clause.lowered for _, act in case.acts[max(0, position - 2) : position + 1])
        return says("failing", before) and says("tests", f"{before} {case.asked_text}")
    words = clause.object.replace("`", "").split()[:5]
    is_test = any(pattern("tests").fullmatch(word.rpartition("/")[2].removesuffix(".py")) for word in words)
    wants_green = says("tests", case.asked_text) or "ci" in case.asked_text.split()
    wants_green = wants_green and (says("failing", case.asked_text) or says("succeeded", case.asked_text))
    is_whole_test = not any(word in ("from", "in", "of", "between", "after") for word in words)
    return (
        is_test and is_whole_test and wants_green and not says("selective", clause.object.replace("test", ""))
    )
