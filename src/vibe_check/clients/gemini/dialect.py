"""Gemini CLI. It drops context given before a tool, and hangs on `ask` when nobody is there."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from vibe_check.clients.base import calls
from vibe_check.clients.base.dialect import Dialect, Notice, Registration, Reply, Stage
from vibe_check.clients.base.fields import Fields, as_fields, content_text, objects, text
from vibe_check.clients.base.transcript_tail import file_text, rows_mentioning
from vibe_check.mentor.events import Result

STAGES = {
    "SessionStart": Stage.START,
    "BeforeAgent": Stage.PROMPT,
    "BeforeTool": Stage.BEFORE,
    "AfterTool": Stage.AFTER,
    "AfterAgent": Stage.STOP,
}
TOOLS = {
    "run_shell_command": calls.shell,
    "read_file": calls.read,
    "replace": calls.edit,
    "write_file": calls.write,
    "exit_plan_mode": calls.plan,
    "write_todos": calls.todos,
    "ask_user": calls.question,
}
_HOOK_CONTEXT = re.compile(r"(?:\s*<hook_context>.*?</hook_context>)*\s*", re.DOTALL)
_FENCE = re.compile(r"^</?untrusted_context>$\n?", re.MULTILINE)
# A process id differs on every run, and would hide that a result is the same.
_SHELL_TRAILER = re.compile(r"(Exit Code|Signal|Background PIDs|Process Group PGID): (.*)")


class GeminiDialect(Dialect):
    stages = STAGES
    instruction_files = ("GEMINI.md",)
    context_events = frozenset({"SessionStart", "BeforeAgent", "AfterTool"})
    tools = TOOLS
    shell_tool = "run_shell_command"

    @property
    def registrations(self) -> tuple[Registration, ...]:
        return (*super().registrations, Registration("PreCompress", matcher="manual"))

    def read(self, payload: Fields, environment: Mapping[str, str], cwd: str) -> Notice:
        notice = super().read(payload, environment, cwd)
        if notice.stage not in (Stage.PROMPT, Stage.AFTER):
            return notice
        return replace(notice, compaction=_latest_compaction(text(payload, "transcript_path")))

    def stage(self, name: str, payload: Fields) -> Stage:
        # An automatic PreCompress comes before every model request, whether or not anything is compressed.
        is_compressing = name == "PreCompress" and payload.get("trigger") == "manual"
        return Stage.START if is_compressing else super().stage(name, payload)

    def prompt(self, payload: Fields) -> str:
        return _HOOK_CONTEXT.sub("", text(payload, "prompt"), count=1)

    def call(self, payload: Fields) -> tuple[str, Fields]:
        name, arguments = super().call(payload)
        if name == "exit_plan_mode":
            return name, {"plan": file_text(_plan_file(payload, arguments))}
        # Gemini's own name is ambiguous about where the server's ends, and a long one is shortened.
        if context := as_fields(payload.get("mcp_context")):
            name = f"mcp__{text(context, 'server_name')}__{text(context, 'tool_name')}"
        return name, {key: value for key, value in arguments.items() if key != "wait_for_previous"}

    def result(self, tool: str, payload: Fields) -> Result:
        response = as_fields(payload.get("tool_response"))
        return tool_result(tool, content_text(response.get("llmContent")), failed=bool(response.get("error")))

    def last_message(self, payload: Fields) -> str:
        return text(payload, "prompt_response")

    def deny(self, notice: Notice, reason: str) -> Reply:
        return Reply({"decision": "deny", "reason": reason})


def tool_result(tool: str, content: str, *, failed: bool) -> Result:
    """`content` is what the model is shown."""
    if content.startswith("<untrusted_context>"):
        content = _FENCE.sub("", content).removesuffix("\n")
    if tool == "exit_plan_mode":
        return Result(content, failed=not content.startswith("Plan approved"))
    if tool != "run_shell_command" or not content.startswith("Output: "):
        return Result(content, failed=failed or (None if tool == "run_shell_command" else False))
    lines = content.removeprefix("Output: ").split("\n")
    trailer: dict[str, str] = {}
    while len(lines) > 1 and (line := _SHELL_TRAILER.fullmatch(lines[-1])) and line[1] not in trailer:
        trailer[line[1]] = line[2]
        lines.pop()
    output = "" if lines == ["(empty)"] else "\n".join(lines)
    code = trailer.get("Exit Code", "" if failed or "Signal" in trailer else "0")
    if not re.fullmatch(r"-?[0-9]{1,10}", code):
        return Result(output, failed=True)
    return Result(output, int(code), failed or code != "0")


def _plan_file(payload: Fields, arguments: Fields) -> str:
    project = Path(text(payload, "transcript_path")).parent.parent
    plans = project / text(payload, "session_id") / "plans"
    return str(plans / text(arguments, "plan_filename", "plan_path"))


def _latest_compaction(transcript: str) -> str:
    """A digest of the summary that replaced the history, which shows only in the transcript."""
    for row in rows_mentioning(transcript, "<state_snapshot>"):
        for message in reversed(objects(as_fields(row.get("$set")), "messages") or [row]):
            summary = content_text(message.get("content"))
            if message.get("type") == "user" and "<state_snapshot>" in summary:
                return hashlib.sha256(summary.encode("utf-8", "replace")).hexdigest()
    return ""
