"""The plan makes a mistake that a stored lesson records, without the remedy that the lesson gives."""

import re
from collections.abc import Iterator
from functools import lru_cache

from vibe_check.excerpts import excerpt
from vibe_check.mentor.language.words import phrases_of, shares_phrase, subjects, terms, total_weight
from vibe_check.mentor.plans.clauses import read_clauses
from vibe_check.mentor.plans.context import PlanContext
from vibe_check.mentor.plans.lexicon import lower, pattern, verb_of
from vibe_check.mentor.plans.steps import PlanStep
from vibe_check.mentor.verdict import RecalledLesson, Signal

ID = "known-mistake"
_WORD = re.compile(r"[a-z]+")
_CLOSE_MATCH = 1.6
_SURE_MATCH = 2
_SHORT_PLAN_ACTS = 12
_RESTATED_SHARE = 0.6


def detect(context: PlanContext) -> Iterator[Signal]:
    # A long plan has most of any lesson's words somewhere, so there one step must have them.
    is_long = context.lessons and len(context.acts) > _SHORT_PLAN_ACTS
    find = _step_that_restates if is_long else _repeating_step
    for lesson in context.lessons:
        step = find(context, lesson) if lesson.type == "mistake" and context.steps else None
        if step is None:
            continue
        # Advice is stored and may later reach a hosted model, which must not see some lessons.
        is_private = lesson.stays_local
        name = f"lesson {lesson.id}" + ("" if is_private else f': "{excerpt(lesson.mistake, 160)}"')
        remedy = (
            f' What worked: "{excerpt(lesson.solution, 200)}".' if lesson.solution and not is_private else ""
        )
        yield Signal(
            ID,
            "repeated-mistake",
            f"{step.quoted} matches {name}",
            advice=f"{step.cited} looks like a known mistake, {name}.{remedy}",
            question="What keeps that from happening again?",
            risk=min(0.7, 0.45 + 0.05 * lesson.count),
            subject=f"lesson {lesson.id}",
        )
        return


def _step_that_restates(context: PlanContext, lesson: RecalledLesson) -> PlanStep | None:
    done, omitted, lead = _parts(lesson.mistake)
    needed = max(_SURE_MATCH, _RESTATED_SHARE * total_weight(done))
    for step, act in context.acts:
        clause = act.clause
        is_same_act = clause.orders("destroys") if pattern("destroys").match(lead) else clause.verbs
        if (is_same_act or act.commands) and total_weight(done.intersection(terms(clause.text))) >= needed:
            is_heeded = bool(omitted) and omitted.issubset(terms(context.affirmed))
            return None if is_heeded or _applies_remedy(context, lesson) else step
    return None


def _repeating_step(context: PlanContext, lesson: RecalledLesson) -> PlanStep | None:
    done, omitted, lead = _parts(lesson.mistake)
    planned = set(terms(context.affirmed))
    shared = done & (planned | set(terms(context.plan.goal)))
    if omitted & set(terms(context.plan.text)) - planned:
        return next((step for step in context.steps if omitted.intersection(terms(step.text))), None)
    if not done & planned or _applies_remedy(context, lesson):
        return None
    # A plan about the same things is not the same mistake, if that was to destroy them.
    if pattern("destroys").match(lead) and not _removes_anything(context):
        return None
    if omitted and total_weight(omitted & planned) >= 0.6 * total_weight(omitted):
        return None
    # A mistake tends to open with the very thing to avoid.
    opening = subjects(" ".join(lesson.mistake.split()[:2])) - subjects(context.plan.goal)
    needed = max(
        1 if omitted or opening & planned else _CLOSE_MATCH, min(_SURE_MATCH, 0.25 * total_weight(done))
    )
    if total_weight(shared) < needed and not shares_phrase(
        terms(lesson.mistake), phrases_of(terms(context.affirmed))
    ):
        return None
    return max(context.steps, key=lambda step: total_weight(done.intersection(terms(step.affirmed))))


def _removes_anything(context: PlanContext) -> bool:
    return bool(context.dangers) or any(act.clause.orders("destroys") for _, act in context.acts)


@lru_cache(maxsize=256)
def _parts(mistake: str) -> tuple[frozenset[str], frozenset[str], str]:
    """What was done, what was left out, and the opening verb. "Deployed without migrating" has all three."""
    lowered = lower(mistake)
    lead = verb_of(lowered.removeprefix("i ").partition(" ")[0])
    omission = pattern("omission").search(lowered)
    if omission is None:
        return frozenset(terms(lowered)), frozenset(), lead
    left_out, *occasion = pattern("occasion").split(lowered[omission.end() :], 1)
    left_out = pattern("consequence").split(left_out, 1)[0]
    done = frozenset(terms(" ".join([lowered[: omission.start()], *occasion])))
    return done, frozenset(terms(left_out)) - done, lead


def _applies_remedy(context: PlanContext, lesson: RecalledLesson) -> bool:
    remedy = _remedy(lesson.mistake, lesson.solution)
    if not remedy:
        # It differs from the mistake by a small word alone, such as "after" for "before".
        turns = set(_WORD.findall(lower(lesson.solution))[1:]) - set(_WORD.findall(lower(lesson.mistake)))
        return any(len(word) > 3 for word in turns.intersection(_WORD.findall(context.affirmed)))
    return total_weight(remedy.intersection(terms(context.affirmed))) >= min(2, 0.45 * total_weight(remedy))


@lru_cache(maxsize=256)
def _remedy(mistake: str, solution: str) -> frozenset[str]:
    """What the solution adds. Its verb says little: "Store UTC" is the remedy for storing local time."""
    advised = " ".join(clause.object or clause.text for clause in read_clauses(solution))
    return frozenset(terms(advised)).difference(terms(mistake))
