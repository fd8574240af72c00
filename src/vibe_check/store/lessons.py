"""Lesson rows and their search index."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations
from typing import Any

from vibe_check.store.database import CACHED, OPERATOR, PUBLISHED, Database, Row
from vibe_check.store.lesson_search import SEARCHES, VISIBLE, like_pattern
from vibe_check.store.projects import IN_PROJECT, project_keys

_CANDIDATES = 10
_WHOLE_TEXT = "lower(mistake || ' ' || solution || ' ' || category || ' ' || project || ' ' || terms)"


@dataclass(frozen=True, slots=True)
class Lesson:
    type: str
    category: str
    mistake: str
    solution: str = ""
    project: str = ""
    is_global: bool = False
    count: int = 1
    created_at: float = 0
    last_seen_at: float = 0
    earlier_solutions: tuple[str, ...] = ()
    evidence: tuple[str, ...] = ()
    """What was seen, for a lesson that was learned without being asked."""
    followed: int = 0
    ignored: int = 0
    """With `followed`: what agents did after a note about it."""
    fingerprint: str = ""
    """Equal for two wordings of one mistake."""
    terms: tuple[str, ...] = ()
    id: int = 0
    """0 until it is stored."""
    member: str = OPERATOR
    author: str = ""
    """Who published it, for a lesson of the team's."""
    logged_as: str = ""
    """Its first fingerprint, if the user has reworded it."""

    @property
    def is_teams(self) -> bool:
        return self.member in (PUBLISHED, CACHED)


@dataclass(frozen=True, slots=True)
class CategoryTally:
    name: str
    count: int
    latest: Lesson


class LessonTable:
    """The member's own lessons. Searches also find the team's, if it is `with_teams`."""

    def __init__(self, database: Database, *, with_teams: bool = True) -> None:
        self._database = database
        self._search = SEARCHES[database.dialect]
        member = database.member
        self._members = {
            "member": member,
            "published": PUBLISHED if with_teams else member,
            "cached": CACHED if with_teams and member == OPERATOR else member,
        }

    def save(self, lesson: Lesson) -> Lesson:
        """Insert it, or replace the lesson that has its id."""
        row = {name: getattr(lesson, name) for name in Lesson.__dataclass_fields__} | {
            "member": self._database.member,
            "earlier_solutions": json.dumps(lesson.earlier_solutions),
            "evidence": json.dumps(lesson.evidence),
            "terms": " ".join(lesson.terms),
        }
        with self._database.transaction():
            if lesson.id:
                self.remove(lesson.id)
            saved = replace(lesson, id=self._database.insert("lessons", row), member=self._database.member)
            self._index(saved, +1)
        return saved

    def remove(self, lesson_id: int) -> Lesson | None:
        with self._database.transaction():
            sql = "DELETE FROM lessons WHERE member = :member AND id = :id RETURNING *"
            removed = self._select(sql, id=lesson_id)
            for lesson in removed:
                self._index(lesson, -1)
        return removed[0] if removed else None

    def record_outcome(self, lesson_id: int, *, followed: bool) -> None:
        self._database.execute(
            "UPDATE lessons SET followed = followed + ?, ignored = ignored + ? WHERE member = ? AND id = ?",
            (followed, not followed, self._database.member, lesson_id),
        )

    def get(self, lesson_id: int) -> Lesson | None:
        sql = "SELECT * FROM lessons WHERE member = :member AND id = :id"
        return next(iter(self._select(sql, id=lesson_id)), None) if 0 < lesson_id < 2**63 else None

    def all(self) -> list[Lesson]:
        return self._select("SELECT * FROM lessons WHERE member = :member ORDER BY id")

    def size(self) -> int:
        return int(self._query("SELECT count(*) FROM lessons WHERE member = :member")[0][0])

    def with_fingerprint(self, fingerprint: str) -> list[Lesson]:
        sql = """SELECT * FROM lessons WHERE member = :member AND fingerprint = :fingerprint
            UNION SELECT * FROM lessons WHERE member = :member AND logged_as = :fingerprint ORDER BY id"""
        return self._select(sql, fingerprint=fingerprint)

    def projects_with_global(self) -> list[str]:
        sql = "SELECT DISTINCT project FROM lessons WHERE member = :member AND is_global = 1"
        return [row["project"] for row in self._query(sql)]

    def size_with_teams(self) -> int:
        return int(self._query(f"SELECT count(*) FROM lessons WHERE {VISIBLE}")[0][0])  # noqa: S608

    def newest(self, limit: int, offset: int = 0, containing: Sequence[str] = ()) -> list[Lesson]:
        """With the team's, the latest seen first. Each lower-case text of `containing` must be in it."""
        patterns = {f"part{number}": like_pattern(text) for number, text in enumerate(containing)}
        matches = "".join(f" AND {_WHOLE_TEXT} LIKE :{name} ESCAPE '!'" for name in patterns)
        sql = f"""SELECT * FROM lessons WHERE {VISIBLE}{matches}
            ORDER BY last_seen_at DESC, id DESC LIMIT :limit OFFSET :offset"""  # noqa: S608 - our own constants
        return self._select(sql, limit=limit, offset=offset, **patterns)

    def with_evidence_in(self, category: str) -> list[Lesson]:
        """Of every project, the latest seen first."""
        sql = """SELECT * FROM lessons WHERE member = :member AND category = :category AND evidence != '[]'
            ORDER BY last_seen_at DESC"""
        return self._select(sql, category=category)

    def in_category(self, project: str, category: str, limit: int) -> list[Lesson]:
        """The latest seen first."""
        sql = f"""SELECT * FROM lessons WHERE member = :member AND {IN_PROJECT} AND category = :category
            ORDER BY last_seen_at DESC LIMIT :limit"""  # noqa: S608 - our own constant
        return self._select(sql, keys=project_keys(project), category=category, limit=limit)

    def term_counts(self, terms: Collection[str]) -> dict[str, int]:
        """How many lessons hold each term. Terms that none holds are left out."""
        rows = self._query(
            "SELECT term, member, lessons FROM json_each(:terms) JOIN lesson_terms ON term = value",
            terms=json.dumps(list(terms)),
        )
        # Not in the query, where SQLite would look every term up once for each member.
        visible = set(self._members.values())
        counts: dict[str, int] = {}
        for term, member, lessons in rows:
            if lessons and member in visible:
                counts[term] = counts.get(term, 0) + lessons
        return counts

    def best_with_any(self, terms: Sequence[str], project: str, limit: int = _CANDIDATES) -> list[Lesson]:
        """Costs time for every lesson that holds one of the terms."""
        query = self._search.query([term] for term in terms)
        return self._found(self._search.best_ids, query=query, project=project, limit=limit)

    def newest_with_most(self, terms: Sequence[str]) -> list[Lesson]:
        """Lessons that lack at most one of the terms. Stops early, so it suits terms that are everywhere."""
        query = self._search.query(combinations(terms, max(len(terms) - 1, min(len(terms), 2))))
        return self._found(self._search.newest_ids, query=query, limit=_CANDIDATES // 2)

    def tally(self, project: str, category: str) -> int:
        """Tallies cover the project's lessons and those that have no project."""
        rows = self._query(
            """SELECT coalesce(sum(count), 0) FROM lesson_tallies
            WHERE member = :member AND project IN (:project, '') AND category = :category""",
            project=project,
            category=category,
        )
        return int(rows[0][0])

    def top_categories(self, project: str, limit: int) -> list[CategoryTally]:
        with self._database.transaction():
            rows = self._query(
                """SELECT category, sum(count) AS total FROM lesson_tallies
                WHERE member = :member AND project IN (:project, '')
                GROUP BY category HAVING sum(count) > 0 ORDER BY total DESC, category LIMIT :limit""",
                project=project,
                limit=limit,
            )
            return [CategoryTally(name, total, self._latest(project, name)) for name, total in rows]

    def _latest(self, project: str, category: str) -> Lesson:
        sql = """SELECT * FROM lessons WHERE member = :member AND project = :project AND category = :category
            ORDER BY last_seen_at DESC LIMIT 1"""
        newest = [self._select(sql, project=name, category=category) for name in {project, ""}]
        return max(chain(*newest), key=lambda lesson: lesson.last_seen_at)

    def _index(self, lesson: Lesson, sign: int) -> None:
        if sql := self._search.on_insert if sign > 0 else self._search.on_delete:
            self._database.execute(sql, (lesson.id, " ".join(lesson.terms)))
        self._database.execute(
            """INSERT INTO lesson_terms SELECT value, ?, ? FROM json_each(?) WHERE true
            ON CONFLICT (term, member) DO UPDATE SET lessons = lesson_terms.lessons + excluded.lessons""",
            (lesson.member, sign, json.dumps(lesson.terms)),
        )
        self._database.execute(
            """INSERT INTO lesson_tallies VALUES (?, ?, ?, ?) ON CONFLICT (member, project, category)
            DO UPDATE SET count = lesson_tallies.count + excluded.count""",
            (lesson.member, lesson.project, lesson.category, sign * lesson.count),
        )

    def _found(self, ids: str, **values: Any) -> list[Lesson]:
        sql = f"SELECT * FROM lessons WHERE id IN ({ids}) ORDER BY id"  # noqa: S608 - our own constants
        return self._select(sql, **values)

    def _select(self, sql: str, **values: Any) -> list[Lesson]:
        return [_lesson(row) for row in self._query(sql, **values)]

    def _query(self, sql: str, **values: Any) -> list[Row]:
        return self._database.query(sql, self._members | values)


def _lesson(row: Row) -> Lesson:
    fields = dict(zip(row.keys(), row, strict=True))
    fields["is_global"] = bool(fields["is_global"])
    for name in ("earlier_solutions", "evidence"):
        fields[name] = () if fields[name] == "[]" else tuple(json.loads(fields[name]))
    fields["terms"] = tuple(fields["terms"].split())
    return Lesson(**fields)
