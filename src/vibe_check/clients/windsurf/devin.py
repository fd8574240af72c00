"""Devin Local, the agent that follows Cascade in Windsurf, from descriptions of its documentation."""

from collections.abc import Mapping

from vibe_check.clients.base import calls
from vibe_check.clients.base.dialect import Dialect, Notice, Reply, Stage
from vibe_check.clients.base.fields import Fields, as_fields, text
from vibe_check.clients.claude_code import dialect as claude_code
from vibe_check.mentor.events import Result

STAGES = {
    "SessionStart": Stage.START,
    "UserPromptSubmit": Stage.PROMPT,
    "PreToolUse": Stage.BEFORE,
    "PostToolUse": Stage.AFTER,
    "Stop": Stage.STOP,
    "PostCompaction": Stage.START,
}
TOOLS = {**claude_code.TOOLS, "exec": calls.shell}


class DevinDialect(Dialect):
    stages = STAGES
    context_events = frozenset({"SessionStart", "UserPromptSubmit", "PostToolUse"})
    tools = TOOLS
    user_key = None
    shell_tool = "exec"

    def is_guest(self, entry: str, payload: Fields, environment: Mapping[str, str]) -> bool:
        if entry == "windsurf":
            return "hook_event_name" in payload
        # Claude Code in Devin's terminal inherits Devin's variables, but always names a transcript.
        is_devin = "DEVIN_PROJECT_DIR" in environment and not payload.keys() & {
            "transcript_path",
            "timestamp",
        }
        return entry == "claude-code" and is_devin

    def read(self, payload: Fields, environment: Mapping[str, str], cwd: str) -> Notice:
        return super().read(payload, environment, environment.get("DEVIN_PROJECT_DIR", cwd))

    def result(self, tool: str, payload: Fields) -> Result:
        response = as_fields(payload.get("tool_response"))
        output = "\n".join(filter(None, (text(response, "output"), text(response, "error"))))
        return Result(output, failed=True if response.get("success") is False else None)

    def deny(self, notice: Notice, reason: str) -> Reply:
        return Reply({"decision": "block", "reason": reason})
