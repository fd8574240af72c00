"""The plan changes code and never checks the result."""

from collections.abc import Iterator

from vibe_check.excerpts import excerpt
from vibe_check.mentor.effects.model import Kind
from vibe_check.mentor.plans.case import Case
from vibe_check.mentor.plans.lexicon import pattern, says
from vibe_check.mentor.plans.steps import Act, Step
from vibe_check.mentor.verdict import Signal

_CHANGES_THAT_NEED_A_CHECK = 3


def detect(case: Case) -> Iterator[Signal]:
    if not case.steps or says("skips_verification", case.request.lower()) or _is_prose_only(case):
        return
    changes = [position for position, (_, act) in enumerate(case.acts) if _changes_code(act)]
    after_change = case.acts[changes[0] + 1 :] if changes else case.acts
    if any(_verifies(act) for _, act in after_change) or (
        changes and _tests_within(case.acts[changes[0]][1])
    ):
        return
    delivery = next((step for step, act in after_change if _delivers(act)), None)
    skipped = next(
        (step for step in case.steps if says("skips_verification", step.text.lower().replace("’", "'"))), None
    )
    progress = case.plan.progress.lower()
    if delivery and not changes and (trouble := pattern("still_failing").search(progress)):
        yield _signal(delivery, f'calls the work done, but the progress says "{excerpt(trouble[0])}"')
    elif skipped and not says("succeeded", progress):
        yield _signal(skipped, "leaves the result unchecked")
    elif changes and delivery:
        yield _signal(delivery, "hands over a change that no step has checked")
    elif len({case.acts[position][0].number for position in changes}) >= _CHANGES_THAT_NEED_A_CHECK:
        yield _signal(case.steps[-1], "ends the plan, and no step checks the changes")


def _signal(step: Step, problem: str) -> Signal:
    return Signal(
        "no-verification",
        "unverified-claim",
        step.quoted,
        advice=f"{step.cited} {problem}. Run the tests, or try it, before you call it done.",
        question="How will you know that it works?",
        risk=0.45,
    )


def _is_prose_only(case: Case) -> bool:
    changes = [act.clause.object for _, act in case.acts if act.clause.does("change_verbs")]
    return says("prose_only", case.asked_text) or (
        bool(changes) and all(says("prose_only", what) for what in changes)
    )


def _changes_code(act: Act) -> bool:
    clause = act.clause
    changes = clause.does("change_verbs", "overhaul_verbs") or (
        clause.does("remove_verbs") and says("code", clause.object)
    )
    return changes and not says("prose_only", clause.object) and not says("delivery", clause.lowered)


def _tests_within(act: Act) -> bool:
    return act.clause.does("verify_verbs") or says("with_tests", act.clause.object)


def _verifies(act: Act) -> bool:
    clause = act.clause
    if act.reading.of(Kind.RUN_TESTS) or clause.does("verify_verbs"):
        return True
    if says("declares_done", clause.lowered) or says("skips_verification", clause.lowered):
        return False
    checks = pattern("checks_result").search(clause.lowered)
    is_its_verb = checks is not None and (
        not clause.verbs or checks.start() < len(clause.lowered) - len(clause.object)
    )
    return says("verification", clause.lowered) or (
        is_its_verb and not says("risky", clause.object[:25] if clause.does("run_verbs") else "")
    )


def _delivers(act: Act) -> bool:
    clause = act.clause
    return (
        bool(act.reading.of(Kind.PUSH, Kind.DEPLOY, Kind.PUBLISH, Kind.COMMIT))
        or not {"commit", "deploy", "merge", "publish", "push", "release", "ship"}.isdisjoint(clause.verbs)
        or says("declares_done", clause.lowered)
        or says("delivery", clause.lowered)
    )
