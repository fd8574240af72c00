"""The forms that a schema allows, with `$ref`, `allOf` and unions folded away."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from vibe_check.audit.listing.schema_tree import (
    Schema,
    list_at,
    properties_of,
    required_of,
    resolve,
    types_of,
)

_MAX_SHAPES = 8
_MAX_STEPS = 200
_JSON_TYPES = {str: "string", bool: "boolean", int: "number", float: "number", list: "array", dict: "object"}
_IMPLIED_TYPES = {"properties": "object", "required": "object", "items": "array", "minimum": "number"}


def shapes_of(schema: Any, root: Schema) -> list[Schema]:
    """Each has a single `type`. Null comes last."""
    shapes = list(islice(_unfolded({}, [schema], root, iter(range(_MAX_STEPS))), _MAX_SHAPES))
    return sorted(shapes, key=lambda shape: shape["type"] == "null")


def number_at(schema: Schema, keyword: str) -> Any:
    value = schema.get(keyword)
    return value if type(value) in (int, float) and abs(value) < 1e300 else None  # type: ignore[arg-type]


def count_at(schema: Schema, keyword: str) -> int | None:
    value = number_at(schema, keyword)
    return None if value is None else max(0, int(value))


def item_schema(shape: Schema, index: int) -> Any:
    positional = list_at(shape, "prefixItems") or list_at(shape, "items")
    return positional[index] if index < len(positional) else shape.get("items", {})


def _unfolded(merged: Schema, pending: list[Any], root: Schema, steps: Iterator[int]) -> Iterator[Schema]:
    if next(steps, None) is None:
        return
    if not pending:
        yield from ({**merged, "type": kind} for kind in types_of(merged) or [_implied_type(merged)])
        return
    schema, *rest = pending
    if not isinstance(schema, Mapping):
        schema = {}
    if isinstance(reference := schema.get("$ref"), str):
        rest.append(resolve(root, reference))
    rest += list_at(schema, "allOf")
    for branch in list_at(schema, "anyOf") or list_at(schema, "oneOf") or [None]:
        yield from _unfolded(
            _merged(merged, schema), rest if branch is None else [*rest, branch], root, steps
        )


def _implied_type(schema: Schema) -> str:
    if choices := [schema["const"]] if "const" in schema else list_at(schema, "enum"):
        return _JSON_TYPES.get(type(choices[0]), "null")
    return next((kind for keyword, kind in _IMPLIED_TYPES.items() if keyword in schema), "string")


def _merged(first: Schema, second: Schema) -> Schema:
    ours, theirs = properties_of(first), properties_of(second)
    merged = {**second, **first}
    for keyword in ("$schema", "$id", "$ref", "allOf", "anyOf", "oneOf"):
        merged.pop(keyword, None)
    if ours and theirs:
        both = {name: {"allOf": [ours[name], theirs[name]]} for name in ours if name in theirs}
        merged["properties"] = {**ours, **theirs, **both}
    if "required" in merged:
        merged["required"] = list(dict.fromkeys(required_of(first) + required_of(second)))
    return merged
