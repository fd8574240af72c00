"""The offline review of a plan."""

import math
from collections.abc import Sequence
from itertools import islice

from vibe_check.excerpts import excerpt
from vibe_check.mentor.plans.context import PlanContext
from vibe_check.mentor.plans.coverage import limits_of, what_was_checked
from vibe_check.mentor.plans.questions import questions_for
from vibe_check.mentor.plans.signals.table import DETECTORS
from vibe_check.mentor.rules.policy import Policy
from vibe_check.mentor.verdict import Signal, Verdict, severity

_BASE_RISK = 0.05
_UNREAD_RISK = 0.2
_MOST_WEIGHED = 50
_MOST_PER_ID = 3
_MOST_ADVISED = 3


def judge(context: PlanContext, policy: Policy) -> Verdict:
    signals = policy.without_exempt(find_signals(context))
    is_read = not (context.unreadable or context.read.unread_from)
    return Verdict(
        decision=signals[0].decision if signals else "proceed",
        risk_score=_risk(signals) if signals else _BASE_RISK if is_read else _UNREAD_RISK,
        advice=_advice(context, signals),
        questions=questions_for(context.plan, signals),
        signals=tuple(signals),
        lessons=tuple(context.lessons),
        note="; ".join(limits_of(context, signals)),
    )


def find_signals(context: PlanContext) -> list[Signal]:
    """The gravest first."""
    found: list[Signal] = []
    for detect in DETECTORS:
        distinct = {(signal.id, signal.evidence): signal for signal in islice(detect(context), _MOST_WEIGHED)}
        found += sorted(distinct.values(), key=_gravity)[:_MOST_PER_ID]
    return sorted(found, key=_gravity)


def _gravity(signal: Signal) -> tuple[int, float]:
    return -severity(signal.decision), -signal.risk


def _risk(signals: Sequence[Signal]) -> float:
    """The gravest signal sets the score, and each other one closes a little of the gap to 1."""
    first, *others = (signal.risk for signal in signals)
    return 1 - (1 - first) * math.prod(1 - risk / 4 for risk in others)


def _advice(context: PlanContext, signals: Sequence[Signal]) -> str:
    raised_before = context.earlier[-1].signal_ids if context.earlier else ()
    if not signals:
        is_answered = raised_before and not context.unreadable
        return "The concerns of the last check no longer show. " * bool(is_answered) + what_was_checked(
            context
        )
    advice = list(dict.fromkeys(signal.advice or signal.evidence for signal in signals))[:_MOST_ADVISED]
    if any(signal.id in raised_before or signal.id in context.plan.previous_advice for signal in signals):
        advice.append("An earlier check raised this too, and the plan has not answered it.")
    elif context.plan.previous_advice:
        advice.append(f'Weigh this with the earlier advice: "{excerpt(context.plan.previous_advice)}"')
    return " ".join(advice)
