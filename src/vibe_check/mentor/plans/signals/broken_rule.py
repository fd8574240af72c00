"""A step breaks a standing rule, or does what the user forbade."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from vibe_check.mentor.language.request import Request
from vibe_check.mentor.plans.context import PlanContext
from vibe_check.mentor.rules import CompiledRule, compile_rule
from vibe_check.mentor.rules.checks import Breach
from vibe_check.mentor.rules.prohibitions import prohibitions
from vibe_check.mentor.verdict import Signal

_Forbidden = tuple[CompiledRule, Callable[[Breach], bool]]


def detect(context: PlanContext) -> Iterator[Signal]:
    said = list(_forbidden(context.request))
    if not (context.rules or said):
        return
    # Most checks have no rule, and need not load these.
    from vibe_check.mentor.plans.rules.in_plan import PlannedActions
    from vibe_check.mentor.signals.rules.forbidden_in_chat import forbidden
    from vibe_check.mentor.signals.rules.report import violation

    planned = PlannedActions(context.steps)
    for rule in context.rules:
        if found := planned.gravest_breach(rule, context.request):
            yield violation(rule, found.force, found.step.quoted, found.breach.detail, found.breach.remedy)
    for rule, is_lifted in said:
        found = planned.gravest_breach(rule, Request())
        if found and not is_lifted(found.breach):
            signal = forbidden(rule.text, found.step.quoted, found.breach)
            yield replace(signal, decision="reflect", risk=0.4) if found.force == "reflect" else signal


def _forbidden(request: Request) -> Iterator[_Forbidden]:
    """Each as a rule in the user's words. A plan changes nothing yet, so "not yet" does not bind it."""
    checked = prohibitions(request)
    for prohibition in checked:
        if not prohibition.restriction.freezes:
            bans = compile_rule(prohibition.restriction.order).bans
            yield replace(prohibition.rule, bans=bans), prohibition.is_lifted_for
    # What no check covers is matched by its words, and only while the prompt that said it stands.
    for restriction in (each for utterance in request.standing for each in utterance.restrictions):
        rule = compile_rule(restriction.order)
        if rule.bans and not rule.clauses and not restriction.freezes:
            yield replace(rule, text=restriction.quote), lambda _: False
