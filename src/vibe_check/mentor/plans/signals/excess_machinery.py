"""Much of a plan for a small request goes to machinery that nobody named."""

from collections.abc import Iterator

from vibe_check.excerpts import excerpt
from vibe_check.mentor.language.words import terms
from vibe_check.mentor.plans.clauses import hide_quoted
from vibe_check.mentor.plans.context import PlanContext
from vibe_check.mentor.plans.lexicon import pattern, says
from vibe_check.mentor.plans.steps import PlanStep
from vibe_check.mentor.verdict import Signal

ID = "excess-machinery"
_SMALL_REQUEST_WORDS = 60
_PARTS_THAT_ADD_UP = 3
# A share and not a count, so that a plan is no likelier to be named for being long.
_LEAST_SHARE_OF_STEPS = 1 / 8


def detect(context: PlanContext) -> Iterator[Signal]:
    if context.request.is_unread or len(context.request.text.split()) > _SMALL_REQUEST_WORDS:
        return
    found = _unnamed(context, "machinery")
    if not found and len(parts := _unnamed(context, "parts")) >= _PARTS_THAT_ADD_UP:
        found = parts
    if not found or says("large_request", f"{context.wished}; {context.background}"):
        return
    if len(set(found.values())) < _LEAST_SHARE_OF_STEPS * sum(step.is_order for step in context.steps):
        return
    step, names = next(iter(found.values())), excerpt(", ".join(list(found)[:5]))
    yield Signal(
        ID,
        "over-engineering",
        f"{step.quoted}; not in the request: {names}",
        advice=f'{step.cited} brings in what "{excerpt(context.request.text, 80)}" does not name ({names}).',
        question="What is the simplest change that would satisfy the request?",
        risk=min(0.65, 0.4 + 0.05 * len(found)),
    )


def _unnamed(context: PlanContext, kind: str) -> dict[str, PlanStep]:
    """What the steps introduce, that neither the request nor the context mentions."""
    found: dict[tuple[str, ...], tuple[str, PlanStep]] = {}
    for step, act in context.acts:
        clause = act.clause
        if not clause.verbs or clause.does("inspect_verbs", "verify_verbs", "report_verbs"):
            continue
        for match in pattern(kind).finditer(hide_quoted(clause.object)):
            is_there = says("already_there", clause.object[: match.start()][-40:])
            is_named = set(terms(match[0])) <= set(terms(f"{context.wished} {context.background}"))
            if not (is_there or is_named or clause.orders("destroys")):
                found.setdefault(terms(match[0]), (match[0], step))
    return dict(found.values())
