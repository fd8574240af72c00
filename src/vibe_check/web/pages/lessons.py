"""Lessons, the candidates for them, and how often known mistakes recur."""

from starlette.responses import Response

from vibe_check import limits
from vibe_check.errors import InputError
from vibe_check.scope import Scope
from vibe_check.store.lessons import Lesson
from vibe_check.store.recurrences import Recurrences
from vibe_check.web.charts import daily_bars
from vibe_check.web.visit import PAGE_SIZE, NotFoundError, PageRequest

_MAX_MATCHES = 500
_MOST_FREQUENT = 4
_EDITABLE = ("mistake", "solution", "category")


def index(visit: PageRequest) -> Response:
    book, query = visit.mentor.lessons, visit.parameter("q").strip()
    limits.require_within("search", query, limits.MAX_NAME_CHARS)
    if query:
        # The order depends on the limit, so every page must ask with the same one.
        found = book.search(Scope(visit.project), query, _MAX_MATCHES)[visit.offset :]
    else:
        found = list(filter(None, map(book.get, visit.browser.lesson_ids(PAGE_SIZE + 1, visit.offset))))
    recurrences = Recurrences(visit.database)
    frequent = recurrences.most_frequent(_MOST_FREQUENT)
    return visit.render(
        "lessons.html",
        page=visit.paged(found),
        query=query,
        total=book.size(),
        candidates=len(book.candidates()),
        bars=daily_bars(recurrences.by_day()),
        frequent=[(lesson, frequent[lesson.id]) for lesson in map(book.get, frequent) if lesson],
    )


def show(visit: PageRequest) -> Response:
    lesson = _lesson(visit)
    texts = {name: getattr(lesson, name) for name in _EDITABLE}
    return visit.render("lesson.html", lesson=lesson, texts=texts)


def edit(visit: PageRequest) -> Response:
    lesson, texts = _lesson(visit), {name: visit.field(name) for name in _EDITABLE}
    try:
        visit.mentor.lessons.edit(lesson.id, **texts)
    except InputError as error:
        return visit.render("lesson.html", 400, lesson=lesson, texts=texts, error=str(error))
    return visit.done("Saved.", "/lesson", id=lesson.id)


def share(visit: PageRequest) -> Response:
    lesson = visit.mentor.lessons.set_global(_lesson(visit).id, not visit.parameter("undo"))
    notice = "counts in every project." if lesson.is_global else "belongs to its own project again."
    return visit.done(f"This lesson {notice}", "/lesson", id=lesson.id)


def delete(visit: PageRequest) -> Response:
    (lesson,) = visit.mentor.lessons.remove([_lesson(visit).id])
    return visit.done(f"Deleted: {lesson.mistake}", "/lessons")


def candidates(visit: PageRequest) -> Response:
    book = visit.mentor.lessons
    waiting = book.candidates()[::-1]
    page = visit.paged(waiting[visit.offset :])
    return visit.render("candidates.html", page=page, total=book.size(), candidates=len(waiting))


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
