"""Judge what a tool's handler does."""

import posixpath
from collections.abc import Iterator, Mapping
from typing import Any

from vibe_check.audit.findings import Finding, Rule
from vibe_check.audit.source.flow.sinks import Kind
from vibe_check.audit.source.flow.tracer import Behaviour, Reach
from vibe_check.audit.source.resolver.values import Place
from vibe_check.audit.source.rules import catalogue
from vibe_check.audit.source.rules.results import failure_sent_as_success
from vibe_check.audit.source.tools.inventory import Tool
from vibe_check.excerpts import excerpt

_RULE_BY_SINK: dict[Kind, Rule] = {
    "shell": catalogue.SHELL_INJECTION,
    "eval": catalogue.CODE_INJECTION,
    "sql": catalogue.SQL_INJECTION,
    "path": catalogue.PATH_TRAVERSAL,
    "url": catalogue.REQUEST_FORGERY,
    "deserialise": catalogue.UNSAFE_DESERIALISATION,
}


def check(tool: Tool, behaviour: Behaviour, *, is_stdio: bool) -> Iterator[Finding]:
    """The first finding of each rule is the one to show, unless the user has ignored it."""

    def found(rule: Rule, evidence: str, place: Place, **fields: Any) -> Finding:
        file, line = place.file.path, place.line
        fields.setdefault("cause", f"{file}:{line}")
        return rule.finding(excerpt(evidence, 300), tool=tool.record.name, file=file, line=line, **fields)

    for reach in sorted(behaviour.reaches, key=lambda reach: (reach.is_whole, len(reach.route))):
        if reach.kind in _RULE_BY_SINK and _can_carry_text(reach.parameter, tool.record.input_schema):
            # Taking a whole query is what a database tool is for, and only its rights can be wrong.
            weaker = (
                {"severity": "warning", "confidence": "medium"}
                if reach.kind == "sql" and reach.is_whole
                else {}
            )
            yield found(_RULE_BY_SINK[reach.kind], _route(reach), reach.route[-1][1], **weaker)
    if (tool.record.annotations or {}).get("readOnlyHint") is True:
        for act in behaviour.changes:
            yield found(catalogue.READ_ONLY_TOOL_WRITES, f"marked read-only, but it {act.what}", act.place)
    for act in behaviour.prints if is_stdio else ():
        yield found(catalogue.WRITES_TO_STDOUT, f"{act.what} writes to stdout during a call", act.place)
    results = {place for _, place in behaviour.exits}
    for swallow, place in sorted(behaviour.swallows, key=lambda each: each[0].is_explained):
        # A helper's empty result may yet be turned into an error by its caller.
        if swallow.returns_at is None or Place(place.file, swallow.returns_at) in results:
            severity = "info" if swallow.is_explained else "warning"
            yield found(catalogue.SWALLOWED_EXCEPTION, swallow.what, place, severity=severity)
    for value, place in behaviour.exits:
        if words := failure_sent_as_success(value):
            evidence = f'returns "{excerpt(words, 80)}" without marking it as an error'
            yield found(catalogue.RETURNS_FAILURE_AS_SUCCESS, evidence, place, cause="")


def _can_carry_text(parameter: str | None, schema: Mapping[str, Any] | None) -> bool:
    properties = (schema or {}).get("properties")
    if parameter is None or schema is None or not isinstance(properties, Mapping):
        return True
    if parameter not in properties:
        return "x-incomplete" in schema
    found = properties[parameter]
    if isinstance(found, Mapping) and isinstance(found.get("items"), Mapping):
        found = found["items"]
    if not isinstance(found, Mapping):
        return True
    return found.get("type") not in ("integer", "number", "boolean") and found.keys().isdisjoint(
        {"enum", "const", "pattern"}
    )


def _route(reach: Reach) -> str:
    steps = [f"{what} at {posixpath.basename(place.file.path)}:{place.line}" for what, place in reach.route]
    shown = steps if len(steps) <= 4 else [*steps[:2], "…", *steps[-2:]]
    return " → ".join([f"parameter {reach.parameter}" if reach.parameter else "the arguments", *shown])
