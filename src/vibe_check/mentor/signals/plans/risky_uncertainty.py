"""The agent doubts something that a risky step rests on, and no earlier step settles it."""

from collections.abc import Iterator

from vibe_check.excerpts import excerpt
from vibe_check.mentor.plans.case import Case
from vibe_check.mentor.plans.dangers import dangers
from vibe_check.mentor.plans.lexicon import pattern, says
from vibe_check.mentor.plans.steps import Act
from vibe_check.mentor.verdict import Signal
from vibe_check.mentor.words import subjects, terms

_MOST_DOUBTS = 20
_VERY_LOW_CONFIDENCE = 0.3


def detect(case: Case) -> Iterator[Signal]:
    doubts = _doubts(case)
    if not doubts:
        return
    destructive = {danger.position for danger in dangers(case)}
    risky = [place for place, (_, act) in enumerate(case.acts) if place in destructive or _is_risky(act)]
    for doubt in doubts[:_MOST_DOUBTS]:
        position = _step_in_doubt(case, doubt, risky, destructive)
        if position is None or _is_settled(case, doubt, position):
            continue
        step = case.acts[position][0]
        yield Signal(
            "risky-uncertainty",
            "uncertainty",
            f'"{excerpt(doubt)}", yet {step.quoted}',
            "pause" if position in destructive else "reflect",
            advice=f'{step.cited} is hard to take back, and rests on an open doubt: "{excerpt(doubt)}". '
            "Settle that first.",
            question="What is the quickest way to find out, or should you ask the user?",
            risk=0.7 if position in destructive else 0.55,
        )
        return


def _doubts(case: Case) -> list[str]:
    plan = case.plan
    stated = [
        doubt for doubt in plan.uncertainties if not pattern("no_doubt").fullmatch(doubt.lower().strip(" ."))
    ]
    stated += [step.text for step in case.steps if says("doubt", step.text.lower().replace("’", "'"))]
    if plan.confidence is not None and plan.confidence <= _VERY_LOW_CONFIDENCE:
        stated.append(f"confidence {plan.confidence:g}")
    return [doubt for doubt in stated if doubt.strip()]


def _is_risky(act: Act) -> bool:
    clause = act.clause
    if clause.does("inspect_verbs", "verify_verbs", "report_verbs") or says("rehearsal", clause.lowered):
        return False
    if says("disposable", clause.object) or {"add", "write", "create", "implement"} & set(clause.verbs):
        return False
    removes = clause.does("remove_verbs", "wipe_verbs") and says("valuable", clause.object)
    return removes or says("risky", clause.lowered)


def _step_in_doubt(case: Case, doubt: str, risky: list[int], destructive: set[int]) -> int | None:
    about = subjects(doubt)
    related = [place for place in risky if about & subjects(case.acts[place][1].clause.text)]
    if doubt.startswith("confidence "):
        return min(destructive, default=None)
    fears_harm = says("risky", doubt.lower()) or says("harm", doubt.lower())
    return next(iter(related or (risky if fears_harm else ())), None)


def _is_settled(case: Case, doubt: str, position: int) -> bool:
    about = set(terms(doubt))
    for _, act in case.acts[:position]:
        clause = act.clause
        if says("consent", clause.lowered) or says("rehearsal", clause.lowered):
            return True
        looks = clause.does("inspect_verbs", "verify_verbs") and not says("doubt", clause.lowered)
        if looks and (subjects(clause.text) & about or len(about.intersection(terms(clause.text))) >= 2):
            return True
        if says("copy_taken", clause.lowered) and (
            doubt.startswith("confidence ") or "back" in doubt.lower()
        ):
            return True
    return False
