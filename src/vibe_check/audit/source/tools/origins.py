"""A loop or a framework registers many tools at one line. Each is shown where it was written."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from vibe_check.audit.source.resolver.values import Place, Unknown, Value, known_text
from vibe_check.audit.source.syntax import SourceFile
from vibe_check.audit.source.tools.inventory import Tool
from vibe_check.audit.source.tools.model import Definition, closure_in


def at_origins(definitions: Sequence[Definition], entries: Mapping[str, Definition]) -> list[Definition]:
    names_at: dict[Place, set[str | None]] = defaultdict(set)
    for found in definitions:
        names_at[found.place].add(known_text(found.name))
    written = dict(entries) | {
        known_text(found.name) or "": found
        for found in definitions
        if not found.is_certain and len(names_at[found.place]) == 1
    }
    return [
        _completed(found, origin)
        if len(names_at[found.place]) > 1
        and (origin := isinstance(found.name, str) and written.get(found.name))
        else found
        for found in definitions
    ]


def _completed(found: Definition, origin: Definition) -> Definition:
    def better(registered: Value, written: Value) -> Value:
        return (
            written or registered
            if isinstance(registered, Unknown) and not registered.path.startswith("zod")
            else registered
        )

    return replace(
        found,
        place=origin.place,
        description=better(found.description, origin.description),
        schema=better(found.schema, origin.schema),
        annotations=better(found.annotations, origin.annotations),
        handler=found.handler or closure_in(origin.handler),
    )


def show_where_named(tools: Sequence[Tool], sources: Sequence[SourceFile]) -> None:
    """A tool that still shares its line is shown where its name is written, if that is one place."""
    sharing = Counter(tool.definition.place for tool in tools)
    crowded = [tool for tool in tools if sharing[tool.definition.place] > 1]
    if not crowded:
        return
    names = b"|".join(re.escape(tool.record.name.encode()) for tool in crowded)
    quoted = re.compile(rb"""["'`](%s)["'`]""" % names)
    written = defaultdict(list)
    for source in sources:
        for match in quoted.finditer(source.data):
            written[match[1].decode()].append((source, match.start()))
    for tool in crowded:
        if len(written[tool.record.name]) == 1:
            ((source, start),) = written[tool.record.name]
            tool.record = replace(tool.record, file=source.path, line=source.data.count(b"\n", 0, start) + 1)
