"""Calls at which a value becomes a command, code, a query, a path or an address."""

import re
from collections.abc import Iterator

from vibe_check.audit.source.flow.sinks import commands, queries, requests
from vibe_check.audit.source.flow.sinks.table import Kind, Row, Sink, row_for
from vibe_check.audit.source.resolver.frames import Invocation
from vibe_check.audit.source.resolver.values import Text, Unknown, Value

__all__ = ["Kind", "Sink", "commands", "queries", "row_for", "sinks_of"]


def sinks_of(call: Invocation, row: Row) -> Iterator[Sink]:
    match row.kind:
        case "spawn":
            yield from commands.sinks_of(call, row)
        case "url":
            yield from requests.sinks_of(call, row)
        case "sql":
            yield from queries.sinks_of(call, row)
        case "path":
            for value in row.values(call):
                if value is not call.receiver or _may_be_path(value):
                    yield Sink("path", value, _file_change(call, row))
        case "shell" | "eval" | "deserialise":
            loader = call.argument(1, "Loader")
            if not (isinstance(loader, Unknown) and re.search("(?:Safe|Base|Full)Loader", loader.name)):
                yield from (Sink(row.kind, value) for value in row.values(call))


def _may_be_path(value: Value) -> bool:
    return isinstance(value, str | Text) or (isinstance(value, Unknown) and value.origin is not None)


def _file_change(call: Invocation, row: Row) -> str | None:
    mode = None if row.mode is None else call.argument(row.mode, "mode")
    return "writes a file" if isinstance(mode, str) and not set("wax").isdisjoint(mode) else row.changes
