"""VS Code, from its documentation.

Its two harnesses run the same hook files. The local one reads `hookSpecificOutput` and Copilot's reads
the top level, so an answer is given in both places.
"""

import re
import time
from collections.abc import Mapping

from vibe_check.clients.base import calls
from vibe_check.clients.base.dialect import Dialect, Notice, Reply, Stage, hook_specific
from vibe_check.clients.base.fields import Fields, as_fields, content_text, text
from vibe_check.clients.base.transcript_tail import rows_mentioning
from vibe_check.clients.claude_code import dialect as claude_code
from vibe_check.mentor.events import Result

STAGES = {**claude_code.STAGES, "PreCompact": Stage.START}
TOOLS = {
    **claude_code.TOOLS,
    "run_in_terminal": calls.shell,
    "send_to_terminal": calls.background_shell,
    "exit_plan_mode": calls.plan,
    "manage_todo_list": calls.todos,
    "edit_notebook_file": calls.edit,
    "read_file": calls.read,
    "create_file": calls.write,
    "replace_string_in_file": calls.edit,
    "multi_replace_string_in_file": calls.edit,
    "insert_edit_into_file": calls.edit,
    "apply_patch": calls.patch,
}
_FLUSH_SECONDS = 3
_SHELL_ID = re.compile(r"<shellId: [^<>\n]*>\s*\Z")
_EXIT_CODE = re.compile(r"(?:exited|completed) with (?:exit )?code (-?\d{1,10})\W*\Z")


class VSCodeDialect(Dialect):
    stages = STAGES
    context_events = frozenset({"SessionStart", "PostToolUse"})
    tools = TOOLS
    shell_tool = "run_in_terminal"

    def is_guest(self, entry: str, payload: Fields, environment: Mapping[str, str]) -> bool:
        return entry == "claude-code" and "timestamp" in payload

    def read(self, payload: Fields, environment: Mapping[str, str], cwd: str) -> Notice:
        # Copilot gives a subagent a session of its own, and ends it with both Stop and SubagentStop.
        parent = {"session_id": payload["parent_agent_id"]} if payload.get("parent_agent_id") else {}
        return super().read({**payload, **parent}, environment, cwd)

    def stage(self, name: str, payload: Fields) -> Stage:
        return (
            Stage.OTHER if name == "Stop" and payload.get("parent_agent_id") else super().stage(name, payload)
        )

    def result(self, tool: str, payload: Fields) -> Result:
        if "error" in payload:
            return Result(content_text(payload["error"]), failed=True)
        copilot = as_fields(payload.get("tool_result"))
        output = text(copilot, "text_result_for_llm") or content_text(
            payload.get("tool_response", payload.get("tool_result"))
        )
        return tool_result(TOOLS.get(tool), output)

    def last_message(self, payload: Fields) -> str:
        if (given := super().last_message(payload)) or payload.get("agent_id"):
            return given
        # Copilot writes its transcript in batches, a moment after it has sent the event.
        give_up = time.monotonic() + (_FLUSH_SECONDS if payload.get("stop_reason") == "end_turn" else 0)
        transcript = text(payload, "transcript_path")
        while (words := _last_words(transcript)) is None and time.monotonic() < give_up:
            time.sleep(0.05)
        return words or ""

    def can_ask(self, payload: Fields, environment: Mapping[str, str]) -> bool:
        return True

    def deny(self, notice: Notice, reason: str) -> Reply:
        return _for_both_harnesses(notice, permissionDecision="deny", permissionDecisionReason=reason)

    def ask(self, notice: Notice, reason: str) -> Reply:
        return _for_both_harnesses(notice, permissionDecision="ask", permissionDecisionReason=reason)

    def hold_stop(self, notice: Notice, reason: str) -> Reply:
        return _for_both_harnesses(notice, decision="block", reason=reason)

    def note(self, notice: Notice, note: str) -> Reply:
        return _for_both_harnesses(notice, additionalContext=note)


def tool_result(reader: calls.ToolReader | None, output: str) -> Result:
    if reader is not calls.shell:
        return Result(output, failed=reader is calls.plan and not output.startswith("Plan approved"))
    exited = _EXIT_CODE.search(output[-100:])
    if not exited:
        return Result(output)
    # A shell's id differs on every run, and would hide that a result is the same.
    return Result(_SHELL_ID.sub("", output), int(exited[1]), exited[1] != "0")


def _last_words(transcript: str) -> str | None:
    """None unless the transcript's last message ends the agent's turn."""
    rows = rows_mentioning(transcript, '.message"')
    messages = (row for row in rows if row.get("type") in ("user.message", "assistant.message"))
    last = next((row for row in messages if not row.get("agentId")), {})
    data = as_fields(last.get("data"))
    is_final = last.get("type") == "assistant.message" and not data.get("toolRequests")
    return text(data, "content") if is_final else None


def _for_both_harnesses(notice: Notice, **output: str) -> Reply:
    return Reply({**output, **hook_specific(notice, **output)})
