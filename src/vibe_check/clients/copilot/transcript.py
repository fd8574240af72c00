"""Copilot CLI: one row for each event, with its subagents' among them."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from vibe_check.clients.base import calls
from vibe_check.clients.base.fields import Fields, as_arguments, as_fields, text
from vibe_check.clients.base.transcript import Numbered, Transcript, folder_named_by
from vibe_check.clients.vscode.dialect import TOOLS, tool_result
from vibe_check.mentor.events import Result
from vibe_check.settings import Settings


class CopilotTranscript(Transcript):
    client = "copilot"
    # Its hooks give these tools Claude Code's names.
    tools = TOOLS | {
        "bash": calls.shell,
        "powershell": calls.shell,
        "view": calls.read,
        "create": calls.write,
        "edit": calls.edit,
        "ask_user": calls.question,
        "update_todo": calls.todos,
    }
    file_pattern = "*/events.jsonl"

    @staticmethod
    def folder(settings: Settings) -> Path:
        return folder_named_by(settings, "COPILOT_HOME", settings.user_home / ".copilot") / "session-state"

    @staticmethod
    def recognises(row: Fields) -> bool:
        return row.get("type") == "session.start" and "data" in row

    def read(self, line: int, row: Fields) -> Iterator[Numbered]:
        data, self.agent = as_fields(row.get("data")), text(row, "agentId")
        match row.get("type"):
            case "session.start":
                self.session = text(data, "sessionId") or self.session
                self.cwd = text(as_fields(data.get("context")), "cwd")
            case "user.message" if not self.agent:
                words = text(data, "content")
                # The reason for a held stop is written as the user's.
                is_ours = words.startswith("Vibe Check (")
                yield from self.end_turn() if is_ours else self._user_said(line, words)
            case "assistant.message" if data.get("toolRequests"):
                self._forget_last_message()
            case "assistant.message" if self.agent:
                yield line, self._event("stop", text(data, "content"))
            case "assistant.message":
                self._agent_said(line, text(data, "content"))
            case "abort" if not self.agent:
                self._forget_last_message()
            case "session.compaction_complete":
                yield line, self._event("start")
            case "tool.execution_start":
                arguments = as_arguments(data.get("arguments"))
                yield from self._open_call(text(data, "toolCallId"), line, _tool_name(data), arguments)
            case "tool.execution_complete" if tool := self._open_tool(text(data, "toolCallId")):
                yield from self._close_call(text(data, "toolCallId"), self._result(tool, data))

    def _result(self, tool: str, data: Fields) -> Result | None:
        """None if the call was denied."""
        error = as_fields(data.get("error"))
        if error.get("code") in ("denied", "rejected"):
            return calls.REFUSED if error["code"] == "rejected" else None
        output = text(error, "message") or text(as_fields(data.get("result")), "content")
        output = output.partition(f'\n\nTool "{tool}" succeeded. Additional guidance')[0]
        result = tool_result(self.tools.get(tool), output)
        return replace(result, failed=True) if error else result


def _tool_name(call: Fields) -> str:
    server = text(call, "mcpServerName")
    return f"mcp__{server}__{text(call, 'mcpToolName')}" if server else text(call, "toolName")
