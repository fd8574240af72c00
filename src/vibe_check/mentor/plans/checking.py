"""Tell a step that checks the work from one that hands it over."""

from vibe_check.mentor.effects.model import Kind
from vibe_check.mentor.plans.lexicon import says
from vibe_check.mentor.plans.steps import PlanAct


def checks_result(act: PlanAct) -> bool:
    """Read generously, since the lack of a check is what gets raised."""
    clause = act.clause
    if act.reading.of(Kind.RUN_TESTS):
        return True
    if clause.orders("declares_done") or clause.orders("skips_checks") or clause.orders("operates"):
        return False
    return (
        clause.does("verify_verbs") or bool(clause.orders("checks")) or says("verification", clause.lowered)
    )


def delivers(act: PlanAct) -> bool:
    return bool(
        act.reading.of(Kind.PUSH, Kind.DEPLOY, Kind.PUBLISH, Kind.COMMIT)
        or act.clause.orders("delivers")
        or act.clause.orders("declares_done")
    )
