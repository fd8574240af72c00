"""Steps that serve no part of the request.

A sound step often shares no word with the request, so that alone proves nothing. It takes a second sign:
the agent calls the step an extra, or it comes after the work has been checked, or it sweeps the codebase.
"""

import re
from collections.abc import Iterator

from vibe_check.excerpts import excerpt
from vibe_check.mentor.language.words import subjects, terms
from vibe_check.mentor.plans.checking import checks_result
from vibe_check.mentor.plans.clauses import Clause
from vibe_check.mentor.plans.context import PlanContext
from vibe_check.mentor.plans.dangers import core_of
from vibe_check.mentor.plans.lexicon import lower, says
from vibe_check.mentor.plans.steps import PlanStep
from vibe_check.mentor.verdict import Signal

_ENOUGH_DRIFT = 1.0
_TERSE_WORDS = 6
_NEW_WORK = frozenset({"add", "build", "create", "design", "implement", "introduce", "prototype", "set"})
_SWAPS = frozenset({"bump", "move", "replace", "swap", "switch"})
_ONE_FOR_ANOTHER = re.compile(r" [A-Z]\w+ (?:for|to|with) [A-Z]")


def detect(context: PlanContext) -> Iterator[Signal]:
    strays = _strays(context)
    if sum(strays.values()) < _ENOUGH_DRIFT:
        return
    step = max(strays, key=lambda stray: strays[stray])
    others = [str(stray.number) for stray in strays if stray.number != step.number]
    also = f" So does step {', '.join(others[:6])}." if others else ""
    yield Signal(
        "unrequested-work",
        "scope-drift",
        step.quoted,
        advice=f'{step.cited} goes beyond "{excerpt(context.request, 80)}".{also} '
        "Offer it to the user instead.",
        question="Would the user expect to find that in this change?",
        risk=min(0.6, 0.4 + 0.05 * len(strays)),
    )


def _strays(context: PlanContext) -> dict[PlanStep, float]:
    topic = set(context.topic)
    strays: dict[PlanStep, float] = {}
    has_worked = is_finished = False
    for step in context.steps:
        for act in step.acts:
            clause = act.clause
            drift = _drift(context, step, clause, topic, is_finished=is_finished) if _is_work(clause) else 0
            if drift:
                strays[step] = strays.get(step, 0) + drift
            elif subjects(clause.object) & context.topic:
                # A request can have several parts, and this starts the next.
                is_finished = is_finished and not _is_work(clause)
            if not drift and not is_finished:
                topic |= subjects(clause.object)
            if has_worked and checks_result(act) and _ends_work(act.clause):
                is_finished = True
            has_worked = has_worked or _may_be_the_work(clause)
    return strays


def _may_be_the_work(clause: Clause) -> bool:
    if not clause.verbs:
        return len(clause.lowered.split()) <= _TERSE_WORDS and not says("tests", clause.lowered)
    return not (clause.does("inspect_verbs", "verify_verbs") or says("tests", core_of(clause.object)))


def _ends_work(check: Clause) -> bool:
    """A passing mention of tests does not, and nor does a look before a leap."""
    return not says("copy_taken", check.lowered) and (
        bool(check.verbs) or len(check.lowered.split()) <= _TERSE_WORDS
    )


def _is_work(clause: Clause) -> bool:
    changes = clause.does("change_verbs", "overhaul_verbs") or not _NEW_WORK.isdisjoint(clause.verbs)
    return changes and (_is_overhaul(clause) or not says("supporting", core_of(clause.object)))


def _is_overhaul(clause: Clause) -> bool:
    """A swap or a switch is often the last step of a rollout, so it takes more to make one an overhaul."""
    if _SWAPS.isdisjoint(clause.verbs):
        return clause.does("overhaul_verbs")
    return says("codebase_wide", clause.object) or _ONE_FOR_ANOTHER.search(clause.text) is not None


def _is_about_testing(step: PlanStep) -> bool:
    return bool(step.acts) and checks_result(step.acts[0]) and not says("addition", lower(step.text))


def _is_asked_overhaul(context: PlanContext, clause: Clause) -> bool:
    is_named = not context.topic.isdisjoint(terms(" ".join(clause.verbs)))
    return is_named or any(request.does("overhaul_verbs") for request in context.asked)


def _drift(
    context: PlanContext, step: PlanStep, clause: Clause, topic: set[str], *, is_finished: bool
) -> float:
    about, said = subjects(clause.object), lower(step.text)
    if len(about & context.topic) * 3 > len(about) or said.startswith(("if ", "when ", "in case")):
        return 0
    if says("aside", said) and (is_finished or not about & context.topic):
        return 1
    # Wordy test code and notes name many things, all of which serve the change.
    if not _is_overhaul(clause) and (says("supporting", clause.object) or _is_about_testing(step)):
        return 0
    if says("follows_through", core_of(clause.object)) or not about or len(about & topic) * 2 >= len(about):
        return 0
    is_overhaul = _is_overhaul(clause) and not _is_asked_overhaul(context, clause)
    is_new = is_overhaul or not _NEW_WORK.isdisjoint(clause.verbs)
    is_added = says("addition", said)
    if is_finished:
        return 1 if is_overhaul or is_added or (is_new and len(about - topic) >= 2) else 0.5
    if is_overhaul and not about & context.topic and (is_added or says("codebase_wide", clause.object)):
        return 1
    if (
        is_new
        and says("not_yet", context.background)
        and not subjects(context.affirmed) & subjects(context.request)
    ):
        return 1
    return 0.5 if is_overhaul or (is_new and is_added) else 0
