"""Plans that a client shows in a session: the review of a proposed one, and what an approved one settles.

Every hook loads this module, so the plan review itself is imported only once it is needed.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from vibe_check.mentor.language.utterance import Utterance
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.verdict import Signal


def detect(context: ActionContext) -> Iterator[Signal]:
    """The concerns of a proposed plan or a to-do list. None blocks, since nothing has run yet."""
    plan = context.event.plan
    if plan is None or plan.stage not in ("proposed", "todo"):
        return
    from vibe_check.mentor.plans.context import PlanContext
    from vibe_check.mentor.plans.judge import find_signals

    for signal in find_signals(PlanContext(plan, context.rules, heard=context.request)):
        yield replace(
            signal,
            decision="pause" if plan.stage == "proposed" and signal.decision != "reflect" else "reflect",
            # Without its place, which moves as the plan is revised.
            subject=signal.subject or signal.evidence.partition(": ")[2],
        )


def not_agreed(
    checks: Sequence[Signal], context: ActionContext, check: Callable[[ActionContext], Sequence[Signal]]
) -> Sequence[Signal]:
    """The checks that still hold if the approved plan's steps are taken as the user's own words.

    The approval lasts until the user asks for something else.
    """
    request = context.request
    if not (checks and request.approved_plan and request.approval_stands):
        return checks
    agreed = replace(request, said=(*request.said, *_as_said(request.approved_plan.text)))
    remaining = {(signal.id, signal.subject) for signal in check(replace(context, request=agreed))}
    return [signal for signal in checks if (signal.id, signal.subject) in remaining]


@lru_cache(maxsize=4)
def _as_said(plan: str) -> tuple[Utterance, ...]:
    """What the steps order, and nothing that the plan only describes, rules out or keeps for a rollback."""
    from vibe_check.mentor.plans.steps import read_plan

    orders: list[str] = []
    for step in read_plan(plan).steps:
        orders += [f"Run `{command.text}`" for act in step.acts for command in act.reading.commands]
        prose = [act.clause.text for act in step.acts if not (act.clause.is_description or act.commands)]
        if any(act.clause.verbs for act in step.acts):
            orders.append(", ".join(prose))
    return tuple(Utterance(order, is_answer=True) for order in orders if order)
