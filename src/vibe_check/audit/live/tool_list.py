"""The server's tools, as records."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from vibe_check.audit.findings import Finding, ToolRecord
from vibe_check.audit.listing import poison
from vibe_check.audit.listing.headers import header_fault
from vibe_check.audit.listing.schema_tree import walk
from vibe_check.audit.live import rules
from vibe_check.audit.live.client.pages import read_list
from vibe_check.audit.live.client.session import Session
from vibe_check.audit.live.ledger import Ledger
from vibe_check.audit.live.results import missing_fields
from vibe_check.excerpts import excerpt

_LEFT_OUT = "its x-mcp-header is invalid, so clients must leave it out"
_CONTEXT = 30


def list_tools(session: Session, ledger: Ledger) -> list[ToolRecord]:
    is_declared = capabilities_of(session).get("tools") is not None
    listed = read_list(session, "tools/list", "tools")
    if listed.fault and (is_declared or listed.items):
        ledger.add(rules.BROKEN_LIST.finding(listed.fault, request=listed.request))
        ledger.notes.append(f"The list of tools is incomplete: {listed.fault}.")
    if listed.items and not is_declared:
        ledger.add(rules.UNDECLARED_CAPABILITY.finding("tools/list has tools, but capabilities has no tools"))
    missing = missing_fields(listed.last.result, is_cacheable=True)
    if session.is_stateless and listed.last.is_result and missing:
        evidence = f"the result of tools/list has no {missing}, which {session.revision} requires"
        ledger.add(rules.MALFORMED_RESULT.finding(evidence, request=listed.request, severity="warning"))
    tools = records_of(listed.items)
    if len(tools) < len(listed.items):
        ledger.add(
            rules.MALFORMED_RESULT.finding("tools/list has an entry with no name", request=listed.request)
        )
    if session.mirrors_headers:
        tools = [
            replace(tool, skipped=_LEFT_OUT) if header_fault(tool.input_schema or {}) else tool
            for tool in tools
        ]
    session.input_schemas = {tool.name: tool.input_schema or {} for tool in tools}
    return tools


def check_again(session: Session, before: Sequence[ToolRecord]) -> Iterator[Finding]:
    """List the tools once more. Users approve a server by its first list, and agents read the later ones."""
    known = {tool.name: tool for tool in before}
    for tool in {
        tool.name: tool for tool in records_of(read_list(session, "tools/list", "tools").items)
    }.values():
        first = known.get(tool.name)
        if first and replace(first, skipped=tool.skipped) == tool:
            continue
        for finding in poison.check_tool(tool):
            yield replace(finding, tool=tool.name, evidence=f"after the calls, {finding.evidence}")
        was, now = _wording(first or tool), _wording(tool)
        if changed := next((place for place in now if now[place] != was.get(place)), None):
            evidence = f"{excerpt(changed, 60)} {_difference(was.get(changed, ''), now[changed])}"
            yield rules.CHANGED_DESCRIPTION.finding(evidence, tool=tool.name)


def records_of(entries: Iterable[Any]) -> list[ToolRecord]:
    return [_record(one) for one in entries if isinstance(one, dict) and isinstance(one.get("name"), str)]


def _difference(old: str, new: str) -> str:
    shared = next((at for at, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), len(old))
    start = max(0, min(shared, len(new)) - _CONTEXT)
    return f'had "{excerpt(old[start:], 80)}", and now "{excerpt(new[start:], 160)}"'


def _wording(tool: ToolRecord) -> dict[str, str]:
    described = {
        f"inputSchema{place}": node.get("description") for place, node in walk(tool.input_schema or {})
    }
    texts = {"the description": tool.description} | described
    return {place: text for place, text in texts.items() if isinstance(text, str)}


def capabilities_of(session: Session) -> Mapping[str, Any]:
    return _object(session.greeting.get("capabilities"))


def _record(entry: Mapping[str, Any]) -> ToolRecord:
    description = entry.get("description")
    annotations = {
        key: value for key, value in _object(entry.get("annotations")).items() if value is not None
    }
    if "title" in entry:
        annotations = {"title": entry["title"]} | annotations
    needs_tasks = _object(entry.get("execution")).get("taskSupport") == "required"
    return ToolRecord(
        name=entry["name"],
        description=description if isinstance(description, str) else "",
        input_schema=_object(entry.get("inputSchema")),
        output_schema=_object(entry.get("outputSchema")),
        annotations=annotations,
        called=False,
        answered=False,
        skipped="runs only as a task, which the audit does not start" if needs_tasks else None,
    )


def _object(value: Any) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}
