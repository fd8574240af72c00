"""Claude Code."""

import re
from collections.abc import Mapping

from vibe_check.clients.dialects import calls
from vibe_check.clients.dialects.base import Dialect, Stage
from vibe_check.clients.dialects.fields import Fields, as_fields, content_text, text
from vibe_check.mentor.events import Result

STAGES = {
    "SessionStart": Stage.START,
    "UserPromptSubmit": Stage.PROMPT,
    "PreToolUse": Stage.BEFORE,
    "PostToolUse": Stage.AFTER,
    "PostToolUseFailure": Stage.AFTER,
    "Stop": Stage.STOP,
}
TOOLS = {
    "Bash": calls.shell,
    "PowerShell": calls.shell,
    "Read": calls.read,
    "Edit": calls.edit,
    "MultiEdit": calls.edit,
    "NotebookEdit": calls.edit,
    "Write": calls.write,
}
_EXIT_CODE = re.compile(r"(?:Error: )?Exit code (-?\d{1,10})\n?")


class ClaudeCode(Dialect):
    stages = STAGES
    context_events = frozenset(STAGES) - {"Stop"}
    tools = TOOLS

    def prompt(self, payload: Fields) -> str:
        prompt = text(payload, "prompt")
        # The end of a background task is announced as a prompt, and its output is not the user's wish.
        return "" if prompt.lstrip().startswith("<task-notification>") else prompt

    def result(self, tool: str, payload: Fields) -> Result:
        if payload["hook_event_name"] == "PostToolUseFailure":
            return failure(text(payload, "error"))
        return success(tool, payload.get("tool_response"))

    def can_ask(self, payload: Fields, environment: Mapping[str, str]) -> bool:
        unattended = environment.get("CLAUDE_CODE_SESSION_ATTENDED") == "0"
        return not unattended and payload.get("permission_mode") not in ("dontAsk", "bypassPermissions")


def failure(error: str) -> Result:
    exited = _EXIT_CODE.match(error)
    return Result(error[exited.end() :], int(exited[1]), True) if exited else Result(error, failed=True)


def success(tool: str, response: object) -> Result:
    """`response` is a hook's `tool_response`, or a transcript's `toolUseResult`."""
    reader = TOOLS.get(tool)
    if not isinstance(response, dict) or reader is None:
        return Result(content_text(response), failed=False)
    if reader is not calls.shell:
        return Result(text(as_fields(response.get("file")), "content"), failed=False)
    output = "\n".join(filter(None, (text(response, "stdout"), text(response, "stderr"))))
    # The last is an exit code that Claude Code excuses, such as grep's 1 for no match.
    if any(response.get(name) for name in ("interrupted", "backgroundTaskId", "returnCodeInterpretation")):
        return Result(output)
    return Result(output, 0, False)
