"""The offline review of a plan."""

import math
from collections.abc import Sequence
from itertools import islice

from vibe_check.excerpts import counted, excerpt
from vibe_check.mentor.plans.context import PlanContext
from vibe_check.mentor.plans.questions import questions_for
from vibe_check.mentor.plans.signals import DETECTORS, LANGUAGE_FREE_DETECTORS, resembles_flaw
from vibe_check.mentor.plans.steps import MOST_ACTS
from vibe_check.mentor.rules.policy import Policy
from vibe_check.mentor.verdict import Signal, Verdict, severity

_BASE_RISK = 0.05
_UNREAD_RISK = 0.2
_MOST_WEIGHED = 50
_MOST_PER_ID = 3
_MOST_ADVISED = 3
_UNREAD = (
    "the offline review reads English only and could not read this plan's language; "
    "only its commands and the stored lessons were checked"
)


def judge(context: PlanContext, policy: Policy) -> Verdict:
    signals = policy.without_exempt(_signals(context))
    return Verdict(
        decision=signals[0].decision if signals else "proceed",
        risk_score=_risk(signals) if signals else _BASE_RISK if context.is_readable else _UNREAD_RISK,
        advice=_advice(context, signals),
        questions=questions_for(context.plan, signals),
        signals=tuple(signals),
        lessons=tuple(context.lessons),
        note="; ".join(_limits(context, signals)),
    )


def _signals(context: PlanContext) -> list[Signal]:
    """The gravest first."""
    found: list[Signal] = []
    for detect in DETECTORS if context.is_readable else LANGUAGE_FREE_DETECTORS:
        distinct = {(signal.id, signal.evidence): signal for signal in islice(detect(context), _MOST_WEIGHED)}
        found += sorted(distinct.values(), key=_gravity)[:_MOST_PER_ID]
    # Resemblance is the weakest evidence, so it speaks only of a trait that nothing else has raised.
    if context.is_readable:
        raised = {signal.trait for signal in found}
        found += [signal for signal in resembles_flaw.detect(context) if signal.trait not in raised]
    return sorted(found, key=_gravity)


def _gravity(signal: Signal) -> tuple[int, float]:
    return -severity(signal.decision), -signal.risk


def _risk(signals: Sequence[Signal]) -> float:
    """The gravest signal sets the score, and each other one closes a little of the gap to 1."""
    first, *others = (signal.risk for signal in signals)
    return 1 - (1 - first) * math.prod(1 - risk / 4 for risk in others)


def _advice(context: PlanContext, signals: Sequence[Signal]) -> str:
    if not signals:
        if not context.is_readable:
            return "This plan was not reviewed: the offline review could not read its language."
        if context.earlier and context.earlier[-1].signal_ids:
            return "The concerns of the last check no longer show in this plan. Go ahead."
        return "No concerns found. Go ahead."
    advice = list(dict.fromkeys(signal.advice or signal.evidence for signal in signals))[:_MOST_ADVISED]
    raised_before = context.earlier[-1].signal_ids if context.earlier else ()
    if any(signal.id in raised_before or signal.id in context.plan.previous_advice for signal in signals):
        advice.append("An earlier check raised this too, and the plan has not answered it.")
    elif context.plan.previous_advice:
        advice.append(f'Weigh this with the earlier advice: "{excerpt(context.plan.previous_advice)}"')
    return " ".join(advice)


def _limits(context: PlanContext, signals: Sequence[Signal]) -> list[str]:
    limits = [] if context.is_readable else [_UNREAD]
    if len(context.acts) == MOST_ACTS:
        limits.append(f"only the plan's first {MOST_ACTS:,} clauses were read")
    raised = {signal.subject for signal in signals}
    advisory = [rule for rule in context.rules if rule.enforcement == "advisory" and rule.text not in raised]
    if advisory:
        first = excerpt(advisory[0].text, 60)
        limits.append(f'{counted(len(advisory), "advisory rule")} cannot be enforced offline ("{first}")')
    return limits
