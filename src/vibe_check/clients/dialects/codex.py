"""Codex CLI. An answer with one key too many is discarded whole, and `ask` lets the command run."""

import re
from collections.abc import Iterator

from vibe_check.clients.dialects import calls
from vibe_check.clients.dialects.base import Dialect, Stage
from vibe_check.clients.dialects.fields import Fields, as_fields, content_text, integer, text
from vibe_check.clients.dialects.transcript_tail import rows_mentioning
from vibe_check.mentor.events import Result

STAGES = {
    "SessionStart": Stage.START,
    "UserPromptSubmit": Stage.PROMPT,
    "PreToolUse": Stage.BEFORE,
    "PostToolUse": Stage.AFTER,
    "Stop": Stage.STOP,
}
TOOLS = {"Bash": calls.shell, "exec_command": calls.shell, "apply_patch": calls.patch}
_PATCH_HEADER = re.compile(r"Exit code: (-?\d{1,10})\nWall time: .*\nOutput:\n")


class Codex(Dialect):
    stages = STAGES
    context_events = frozenset(STAGES) - {"Stop"}
    tools = TOOLS

    def call(self, payload: Fields) -> tuple[str, Fields]:
        name, arguments = super().call(payload)
        if name == "Bash":
            # The directory that the model chose is missing from the payload.
            for row in _rows_of_call(payload):
                if row.get("call_id") == payload["tool_use_id"] and "arguments" in row:
                    return name, {"workdir": as_fields(row["arguments"]).get("workdir"), **arguments}
        return name, arguments

    def result(self, tool: str, payload: Fields) -> Result:
        response = payload.get("tool_response")
        output = content_text(response)
        if tool == "Bash":
            code = _exit_code(payload)
            return Result(output, code, None if code is None else code != 0)
        if header := _PATCH_HEADER.match(output):
            return Result(output[header.end() :], failed=header[1] != "0")
        return Result(output, failed=bool(response.get("isError")) if isinstance(response, dict) else None)


def _exit_code(payload: Fields) -> int | None:
    items = (as_fields(row.get("item")) for row in _rows_of_call(payload))
    return next(
        (integer(item, "exit_code") for item in items if item.get("id") == payload["tool_use_id"]), None
    )


def _rows_of_call(payload: Fields) -> Iterator[Fields]:
    for row in rows_mentioning(text(payload, "transcript_path"), text(payload, "tool_use_id")):
        yield as_fields(row.get("payload"))
