"""Lessons, the candidates for them, the user's corrections, and how often known mistakes recur."""

from starlette.responses import Response

from vibe_check import limits
from vibe_check.errors import InputError
from vibe_check.mentor.language.words import fold
from vibe_check.mentor.lessons.identity import USER_CORRECTION, same_wording
from vibe_check.mentor.lessons.recall import is_correction, still_stands
from vibe_check.mentor.rules import compile_rule
from vibe_check.mentor.rules.constitution import Rule
from vibe_check.scope import Scope
from vibe_check.store.lessons import Lesson, LessonTable
from vibe_check.store.recurrences import Recurrences
from vibe_check.web.charts import daily_bars
from vibe_check.web.visit import NotFoundError, PageRequest

_MAX_MATCHES = 500
_MOST_FREQUENT = 4
_EDITABLE = ("mistake", "solution", "category")


def index(visit: PageRequest) -> Response:
    table, query = LessonTable(visit.database), visit.parameter("q").strip()
    limits.require_within("search", query, limits.MAX_NAME_CHARS)
    page = (
        visit.paged(_matches(visit, query))
        if query
        else visit.fetch_page(table.size_with_teams(), table.newest)
    )
    recurrences = Recurrences(visit.database)
    frequent = recurrences.most_frequent(_MOST_FREQUENT)
    return visit.render(
        "lessons.html",
        page=page,
        query=query,
        counts=_counts(visit),
        bars=daily_bars(recurrences.by_day()),
        frequent=[(lesson, frequent[lesson.id]) for lesson in map(table.get, frequent) if lesson],
    )


def show(visit: PageRequest) -> Response:
    lesson = _lesson(visit)
    texts = {name: getattr(lesson, name) for name in _EDITABLE}
    return visit.render("lesson.html", lesson=lesson, texts=texts)


def edit(visit: PageRequest) -> Response:
    lesson = _lesson(visit)
    return _save(visit, lesson) or visit.done("Saved.", "/lesson", id=lesson.id)


def share(visit: PageRequest) -> Response:
    """Its button is in the editing form, so what was typed there is saved too."""
    lesson = _lesson(visit)
    if any(map(visit.field, _EDITABLE)) and (refusal := _save(visit, lesson)):
        return refusal
    lesson = visit.mentor.lessons.set_global(lesson.id, not visit.parameter("undo"))
    notice = "counts in every project." if lesson.is_global else "belongs to its own project again."
    return visit.done(f"This lesson {notice}", "/lesson", id=lesson.id)


def delete(visit: PageRequest) -> Response:
    (lesson,) = visit.mentor.lessons.remove([_lesson(visit).id])
    return visit.done(f"Deleted: {lesson.mistake}", "/lessons")


def corrections(visit: PageRequest) -> Response:
    page = visit.paged(stored_corrections(visit))
    return visit.render("corrections.html", page=page, counts=_counts(visit), still_stands=still_stands)


def make_rule(visit: PageRequest) -> Response:
    lesson = _lesson(visit)
    if not is_correction(lesson) or lesson.solution != visit.field("text"):
        return visit.refused("that correction has been reworded since the page was shown.", "/corrections")
    visit.mentor.constitution.add(Scope(visit.projects.key(lesson.project)), [lesson.solution], "user")
    return visit.done(f"This is now a rule. {compile_rule(lesson.solution).explanation}", "/corrections")


def stored_corrections(visit: PageRequest, since: float = 0) -> list[tuple[Lesson, Rule | None]]:
    """The newest first, each with the rule that says the same, if there is one."""
    found = LessonTable(visit.database).with_evidence_in(USER_CORRECTION)
    found = [lesson for lesson in found if lesson.last_seen_at >= since]
    rules = {
        project: [rule for rule in visit.mentor.constitution.overview(project, "") if rule.owner == "user"]
        for project in {lesson.project for lesson in found}
    }
    return [
        (it, next((rule for rule in rules[it.project] if same_wording(rule.text, it.solution)), None))
        for it in found
    ]


def candidates(visit: PageRequest) -> Response:
    page = visit.paged(visit.mentor.lessons.candidates()[::-1])
    return visit.render("candidates.html", page=page, counts=_counts(visit))


def promote_candidate(visit: PageRequest) -> Response:
    lesson = visit.mentor.lessons.accept_candidate(visit.number("id"))
    return visit.done("This is now a lesson.", "/lesson", id=lesson.id)


def delete_candidate(visit: PageRequest) -> Response:
    (candidate,) = visit.mentor.lessons.remove_candidates([visit.number("id")])
    return visit.done(f"Deleted: {candidate.mistake}", "/candidates")


def _lesson(visit: PageRequest) -> Lesson:
    lesson = visit.mentor.lessons.get(visit.number("id"))
    if lesson is None:
        raise NotFoundError("There is no such lesson. It may have been deleted.")
    return lesson


def _save(visit: PageRequest, lesson: Lesson) -> Response | None:
    """None if all went well."""
    texts = {name: visit.field(name) for name in _EDITABLE}
    try:
        if any(text != getattr(lesson, name) for name, text in texts.items()):
            visit.mentor.lessons.edit(lesson.id, **texts)
    except InputError as error:
        return visit.render("lesson.html", 400, lesson=lesson, texts=texts, error=str(error))
    return None


def _matches(visit: PageRequest, query: str) -> list[Lesson]:
    """Those that have every word, or part of one, come before those that share a word's stem."""
    table = LessonTable(visit.database)
    spellings = dict.fromkeys((query.lower(), fold(query)))
    whole = [hit for text in spellings for hit in table.newest(_MAX_MATCHES, containing=text.split())]
    related = visit.mentor.lessons.search(Scope(visit.project), query, _MAX_MATCHES)
    return list({lesson.id: lesson for lesson in (*whole, *related)}.values())[:_MAX_MATCHES]


def _counts(visit: PageRequest) -> dict[str, int]:
    table = LessonTable(visit.database)
    return {
        "lessons": table.size_with_teams(),
        "corrections": len(table.with_evidence_in(USER_CORRECTION)),
        "candidates": len(visit.mentor.lessons.candidates()),
    }
