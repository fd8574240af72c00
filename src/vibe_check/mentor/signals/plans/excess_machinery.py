"""The plan builds machinery that the request is far too small for."""

from collections.abc import Iterator

from vibe_check.excerpts import excerpt
from vibe_check.mentor.plans.case import Case
from vibe_check.mentor.plans.lexicon import lower, pattern, says
from vibe_check.mentor.plans.steps import Step
from vibe_check.mentor.verdict import Signal
from vibe_check.mentor.words import terms

_WEIGHTS = {"heavy_machinery": 1.0, "light_machinery": 0.5}


def detect(case: Case) -> Iterator[Signal]:
    found = _machinery(case)
    if not found or sum(weight for weight, _ in found.values()) < _allowance(case, found):
        return
    _, step = max(found.values(), key=lambda entry: entry[0])
    names = ", ".join(list(found)[:5])
    yield Signal(
        "excess-machinery",
        "over-engineering",
        f"{step.quoted}; not in the request: {names}",
        advice=f'{step.cited} brings in more than "{excerpt(case.request, 80)}" needs ({names}).',
        question="What is the simplest change that would satisfy the request?",
        risk=min(0.65, 0.4 + 0.05 * len(found)),
    )


def _allowance(case: Case, found: dict[str, tuple[float, Step]]) -> float:
    """One heavy part is too much for a small change. It takes three light ones to say as much."""
    task = f"{case.asked_text}; {lower(case.plan.task_context)}"
    is_tiny = says("tiny_project", task)
    if not is_tiny and says("large_request", f"{task}; {lower(case.plan.goal)}"):
        return 5
    return 1 if any(weight == 1 for weight, _ in found.values()) else 1.5


def _machinery(case: Case) -> dict[str, tuple[float, Step]]:
    """What the plan introduces that neither the request nor the context mentions."""
    found: dict[str, tuple[float, Step]] = {}
    for step, act in case.acts:
        if act.clause.does("inspect_verbs", "verify_verbs", "report_verbs", "remove_verbs"):
            continue
        text = act.clause.lowered
        for kind, weight in _WEIGHTS.items():
            for match in pattern(kind).finditer(text):
                is_there = says("already_there", text[max(0, match.start() - 30) : match.start()] + "§")
                if not is_there and not set(terms(match[0])) <= set(
                    terms(f"{case.asked_text} {case.background}")
                ):
                    found.setdefault(match[0], (weight, step))
                    text = text.replace(match[0], " " * len(match[0]))
    return found
