"""Full-text search over lessons, the one kind of query that differs by engine."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from vibe_check.store.engine import Dialect

VISIBLE = "member IN (:member, :published, :cached)"
_PREFERENCE = "(2 - 1.0 / count) * CASE WHEN project = :project OR is_global = 1 THEN 1.5 ELSE 1 END"
# CROSS JOIN makes SQLite begin with the index of terms.
_FTS5_MATCHES = f"""FROM lesson_search CROSS JOIN lessons ON id = lesson_search.rowid
    WHERE lesson_search MATCH :query AND {VISIBLE}"""
_VECTOR = "array_to_tsvector(string_to_array(terms, ' '))"
_GIN_MATCHES = f"FROM lessons WHERE {_VECTOR} @@ :query::tsquery AND {VISIBLE}"


@dataclass(frozen=True, slots=True)
class Search:
    best_ids: str
    newest_ids: str
    quote: str
    both: str
    either: str
    on_insert: str | None = None
    on_delete: str | None = None

    def query(self, alternatives: Iterable[Sequence[str]]) -> str:
        """Matches a lesson that has all the terms of any one alternative. A term holds no quote."""
        groups = (self.both.join(f"{self.quote}{term}{self.quote}" for term in each) for each in alternatives)
        return self.either.join(f"({group})" for group in groups)


SEARCHES: dict[Dialect, Search] = {
    "sqlite": Search(
        best_ids=f"SELECT id {_FTS5_MATCHES} ORDER BY rank * {_PREFERENCE} LIMIT :limit",
        newest_ids=f"SELECT id {_FTS5_MATCHES} ORDER BY lesson_search.rowid DESC LIMIT :limit",
        quote='"',
        both=" AND ",
        either=" OR ",
        on_insert="INSERT INTO lesson_search (rowid, terms) VALUES (?, ?)",
        on_delete="INSERT INTO lesson_search (lesson_search, rowid, terms) VALUES ('delete', ?, ?)",
    ),
    "postgres": Search(
        best_ids=f"""SELECT id {_GIN_MATCHES}
            ORDER BY ts_rank({_VECTOR}, :query::tsquery, 1) * {_PREFERENCE} DESC, id LIMIT :limit""",
        newest_ids=f"SELECT id {_GIN_MATCHES} ORDER BY id DESC LIMIT :limit",
        quote="'",
        both=" & ",
        either=" | ",
    ),
}


def like_pattern(text: str) -> str:
    """Matches whatever has `text` in it, given `ESCAPE '!'`."""
    return "%" + re.sub("[!%_]", r"!\g<0>", text) + "%"
