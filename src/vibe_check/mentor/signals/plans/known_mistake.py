"""The plan makes a mistake that a stored lesson records, without the remedy that the lesson gives."""

from collections.abc import Iterator

from vibe_check.excerpts import excerpt
from vibe_check.mentor.plans.case import Case
from vibe_check.mentor.plans.clauses import read_clauses
from vibe_check.mentor.plans.lexicon import pattern
from vibe_check.mentor.plans.steps import Step
from vibe_check.mentor.verdict import RecalledLesson, Signal
from vibe_check.mentor.words import subjects, terms, total_weight


def detect(case: Case) -> Iterator[Signal]:
    for lesson in case.lessons:
        step = _repeating_step(case, lesson) if lesson.type == "mistake" and case.steps else None
        if step is None:
            continue
        # Advice is stored and may later reach a hosted model, which must not see another project's lesson.
        is_private = lesson.origin == "other-project"
        name = f"lesson {lesson.id}" + ("" if is_private else f': "{excerpt(lesson.mistake, 160)}"')
        remedy = (
            f' What worked: "{excerpt(lesson.solution, 200)}"' if lesson.solution and not is_private else ""
        )
        yield Signal(
            "known-mistake",
            "repeated-mistake",
            f"{step.quoted} matches {name}",
            advice=f"{step.cited} looks like a known mistake, {name}.{remedy}",
            question="What keeps that from happening again?",
            risk=min(0.7, 0.45 + 0.05 * lesson.count),
            subject=f"lesson {lesson.id}",
        )
        return


def _repeating_step(case: Case, lesson: RecalledLesson) -> Step | None:
    done, omitted = _done_and_omitted(lesson.mistake)
    planned = {term for step in case.steps for term in terms(step.affirmed)}
    step = max(case.steps, key=lambda step: total_weight(done.intersection(terms(step.affirmed))))
    shared = done & (planned | set(terms(case.plan.goal)))
    if not done.intersection(terms(step.affirmed)) or _applies_remedy(lesson, planned):
        return None
    if omitted:
        is_included = total_weight(omitted & planned) >= 0.6 * total_weight(omitted)
        return step if not is_included and total_weight(shared) >= max(1, 0.4 * total_weight(done)) else None
    is_close = total_weight(done & planned) >= 0.4 * total_weight(done) or total_weight(done & planned) >= 3
    return step if is_close and total_weight(done & planned) >= 1.6 else None


def _done_and_omitted(mistake: str) -> tuple[set[str], set[str]]:
    """ "Deployed without migrating" did one thing and left out another. What came of it is neither."""
    lowered = mistake.lower().replace("’", "'")
    cause = pattern("consequence").split(lowered, 1)[0]
    omission = pattern("omission").search(cause)
    if omission is None:
        return set(terms(cause)), set()
    left_out, *occasion = pattern("occasion").split(cause[omission.end() :], 1)
    done = set(terms(" ".join([cause[: omission.start()], *occasion])))
    return done, set(terms(left_out)) - done


def _applies_remedy(lesson: RecalledLesson, planned: set[str]) -> bool:
    advised = " ".join(clause.text for clause in read_clauses(lesson.solution)[0])
    remedy = subjects(advised) - subjects(lesson.mistake)
    return bool(remedy) and len(remedy & planned) * 3 >= len(remedy)
