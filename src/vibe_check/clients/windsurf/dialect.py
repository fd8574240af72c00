"""Windsurf's Cascade agent, from its documentation. It listens only to exit code 2 before an action."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from vibe_check.clients.base import calls
from vibe_check.clients.base.dialect import PROBE_COMMAND, PROBE_SESSION, Dialect, Notice, Reply, Stage
from vibe_check.clients.base.fields import Fields, as_fields, content_text, required_text, text
from vibe_check.mentor.events import Result

TOOLS = {"run_command": calls.shell, "read_code": calls.read, "write_code": calls.edit}
STAGES = {
    "pre_user_prompt": Stage.PROMPT,
    **{f"pre_{tool}": Stage.BEFORE for tool in (*TOOLS, "mcp_tool_use")},
    **{f"post_{tool}": Stage.AFTER for tool in (*TOOLS, "mcp_tool_use")},
    "post_cascade_response": Stage.STOP,
}


class WindsurfDialect(Dialect):
    stages = STAGES
    context_events = frozenset()
    tools = TOOLS
    user_key = None

    def probe(self, cwd: str) -> dict[str, Any]:
        return {
            "agent_action_name": "pre_run_command",
            "trajectory_id": PROBE_SESSION,
            "tool_info": {"command_line": PROBE_COMMAND, "cwd": cwd},
        }

    def read(self, payload: Fields, environment: Mapping[str, str], cwd: str) -> Notice:
        info = as_fields(payload.get("tool_info"))
        common = {
            "hook_event_name": required_text(payload, "agent_action_name"),
            "session_id": text(payload, "trajectory_id"),
            "cwd": text(info, "cwd"),
            "prompt": text(info, "user_prompt"),
            "last_assistant_message": text(info, "response"),
            "tool_info": info,
        }
        return replace(super().read(common, environment, cwd), can_hold=False)

    def call(self, payload: Fields) -> tuple[str, Fields]:
        tool, info = payload["hook_event_name"].partition("_")[2], payload["tool_info"]
        if tool != "mcp_tool_use":
            return tool, info
        name = f"mcp__{text(info, 'mcp_server_name')}__{required_text(info, 'mcp_tool_name')}"
        return name, as_fields(info.get("mcp_tool_arguments"))

    def result(self, tool: str, payload: Fields) -> Result:
        return Result(content_text(payload["tool_info"].get("mcp_result")))

    def deny(self, notice: Notice, reason: str) -> Reply:
        return Reply(stderr=reason, exit_code=2)
