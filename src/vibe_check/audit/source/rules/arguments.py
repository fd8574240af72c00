"""Judge where a tool's arguments arrive."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from vibe_check.audit.findings import Rule, ToolRecord
from vibe_check.audit.source.flow.behaviour import Reach
from vibe_check.audit.source.flow.sinks import Kind
from vibe_check.audit.source.resolver.values import Place
from vibe_check.audit.source.rules import catalogue
from vibe_check.audit.source.tools.schemas import takes_free_text

_RULE_BY_SINK: dict[Kind, Rule] = {
    "shell": catalogue.SHELL_INJECTION,
    "eval": catalogue.CODE_INJECTION,
    "sql": catalogue.SQL_INJECTION,
    "path": catalogue.PATH_TRAVERSAL,
    "url": catalogue.REQUEST_FORGERY,
    "route": catalogue.PATH_TRAVERSAL,
    "option": catalogue.OPTION_INJECTION,
    "program": catalogue.OPTION_INJECTION,
    "deserialise": catalogue.UNSAFE_DESERIALISATION,
}
_ROUTE_REPAIR = "Encode the value as one segment of the path, with its slashes, and refuse a bare `..`."
_QUERY_REPAIR = (
    "Run the query on a read-only connection, or in a read-only transaction that takes one statement: "
    "WITH … DELETE, and a second statement after a semicolon, both start like a read."
)
_CLAIMS_READ_ONLY = re.compile(r"\A[^.]*\bread[- ]only\b", re.IGNORECASE)
_READ_ONLY_CONNECTION = re.compile(
    rb"mode=ro\b|READ ONLY|query_only|transaction_read_only|READ_ACCESS|RoutingControl\.READ|execute_read"
    rb"|(?i:\bread_?only)[\"']?(?:\]?\s*[=:]\s*[\"']?(?:[tT]rue|1|2))"
)
_MEANT_AS_OPTIONS = re.compile(r"(?:(?<![a-z])(?:arg|flag|opt)|Arg|Flag|Opt)(?:s|v|uments|ions)$")


class Fault(NamedTuple):
    rule: Rule
    evidence: str
    place: Place
    overrides: Mapping[str, str] = {}


def faults(tool: ToolRecord, reaches: Sequence[Reach]) -> Iterator[Fault]:
    """A report shows one fault of each rule, so each names the other parameters that break it too."""
    found = [
        (reach.parameter, fault)
        for reach in sorted(reaches, key=_plainest_first)
        for fault in _faults_of(tool, reach)
    ]
    breaking: dict[str, dict[str, None]] = defaultdict(dict)
    for parameter, fault in found:
        if parameter and fault.overrides.get("severity") != "info":
            breaking[fault.rule.id][parameter] = None
    for parameter, fault in found:
        others = ", ".join(name for name in breaking[fault.rule.id] if name != parameter)
        yield fault._replace(evidence=f"{fault.evidence}; also unchecked: {others}") if others else fault


def _faults_of(tool: ToolRecord, reach: Reach) -> Iterator[Fault]:
    schema = _schema_of(reach.parameter, tool)
    if schema is None or not takes_free_text(schema):
        return
    rule, place = _RULE_BY_SINK[reach.kind], reach.route[-1][1]
    if reach.kind == "sql" and reach.is_whole:
        yield from _of_whole_query(tool, reach, place)
    elif reach.is_folder:
        yield Fault(rule, f"{_route(reach)}; it chooses only the folder", place, {"severity": "info"})
    elif reach.kind == "route":
        yield Fault(rule, _route(reach), place, {"repair": _ROUTE_REPAIR})
    elif reach.kind != "option" or not _MEANT_AS_OPTIONS.search(reach.parameter or ""):
        yield Fault(rule, _route(reach), place)


def _of_whole_query(tool: ToolRecord, reach: Reach, place: Place) -> Iterator[Fault]:
    """Taking a whole query is what a database tool is for, and only its rights can be wrong."""
    if any(_READ_ONLY_CONNECTION.search(step.file.data) for _, step in reach.route):
        return
    is_marked = (tool.annotations or {}).get("readOnlyHint") is True
    if is_marked or _CLAIMS_READ_ONLY.search(tool.description or ""):
        checked = "only its first word is checked" if reach.is_first_word_checked else "nothing checks it"
        evidence = f"{_route(reach)}; the tool says read-only, but the query can write: {checked}"
        yield Fault(catalogue.READ_ONLY_TOOL_WRITES, evidence, place, {"repair": _QUERY_REPAIR})
    if not reach.is_first_word_checked:
        yield Fault(
            catalogue.SQL_INJECTION, _route(reach), place, {"severity": "warning", "confidence": "medium"}
        )


def is_parameter(name: str | None, tool: ToolRecord) -> bool:
    """False where a dispatcher took another tool's branch, and read a name that this one does not have."""
    return _schema_of(name, tool) is not None


def _schema_of(parameter: str | None, tool: ToolRecord) -> Mapping[str, Any] | None:
    """Empty if it is not known, and None if the tool has no such parameter."""
    schema = tool.input_schema or {}
    properties = schema.get("properties")
    if parameter is None or not isinstance(properties, Mapping):
        return {}
    # A struct that is filled from the arguments may spell `file_path` as `FilePath`.
    by_letters = {_letters(name): each or {} for name, each in properties.items()}
    return by_letters.get(_letters(parameter.partition(".")[0]), {} if "x-incomplete" in schema else None)


def _letters(name: str) -> str:
    return re.sub("[-_]", "", name).lower()


def _plainest_first(reach: Reach) -> tuple[int, ...]:
    return reach.is_folder, reach.kind == "route", reach.is_whole, len(reach.route)


def _route(reach: Reach) -> str:
    steps = [f"{what} at {posixpath.basename(place.file.path)}:{place.line}" for what, place in reach.route]
    shown = steps if len(steps) <= 4 else [*steps[:2], "…", *steps[-2:]]
    route = " → ".join([f"parameter {reach.parameter}" if reach.parameter else "the arguments", *shown])
    return f"{route}; {reach.remark}" if reach.remark else route
