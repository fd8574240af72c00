"""Text that is sent to a database."""

import re
from collections.abc import Iterator

from vibe_check.audit.source.flow.sinks.table import Row, Sink
from vibe_check.audit.source.resolver.frames import Invocation
from vibe_check.audit.source.resolver.values import Text, Unknown, Value, entries, is_tainted, outline

_STATEMENT = re.compile(
    r"(?:\s|\(|--[^\n]*+)*+(?:select\b.*\bfrom\b|with\b.*\bselect\b|pragma\b|desc(?:ribe)?\b|explain\b|match\s*\("
    r"|show\ (?:tables|columns|create|index)"
    r"|(?P<write>insert\s+(?:or\s+\w+\s+)?into|update\b.*\bset\b|delete\s+from|truncate\b"
    r"|(?:drop|alter|create)\s+(?:table|index|database|view|schema)\b(?!\s+if\s+not)))",
    re.IGNORECASE | re.DOTALL,
)
# Where no driver vouches for it, "Describe …" or "Select a tool from …" may as well be a prompt.
_QUERY = re.compile(
    r"[\s(]*+(?:(?:SELECT|WITH)\s.*\bFROM\s|INSERT INTO\s|UPDATE\s.*\bSET\s|DELETE FROM\s|DESCRIBE\s|DROP\s)",
    re.DOTALL,
)
_SENDS = re.compile(r"_?(?:(?:run|exec|execute|query|send|start|submit)(?:[_A-Z]|$)|post$|fetch$)", re.ASCII)
_SERIALISES = frozenset({"dumps", "stringify"})
_BODY_DEPTH = 3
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


def spliced_and_sent(call: Invocation) -> list[Sink]:
    """Statements with an argument in them, on their way to a database whose driver is not in the tables."""
    if not _SENDS.match(call.name[:1].lower() + call.name[1:]):
        return []
    given = (*call.args, *call.keywords.values())
    return [Sink("sql", text) for value in given for text in _statements_in(value, _BODY_DEPTH)]


def _statements_in(value: Value, depth: int) -> Iterator[Text]:
    if isinstance(value, Text):
        if is_tainted(value) and _QUERY.match(outline(value)[:2000]):
            yield value
    elif depth:
        held = list(entries(value).values())
        if isinstance(value, Unknown) and value.name in _SERIALISES:
            held += value.args or ()
        for inner in held:
            yield from _statements_in(inner, depth - 1)
