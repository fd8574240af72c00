"""Cursor, from its documentation. Its `ask` is ignored before a tool, and reported broken elsewhere."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from vibe_check.clients.base import calls
from vibe_check.clients.base.dialect import PROBE_SESSION, Dialect, Notice, Reply, Stage
from vibe_check.clients.base.fields import Fields, as_fields, content_text, integer, text
from vibe_check.clients.claude_code import dialect as claude_code
from vibe_check.mentor.events import Event, Result

STAGES = {
    "sessionStart": Stage.START,
    "beforeSubmitPrompt": Stage.PROMPT,
    "preToolUse": Stage.BEFORE,
    "postToolUse": Stage.AFTER,
    "postToolUseFailure": Stage.AFTER,
    "afterAgentResponse": Stage.MESSAGE,
    "stop": Stage.STOP,
    "preCompact": Stage.START,
}
_UNREGISTERED_STAGES = {
    **claude_code.STAGES,
    "beforeShellExecution": Stage.BEFORE,
    "afterShellExecution": Stage.AFTER,
    "beforeMCPExecution": Stage.BEFORE,
    "afterFileEdit": Stage.AFTER,
}
# These events have their tool's arguments at the top of the payload.
_TOOL_OF_EVENT = {"beforeShellExecution": "Shell", "afterShellExecution": "Shell", "afterFileEdit": "Edit"}


def _write_or_edit(arguments: Fields) -> list[Event]:
    return (calls.write if "content" in arguments or "contents" in arguments else calls.edit)(arguments)


TOOLS = {**claude_code.TOOLS, "Shell": calls.shell, "Write": _write_or_edit, "Delete": calls.delete}


class CursorDialect(Dialect):
    stages = STAGES
    unregistered_stages = _UNREGISTERED_STAGES
    context_events = frozenset(
        name
        for name, stage in (STAGES | claude_code.STAGES).items()
        if stage not in (Stage.MESSAGE, Stage.STOP) and name != "preCompact"
    )
    # It shows `user_message` only with a denial.
    user_key = None
    tools = TOOLS
    shell_tool = "Shell"

    def is_guest(self, entry: str, payload: Fields, environment: Mapping[str, str]) -> bool:
        return entry == "claude-code" and ("cursor_version" in payload or "conversation_id" in payload)

    def probe(self, cwd: str) -> dict[str, Any]:
        return {**super().probe(cwd), "conversation_id": PROBE_SESSION, "workspace_roots": [cwd]}

    def read(self, payload: Fields, environment: Mapping[str, str], cwd: str) -> Notice:
        # The user's hooks start in ~/.cursor, and only some events say where the work is.
        root = _workspace_root(payload) or text(payload, "cwd") or environment.get("CURSOR_PROJECT_DIR", cwd)
        session = text(payload, "conversation_id", "session_id")
        common = {"session_id": session, "cwd": root, "tool_cwd": text(payload, "cwd")}
        notice = super().read({**payload, **common}, environment, cwd)
        return replace(notice, can_hold=not payload.get("loop_count"))

    def stage(self, name: str, payload: Fields) -> Stage:
        # The user's interruption is no claim of success, and a call that was denied never ran.
        if (
            payload.get("status") in ("aborted", "error")
            or payload.get("failure_type") == "permission_denied"
        ):
            return Stage.OTHER
        return super().stage(name, payload)

    def call(self, payload: Fields) -> tuple[str, Fields]:
        event = text(payload, "hook_event_name")
        name, arguments = (
            (_TOOL_OF_EVENT[event], payload) if event in _TOOL_OF_EVENT else super().call(payload)
        )
        if event == "beforeMCPExecution":
            return f"MCP:{name}", arguments
        if TOOLS.get(name) is calls.shell:
            return name, {**arguments, "cwd": payload["tool_cwd"]}
        return name, arguments

    def result(self, tool: str, payload: Fields) -> Result:
        if "error_message" in payload:
            return Result(text(payload, "error_message"), failed=True)
        answer = payload.get("tool_output", payload.get("output"))
        fields = as_fields(answer)
        if tool == "Read" and "content_length" in fields:
            # Neither the range nor the content is given, so two reads must not pass for the same one.
            return Result(f"Not shown by Cursor (call {text(payload, 'tool_use_id')}).", failed=False)
        if TOOLS.get(tool) is not calls.shell:
            return Result(content_text(fields or answer), failed=bool(fields.get("isError")))
        if (code := integer(fields, "exitCode")) is None:
            return Result(content_text(answer))
        streams = (text(fields, "stdout", "output"), text(fields, "stderr"))
        return Result("\n".join(filter(None, streams)), code, code != 0)

    def last_message(self, payload: Fields) -> str:
        return text(payload, "text")

    def deny(self, notice: Notice, reason: str) -> Reply:
        return Reply({"permission": "deny", "user_message": reason, "agent_message": reason})

    def hold_stop(self, notice: Notice, reason: str) -> Reply:
        return Reply({"followup_message": reason})

    def note(self, notice: Notice, note: str) -> Reply:
        return Reply({"additional_context": note})


def _workspace_root(payload: Fields) -> str:
    roots = payload.get("workspace_roots")
    root = roots[0] if isinstance(roots, list) and roots and isinstance(roots[0], str) else ""
    # On Windows it is the path of a URI: /C:/work.
    return root[1:] if root[:1] == "/" and root[2:3] == ":" else root
