"""Read a tool's parameters into JSON Schema, from a literal schema, Zod, or mcp-go's options.

A key whose value is None could not be read. So could a whole property that is None.
"""

import json
from collections.abc import Mapping
from typing import Any

from vibe_check.audit.source.resolver.values import (
    CONSTANTS,
    List,
    Record,
    Text,
    Unknown,
    Value,
    call_chain,
    known_text,
    outline,
)

Schema = dict[str, Any]

_MAX_DEPTH = 6
_ZOD_TYPES = {
    **{name: name for name in ("string", "number", "boolean", "array", "object")},
    **dict.fromkeys(("enum", "nativeEnum", "url", "email", "uuid"), "string"),
    **dict.fromkeys(("record", "strictObject", "looseObject"), "object"),
    "int": "integer",
    "tuple": "array",
}
_ZOD_CONSTRAINTS = frozenset({"regex", "uuid", "refine", "superRefine", "datetime", "date", "email"})
_ZOD_NEUTRAL = frozenset(
    {"strict", "passthrough", "strip", "refine", "superRefine", "describe", "meta", "shape"}
)
_GO_TYPES = {
    f"With{name.title()}": name for name in ("string", "number", "integer", "boolean", "array", "object")
}
_GO_PLAIN = frozenset({"Description", "Required", "Title", "MinItems", "MaxItems", "UniqueItems"})
_LITERAL_KEYS = ("type", "description", "enum", "const", "default", "pattern", "format", "nullable", "$ref")


def object_schema(
    properties: Mapping[str, Schema | None], required: list[str] | None, is_complete: bool
) -> Schema:
    schema = {"type": "object", "properties": dict(properties), "required": required}
    return schema if is_complete else schema | {"x-incomplete": True}


def description_of(value: Value) -> str | None:
    """Where parts are unknown the rest is still worth reading, for example for poison."""
    return outline(value) if isinstance(value, Text) else "" if value is None else known_text(value)


def takes_free_text(schema: object) -> bool:
    """False for a number, a flag, or text that must fit a list or a pattern; and for a list of those."""
    if isinstance(schema, Mapping) and isinstance(schema.get("items"), Mapping):
        schema = schema["items"]
    if not isinstance(schema, Mapping):
        return True
    is_closed = schema.get("type") in ("integer", "number", "boolean") or schema.get("format") == "uuid"
    return not is_closed and schema.keys().isdisjoint({"enum", "const", "pattern"})


def read_schema(value: Value, depth: int = 0) -> Schema | None:
    if depth > _MAX_DEPTH:
        return None
    if isinstance(value, str):
        return _from_json(value)
    if isinstance(value, List):
        return _from_go_options(value)
    if isinstance(value, Record):
        is_literal = (
            value.type
            or isinstance(value.fields.get("type"), str)
            or isinstance(value.fields.get("properties"), Record)
        )
        return _from_literal(value, depth) if is_literal else _from_shape(value, depth)
    if not isinstance(value, Unknown):
        return None
    if value.args and value.name.lower().endswith(("tojsonschema", "object")) and not _is_zod(value):
        return read_schema(value.args[0], depth + 1)
    if value.name == "toJSONSchema":
        return read_schema(
            value.args[0] if value.args and isinstance(value.args[0], Unknown) else value.base, depth + 1
        )
    return _from_zod(value, depth)[0] if _is_zod(value) else None


def _from_json(text: str) -> Schema | None:
    try:
        schema = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return schema if isinstance(schema, dict) else None


def _from_literal(value: Value, depth: int) -> Schema | None:
    if not isinstance(value, Record) or depth > _MAX_DEPTH:
        return None
    fields = {key[:1].lower() + key[1:]: item for key, item in value.fields.items()}
    schema: Schema = {} if value.is_complete else {"type": None, "description": None, "items": None}
    for key, item in fields.items():
        if key in _LITERAL_KEYS:
            plain = description_of(item) if key == "description" else _plain(item)
            if key != "default" or plain is not None or item is None:
                schema[key] = plain
        elif key == "items":
            schema[key] = _from_literal(item, depth + 1)
        elif key in ("anyOf", "oneOf", "allOf", "types", "ref", "not"):
            schema = {"type": None, "items": None} | schema
    properties = fields.get("properties")
    if isinstance(properties, Record):
        read = {name: _from_literal(item, depth + 1) for name, item in properties.fields.items()}
        required = _plain(fields.get("required", List([], value.is_complete)))
        schema |= object_schema(read, required, properties.is_complete)
    elif properties is not None:
        schema["x-incomplete"] = True
    elif depth == 0 and value.is_complete and schema.get("type") == "object":
        schema |= object_schema({}, [], True)
    return schema


def _plain(value: Value) -> Any:
    if isinstance(value, List):
        is_known = value.is_complete and all(isinstance(item, CONSTANTS) for item in value.items)
        return list(value.items) if is_known else None
    return value if isinstance(value, CONSTANTS) else None


def _is_zod(value: Unknown) -> bool:
    return value.path.startswith(("zod.", "zod/", "z."))


def _from_shape(shape: Record, depth: int) -> Schema:
    properties: dict[str, Schema | None] = {}
    required: list[str] | None = []
    for name, item in shape.fields.items():
        schema, is_optional = (
            _from_zod(item, depth + 1) if isinstance(item, Unknown) and _is_zod(item) else (None, None)
        )
        properties[name] = schema
        required = None if required is None or is_optional is None else required + [name] * (not is_optional)
    return object_schema(properties, required, shape.is_complete)


def _from_zod(value: Unknown, depth: int) -> tuple[Schema | None, bool]:
    """The schema, and whether the value may be left out."""
    links = [link for link in call_chain(value) if link.args is not None or link.name == "shape"]
    if not links or links[0].args is None or depth > _MAX_DEPTH:
        return None, False
    first, inner = links[0], next(iter(links[0].args), None)
    schema: Schema = {"type": _ZOD_TYPES.get(first.name)}
    if schema["type"] == "object" and first.name != "record":
        schema = _from_shape(inner, depth) if isinstance(inner, Record) else object_schema({}, None, False)
    elif first.name in ("enum", "nativeEnum"):
        schema["enum"] = _plain(List(list(inner.fields.values())) if isinstance(inner, Record) else inner)
    elif schema["type"] == "array":
        schema["items"] = read_schema(inner, depth + 1) if first.name == "array" else None
    elif first.name in ("any", "unknown"):
        schema = {}
    elif first.name not in _ZOD_TYPES:
        schema["description"] = None
    for link in links[1:]:
        _modify(schema, link, depth)
    return schema, any(link.name in ("optional", "nullish", "default", "catch") for link in links)


def _modify(schema: Schema, link: Unknown, depth: int) -> None:
    argument = next(iter(link.args or ()), None)
    if link.name == "describe":
        schema["description"] = description_of(argument)
    elif link.name in ("meta", "openapi"):
        schema["description"] = (
            description_of(argument.fields.get("description")) if isinstance(argument, Record) else None
        )
    elif link.name == "int":
        schema["type"] = "integer"
    elif link.name in ("nullable", "nullish"):
        schema["nullable"] = True
    elif link.name == "default" and isinstance(argument, CONSTANTS):
        schema["default"] = argument
    elif "properties" in schema:
        _reshape(schema, link.name, read_schema(argument, depth + 1))
    elif link.name in _ZOD_CONSTRAINTS:
        schema["pattern"] = None
    elif link.name in ("or", "array", "pipe"):
        schema |= {"type": "array" if link.name == "array" else None, "items": None}


def _reshape(schema: Schema, method: str, other: Schema | None) -> None:
    if method in ("extend", "merge") and other and "properties" in other:
        schema["properties"] |= other["properties"]
        both = schema["required"], other["required"]
        kept = [name for name in both[0] or () if name not in other["properties"]]
        schema["required"] = None if None in both else kept + both[1]
        schema |= {key: True for key in ("x-incomplete",) if key in other}
    elif method in ("omit", "pick") and other and "properties" in other:
        names = [name for name in schema["properties"] if (name in other["properties"]) == (method == "pick")]
        schema["properties"] = {name: schema["properties"][name] for name in names}
        schema["required"] = schema["required"] and [name for name in schema["required"] if name in names]
    elif method == "partial":
        schema["required"] = []
    elif method not in _ZOD_NEUTRAL and method != "optional":
        schema |= {"x-incomplete": True, "required": None}


def _from_go_options(options: List) -> Schema:
    properties: dict[str, Schema | None] = {}
    required = []
    is_complete = options.is_complete
    for option in options.items:
        match option:
            case Unknown(name=kind, args=[str(name), *settings]) if kind in _GO_TYPES or kind == "WithAny":
                read = {each.name: each.args or () for each in settings if isinstance(each, Unknown)}
                schema: Schema = {"type": _GO_TYPES.get(kind)}
                if "Description" in read or "" in read:
                    schema["description"] = description_of(next(iter(read.get("Description", ())), Unknown()))
                if "Enum" in read:
                    schema["enum"] = _plain(List(list(read["Enum"])))
                if kind == "WithArray" and not (len(read) == len(settings) and read.keys() <= _GO_PLAIN):
                    schema["items"] = None
                if "Pattern" in read:
                    schema["pattern"] = None
                properties[name] = schema
                required += [name] * ("Required" in read)
            case Unknown(name=kind) if kind in _GO_TYPES or "InputSchema" in kind:
                is_complete = False
    return object_schema(properties, required, is_complete)
