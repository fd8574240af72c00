"""Codex CLI. An answer with one key too many is discarded whole, and `ask` lets the command run."""

import re
from collections.abc import Mapping
from dataclasses import replace

from vibe_check.clients.base import calls
from vibe_check.clients.base.dialect import Dialect, Notice, Stage
from vibe_check.clients.base.fields import Fields, as_fields, content_text, integer, text
from vibe_check.clients.base.transcript_tail import rows_mentioning
from vibe_check.mentor.events import Event, Plan, PlanStage, Result

STAGES = {
    "SessionStart": Stage.START,
    "UserPromptSubmit": Stage.PROMPT,
    "PreToolUse": Stage.BEFORE,
    "PostToolUse": Stage.AFTER,
    "Stop": Stage.STOP,
    "SubagentStop": Stage.STOP,
}
TOOLS = {
    "Bash": calls.shell,
    "exec_command": calls.shell,
    "apply_patch": calls.patch,
    "update_plan": calls.todos,
    "request_user_input": calls.question,
}
_NOT_THE_USER = (
    "<codex_delegation",
    "<subagent_notification",
    "<hook_prompt",
    "<user_shell_command",
    "<heartbeat",
)
APPROVAL = re.compile(r"\s*Implement the (?:proposed )?plan\.\s*")
"""What Codex sends as the user's prompt when they accept a plan."""
_PATCH_HEADER = re.compile(r"Exit code: (-?\d{1,10})\nWall time: .*\nOutput:\n")


class CodexDialect(Dialect):
    stages = STAGES
    context_events = frozenset(STAGES) - {"Stop", "SubagentStop"}
    tools = TOOLS
    heeds_every_hook = True

    def read(self, payload: Fields, environment: Mapping[str, str], cwd: str) -> Notice:
        notice = super().read(payload, environment, cwd)
        if payload.get("tool_name") != "Bash":
            return notice
        # A command's `cwd` is wherever the model chose to run it, and the project's rules hold there too.
        turns = rows_mentioning(text(payload, "transcript_path"), '"turn_context"')
        turn = next((as_fields(row.get("payload")) for row in turns if row.get("type") == "turn_context"), {})
        return replace(notice, cwd=text(turn, "cwd") or notice.cwd)

    def events(self, stage: Stage, payload: Fields, where: Event) -> list[Event]:
        """In plan mode a plan is the turn's last message, which only the transcript holds."""
        events = super().events(stage, payload, where)
        is_approval = stage is Stage.PROMPT and events and APPROVAL.fullmatch(events[0].text)
        if not (is_approval or (stage is Stage.STOP and not where.agent)):
            return events
        rows = rows_mentioning(text(payload, "transcript_path"), '"Plan"')
        for row in (as_fields(row.get("payload")) for row in rows):
            if (item := as_fields(row.get("item"))).get("type") != "Plan":
                continue
            if is_approval:
                return [*events, plan_event(where, text(item, "text"), "approved")]
            if row.get("turn_id") == payload.get("turn_id"):
                return [plan_event(where, text(item, "text"), "proposed")]
            break
        return events

    def prompt(self, payload: Fields) -> str:
        return typed(super().prompt(payload))

    def result(self, tool: str, payload: Fields) -> Result:
        response = payload.get("tool_response")
        output = content_text(response)
        if tool == "Bash":
            code = _exit_code(payload)
            return Result(output, code, None if code is None else code != 0)
        if tool == "apply_patch":
            return patch_result(output)
        return Result(output, failed=bool(response.get("isError")) if isinstance(response, dict) else None)


def plan_event(where: Event, written: str, stage: PlanStage) -> Event:
    return replace(where, type="plan", plan=Plan("", written, stage=stage))


def typed(prompt: str) -> str:
    """The part of a prompt that the user wrote. The editor and the app put their own context first."""
    if prompt.lstrip().startswith(_NOT_THE_USER):
        return ""
    return prompt.rpartition("## My request for Codex:")[2]


def patch_result(output: str) -> Result:
    """A failure has many wordings, so all that does not say success is one."""
    if header := _PATCH_HEADER.match(output):
        return Result(output[header.end() :], failed=header[1] != "0")
    return Result(output, failed=output not in ("", "{}") and not output.startswith(("Success", "Done")))


def _exit_code(payload: Fields) -> int | None:
    call_id = text(payload, "tool_use_id")
    for row in rows_mentioning(text(payload, "transcript_path"), call_id):
        item = as_fields(as_fields(row.get("payload")).get("item"))
        if item.get("id") == call_id:
            return integer(item, "exit_code")
    return None
