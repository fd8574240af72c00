"""The server's tools, as records."""

from collections.abc import Mapping
from typing import Any

from vibe_check.audit.findings import ToolRecord
from vibe_check.audit.live import rules
from vibe_check.audit.live.client.pages import read_list
from vibe_check.audit.live.client.session import Session
from vibe_check.audit.live.ledger import Ledger


def list_tools(session: Session, ledger: Ledger) -> list[ToolRecord]:
    is_declared = capabilities_of(session).get("tools") is not None
    listed = read_list(session, "tools/list", "tools")
    if listed.fault and (is_declared or listed.items):
        ledger.add(rules.BROKEN_LIST.finding(listed.fault, request=listed.request))
        ledger.notes.append(f"The list of tools is incomplete: {listed.fault}.")
    if listed.items and not is_declared:
        ledger.add(rules.UNDECLARED_CAPABILITY.finding("tools/list has tools, but capabilities has no tools"))
    if session.is_stateless and listed.last.is_result and "resultType" not in listed.last.result:
        evidence = f"the result of tools/list has no resultType, which {session.revision} requires"
        ledger.add(rules.MALFORMED_RESULT.finding(evidence, request=listed.request, severity="warning"))
    entries = [one for one in listed.items if isinstance(one, dict) and isinstance(one.get("name"), str)]
    if len(entries) < len(listed.items):
        ledger.add(
            rules.MALFORMED_RESULT.finding("tools/list has an entry with no name", request=listed.request)
        )
    tools = [_record(entry) for entry in entries]
    session.input_schemas = {tool.name: tool.input_schema or {} for tool in tools}
    return tools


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
