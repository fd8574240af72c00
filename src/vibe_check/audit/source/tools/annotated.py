"""Java and C# methods that are tools by an annotation: the SDK's, Spring AI's, Quarkus's or the project's."""

import re
from collections.abc import Mapping, Sequence

from vibe_check.audit.source.resolver.frames import Frame, Invocation
from vibe_check.audit.source.resolver.lookup import Lookup
from vibe_check.audit.source.resolver.values import (
    CONSTANTS,
    UNKNOWN,
    Closure,
    Record,
    Scope,
    Type,
    Unknown,
    Value,
    entries,
)
from vibe_check.audit.source.syntax import nodes as n
from vibe_check.audit.source.tools.model import Definition, closure_in
from vibe_check.audit.source.tools.schemas import Schema, description_of, object_schema

_TOOL_NOTE = re.compile(r"(?:(?:Mcp|MCP)\w*)?Tool")
_SERVES_BY_IMPORT = re.compile(
    rb"import (?:io\.(?:quarkiverse|micronaut)|org\.spring(?:aicommunity|framework\.ai))\.mcp"
    rb"|import org\.mcp_?java"
)
_OTHER_FRAMEWORK = re.compile(rb"import (?:dev\.langchain4j|io\.agentscope|com\.embabel)[\w.]*\.(?:Tool|\*);")
_SPRING = b"org.springframework.ai.tool"
_CSHARP_HINTS = ("ReadOnly", "Destructive", "Idempotent", "OpenWorld")
_WORD_START = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_TYPES = {
    "string": re.compile(r"[sS]tring|char|Uri"),
    "integer": re.compile(r"u?(?:int|long|short)|byte|Integer|Long|Short|BigInteger"),
    "number": re.compile(r"[dD]ouble|[fF]loat|decimal|BigDecimal"),
    "boolean": re.compile(r"bool|[bB]oolean"),
    "array": re.compile(r"I?(?:ReadOnly)?(?:List|Set|Collection|Enumerable)|HashSet"),
    "object": re.compile(r"I?(?:ReadOnly)?Dictionary|(?:Hash)?Map|JsonObject"),
}
_FORMATTED = re.compile(r"Guid|UUID|(?:Local|Offset|Zoned)?Date(?:Time)?(?:Offset|Only)?|TimeSpan|Instant")
_ANY_JSON = frozenset({"object", "Object", "JsonElement", "JsonNode"})
_PARAMETER_NOTES = ("Description", "McpToolParam", "ToolParam", "ToolArg")


def notes_on(decorators: Sequence[n.Node], method: Closure, lookup: Lookup) -> dict[str, Mapping[str, Value]]:
    """The arguments of each annotation, by its name. A first one without a name is `value`."""
    frame = Frame(Scope(method.scope.module, method.scope, {"this": method.owner}))
    notes = (lookup.evaluate(node, frame) for node in decorators)
    return {
        note.name.lstrip("@"): {**dict(zip(["value"], note.args or (), strict=False)), **note.keywords}
        for note in notes
        if isinstance(note, Unknown)
    }


def read_method(method: Closure, lookup: Lookup) -> Definition | None:
    if not method.function.decorators:
        return None
    notes, data = notes_on(method.function.decorators, method, lookup), method.place.file.data
    if "McpServerTool" in notes:
        return _of_csharp(
            method, notes["McpServerTool"], notes.get("Description", {}).get("value") or method.function.doc
        )
    given = next((given for name, given in notes.items() if _TOOL_NOTE.fullmatch(name)), None)
    if given is None or ("Tool" in notes and _OTHER_FRAMEWORK.search(data)):
        return None
    given = {key.lower(): value for key, value in given.items()}
    is_spring = "Tool" in notes and _SPRING in data
    is_certain = is_spring or _SERVES_BY_IMPORT.search(data) is not None
    first = given.get("value")
    is_name = not is_certain and isinstance(first, str) and " " not in first
    name = given.get("name") or (first if is_name else method.function.name)
    description = given.get("description") or (None if is_name else first)
    found = Definition(
        name, method.place, description, handler=method, server=method.owner, style="signature"
    )
    found.may_be_local, found.is_certain = is_spring, is_certain
    # Spring AI's `@Tool` has no way to give hints, and a home-made annotation may have any.
    found.annotations = (
        Record(dict(entries(given.get("annotations")))) if is_certain and not is_spring else UNKNOWN
    )
    found.description = description if is_certain else description or UNKNOWN
    return found


def read_created(call: Invocation, lookup: Lookup) -> Definition | None:
    """`McpServerTool.Create(delegate, options)`."""
    if call.path != "McpServerTool.Create":
        return None
    options = call.argument(len(call.args) - 1 if call.args[1:] else -1, "options", default=Record({}))
    method, given = closure_in(call.argument(0)), entries(options)
    if method is None:
        return Definition(
            given.get("Name", UNKNOWN), call.place, given.get("Description", UNKNOWN), UNKNOWN, UNKNOWN
        )
    notes = notes_on(method.function.decorators, method, lookup)
    description = given.get("Description") or notes.get("Description", {}).get("value")
    found = _of_csharp(method, {**notes.get("McpServerTool", {}), **given}, description)
    found.server = None
    return found


def snake_case(name: str) -> str:
    return _WORD_START.sub("_", name).strip("_").lower()


def _of_csharp(method: Closure, given: Mapping[str, Value], description: Value) -> Definition:
    written = method.function.name
    written = (written.removesuffix("Async") or written) if method.function.is_async else written
    hints = Record({f"{key}Hint": given[key] for key in _CSHARP_HINTS if key in given})
    name = given.get("Name") or snake_case(written) or UNKNOWN
    found = Definition(name, method.place, description, None, hints, method, method.owner, "signature")
    found.name_as_written = None if given.get("Name") else written
    return found


def parameters_of(method: Closure, lookup: Lookup) -> dict[str, tuple[str, Schema, bool]]:
    """For each parameter that a client gives: its name there, its schema, and whether it is required."""
    found = {}
    frame = Frame(Scope(method.scope.module, method.scope, {"this": method.owner}))
    for slot in method.function.parameters:
        notes = notes_on(slot.decorators, method, lookup)
        note = next((notes[name] for name in _PARAMETER_NOTES if name in notes), None)
        kind = lookup.evaluate(slot.type, frame) if slot.type else None
        schema = _of_type(kind)
        if note is None and (_is_service(kind, frame.language) or any(it.startswith("From") for it in notes)):
            continue
        note = note or {}
        if text := note.get("description", note.get("value")):
            schema["description"] = description_of(text)
        default = lookup.evaluate(slot.default, frame) if slot.default else note.get("defaultValue", UNKNOWN)
        if isinstance(default, CONSTANTS) and default is not None and slot.default:
            schema["default"] = default
        is_optional = slot.default or default is not UNKNOWN or note.get("required") is False
        is_optional = (
            is_optional or "Nullable" in notes or (frame.language == "java" and "nullable" in schema)
        )
        name = note.get("name")
        found[slot.name] = name if isinstance(name, str) else slot.name, schema, not is_optional
    return found


def schema_of(method: Closure, lookup: Lookup) -> Schema:
    given = parameters_of(method, lookup).values()
    required = [name for name, _, is_required in given if is_required]
    return object_schema({name: schema for name, schema, _ in given}, required, True)


def _of_type(kind: Value) -> Schema:
    if isinstance(kind, Type):
        constants = [slot.name for slot in kind.node.fields if "constant" in slot.tags]
        return {"type": "string", "enum": constants} if constants else {"type": "object"}
    if not isinstance(kind, Unknown):
        return {"type": None}
    inner = kind.args[0] if kind.args else None
    if kind.name == "Optional":
        return _of_type(inner) | {"nullable": True}
    if _FORMATTED.fullmatch(kind.name):
        return {"type": "string", "pattern": None}
    name = next((name for name, pattern in _TYPES.items() if pattern.fullmatch(kind.name)), None)
    return {"type": name, "items": _of_type(inner)} if name == "array" else {"type": name}


def _is_service(kind: Value, language: str) -> bool:
    """What the framework supplies. In C# that is any class that was registered, which data is not."""
    if isinstance(kind, Unknown) and kind.name == "Optional" and kind.args:
        return _is_service(kind.args[0], language)
    if isinstance(kind, Type):
        does_work = any(not it.is_getter and it.name != "constructor" for it in kind.node.methods)
        return language == "csharp" and (kind.node.is_abstract or does_work)
    return isinstance(kind, Unknown) and _of_type(kind)["type"] is None and kind.name not in _ANY_JSON
