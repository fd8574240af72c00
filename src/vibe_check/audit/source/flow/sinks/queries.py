"""Text that is sent to a database."""

import re
from collections.abc import Iterator

from vibe_check.audit.source.flow.sinks.table import Row, Sink
from vibe_check.audit.source.resolver.frames import Invocation
from vibe_check.audit.source.resolver.values import Text, Unknown, entries, outline

_STATEMENT = re.compile(
    r"(?:\s|\(|--[^\n]*+)*+(?:select\b.*\bfrom\b|with\b.*\bselect\b|pragma\b|desc(?:ribe)?\b|explain\b|match\s*\("
    r"|show\ (?:tables|columns|create|index)"
    r"|(?P<write>insert\s+(?:or\s+\w+\s+)?into|update\b.*\bset\b|delete\s+from|truncate\b"
    r"|(?:drop|alter|create)\s+(?:table|index|database|view|schema)\b(?!\s+if\s+not)))",
    re.IGNORECASE | re.DOTALL,
)
_RUNS_SEVERAL = re.compile(r"psycopg|^pg\b|postgres|duckdb|mssql|odbc|executescript|Npgsql|SqlCommand")


def sinks_of(call: Invocation, row: Row) -> Iterator[Sink]:
    for given in row.values(call):
        named = entries(given)
        query = next((named[key] for key in ("query", "sql", "text", "sqlText") if key in named), given)
        statement = _STATEMENT.match(outline(query)[:2000]) if isinstance(query, str | Text) else None
        if statement and statement["write"]:
            yield Sink("sql", query, f"runs SQL {statement['write'].split()[0].upper()}")
        elif statement or (not row.by_text and isinstance(query, Unknown | Text)):
            yield Sink("sql", query, runs_several=_RUNS_SEVERAL.search(call.path) is not None)
