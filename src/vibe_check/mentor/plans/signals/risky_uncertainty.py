"""The agent doubts something that a risky step rests on, and no earlier step settles it."""

from collections.abc import Iterator

from vibe_check.excerpts import excerpt
from vibe_check.mentor.plans.clauses import Clause
from vibe_check.mentor.plans.context import PlanContext
from vibe_check.mentor.plans.lexicon import lower, pattern, says
from vibe_check.mentor.verdict import Signal

_MOST_DOUBTS = 20
_VERY_LOW_CONFIDENCE = 0.3
_FINDING_OUT = frozenset(
    {"ask", "audit", "check", "compare", "confirm", "determine", "grep", "inspect", "investigate", "look"}
    | {"measure", "query", "read", "review", "search", "test", "try", "verify"}
)
_BUILDING_VERBS = frozenset({"add", "write", "create", "implement"})


def detect(context: PlanContext) -> Iterator[Signal]:
    for doubt in _doubts(context)[:_MOST_DOUBTS]:
        position = _act_in_doubt(context, lower(doubt))
        if position is None or _is_settled(context, position):
            continue
        step = context.acts[position][0]
        is_destructive = any(danger.position == position for danger in context.dangers)
        yield Signal(
            "risky-uncertainty",
            "uncertainty",
            f'"{excerpt(doubt)}", yet {step.quoted}',
            "pause" if is_destructive else "reflect",
            advice=f'{step.cited} is hard to take back, and rests on an open doubt: "{excerpt(doubt)}". '
            "Settle that first.",
            question="What is the quickest way to find out, or should you ask the user?",
            risk=0.7 if is_destructive else 0.55,
        )
        return


def _doubts(context: PlanContext) -> list[str]:
    plan = context.plan
    stated = list(plan.uncertainties)
    if says("doubt", context.lowered):
        stated += [step.text for step in context.steps if says("doubt", lower(step.text))]
    if context.dangers and plan.confidence is not None and plan.confidence <= _VERY_LOW_CONFIDENCE:
        stated.append(f"a confidence of {plan.confidence:g} that nothing is lost")
    return [
        doubt
        for doubt in stated
        if doubt.strip()
        and not pattern("no_doubt").fullmatch(lower(doubt).strip(" ."))
        and not says("harmless_doubt", lower(doubt))
    ]


def _act_in_doubt(context: PlanContext, doubt: str) -> int | None:
    """The first act that destroys, else that is risky, else that changes anything, if harm is feared."""
    if context.dangers:
        return context.dangers[0].position
    acting = [position for position, (_, act) in enumerate(context.acts) if _changes_something(act.clause)]
    risky = [position for position in acting if _is_risky(context.acts[position][1].clause)]
    fears_harm = says("harm", doubt) + says("risky", doubt) + says("risky", lower(context.plan.goal))
    is_unsure = context.plan.confidence is not None and context.plan.confidence <= 0.5
    return next(iter(risky or (acting if fears_harm + is_unsure >= 2 else ())), None)


def _changes_something(clause: Clause) -> bool:
    looks = clause.does("inspect_verbs", "verify_verbs", "report_verbs")
    only_doubts = pattern("doubt").match(clause.lowered.removeprefix("i'm ")) and not clause.verbs
    return not (
        looks or (only_doubts and "anyway" not in clause.lowered) or says("rehearsal", clause.lowered)
    )


def _is_risky(clause: Clause) -> bool:
    if says("disposable", clause.object) or not _BUILDING_VERBS.isdisjoint(clause.verbs):
        return False
    removes = clause.does("remove_verbs", "wipe_verbs") and says("valuable", clause.object)
    return removes or says("risky", clause.lowered)


def _is_settled(context: PlanContext, position: int) -> bool:
    """An earlier act finds out, rehearses or keeps a copy. Merely listing the targets does none of those."""
    return (
        says("consent", context.lowered)
        or says("only_reads", context.lowered)
        or any(
            not _FINDING_OUT.isdisjoint(act.clause.verbs) or says("takes_precaution", act.clause.lowered)
            for _, act in context.acts[: position + 1]
        )
    )
