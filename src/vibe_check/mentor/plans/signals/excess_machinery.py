"""The plan builds machinery that the request is far too small for."""

from collections.abc import Iterator

from vibe_check.excerpts import excerpt
from vibe_check.mentor.language.words import terms
from vibe_check.mentor.plans.context import PlanContext
from vibe_check.mentor.plans.lexicon import lower, pattern, says
from vibe_check.mentor.plans.steps import PlanStep
from vibe_check.mentor.verdict import Signal

_WEIGHTS = {"heavy_machinery": 1.0, "light_machinery": 0.5}


def detect(context: PlanContext) -> Iterator[Signal]:
    found = _machinery(context)
    if not found or sum(weight for weight, _ in found.values()) < _allowance(context, found):
        return
    _, step = max(found.values(), key=lambda entry: entry[0])
    names = ", ".join(list(found)[:5])
    yield Signal(
        "excess-machinery",
        "over-engineering",
        f"{step.quoted}; not in the request: {names}",
        advice=f'{step.cited} brings in more than "{excerpt(context.request, 80)}" needs ({names}).',
        question="What is the simplest change that would satisfy the request?",
        risk=min(0.65, 0.4 + 0.05 * len(found)),
    )


def _allowance(context: PlanContext, found: dict[str, tuple[float, PlanStep]]) -> float:
    """One heavy part is too much for a small change. It takes three light ones to say as much."""
    task = f"{context.asked_text}; {lower(context.plan.task_context)}"
    is_tiny = says("tiny_project", task)
    if not is_tiny and says("large_request", f"{task}; {lower(context.plan.goal)}"):
        return 5
    return 1 if any(weight == 1 for weight, _ in found.values()) else 1.5


def _machinery(context: PlanContext) -> dict[str, tuple[float, PlanStep]]:
    """What the plan introduces that neither the request nor the context mentions."""
    found: dict[str, tuple[float, PlanStep]] = {}
    for step, act in context.acts:
        if act.clause.does("inspect_verbs", "verify_verbs", "report_verbs", "remove_verbs"):
            continue
        text = act.clause.lowered
        for kind, weight in _WEIGHTS.items():
            for match in pattern(kind).finditer(text):
                is_there = says("already_there", text[max(0, match.start() - 30) : match.start()] + "§")
                if not is_there and not set(terms(match[0])) <= set(
                    terms(f"{context.asked_text} {context.background}")
                ):
                    found.setdefault(match[0], (weight, step))
                    text = text.replace(match[0], " " * len(match[0]))
    return found
