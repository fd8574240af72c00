"""Is there enough said of a tool and its parameters for an agent to choose and call it?"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from vibe_check.audit.findings import Finding, ToolRecord
from vibe_check.audit.listing import rules
from vibe_check.audit.listing.schema_tree import types_of, walk
from vibe_check.excerpts import excerpt

_TYPING_KEYWORDS = frozenset(
    {"type", "enum", "const", "$ref", "$dynamicRef", "anyOf", "oneOf", "allOf", "not", "properties", "items"}
)


def check(tool: ToolRecord, *, is_live: bool) -> Iterator[Finding]:
    if tool.description is not None and not tool.description.strip():
        yield rules.MISSING_DESCRIPTION.finding("the description is missing or empty")
    for place, node in walk(tool.input_schema or {}):
        if "array" in types_of(node) and node.keys().isdisjoint({"items", "$ref", "anyOf", "oneOf", "allOf"}):
            evidence = f"the array at {excerpt(place)} has no items, so VS Code rejects the tool"
            yield rules.ARRAY_WITHOUT_ITEMS.finding(evidence)
    properties = (tool.input_schema or {}).get("properties")
    if not isinstance(properties, Mapping):
        return
    known = {name: schema for name, schema in properties.items() if isinstance(schema, Mapping)}
    if names := [name for name, schema in known.items() if _is_undocumented(name, schema, tool)]:
        yield rules.UNDOCUMENTED_PARAMETER.finding(f"no description for {_listed(names)}")
    # Source shows a slip. A live list cannot tell it from "any value", or from a nullable type that the
    # server flattened for its clients' sake.
    severity = "info" if is_live else "warning"
    if names := [name for name, schema in known.items() if _TYPING_KEYWORDS.isdisjoint(schema)]:
        yield rules.UNTYPED_PARAMETER.finding(f"no type for {_listed(names)}", severity=severity)
    if names := [name for name, schema in known.items() if _has_forbidden_null_default(schema)]:
        evidence = f"the default is null, but the type forbids null: {_listed(names)}"
        yield rules.NULL_DEFAULT.finding(evidence, severity=severity)


def indistinguishable(tools: Sequence[ToolRecord]) -> Iterator[tuple[ToolRecord, Finding]]:
    seen: dict[str, str] = {}
    for tool in tools:
        if text := " ".join((tool.description or "").casefold().split()).rstrip("."):
            first = seen.setdefault(text, tool.name)
            if first != tool.name:
                evidence = f'the same as that of {excerpt(first)}: "{excerpt(tool.description or "", 60)}"'
                yield tool, rules.INDISTINGUISHABLE.finding(evidence, cause=excerpt(first))


def _is_undocumented(name: str, schema: Mapping[str, Any], tool: ToolRecord) -> bool:
    if schema.get("description", "") != "" or "$ref" in schema or tool.description is None:
        return False
    branches = schema.get("anyOf")
    if isinstance(branches, list) and any(
        isinstance(one, Mapping) and "description" in one for one in branches
    ):
        return False
    return not re.search(rf"(?<!\w){re.escape(name)}(?:[`*]|\s*[:(]| -)", tool.description)


def _has_forbidden_null_default(schema: Mapping[str, Any]) -> bool:
    kind = schema.get("type")
    if schema.get("default", ...) is not None or schema.get("nullable") or not isinstance(kind, str | list):
        return False
    return "null" not in kind


def _listed(names: Sequence[str]) -> str:
    return excerpt(", ".join(names))
