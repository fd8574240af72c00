"""Schemas that are invalid, and valid ones that particular clients reject."""

from collections.abc import Iterator

from vibe_check.audit.findings import Finding, ToolRecord
from vibe_check.audit.listing import rules
from vibe_check.audit.listing.dialects import declared_dialect, fault_in, working_dialect
from vibe_check.audit.listing.headers import header_fault
from vibe_check.audit.listing.schema_tree import Schema, properties_of, required_of, resolve, walk
from vibe_check.excerpts import excerpt

_COMBINATORS = ("anyOf", "oneOf", "allOf")


def check(tool: ToolRecord) -> Iterator[Finding]:
    if tool.input_schema is not None:
        if tool.input_schema.get("type") != "object":
            what = 'lacks "type": "object" at its root' if tool.input_schema else "is missing or empty"
            yield rules.INVALID_SCHEMA.finding(f"inputSchema {what}", cause="root type")
        yield from _validity("inputSchema", tool.input_schema)
        yield from _portability(tool.input_schema)
        if fault := header_fault(tool.input_schema):
            yield rules.INVALID_HEADER.finding(fault)
    if tool.output_schema:
        yield from _validity("outputSchema", tool.output_schema)


def _validity(label: str, schema: Schema) -> Iterator[Finding]:
    if fault := fault_in(schema, declared_dialect(schema)):
        evidence = excerpt(label + fault, 200)
        if working_dialect(schema):
            evidence += " (valid only in an older draft, which it does not declare)"
            yield rules.INVALID_SCHEMA.finding(evidence, severity="warning", cause="older draft")
        else:
            yield rules.INVALID_SCHEMA.finding(evidence, cause=excerpt(fault.partition(": ")[2]))
    nodes = [node for _, node in walk(schema)]
    # A subschema with an `$id` is the base of the references inside it.
    bases = [schema, *(node for node in nodes[1:] if "$id" in node)]
    for reference in dict.fromkeys(node["$ref"] for node in nodes if isinstance(node.get("$ref"), str)):
        if "//json-schema.org/" in reference or any(resolve(base, reference) is not None for base in bases):
            continue
        why = "does not exist" if reference.startswith("#") else "is outside the schema, and is never fetched"
        quoted = excerpt(reference)
        yield rules.DANGLING_REFERENCE.finding(f"{label} has a $ref to {quoted}, which {why}", cause=quoted)


def _portability(schema: Schema) -> Iterator[Finding]:
    combinator = next((keyword for keyword in _COMBINATORS if keyword in schema), None)
    if combinator:
        yield rules.ROOT_COMBINATOR.finding(
            f"{combinator} at the root: the Anthropic API rejects it, Claude Code flattens it, "
            "and VS Code drops it"
        )
    is_open = combinator or any(map(schema.get, ("$ref", "patternProperties", "additionalProperties")))
    undefined = [name for name in required_of(schema) if name not in properties_of(schema)]
    if undefined and not is_open:
        yield rules.UNDEFINED_REQUIRED.finding(
            f"required, but not in properties: {excerpt(', '.join(undefined))}"
        )
