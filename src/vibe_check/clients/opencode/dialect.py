"""OpenCode, through `plugin.js`, which sends each hook's `input` and `output` and applies our answer."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from vibe_check.clients.base import calls
from vibe_check.clients.base.dialect import PROBE_COMMAND, PROBE_SESSION, Dialect, Notice, Reply, Stage
from vibe_check.clients.base.fields import (
    Fields,
    as_fields,
    content_text,
    integer,
    objects,
    required_text,
    text,
)
from vibe_check.mentor.events import Result

STAGES = {
    "session.started": Stage.START,
    "chat.message": Stage.PROMPT,
    "tool.execute.before": Stage.BEFORE,
    "tool.execute.after": Stage.AFTER,
    "tool.execute.error": Stage.AFTER,
    "session.idle": Stage.STOP,
}
TOOLS = {
    "bash": calls.shell,
    "read": calls.read,
    "edit": calls.edit,
    "multiedit": calls.edit,
    "write": calls.write,
    "apply_patch": calls.patch,
    "question": calls.question,
    "todowrite": calls.todos,
    "task": calls.plain,
}


class OpenCodeDialect(Dialect):
    stages = STAGES
    context_events = frozenset({"chat.message", "tool.execute.after"})
    tools = TOOLS

    def probe(self, cwd: str) -> dict[str, Any]:
        return {
            "hook_event_name": "tool.execute.before",
            "cwd": cwd,
            "input": {"tool": "bash", "sessionID": PROBE_SESSION},
            "output": {"args": {"command": PROBE_COMMAND}},
        }

    def read(self, payload: Fields, environment: Mapping[str, str], cwd: str) -> Notice:
        given = as_fields(payload.get("input"))
        own, root = text(given, "sessionID"), text(payload, "root_session")
        agent = own if root not in ("", own) else ""
        common = {"session_id": root or own, "agent_id": agent, "tool_use_id": text(given, "callID")}
        notice = super().read({**payload, **common}, environment, cwd)
        # By then, a subagent has handed its report to its parent.
        return replace(notice, can_hold=notice.can_hold and not agent)

    def prompt(self, payload: Fields) -> str:
        return "" if payload["agent_id"] else typed(objects(as_fields(payload.get("output")), "parts"))

    def call(self, payload: Fields) -> tuple[str, Fields]:
        given, output = as_fields(payload.get("input")), as_fields(payload.get("output"))
        return required_text(given, "tool"), as_fields(given.get("args") or output.get("args"))

    def result(self, tool: str, payload: Fields) -> Result:
        return tool_result(tool, as_fields(payload.get("output")))

    def deny(self, notice: Notice, reason: str) -> Reply:
        return Reply({"decision": "deny", "reason": reason})

    def note(self, notice: Notice, note: str) -> Reply:
        return Reply({"additionalContext": note})


def typed(parts: list[Fields]) -> str:
    """What the user wrote. OpenCode marks the parts that it, or a plugin, added."""
    words = "\n".join(
        text(part, "text") for part in parts if part.get("type") == "text" and not part.get("synthetic")
    )
    # `opencode run` puts quotes around its argument.
    return words[1:-1] if len(words) > 1 and words[0] == words[-1] == '"' else words


def tool_result(tool: str, outcome: Fields) -> Result:
    if "error" in outcome:
        return Result(text(outcome, "error"), failed=True)
    output = text(outcome, "output") or content_text(outcome.get("content"))
    if tool != "bash":
        return Result(output, failed=bool(outcome.get("isError")))
    code = integer(as_fields(outcome.get("metadata")), "exit")
    return Result(output, code, None if code is None else code != 0)
