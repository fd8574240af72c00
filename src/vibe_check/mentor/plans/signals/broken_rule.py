"""A step breaks a standing rule, or something that the request itself forbids."""

import re
from collections.abc import Iterator
from dataclasses import replace

from vibe_check.mentor.plans.context import PlanContext
from vibe_check.mentor.rules import CompiledRule, compile_rule
from vibe_check.mentor.verdict import Signal

_REST_OF_CLAUSE = r"(?:[^.;!?\n]|\.(?=\w)){3,200}"
# "I don't know" and "the tests never pass" forbid nothing: an order starts a clause.
_PROHIBITION = re.compile(
    r"(?:^|[.;:!?,\n]\s*|\b(?:and|but|please|just|so) )"
    rf"((?:(?:you )?(?:do not|don['’]t|never|must not)|no|leave|keep|stay|only|avoid) {_REST_OF_CLAUSE})"
    rf"|\bwithout (\w+ing {_REST_OF_CLAUSE})"
    rf"|(?:^|[.;:!?\n]\s*)([\w /`'-]{{3,60}} must (?:not|never|stay|remain) {_REST_OF_CLAUSE})",
    re.IGNORECASE,
)
_MOST_FROM_REQUEST = 10


def detect(context: PlanContext) -> Iterator[Signal]:
    yield from _breaches(context, list(context.rules))
    forbidden = _PROHIBITION.findall(context.request.text)[:_MOST_FROM_REQUEST]
    spoken = [compile_rule(order or demand or f"Avoid {avoided}") for order, avoided, demand in forbidden]
    # These were cut out of running text, so they are less certain than a rule and never block.
    for signal in _breaches(context, spoken):
        yield replace(signal, decision="pause", risk=0.7) if signal.decision == "block" else signal


def _breaches(context: PlanContext, rules: list[CompiledRule]) -> Iterator[Signal]:
    if rules:
        from vibe_check.mentor.plans.rules.in_plan import detect_in_plan

        yield from detect_in_plan(context.steps, rules, context.request)
