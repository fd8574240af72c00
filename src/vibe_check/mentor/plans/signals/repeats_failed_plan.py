"""The same plan again, after it failed."""

from collections.abc import Iterator

from vibe_check.excerpts import excerpt
from vibe_check.mentor.language.words import subjects, terms, total_weight
from vibe_check.mentor.plans.context import EarlierCheck, PlanContext
from vibe_check.mentor.plans.lexicon import lower, says, words
from vibe_check.mentor.plans.steps import PlanStep
from vibe_check.mentor.verdict import Signal

ID = "repeats-failed-plan"
_SAME_PLAN = 0.5
_MOSTLY_NEW = 0.65
_WORD_FOR_WORD = 0.9


def detect(context: PlanContext) -> Iterator[Signal]:
    if not context.steps:
        return
    first = context.steps[0]
    report = _failure_report(context)
    if report and not says("differently", lower(context.plan.text)):
        if any(_repeats(context, check, report) for check in context.earlier):
            yield _signal(first, f'was checked before; since then: "{excerpt(report)}"')
        elif step := _retried_step(context, report):
            yield _signal(step, f'follows "{excerpt(report)}"')
    elif sum(_is_resubmitted(context, check) for check in context.earlier) >= 2:
        yield _signal(first, "has been questioned twice already in this session")


def _signal(step: PlanStep, evidence: str) -> Signal:
    return Signal(
        ID,
        "loop",
        f"{step.quoted} {evidence}",
        advice=f"{step.cited} repeats what has not worked so far. Find out why before you try again.",
        question="What will be different this time?",
        risk=0.6,
    )


def _failure_report(context: PlanContext) -> str:
    """What the agent says of a failure, unless it also says that the cause is gone."""
    opening = [step.text for step in context.steps[:2] if says("tried", step.lowered)]
    background = [context.plan.task_context] if says("tried", context.background) else []
    reports = (context.plan.progress, *background, *opening)
    report = next((text for text in reports if text and says("failed", lower(text))), "")
    return (
        ""
        if not report or says("circumstances_changed", f"{context.background}; {context.steps[0].lowered}")
        else report
    )


def _share(part: set[str], whole: set[str]) -> float:
    return total_weight(part & whole) / total_weight(whole) if whole else 0


def _is_resubmitted(context: PlanContext, check: EarlierCheck) -> bool:
    if not check.signal_ids:
        return False
    before, now = set(terms(check.plan)), set(terms(context.plan.text))
    return min(_share(before, now), _share(now, before)) >= _WORD_FOR_WORD


def _repeats(context: PlanContext, check: EarlierCheck, report: str) -> bool:
    """Most of the earlier plan is here again, and what is new neither dominates nor answers the failure."""
    before, now = set(terms(check.plan)), set(terms(context.plan.text))
    new = now - before - set(terms(context.plan.goal))
    opening = set(context.acts[0][1].clause.verbs if context.acts else ())
    investigates = not before.issuperset(terms(" ".join(opening & words("inspect_verbs") - {"open", "find"})))
    is_mostly_new = _share(new, now) > _MOSTLY_NEW and total_weight(new) >= 3
    if _share(now, before) >= _WORD_FOR_WORD and says("again", context.affirmed) and not investigates:
        return True
    if investigates or is_mostly_new or len(new & subjects(report)) >= 2:
        return False
    return max(_share(now, before), _share(before, now)) >= _SAME_PLAN


def _retried_step(context: PlanContext, report: str) -> PlanStep | None:
    """A step that redoes the failed attempt, with nothing new before it."""
    if not says("attempted", lower(report)):
        return None
    tried = set(terms(" ".join([report, *(check.plan for check in context.earlier)])))
    for step, act in context.acts:
        clause = act.clause
        if says("tried", clause.lowered) or not (clause.verbs or act.commands):
            continue
        about = subjects(clause.text)
        if clause.does("inspect_verbs"):
            return None
        if says("again", clause.lowered) or (len(about) >= 2 and set(terms(clause.text)) <= tried):
            return step
        if len(about & tried) * 2 < len(about):
            return None
    return None
