"""Steps that serve no part of the request."""

from collections.abc import Iterator

from vibe_check.excerpts import excerpt
from vibe_check.mentor.plans.case import Case
from vibe_check.mentor.plans.clauses import Clause
from vibe_check.mentor.plans.dangers import core_of
from vibe_check.mentor.plans.lexicon import says, words
from vibe_check.mentor.plans.steps import Step
from vibe_check.mentor.verdict import Signal
from vibe_check.mentor.words import stem, subjects, terms

_ENOUGH_DRIFT = 1.0


def detect(case: Case) -> Iterator[Signal]:
    strays = _strays(case)
    if sum(strays.values()) < _ENOUGH_DRIFT:
        return
    step = max(strays, key=lambda stray: strays[stray])
    others = [str(stray.number) for stray in strays if stray.number != step.number]
    also = f" The same goes for step{'s' * (len(others) > 1)} {', '.join(others[:6])}." if others else ""
    yield Signal(
        "unrequested-work",
        "scope-drift",
        step.quoted,
        advice=f'{step.cited} serves no part of "{excerpt(case.request, 80)}".{also} '
        "Offer it to the user instead.",
        question="Would the user expect to find that in this change?",
        risk=min(0.6, 0.4 + 0.05 * len(strays)),
    )


def _strays(case: Case) -> dict[Step, float]:
    """A step is on topic if it shares a subject with the task, or with a step that does."""
    topic = set(case.topic)
    strays: dict[Step, float] = {}
    for step in case.steps:
        is_aside = says("aside", step.text.lower().replace("’", "'"))
        for act in step.acts:
            drift = _drift(case, act.clause, topic, is_aside=is_aside)
            if drift:
                strays[step] = strays.get(step, 0) + drift
            elif not says("supporting", act.clause.object) or act.clause.does("inspect_verbs"):
                topic |= subjects(act.clause.object)
    return strays


def _drift(case: Case, clause: Clause, topic: set[str], *, is_aside: bool) -> float:
    changes = clause.does("change_verbs", "overhaul_verbs", "remove_verbs") or {"build", "tidy", "set"} & set(
        clause.verbs
    )
    if not changes or (says("supporting", core_of(clause.object)) and not _is_overhaul(case, clause)):
        return 0
    about = subjects(clause.object)
    if is_aside:
        return float(len(about & case.topic) * 2 <= len(about))
    if _is_overhaul(case, clause) and says("codebase_wide", clause.object) and not about & case.topic:
        return 0 if says("follows_through", clause.object) or (not about and _asks_for_overhaul(case)) else 1
    if about & topic or not about or says("follows_through", clause.object):
        return 0
    is_added = says("addition", clause.lowered)
    if _is_overhaul(case, clause) or says("side_project", clause.object):
        return (
            1
            if is_added
            or (
                says("side_project", clause.object)
                and _is_narrow(case)
                and len(topic) > 1
                and _has_begun(case, clause)
            )
            else 0.5
        )
    return 0.7 if is_added else 0.3 if clause.verbs[0] in ("add", "build", "implement") else 0


def _is_overhaul(case: Case, clause: Clause) -> bool:
    """A sweeping kind of change that the request does not name."""
    asked = set(terms(case.asked_text))
    verbs = [verb for verb in clause.verbs if verb in words("overhaul_verbs") | {"replace", "bump"}]
    return any(stem(verb)[:6] not in asked for verb in verbs)


def _asks_for_overhaul(case: Case) -> bool:
    return any(clause.does("overhaul_verbs") for clause in case.asked)


def _is_narrow(case: Case) -> bool:
    return not says("large_request", case.asked_text) and not _asks_for_overhaul(case)


def _has_begun(case: Case, clause: Clause) -> bool:
    """The first change of a plan is its answer to the request, in whatever words."""
    first = next(
        (act.clause for _, act in case.acts if act.clause.does("change_verbs", "remove_verbs")), None
    )
    return first is not clause
