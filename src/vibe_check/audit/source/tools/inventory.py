"""Turn the definitions that were met into the list of tools that clients would see."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, combinations
from typing import Any

from vibe_check.audit.findings import ToolRecord
from vibe_check.audit.source.resolver.values import (
    CONSTANTS,
    Closure,
    List,
    Place,
    Record,
    Type,
    Unknown,
    Value,
    entries,
    known_text,
)
from vibe_check.audit.source.syntax import CLASS_BASED, SourceFile
from vibe_check.audit.source.tools import annotated
from vibe_check.audit.source.tools.discovery import Discovery
from vibe_check.audit.source.tools.model import Definition, closure_in
from vibe_check.audit.source.tools.schemas import Schema, description_of, object_schema, read_schema
from vibe_check.audit.source.tools.shapes import from_fields, handler_of
from vibe_check.audit.source.tools.signatures import Signatures

_HINTS = ("readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint", "title")
_HINT_BY_SPELLING = {hint.lower(): hint for hint in _HINTS}


@dataclass(eq=False, slots=True)
class Tool:
    record: ToolRecord
    definition: Definition
    handler: Closure | None
    duplicate: Place | None = None
    """Another definition of the same name on the same server."""


@dataclass(slots=True)
class Inventory:
    tools: list[Tool] = field(default_factory=list)
    unnamed: list[Place] = field(default_factory=list)
    """Registrations whose names are only known at run time."""


def take_inventory(
    definitions: Sequence[Definition],
    decorated: Sequence[Definition],
    sources: Sequence[SourceFile],
    discovery: Discovery,
) -> Inventory:
    """The arguments are those of one project."""
    resolved = {found.site for found in definitions if isinstance(found.name, str)}
    loops = {found.route for found in definitions if isinstance(found.name, str)}
    # A default name counts unless it is a wrapper's, whose callers were seen to give their own.
    named = [
        found
        for found in definitions
        if isinstance(found.name, str)
        or (known_text(found.name) and (found.site not in resolved or found.route in loops))
    ]
    resolved |= {found.site for found in named}
    unnamed = [
        found.site or found.place for found in definitions if found.is_certain and found.site not in resolved
    ]
    if unnamed or not named:
        named += [found for found in decorated if isinstance(found.name, str)]
    _forget_shared_makers(named)
    by_name = defaultdict(list)
    for found in _without_spare_classes(_without_drafts(named, sources), sources):
        by_name[_served_name(found, discovery)].append(_with_later_fields(found))
    tools = [tool for name, group in by_name.items() for tool in _tools_named(name, group, discovery)]
    tools.sort(key=lambda tool: (tool.record.file, tool.record.line, tool.record.name))
    return Inventory(tools, list(dict.fromkeys(unnamed)))


def _forget_shared_makers(definitions: Sequence[Definition]) -> None:
    """The method of a class that makes several tools is the handler of none of them."""
    made = defaultdict(set)
    for found in definitions:
        made[found.maker and found.maker.node].add(known_text(found.name))
    for found in definitions:
        if found.maker and len(made[found.maker.node]) > 1:
            found.maker = None


def _without_drafts(definitions: Sequence[Definition], sources: Sequence[SourceFile]) -> list[Definition]:
    """An object that is never used, or is served under another name, is not a tool of its own."""
    names = {known_text(found.name) for found in definitions if found.is_certain}
    served = {description_of(found.description) for found in definitions if found.is_certain} - {None, ""}
    return [
        found
        for found in definitions
        if found.is_certain
        or known_text(found.name) in names
        or (description_of(found.description) not in served and not (names and _is_unused(found, sources)))
    ]


def _without_spare_classes(
    definitions: Sequence[Definition], sources: Sequence[SourceFile]
) -> list[Definition]:
    """Where most tool classes are made with `new`, one that no code names is not served."""
    classes = {found: found.class_name for found in definitions if found.class_name}
    if not classes:
        return list(definitions)
    pattern = re.compile(rb"(new )?\b(%s)\b" % "|".join(map(re.escape, classes.values())).encode())
    uses = [(bool(new), name.decode()) for source in sources for new, name in pattern.findall(source.data)]
    if 2 * len({name for is_made, name in uses if is_made}) <= len(classes):
        return list(definitions)
    counts = Counter(name for _, name in uses)
    return [found for found in definitions if found not in classes or counts[classes[found]] > 1]


def _is_unused(found: Definition, sources: Sequence[SourceFile]) -> bool:
    name = (found.variable or "").encode()
    return bool(name) and sum(source.data.count(name) for source in sources) == 1


def _with_later_fields(found: Definition) -> Definition:
    """Code may fill a tool in after making it: `tool.Description = ...`."""
    if not isinstance(found.source, Record):
        return found
    later = from_fields(found.source, found.place)
    return replace(
        found,
        description=found.description or later.description,
        schema=found.schema or later.schema,
        annotations=found.annotations or later.annotations,
    )


def _served_name(definition: Definition, discovery: Discovery) -> str:
    name, server, seen = known_text(definition.name) or "", definition.server, set()
    while server is not None and id(server) in discovery.wiring.mounts and id(server) not in seen:
        seen.add(id(server))
        server, prefix = discovery.wiring.mounts[id(server)]
        name = f"{prefix}_{name}" if prefix else name
    return name


def _tools_named(name: str, group: list[Definition], discovery: Discovery) -> Iterator[Tool]:
    group.sort(key=_how_much_is_known, reverse=True)
    # The same name is two tools only where it is plainly served by two servers.
    apart = {
        (found.place.file.data, found.place.line): found
        for found in reversed(group)
        if _is_made_server(found.server)
    }
    is_apart = len({id(found.server) for found in apart.values()}) == len(apart) > 1
    for found in apart.values() if is_apart else group[:1]:
        handlers = (closure_in(each.handler) for each in ([found] if is_apart else group))
        own = (handler_of(each.maker, discovery) for each in group if each.maker)
        handler = next(filter(None, chain(handlers, own)), None)
        record = ToolRecord(
            name,
            description_of(found.description),
            _schema(found, handler, Signatures(discovery)),
            annotations=_annotations(found.annotations),
            file=found.place.file.path,
            line=found.place.line,
        )
        yield Tool(record, found, handler, None if is_apart else _duplicate(found, group))


def _is_made_server(server: Value) -> bool:
    return isinstance(server, Unknown) and server.args is not None and not server.path.startswith("?")


def _how_much_is_known(found: Definition) -> tuple[bool, ...]:
    parts = (found.description, found.schema, found.annotations)
    return (found.is_certain, *(not isinstance(part, Unknown) or part.args is not None for part in parts))


def _duplicate(kept: Definition, group: Sequence[Definition]) -> Place | None:
    registered = {(id(found.server), found.place): found for found in group if found.server is not None}
    for first, second in combinations(list(registered.values())[:50], 2):
        is_same_server = first.server is second.server or (
            isinstance(first.server, str)
            and first.server == second.server
            and first.place.file is second.place.file
        )
        # A list that is looped over has often been filtered, by a setting that picks one of the two.
        is_conditional = first.branches or second.branches or first.route == second.route
        if is_same_server and not is_conditional and first.root is second.root:
            return second.place if first.place == kept.place else first.place
    return None


def _schema(found: Definition, handler: Closure | None, signatures: Signatures) -> Schema | None:
    given = found.schema
    if (
        isinstance(given, Unknown)
        and given.name in ("model_json_schema", "schema")
        and isinstance(given.base, Type)
    ):
        given = given.base
    if isinstance(given, Type):
        return signatures.of_type(given)
    if found.style == "signature" and handler and handler.place.file.language in CLASS_BASED:
        return annotated.schema_of(handler, signatures.lookup)
    if found.style == "signature":
        hidden = found.hidden.items if isinstance(found.hidden, List) else ()
        return (
            signatures.of_function(handler, hidden)
            if handler and handler.place.file.language == "python"
            else None
        )
    if found.place.file.language in ("go", "rust") and (given is None or isinstance(given, Unknown)):
        return signatures.of_argument_type(handler) if handler else None
    return object_schema({}, [], True) if given is None else read_schema(given)


def _annotations(value: Value) -> dict[str, Any] | None:
    if value is None:
        return {}
    is_call = isinstance(value, Unknown) and value.name == "ToolAnnotations" and "**" not in value.keywords
    if not is_call and not isinstance(value, Record):
        return None
    spelled = {
        _HINT_BY_SPELLING.get(key.replace("_", "").lower()): item for key, item in entries(value).items()
    }
    found = {key: item if isinstance(item, CONSTANTS) else None for key, item in spelled.items() if key}
    return (
        found
        if is_call or (isinstance(value, Record) and value.is_complete) or "readOnlyHint" in found
        else None
    )
