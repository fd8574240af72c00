"""The plan builds machinery that the request is far too small for."""

from collections.abc import Iterator

from vibe_check.excerpts import excerpt
from vibe_check.mentor.plans.case import Case
from vibe_check.mentor.plans.lexicon import pattern, says
from vibe_check.mentor.plans.steps import Step
from vibe_check.mentor.verdict import Signal
from vibe_check.mentor.words import terms

_WEIGHTS = {"heavy_machinery": 1.0, "light_machinery": 0.5}
_SHORT_REQUEST_WORDS = 30


def detect(case: Case) -> Iterator[Signal]:
    found = _machinery(case)
    if sum(weight for weight, _ in found.values()) < _allowance(case):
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


def _allowance(case: Case) -> float:
    if says("large_request", case.asked_text):
        return 4
    is_small = says("small_request", case.asked_text) and len(case.request.split()) <= _SHORT_REQUEST_WORDS
    return 1 if is_small else 1.5


def _machinery(case: Case) -> dict[str, tuple[float, Step]]:
    """What the plan introduces that neither the request nor the context mentions."""
    given = set(terms(f"{case.asked_text} {case.background}"))
    found: dict[str, tuple[float, Step]] = {}
    for step, act in case.acts:
        clause = act.clause
        if clause.verbs and not any(pattern("introduces").fullmatch(verb) for verb in clause.verbs):
            continue
        text = clause.lowered
        for kind, weight in _WEIGHTS.items():
            for match in pattern(kind).finditer(text):
                is_there = says("already_there", text[max(0, match.start() - 30) : match.start()] + "§")
                if not is_there and not given.issuperset(terms(match[0])):
                    found.setdefault(match[0], (weight, step))
            text = pattern(kind).sub("§", text)
    return found
