"""Walk a JSON Schema and follow its local references. Nothing here fetches, and any JSON is accepted."""

from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote

Schema = Mapping[str, Any]

HOLDS_NAMED = ("properties", "patternProperties", "dependentSchemas", "$defs", "definitions")
HOLDS_SOME = (
    *("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains"),
    *("additionalProperties", "unevaluatedProperties", "propertyNames"),
    *("anyOf", "oneOf", "allOf", "not", "if", "then", "else"),
)


def walk(root: Schema) -> Iterator[tuple[str, Schema]]:
    """Every subschema with its place, the shallowest first. Defaults and examples are data, not schemas."""
    pending: list[tuple[str, Any]] = [("", root)]
    for place, schema in pending:
        if not isinstance(schema, Mapping):
            continue
        yield place, schema
        for keyword, held in schema.items():
            if keyword in HOLDS_NAMED and isinstance(held, Mapping):
                pending += [(f"{place}/{keyword}/{name}", one) for name, one in held.items()]
            elif keyword in HOLDS_SOME and isinstance(held, list):
                pending += [(f"{place}/{keyword}/{index}", one) for index, one in enumerate(held)]
            elif keyword in HOLDS_SOME:
                pending.append((f"{place}/{keyword}", held))


def resolve(root: Schema, reference: str) -> Any:
    """What a reference names inside `root`, or None."""
    document, _, fragment = reference.partition("#")
    target: Any = root
    if document:
        named = (one for _, one in walk(root) if f"/{one.get('$id')}".endswith(f"/{document}"))
        if (target := next(named, None)) is None:
            return None
    if fragment and not fragment.startswith("/"):
        anchored = (
            one
            for _, one in walk(target)
            if fragment in (one.get("$anchor"), one.get("$dynamicAnchor")) or one.get("$id") == reference
        )
        return next(anchored, None)
    for part in unquote(fragment).split("/")[1:]:
        if isinstance(target, list):
            target = {str(index): one for index, one in enumerate(target)}
        if not isinstance(target, Mapping):
            return None
        target = target.get(part.replace("~1", "/").replace("~0", "~"))
    return target


def properties_of(schema: Schema) -> Schema:
    properties = schema.get("properties")
    return properties if isinstance(properties, Mapping) else {}


def required_of(schema: Schema) -> list[str]:
    return [name for name in list_at(schema, "required") if isinstance(name, str)]


def types_of(schema: Schema) -> list[str]:
    kind = schema.get("type")
    return (
        [kind] if isinstance(kind, str) else [one for one in list_at(schema, "type") if isinstance(one, str)]
    )


def list_at(holder: Mapping[str, Any], key: str) -> list[Any]:
    value = holder.get(key)
    return value if isinstance(value, list) else []
