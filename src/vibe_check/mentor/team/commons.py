"""A team's rules and published lessons, as they are kept on its server."""

from vibe_check.errors import InputError, NotAllowedError
from vibe_check.limits import MAX_LESSON_CHARS, MAX_NAME_CHARS, require_within
from vibe_check.mentor.lessons.book import LessonBook
from vibe_check.mentor.rules.constitution import Constitution, Rule
from vibe_check.scope import Scope
from vibe_check.store.database import OPERATOR, PUBLISHED, Database
from vibe_check.store.lessons import Lesson, LessonTable
from vibe_check.store.tokens import OPERATOR_NAME


class Commons:
    """Acts for the member whose view of the store it is given."""

    def __init__(self, database: Database, *, is_admin: bool) -> None:
        self.name = database.member or OPERATOR_NAME
        self.is_admin = is_admin
        self._own = LessonTable(database)
        self._published = database.seen_by(PUBLISHED)
        self._constitution = Constitution(database.seen_by(OPERATOR), read_project_files=False)

    def rules(self) -> list[Rule]:
        """The operator's rules for every project."""
        return [rule for rule in self._constitution.overview("") if rule.scope == "user"]

    def add_rules(self, texts: list[str]) -> list[Rule]:
        self._require_admin()
        return self._constitution.add(Scope(), texts, "user")

    def remove_rule(self, rule_id: int) -> Rule:
        self._require_admin()
        if all(rule.id != str(rule_id) for rule in self.rules()):
            raise InputError(f"no team rule has the id {rule_id}; see `vibe-check team rules`")
        return self._constitution.remove(str(rule_id))

    def lessons(self) -> list[Lesson]:
        return LessonTable(self._published).all()

    def private_lessons(self) -> list[Lesson]:
        return self._own.all()

    def private_lesson(self, lesson_id: int) -> Lesson:
        if lesson := self._own.get(lesson_id):
            return lesson
        raise InputError(
            f"you have no lesson {lesson_id} on the server; see `vibe-check team lessons --mine`"
        )

    def publish(self, lesson: Lesson) -> Lesson:
        """A copy, so that what is later learned in private stays so."""
        require_within("mistake", lesson.mistake, MAX_LESSON_CHARS)
        require_within("solution", lesson.solution, MAX_LESSON_CHARS)
        require_within("category", lesson.category, MAX_NAME_CHARS)
        return LessonBook(self._published).adopt(_for_the_team(lesson, self.name))

    def withdraw(self, lesson_id: int) -> Lesson:
        table = LessonTable(self._published)
        with self._published.transaction():
            lesson = table.get(lesson_id)
            if lesson is None:
                raise InputError(f"no team lesson has the id {lesson_id}; see `vibe-check team lessons`")
            if lesson.author != self.name and not self.is_admin:
                raise NotAllowedError(f"only {lesson.author}, or an admin, can withdraw lesson {lesson_id}")
            table.remove(lesson_id)
        return lesson

    def _require_admin(self) -> None:
        if not self.is_admin:
            raise NotAllowedError(f"only an admin can change team rules, and {self.name} is not one")


def _for_the_team(lesson: Lesson, author: str) -> Lesson:
    """Without its project, evidence and earlier solutions, which tell of its author's own work."""
    return Lesson(
        lesson.type,
        lesson.category,
        lesson.mistake,
        lesson.solution,
        is_global=True,
        count=lesson.count,
        author=author,
    )
