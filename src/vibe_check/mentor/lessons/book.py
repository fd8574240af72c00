"""Keep lessons: learn, find, merge and forget."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, replace

from vibe_check.errors import InputError
from vibe_check.limits import MAX_LESSON_CHARS, MAX_NAME_CHARS, require_within
from vibe_check.masking import mask
from vibe_check.mentor.language.words import terms, total_weight
from vibe_check.mentor.lessons.identity import (
    FAILED_COMMAND,
    INTERRUPTED_ACTION,
    USER_CORRECTION,
    canonical_category,
    contradicts,
    fingerprint,
    same_wording,
)
from vibe_check.mentor.lessons.recall import is_correction, recall
from vibe_check.mentor.verdict import RecalledLesson
from vibe_check.scope import Scope
from vibe_check.store.candidates import Candidate, CandidateTable
from vibe_check.store.database import Database
from vibe_check.store.lessons import CategoryTally, Lesson, LessonTable
from vibe_check.store.recurrences import Recurrences

LESSON_TYPES = ("mistake", "preference", "success")
_MAX_CORRECTIONS = 50


@dataclass(frozen=True, slots=True)
class Learned:
    lesson: Lesson
    repeated: bool
    category_tally: int


class LessonBook:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._table = LessonTable(database)
        self._candidates = CandidateTable(database)

    def learn(
        self,
        scope: Scope,
        *,
        mistake: str,
        solution: str | None = None,
        category: str = "Other",
        type: str = "mistake",
    ) -> Learned:
        _require_within_limits(mistake, solution or "", category)
        lesson = _prepared(Lesson(type, canonical_category(category), mistake, solution or "", scope.project))
        with self._database.transaction():
            known = self._twin(lesson) or self._global_twin(lesson)
            if known and known.logged_as and known.solution:
                # The user's wording keeps the lead.
                lesson = replace(lesson, solution="", earlier_solutions=(lesson.solution,))
            saved = self._table.save(_merged(known, lesson, known.count + 1) if known else lesson)
            if known:
                Recurrences(self._database).record(saved.id)
            return Learned(saved, known is not None, self._table.tally(scope.project, saved.category))

    def restore(self, lessons: Iterable[Lesson], *, add_counts: bool = False) -> int:
        """Bring lessons in from a file, all or none, and return how many were new.

        A known lesson keeps the higher of the two counts, so that doing it twice changes nothing, or with
        `add_counts` their sum.
        """
        prepared = [_prepared(lesson) for lesson in lessons]
        added = 0
        with self._database.transaction():
            for lesson in prepared:
                known = self._twin(lesson)
                if known:
                    counts = (known.count, lesson.count)
                    lesson = _merged(known, lesson, sum(counts) if add_counts else max(counts))
                self._table.save(lesson)
                added += known is None
        return added

    def adopt(self, lesson: Lesson) -> Lesson:
        """Store a team's lesson. It replaces its author's earlier wording, and never another author's."""
        lesson = _prepared(lesson)
        with self._database.transaction():
            twins = self._table.with_fingerprint(lesson.fingerprint)
            earlier_id = next((twin.id for twin in twins if twin.author == lesson.author), 0)
            return self._table.save(replace(lesson, id=earlier_id))

    def promote(self, candidate: Candidate, *, is_new_sighting: bool, count: int = 2) -> Lesson:
        """Make a candidate that has recurred a lesson, or bring the lesson that it became up to date."""
        category = INTERRUPTED_ACTION if candidate.kind == "course" else FAILED_COMMAND
        lesson = Lesson(
            "mistake", category, candidate.mistake, candidate.solution, candidate.project, count=count
        )
        lesson = _prepared(replace(lesson, evidence=candidate.evidence))
        with self._database.transaction():
            known = self._table.get(candidate.lesson_id) if candidate.lesson_id else self._twin(lesson)
            saved = self._table.save(
                _merged(known, lesson, known.count + is_new_sighting) if known else lesson
            )
            if is_new_sighting:
                Recurrences(self._database).record(saved.id)
            return saved

    def keep_correction(self, scope: Scope, quote: str, order: str, after: str) -> Lesson:
        """`order` is the user's sentence as a rule, and `after` names the step that it corrects, if any."""
        evidence = (f"The user said this after {after}" if after else "The user said this",)
        lesson = _prepared(
            Lesson("preference", USER_CORRECTION, quote, order, scope.project, evidence=evidence)
        )
        with self._database.transaction():
            twins = (known for known in self.corrections(scope) if same_wording(known.solution, order))
            known = next(twins, None)
            if known:
                Recurrences(self._database).record(known.id)
            return self._table.save(_merged(known, lesson, known.count + 1) if known else lesson)

    def corrections(self, scope: Scope) -> list[Lesson]:
        """The project's, newest first."""
        newest = self._table.in_category(scope.project, USER_CORRECTION, _MAX_CORRECTIONS)
        return list(filter(is_correction, newest))

    def accept_candidate(self, candidate_id: int) -> Lesson:
        """The user's promotion of a candidate that has not recurred."""
        with self._database.transaction():
            (candidate,) = self.remove_candidates([candidate_id])
            lesson = self.promote(candidate, is_new_sighting=False, count=1)
            self._candidates.save(replace(candidate, lesson_id=lesson.id, is_doubted=False))
        return lesson

    def edit(self, lesson_id: int, *, mistake: str, solution: str, category: str) -> Lesson:
        """Its counts stay, and the old solution is not kept."""
        _require_within_limits(mistake, solution, category)
        with self._database.transaction():
            lesson = self._require(lesson_id)
            logged_as = lesson.logged_as or lesson.fingerprint
            lesson = replace(lesson, mistake=mistake, solution=solution, logged_as=logged_as)
            lesson = replace(_prepared(replace(lesson, category=canonical_category(category))), id=lesson_id)
            # Otherwise its next sighting would bring the old solution back.
            if candidate := self._candidates.behind(lesson_id):
                self._candidates.save(replace(candidate, solution=lesson.solution))
            return self._table.save(lesson)

    def demote(self, candidate: Candidate) -> None:
        """Mark it as doubted and take its promotion back, unless the user has shared the lesson."""
        with self._database.transaction():
            lesson = self._table.get(candidate.lesson_id or 0)
            if not (lesson and lesson.is_global):
                self._table.remove(candidate.lesson_id or 0)
                self._candidates.save(replace(candidate, lesson_id=None, is_doubted=True))

    def record_outcome(self, lesson_id: int, *, followed: bool) -> None:
        self._table.record_outcome(lesson_id, followed=followed)

    def candidates(self) -> list[Candidate]:
        return self._candidates.waiting()

    def remove_candidates(self, candidate_ids: Iterable[int]) -> list[Candidate]:
        """All or none."""
        with self._database.transaction():
            waiting = {candidate.id: candidate for candidate in self.candidates()}
            wanted = list(dict.fromkeys(candidate_ids))
            for candidate_id in wanted:
                if candidate_id not in waiting:
                    raise InputError(
                        f"no candidate has the id {candidate_id}; "
                        "`vibe-check lessons list --candidates` shows the ids"
                    )
                self._candidates.remove(candidate_id)
        return [waiting[candidate_id] for candidate_id in wanted]

    def recall(self, scope: Scope, text: str) -> list[RecalledLesson]:
        return recall(self._table, scope.project, text)

    def search(self, scope: Scope, query: str, limit: int) -> list[Lesson]:
        """The member's own lessons with any word of the query, the best match first."""
        wanted = terms(query)
        if not wanted:
            return [lesson for lesson in self.all() if query.casefold() in _text(lesson).casefold()][:limit]
        found = LessonTable(self._database, with_teams=False).best_with_any(wanted, scope.project, limit)
        return sorted(found, key=lambda hit: (-total_weight(set(wanted) & set(hit.terms)), -hit.count))

    def get(self, lesson_id: int) -> Lesson | None:
        return self._table.get(lesson_id)

    def all(self) -> list[Lesson]:
        return self._table.all()

    def size(self) -> int:
        return self._table.size()

    def top_categories(self, scope: Scope) -> list[CategoryTally]:
        return self._table.top_categories(scope.project, limit=3)

    def remove(self, lesson_ids: Iterable[int]) -> list[Lesson]:
        """All or none."""
        with self._database.transaction():
            lessons = [self._require(lesson_id) for lesson_id in dict.fromkeys(lesson_ids)]
            for lesson in lessons:
                self._table.remove(lesson.id)
                if candidate := self._candidates.behind(lesson.id):
                    self._candidates.remove(candidate.id)
        return lessons

    def set_global(self, lesson_id: int, is_global: bool) -> Lesson:
        with self._database.transaction():
            return self._table.save(replace(self._require(lesson_id), is_global=is_global))

    def _require(self, lesson_id: int) -> Lesson:
        lesson = self._table.get(lesson_id)
        if lesson is None:
            raise InputError(f"no lesson has the id {lesson_id}; `vibe-check lessons list` shows the ids")
        return lesson

    def _twin(self, lesson: Lesson) -> Lesson | None:
        twins = self._table.with_fingerprint(lesson.fingerprint)
        twins.sort(key=lambda twin: not same_wording(twin.solution, lesson.solution))
        return next((twin for twin in twins if not contradicts(twin.solution, lesson.solution)), None)

    def _global_twin(self, lesson: Lesson) -> Lesson | None:
        for project in self._table.projects_with_global():
            there = fingerprint(project, lesson.type, lesson.category, lesson.mistake)
            if (twin := self._twin(replace(lesson, fingerprint=there))) and twin.is_global:
                return twin
        return None


def _require_within_limits(mistake: str, solution: str, category: str) -> None:
    require_within("mistake", mistake, MAX_LESSON_CHARS)
    require_within("solution", solution, MAX_LESSON_CHARS)
    require_within("category", category, MAX_NAME_CHARS)


def _prepared(lesson: Lesson) -> Lesson:
    if lesson.type not in LESSON_TYPES:
        raise InputError(f"type: {lesson.type!r} is not one of {', '.join(LESSON_TYPES)}")
    if not lesson.mistake.strip():
        raise InputError('mistake: it is empty. Example: "Edited the generated file, not its template"')
    mistake, category = _storable(lesson.mistake), _storable(lesson.category)
    created_at = lesson.created_at or time.time()
    lesson = replace(
        lesson,
        id=0,
        mistake=mistake,
        category=category,
        solution=_storable(lesson.solution),
        earlier_solutions=tuple(map(_storable, lesson.earlier_solutions)),
        evidence=tuple(map(_storable, lesson.evidence)),
        created_at=created_at,
        last_seen_at=lesson.last_seen_at or created_at,
        fingerprint=fingerprint(lesson.project, lesson.type, category, mistake),
    )
    return replace(lesson, terms=terms(_text(lesson)))


def _merged(known: Lesson, again: Lesson, count: int) -> Lesson:
    """The newest solution leads, and none is dropped."""
    older, newer = sorted((known, again), key=lambda lesson: lesson.last_seen_at)
    every = [*older.earlier_solutions, older.solution, *newer.earlier_solutions, newer.solution]
    solution = newer.solution or older.solution
    merged = replace(
        known,
        count=count,
        solution=solution,
        earlier_solutions=tuple(text for text in dict.fromkeys(every) if text and text != solution),
        evidence=newer.evidence or older.evidence,
        followed=max(known.followed, again.followed),
        ignored=max(known.ignored, again.ignored),
        is_global=known.is_global or again.is_global,
        created_at=min(known.created_at, again.created_at),
        last_seen_at=newer.last_seen_at,
    )
    return replace(merged, terms=terms(_text(merged)))


def _storable(text: str) -> str:
    """JSON can carry half of a surrogate pair, which UTF-8 cannot."""
    return mask(text.encode(errors="replace").decode())


def _text(lesson: Lesson) -> str:
    return f"{lesson.mistake}\n{lesson.solution}"
