"""Lesson rows and their search index."""

import json
import sqlite3
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

from vibe_check.store.database import Database

_CANDIDATES = 16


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


@dataclass(frozen=True, slots=True)
class CategoryTally:
    name: str
    count: int
    latest: Lesson


class LessonTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, lesson: Lesson) -> Lesson:
        """Insert it, or replace the lesson that has its id."""
        row = {name: getattr(lesson, name) for name in Lesson.__dataclass_fields__} | {
            "id": lesson.id or None,
            "earlier_solutions": json.dumps(lesson.earlier_solutions),
            "evidence": json.dumps(lesson.evidence),
            "terms": " ".join(lesson.terms),
        }
        with self._database.transaction():
            if lesson.id:
                self.remove(lesson.id)
            inserted = self._database.query(
                """INSERT INTO lessons (id, project, is_global, type, category, mistake, solution,
                    earlier_solutions, count, created_at, last_seen_at, fingerprint, terms,
                    evidence, followed, ignored)
                VALUES (:id, :project, :is_global, :type, :category, :mistake, :solution,
                    :earlier_solutions, :count, :created_at, :last_seen_at, :fingerprint, :terms,
                    :evidence, :followed, :ignored)
                RETURNING id""",
                row,
            )
            saved = replace(lesson, id=inserted[0]["id"])
            self._database.execute(
                "INSERT INTO lesson_search (rowid, terms) VALUES (?, ?)", (saved.id, row["terms"])
            )
            self._count(saved, +1)
        return saved

    def remove(self, lesson_id: int) -> Lesson | None:
        with self._database.transaction():
            removed = self._select("DELETE FROM lessons WHERE id = ? RETURNING *", lesson_id)
            for lesson in removed:
                self._database.execute(
                    "INSERT INTO lesson_search (lesson_search, rowid, terms) VALUES ('delete', ?, ?)",
                    (lesson.id, " ".join(lesson.terms)),
                )
                self._count(lesson, -1)
        return removed[0] if removed else None

    def record_outcome(self, lesson_id: int, *, followed: bool) -> None:
        self._database.execute(
            "UPDATE lessons SET followed = followed + ?, ignored = ignored + ? WHERE id = ?",
            (followed, not followed, lesson_id),
        )

    def get(self, lesson_id: int) -> Lesson | None:
        return next(iter(self._select("SELECT * FROM lessons WHERE id = ?", lesson_id)), None)

    def all(self) -> list[Lesson]:
        return self._select("SELECT * FROM lessons ORDER BY id")

    def size(self) -> int:
        return int(self._database.query("SELECT count(*) FROM lessons")[0][0])

    def with_fingerprint(self, fingerprint: str) -> list[Lesson]:
        return self._select("SELECT * FROM lessons WHERE fingerprint = ?", fingerprint)

    def term_counts(self, terms: Collection[str]) -> dict[str, int]:
        """How many lessons hold each term. Terms that none holds are left out."""
        rows = self._database.query(
            "SELECT term, lessons FROM json_each(?) JOIN lesson_terms ON term = value WHERE lessons > 0",
            (json.dumps(list(terms)),),
        )
        return {term: lessons for term, lessons in rows}  # noqa: C416 - a Row is no tuple to mypy

    def best_with_any(self, terms: Sequence[str], project: str, limit: int = _CANDIDATES) -> list[Lesson]:
        """Costs time for every lesson that holds one of the terms."""
        return self._select(
            """SELECT * FROM lessons WHERE id IN (
                SELECT id FROM lesson_search JOIN lessons ON id = lesson_search.rowid
                WHERE lesson_search MATCH ?
                ORDER BY rank * (2 - 1.0 / count) * iif(project = ? OR is_global, 1.5, 1) LIMIT ?)""",
            " OR ".join(f'"{term}"' for term in terms),
            project,
            limit,
        )

    def newest_with_most(self, terms: Sequence[str]) -> list[Lesson]:
        """Lessons that lack at most one of the terms. Stops early, so it suits terms that are everywhere."""
        groups = combinations([f'"{term}"' for term in terms], max(len(terms) - 1, min(len(terms), 2)))
        return self._select(
            """SELECT * FROM lessons WHERE id IN (
                SELECT rowid FROM lesson_search WHERE lesson_search MATCH ? ORDER BY rowid DESC LIMIT ?)""",
            " OR ".join(f"({' AND '.join(group)})" for group in groups),
            _CANDIDATES // 2,
        )

    def tally(self, project: str, category: str) -> int:
        """Tallies cover the project's lessons and those that have no project."""
        rows = self._database.query(
            "SELECT total(count) FROM lesson_tallies WHERE project IN (?, '') AND category = ?",
            (project, category),
        )
        return int(rows[0][0])

    def top_categories(self, project: str, limit: int) -> list[CategoryTally]:
        with self._database.transaction():
            rows = self._database.query(
                """SELECT category, sum(count) AS total FROM lesson_tallies WHERE project IN (?, '')
                GROUP BY category HAVING total > 0 ORDER BY total DESC, category LIMIT ?""",
                (project, limit),
            )
            return [CategoryTally(name, total, self._latest(project, name)) for name, total in rows]

    def _latest(self, project: str, category: str) -> Lesson:
        sql = "SELECT * FROM lessons WHERE project = ? AND category = ? ORDER BY last_seen_at DESC LIMIT 1"
        newest = [lesson for owner in {project, ""} for lesson in self._select(sql, owner, category)]
        return max(newest, key=lambda lesson: lesson.last_seen_at)

    def _count(self, lesson: Lesson, sign: int) -> None:
        self._database.execute(
            """INSERT INTO lesson_terms SELECT value, :sign FROM json_each(:terms) WHERE true
            ON CONFLICT DO UPDATE SET lessons = lessons + :sign""",
            {"sign": sign, "terms": json.dumps(lesson.terms)},
        )
        self._database.execute(
            """INSERT INTO lesson_tallies VALUES (?, ?, ?)
            ON CONFLICT DO UPDATE SET count = count + excluded.count""",
            (lesson.project, lesson.category, sign * lesson.count),
        )

    def _select(self, sql: str, *parameters: Any) -> list[Lesson]:
        return [_lesson(row) for row in self._database.query(sql, parameters)]


def _lesson(row: sqlite3.Row) -> Lesson:
    fields = dict(zip(row.keys(), row, strict=True))
    fields["is_global"] = bool(row["is_global"])
    fields["earlier_solutions"] = tuple(json.loads(row["earlier_solutions"]))
    fields["evidence"] = () if row["evidence"] == "[]" else tuple(json.loads(row["evidence"]))
    fields["terms"] = tuple(row["terms"].split())
    return Lesson(**fields)
