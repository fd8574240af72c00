"""Audit the result of `tools/list` from a file, with no server."""

from pathlib import Path
from typing import Any

from vibe_check.audit.findings import Outcome
from vibe_check.audit.json_files import read_json
from vibe_check.audit.listing import check_listing
from vibe_check.audit.live import rules
from vibe_check.audit.live.tool_list import records_of
from vibe_check.errors import InputError

_EXPECTED = 'a reply to tools/list, its result {"tools": […]}, or the array alone'


def audit_saved_list(path: Path) -> Outcome:
    result = _result_in(path)
    tools = records_of(result["tools"])
    findings = check_listing(tools, "protocol")
    if len(tools) < len(result["tools"]):
        findings.append(rules.MALFORMED_RESULT.finding("tools/list has an entry with no name"))
    notes = ["Only a saved list of tools was read: no server was started, and no tool was called."]
    if result.get("nextCursor"):
        notes.append("The list has a nextCursor, so it is only one page of the server's tools.")
    return Outcome(
        checks=("protocol",),
        tools=tuple({tool.name: tool for tool in tools}.values()),
        findings=tuple(findings),
        notes=tuple(notes),
        inconclusive=None if tools else "the list has no tools",
    )


def _result_in(path: Path) -> dict[str, Any]:
    document = read_json(path, _EXPECTED)
    match document:
        case {"schemaVersion": _, "findings": _}:
            raise InputError(f"{path} is an audit's report; it should be {_EXPECTED}")
        case list():
            return {"tools": document}
        case {"result": {"tools": list()} as result} | ({"tools": list()} as result):
            return dict(result)
    raise InputError(f"{path} is not {_EXPECTED}")
