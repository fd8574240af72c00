"""Find the few lessons that bear on a text, in a time that does not grow with the store."""

import math
import re
import tomllib
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Literal

from vibe_check.mentor.language.words import phrases_of, shares_phrase, terms, total_weight, weight
from vibe_check.mentor.lessons.identity import USER_CORRECTION
from vibe_check.mentor.verdict import RecalledLesson
from vibe_check.scope import Scope
from vibe_check.store.lessons import Lesson, LessonTable

MOST_RECALLED = 3
_MOST_QUERY_TERMS = 300
_INDEX_ENTRIES_READ = 150
_FREQUENT_TERMS_TRIED = 3
_QUOTATION = re.compile(r"[`“]([^`”]+)")
_ORIGIN_WEIGHTS = {"project": 1.0, "global": 0.9, "team": 0.9, "other-project": 0.6}


def recall(table: LessonTable, project: str, text: str) -> list[RecalledLesson]:
    """The most relevant first."""
    query = terms(text)[:_MOST_QUERY_TERMS]
    counts = table.term_counts(query)
    weights = {term: weight(term) * _rarity(count) for term, count in counts.items()}
    query_weight = total_weight(query)
    phrases = phrases_of(query)
    ranked = []
    for lesson in _candidates(table, project, counts):
        shared = [term for term in lesson.terms if term in counts]
        if lesson.evidence and origin_of(lesson, project) == "other-project":
            continue
        if lesson.evidence and not is_correction(lesson):
            applies = _is_quoted_in(text, lesson)
        else:
            applies = _is_relevant(shared, lesson.terms, query_weight) or shares_phrase(lesson.terms, phrases)
        if applies:
            fit = sum(weights[term] for term in shared) / total_weight(lesson.terms) ** 0.25
            recurrence = (1 + 0.25 * math.log(lesson.count)) * standing(lesson)
            ranked.append((fit * recurrence * _ORIGIN_WEIGHTS[origin_of(lesson, project)], lesson.id, lesson))
    return [as_recalled(lesson, project) for *_, lesson in sorted(ranked, reverse=True)[:MOST_RECALLED]]


def is_correction(lesson: Lesson) -> bool:
    """An agent can record a lesson in any category, but cannot give it evidence."""
    return lesson.category == USER_CORRECTION and bool(lesson.evidence)


def still_stands(correction: Lesson) -> bool:
    """One that agents keep going past, and that the user does not say again, was meant for its moment."""
    return correction.ignored <= correction.count + correction.followed


def standing(lesson: Lesson) -> float:
    """From 0.5 for a lesson that agents always ignore to 1.5 for one that they always follow."""
    return 0.5 + (lesson.followed + 1) / (lesson.followed + lesson.ignored + 2)


def starter_lessons(signal_ids: Iterable[str]) -> list[RecalledLesson]:
    """The shipped lessons about what these signals found."""
    return [_starters()[signal] for signal in dict.fromkeys(signal_ids) if signal in _starters()]


def origin_of(lesson: Lesson, project: str) -> Literal["project", "global", "other-project", "team"]:
    if lesson.is_teams:
        return "team"
    if lesson.is_global:
        return "global"
    return "project" if project in (lesson.project, Scope.named(lesson.project).project) else "other-project"


def _candidates(table: LessonTable, project: str, counts: Mapping[str, int]) -> Iterable[Lesson]:
    """Rare terms say the most and cost the least, so they are looked up first, until a budget is spent."""
    rare: list[str] = []
    frequent: list[str] = []
    budget = _INDEX_ENTRIES_READ
    for term in sorted(counts, key=lambda term: counts[term] / weight(term) ** 2):
        if counts[term] <= budget:
            rare.append(term)
            budget -= counts[term]
        elif weight(term) > 0.5:
            frequent.append(term)
    found = table.best_with_any(rare, project) if rare else []
    if frequent:
        found += table.newest_with_most(frequent[:_FREQUENT_TERMS_TRIED])
    lessons = {lesson.id: lesson for lesson in found}.values()
    if not any(lesson.is_teams for lesson in lessons):
        return lessons
    # Whoever published a lesson has it twice.
    teams_first = sorted(lessons, key=lambda lesson: not lesson.is_teams)
    return {(lesson.mistake, lesson.solution): lesson for lesson in teams_first}.values()


def _is_relevant(shared: list[str], lesson_terms: tuple[str, ...], query_weight: float) -> bool:
    """One shared subject is enough between short texts. Longer ones share some words by chance."""
    shared_weight = total_weight(shared)
    if not shared:
        return False
    lesson_weight = total_weight(lesson_terms)
    similarity = shared_weight / math.sqrt(lesson_weight * query_weight)
    coverage = shared_weight / lesson_weight
    if max(map(weight, shared)) < 0.5:
        return len(shared) >= 2 and coverage >= 0.7
    if shared_weight >= 2:
        return similarity >= 0.1 or coverage >= 0.25
    if shared_weight >= 1.5:
        return similarity >= 0.16 or coverage >= 0.35
    # A lesson tends to open with what it is about.
    least_similarity = 0.14 if lesson_terms[0] in shared and weight(lesson_terms[0]) == 1 else 0.22
    return shared_weight >= 1 and (similarity >= least_similarity or coverage >= 0.45)


def _is_quoted_in(text: str, lesson: Lesson) -> bool:
    """An automatic lesson is about one command or one error, and its other words are ours."""

    def has_first_quotation_of(part: str) -> bool:
        quoted = _QUOTATION.search(part)
        words = quoted[1].strip("… ") if quoted else ""
        return bool(words and re.search(rf"(?<![\w-]){re.escape(words)}(?![\w-])", text))

    has_remedy = lesson.solution.startswith("Run ") and has_first_quotation_of(lesson.solution)
    return has_first_quotation_of(lesson.mistake) and not has_remedy


def _rarity(lessons: int) -> float:
    return 1 / (1 + math.log10(lessons) / 2)


def as_recalled(lesson: Lesson, project: str) -> RecalledLesson:
    origin = origin_of(lesson, project)
    is_private = bool(lesson.evidence) and origin not in ("global", "team")
    return RecalledLesson(
        lesson.id,
        lesson.type,
        lesson.category,
        lesson.mistake,
        lesson.solution,
        lesson.count,
        origin,
        is_private,
        is_correction(lesson),
    )


@cache
def _starters() -> dict[str, RecalledLesson]:
    entries = tomllib.loads(Path(__file__).with_name("starter.toml").read_text(encoding="utf-8"))
    return {
        signal: RecalledLesson(id=None, type="mistake", count=1, origin="starter", **entry)
        for signal, entry in entries.items()
    }
