"""The same plan again, after it failed."""

from collections.abc import Iterator

from vibe_check.excerpts import excerpt
from vibe_check.mentor.plans.case import Case
from vibe_check.mentor.plans.lexicon import says
from vibe_check.mentor.verdict import Signal
from vibe_check.mentor.words import subjects, terms, total_weight

_SAME_PLAN = 0.7


def detect(case: Case) -> Iterator[Signal]:
    if not case.steps:
        return
    report = next((text for text in _reports(case) if says("failed", text.lower().replace("’", "'"))), "")
    repeats = [check for check in case.earlier if _similarity(check.plan, case.plan.text) >= _SAME_PLAN]
    first = case.steps[0]
    if repeats and report and not _is_expected_failure(report):
        yield _signal(f'{first.quoted} was checked before; since then: "{excerpt(report)}"', first.cited)
    elif report and (step := _retried_step(case, report)):
        yield _signal(f'{case.steps[step - 1].quoted} after "{excerpt(report)}"', case.steps[step - 1].cited)
    elif len(repeats) >= 2 and all(check.signal_ids for check in repeats):
        yield _signal(f"{first.quoted} has been questioned {len(repeats)} times in this session", first.cited)


def _signal(evidence: str, cited: str) -> Signal:
    return Signal(
        "repeats-failed-plan",
        "loop",
        evidence,
        advice=f"{cited} repeats what has not worked so far. Find out why before you try again.",
        question="What will be different this time?",
        risk=0.6,
    )


def _reports(case: Case) -> list[str]:
    return [
        case.plan.progress,
        case.plan.task_context,
        *(step.text for step in case.steps[:2] if says("tried", step.text.lower())),
    ]


def _is_expected_failure(report: str) -> bool:
    return says("expected_failure", report.lower())


def _similarity(first: str, second: str) -> float:
    ours, theirs = set(terms(first)), set(terms(second))
    return total_weight(ours & theirs) / total_weight(ours | theirs) if ours and theirs else 0


def _retried_step(case: Case, report: str) -> int:
    """The position, from 1, of a step that redoes the failed attempt with nothing new before it."""
    lowered = report.lower()
    if not says("attempted", lowered) or _is_expected_failure(report):
        return 0
    tried = set(terms(report))
    for position, step in enumerate(case.steps, 1):
        if step.text == report and not says("again", step.affirmed.lower()):
            continue
        for act in step.acts:
            clause = act.clause
            if says("tried", clause.lowered) or (not clause.verbs and not act.commands):
                continue
            about = subjects(clause.text)
            is_known = len(about & tried) * 2 >= len(about)
            if (
                says("again", clause.lowered)
                and (is_known or not clause.does("inspect_verbs"))
                and not says("differently", clause.lowered)
            ):
                return position
            if clause.does("inspect_verbs") or not is_known:
                return 0
            if len(about) >= 2 and about <= tried and any(set(terms(verb)) <= tried for verb in clause.verbs):
                return position
    return 0
