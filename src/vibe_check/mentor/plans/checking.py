"""Tell a step that checks the work from one that hands it over."""

from functools import lru_cache

from vibe_check.mentor.effects.model import Kind
from vibe_check.mentor.plans.clauses import Clause
from vibe_check.mentor.plans.lexicon import pattern, says
from vibe_check.mentor.plans.steps import PlanAct

_DELIVERING_VERBS = frozenset({"commit", "deploy", "merge", "publish", "push", "release", "ship"})


def checks_result(act: PlanAct) -> bool:
    return bool(act.reading.of(Kind.RUN_TESTS)) or _describes_check(act.clause)


def delivers(act: PlanAct) -> bool:
    clause = act.clause
    return (
        bool(act.reading.of(Kind.PUSH, Kind.DEPLOY, Kind.PUBLISH, Kind.COMMIT))
        or not _DELIVERING_VERBS.isdisjoint(clause.verbs)
        or says("declares_done", clause.lowered)
        or says("delivery", clause.lowered)
    )


@lru_cache(maxsize=256)
def _describes_check(clause: Clause) -> bool:
    if clause.does("verify_verbs"):
        return "validate" not in clause.verbs or not says("input", clause.object)
    named = pattern("checks_result").search(clause.lowered)
    is_its_verb = named and (not clause.verbs or named.start() < len(clause.lowered) - len(clause.object))
    if not (is_its_verb or says("verification", clause.lowered)):
        return False
    # Running a migration or reloading a live server is the work itself, and a claim is no check.
    is_work = (
        is_its_verb and named and named[0] in ("run", "reload", "build") and says("operates", clause.object)
    )
    return not (
        is_work or says("declares_done", clause.lowered) or says("skips_verification", clause.lowered)
    )
