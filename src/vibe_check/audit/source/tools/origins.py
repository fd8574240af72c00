"""A loop or a framework registers many tools at one line. Each is shown where it was written."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from vibe_check.audit.source.resolver.values import Place, Unknown, Value, known_text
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
