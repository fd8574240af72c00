"""Which dialect of JSON Schema a schema is written in, and whether it is valid in it."""

import json
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from jsonschema import Draft4Validator, Draft7Validator, Draft202012Validator
from jsonschema.exceptions import best_match
from jsonschema.protocols import Validator
from jsonschema.validators import validator_for

from vibe_check.audit.listing.schema_tree import HOLDS_NAMED, HOLDS_SOME, Schema, walk

Dialect = type[Validator]

_OLDER: tuple[Dialect, ...] = (Draft7Validator, Draft4Validator)


def declared_dialect(schema: Schema) -> Dialect:
    if not isinstance(schema.get("$schema"), str):
        return Draft202012Validator
    return validator_for({"$schema": schema["$schema"]}, default=Draft202012Validator)


def working_dialect(schema: Schema) -> Dialect | None:
    """The declared dialect, or else an older one in which the schema is valid."""
    return next((one for one in (declared_dialect(schema), *_OLDER) if not fault_in(schema, one)), None)


def fault_in(schema: Schema, dialect: Dialect) -> str | None:
    # A metaschema is slow, and a long tool list has few shapes of node: each shape is checked once.
    for place, node in walk(schema):
        shape = {keyword: _emptied(keyword, value) for keyword, value in node.items()}
        if fault := _fault_in_node(json.dumps(shape), dialect):
            return f"{place}/{fault}"
    return None


def _emptied(keyword: str, value: Any) -> Any:
    if keyword in HOLDS_NAMED and isinstance(value, Mapping):
        return {name: one for name, one in value.items() if not isinstance(one, Mapping | bool)}
    if keyword in HOLDS_SOME and isinstance(value, list):
        return [{} if isinstance(one, Mapping) else one for one in value]
    if keyword in HOLDS_SOME and isinstance(value, Mapping):
        return {}
    if keyword == "default" or (keyword in ("description", "title") and isinstance(value, str)):
        return ""
    return value


@lru_cache(maxsize=4096)
def _fault_in_node(shape: str, dialect: Any) -> str | None:
    error = best_match(dialect(dialect.META_SCHEMA).iter_errors(json.loads(shape)))
    return error and f"{'/'.join(map(str, error.absolute_path))}: {error.message}"
