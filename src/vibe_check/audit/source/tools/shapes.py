"""Objects and classes that define a tool by their shape."""

import re
from collections.abc import Mapping
from dataclasses import replace

from vibe_check.audit.source.resolver.frames import Frame, Invocation
from vibe_check.audit.source.resolver.lookup import Lookup
from vibe_check.audit.source.resolver.values import (
    UNKNOWN,
    Closure,
    Place,
    Record,
    Text,
    Type,
    Unknown,
    Value,
)
from vibe_check.audit.source.tools.model import Definition, closure_in

_SCHEMA_KEYS = ("inputSchema", "input_schema", "InputSchema", "RawInputSchema", "parameters", "schema")
_HANDLER_KEYS = (
    "handler",
    "execute",
    "handle",
    "run",
    "callback",
    "cb",
    "invoke",
    "call",
    "Handler",
    "fn",
    "logic",
)
_NAME_MEMBERS = ("name", "toolName", "tool_name", "Name", "NAME", "get_name", "getName")
_SCHEMA_MEMBERS = (*_SCHEMA_KEYS, "argsShape", "args_schema", "get_input_schema", "getInputSchema")
_HANDLER_METHOD = re.compile(
    r"(?:_|do_?)?(?:execute|handle|run|call|invoke|apply)(?:_\w*_tool|_?tool)?(?:_?core|_?internal)?(?:async)?"
    r"|__call__|handler|callback|cb|fn",
    re.IGNORECASE,
)
_TOOL_CLASS = re.compile(r"Tool(?:Base|Handler|Definition)?$")
_OTHER_FRAMEWORKS = re.compile(
    r"langchain|llama_?index|crewai|smolagents|pydantic_ai|autogen|agno|strands|openai|anthropic|genkit"
    r"|^(?:agents|ai|google|mastra|@mastra)\b"
)


def is_foreign(value: Unknown) -> bool:
    """True for what is known to come from another library, such as LangChain's `tool`."""
    return _OTHER_FRAMEWORKS.search(value.path) is not None


def is_from_mcp(value: Unknown) -> bool:
    return (
        not is_foreign(value) and re.search("mcp|modelcontextprotocol", value.path, re.IGNORECASE) is not None
    )


def overridden_registration(method: Closure) -> Unknown | None:
    """A subclass of the SDK's server is taken to register tools as the SDK does, unless it prefixes them."""
    if method.owner is None or method.function.name not in ("tool", "add_tool", "registerTool", "addTool"):
        return None
    base = next((base for base in method.owner.outside_bases() if is_from_mcp(base)), None)
    if base is None or b"prefix" in method.place.file.data[slice(*method.function.span)]:
        return None
    return Unknown(f"{base.path}().{method.function.name}", method.function.name, method.receiver)


def from_fields(record: Record, place: Place) -> Definition:
    fields, absent = record.fields, None if record.is_complete else UNKNOWN
    return Definition(
        _first(fields, ("name", "Name"), UNKNOWN),
        record.place or place,
        _first(fields, ("description", "Description"), absent),
        _first(fields, _SCHEMA_KEYS, absent),
        _first(fields, ("annotations", "Annotations"), absent),
        _first(fields, _HANDLER_KEYS, None),
        source=record,
    )


def read_object(record: Record, place: Place) -> Definition | None:
    fields = record.fields
    name = _first(fields, ("name", "Name"), None)
    if not isinstance(name, str | Text | Unknown):
        return None
    if isinstance(record.type, Unknown):
        is_tool = record.type.name == "Tool" and (record.type.path == "Tool" or is_from_mcp(record.type))
        return from_fields(record, place) if is_tool else None
    has_handler = closure_in(_first(fields, _HANDLER_KEYS, None)) is not None
    has_schema = not fields.keys().isdisjoint(_SCHEMA_KEYS)
    if (
        "inputSchema" in fields
        or "InputSchema" in fields
        or (place.file.language == "rust" and fields.keys() >= {"input_schema", "description"})
        or (has_handler and has_schema and "description" in fields)
    ):
        definition = from_fields(record, place)
        definition.is_certain = False
        # Whatever registers the object may yet add to it.
        definition.annotations = definition.annotations or UNKNOWN
        return definition
    return None


def read_entry(key: str, record: Record) -> Definition | None:
    """In `{search: {description, execute}}` the key may be a tool's name."""
    if (
        record.place is None
        or "description" not in record.fields
        or record.fields.keys().isdisjoint(_HANDLER_KEYS)
    ):
        return None
    return replace(from_fields(record, record.place), name=key)


def is_tool_class(kind: Type) -> bool:
    parents = [base.node.name for base in kind.lineage()[1:]] + [base.name for base in kind.outside_bases()]
    return not any(map(is_foreign, kind.outside_bases())) and any(
        map(_TOOL_CLASS.search, [kind.node.name, *parents])
    )


def handler_of(kind: Type, lookup: Lookup) -> Closure | None:
    """The method that does a tool class's work: its own before any that it inherits."""
    instance, frame = lookup.specimen(kind), Frame(kind.scope)
    for owner in kind.lineage():
        # Go and Rust define a method outside its type, as `Type.method`.
        outside = (name.removeprefix(f"{owner.node.name}.") for name in owner.scope.module.definitions)
        names = [*(it.name for it in owner.node.methods), *(it.name for it in owner.node.fields)]
        names += [name for name in outside if name not in owner.scope.module.definitions]
        for name in filter(_HANDLER_METHOD.fullmatch, [*names, *(instance.fields if owner is kind else ())]):
            if isinstance(found := lookup.member(instance, name, frame), Closure):
                return found
    return None


def read_class(kind: Type, lookup: Lookup) -> Definition | None:
    instance, frame = lookup.specimen(kind), Frame(kind.scope)

    def members(*names: str) -> list[Value]:
        found = (lookup.member(instance, name, frame) for name in names)
        return [each for each in found if not (isinstance(each, Unknown) and each.base is instance)]

    def values(*names: str) -> list[Value]:
        return [
            lookup.invoke(Invocation(each, (), {}, frame)) if isinstance(each, Closure) else each
            for each in members(*names)
        ]

    names = [each for each in values(*_NAME_MEMBERS) if isinstance(each, str) and each]
    descriptions = values("description", "Description", "DESCRIPTION", "get_description", "getDescription")
    handler = handler_of(kind, lookup)
    if not names or (handler is None and frame.language != "rust"):
        return None
    schemas, place = values(*_SCHEMA_MEMBERS), frame.place(kind.node.line)
    found = Definition(
        names[0], place, UNKNOWN, next(iter(schemas), UNKNOWN), UNKNOWN, handler, is_certain=False
    )
    # A decorator may register it.
    found.class_name = None if kind.node.decorators else kind.node.name
    if descriptions:
        return replace(found, description=descriptions[0] or UNKNOWN)
    # A framework that names a tool after its class takes the rest from the class's own method.
    is_named_after_class = _letters(names[0]) in _letters(kind.node.name) and kind.lineage()[1:]
    if handler and handler.function.doc and is_named_after_class:
        return replace(found, description=handler.function.doc, style="object" if schemas else "signature")
    return None


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def _first(fields: Mapping[str, Value], keys: tuple[str, ...], absent: Value) -> Value:
    return next((fields[key] for key in keys if key in fields), absent)
