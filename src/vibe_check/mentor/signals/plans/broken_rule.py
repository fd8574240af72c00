"""A step breaks a standing rule, or something that the request itself forbids."""

import re
from collections.abc import Iterator
from dataclasses import replace

from vibe_check.mentor.plans.case import Case
from vibe_check.mentor.rules import CompiledRule, compile_rule
from vibe_check.mentor.verdict import Signal

_PROHIBITION = re.compile(
    r"\b(?:do not|don['’]t|never|must not|without)\b(?:[^.;!?\n]|\.(?=\w)){3,200}", re.I
)
_MOST_FROM_REQUEST = 10


def detect(case: Case) -> Iterator[Signal]:
    yield from _breaches(case, list(case.rules))
    forbidden = _PROHIBITION.findall(case.request)[:_MOST_FROM_REQUEST]
    spoken = [compile_rule(re.sub("(?i)^without", "Avoid", phrase)) for phrase in forbidden]
    # These were cut out of running text, so they are less certain than a rule and never block.
    for signal in _breaches(case, spoken):
        yield replace(signal, decision="pause") if signal.decision == "block" else signal


def _breaches(case: Case, rules: list[CompiledRule]) -> Iterator[Signal]:
    if rules:
        from vibe_check.mentor.signals.rules.in_plan import detect_in_plan

        yield from detect_in_plan(case.steps, rules, case.request)
