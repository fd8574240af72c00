"""Claude Code."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace

from vibe_check.clients.base import calls
from vibe_check.clients.base.dialect import Dialect, Notice, Reply, Stage
from vibe_check.clients.base.fields import Fields, as_fields, content_text, text
from vibe_check.clients.base.transcript_tail import file_text, rows_mentioning
from vibe_check.mentor.events import REVIEWER_AGENT, Event, Plan, Result

STAGES = {
    "SessionStart": Stage.START,
    "UserPromptSubmit": Stage.PROMPT,
    "PreToolUse": Stage.BEFORE,
    "PostToolUse": Stage.AFTER,
    "PostToolUseFailure": Stage.AFTER,
    "Stop": Stage.STOP,
    "SubagentStop": Stage.STOP,
}
TOOLS = {
    "Bash": calls.shell,
    "PowerShell": calls.shell,
    "Monitor": calls.background_shell,
    "Read": calls.read,
    "Edit": calls.edit,
    "MultiEdit": calls.edit,
    "NotebookEdit": calls.edit,
    "Write": calls.write,
    "AskUserQuestion": calls.question,
    "ExitPlanMode": calls.plan,
    "TodoWrite": calls.todos,
    "TaskCreate": calls.todos,
    "SlashCommand": calls.plain,
    "Skill": calls.plain,
}
_READ_ONLY = ("", "Read", "Grep", "Glob")
_INJECTED = re.compile(r"<(system-reminder|ide_\w+|user-prompt-submit-hook)>.*?(?:</\1>|\Z)", re.DOTALL)
# The end of a background task and a teammate's message are announced as prompts.
_HARNESS_MESSAGE = re.compile(
    r"\s*(?:<(?:task-notification|teammate-message|local-command-\w+|bash-\w+)\b|\{\"task_id\":"
    r"|Stop hook feedback:|Caveat: The messages|This session is being continued from a previous)"
)
_SLASH_COMMAND = re.compile(r"\s*<command-(?:name|message)>")
_COMMAND_ARGUMENTS = re.compile(r"<command-args>(.*?)(?:</command-args>|\Z)", re.DOTALL)
REFUSAL = "The user doesn't want to "
_REFUSAL_WORDS = re.compile(
    r"the user said:\n(?!The user wants to clarify)(.*?)(?:\n\nNote: The user's next.*)?\Z", re.DOTALL
)
_CARRIED_PLAN = re.compile(
    r"Implement the following plan:\n\n(?P<plan>.*)\n\nIf you need specific details from before exiting"
    r".*?(?:User feedback on this plan: (?P<feedback>.*))?",
    re.DOTALL,
)
_EXIT_CODE = re.compile(r"(?:Error: )?Exit code (-?\d{1,10})\n?")


class ClaudeCodeDialect(Dialect):
    stages = STAGES
    instruction_files = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
    context_events = frozenset(STAGES) - {"Stop", "SubagentStop"}
    tools = TOOLS
    heeds_every_hook = True

    def stage(self, name: str, payload: Fields) -> Stage:
        # Compaction and other chores of the client end as subagents of no type.
        is_chore = name == "SubagentStop" and payload.get("agent_type") == ""
        # Only what our reviewer is able to do is passed over, since any agent could take its name.
        is_reviewers = _is_reviewer(text(payload, "agent_type")) and text(payload, "tool_name") in _READ_ONLY
        return Stage.OTHER if is_chore or is_reviewers else super().stage(name, payload)

    def events(self, stage: Stage, payload: Fields, where: Event) -> list[Event]:
        called = text(as_fields(payload.get("tool_input")), "subagent_type")
        if stage in (Stage.BEFORE, Stage.AFTER) and _is_reviewer(called):
            usage = as_fields(as_fields(payload.get("tool_response")).get("usage"))
            arguments = {"subagent_type": called, **_tokens(usage)}
            result = self.result(REVIEWER_AGENT, payload) if stage is Stage.AFTER else None
            return [replace(where, type="tool", name=REVIEWER_AGENT, input=arguments, result=result)]
        events = [replace(event, can_delegate=True) for event in super().events(stage, payload, where)]
        return with_carried_plan(events[0]) if stage is Stage.PROMPT and events else events

    def unannounced_opening(self, notice: Notice) -> list[Event]:
        for row in rows_mentioning(notice.transcript, '"planContent"'):
            if row.get("planContent"):
                prompt = content_text(as_fields(row.get("message")).get("content"))
                return with_carried_plan(Event("prompt", notice.session, notice.cwd, text=prompt))
        return []

    def prompt(self, payload: Fields) -> str:
        return typed(super().prompt(payload))

    def call(self, payload: Fields) -> tuple[str, Fields]:
        name, arguments = super().call(payload)
        if name != "ExitPlanMode":
            return name, arguments
        # The user may have edited it before approving.
        approved = text(as_fields(payload.get("tool_response")), "plan")
        return name, {
            "plan": approved or text(arguments, "plan") or file_text(text(arguments, "planFilePath"))
        }

    def result(self, tool: str, payload: Fields) -> Result:
        if payload["hook_event_name"] == "PostToolUseFailure":
            return failure(text(payload, "error"))
        return success(tool, payload.get("tool_response"))

    def hand_brief(self, notice: Notice, brief: str) -> Reply:
        called = notice.events[0].input["subagent_type"]
        arguments = {
            "description": "Review",
            "prompt": brief,
            "subagent_type": called,
            "run_in_background": False,
        }
        output = {"hookEventName": notice.name, "permissionDecision": "allow", "updatedInput": arguments}
        return Reply({"hookSpecificOutput": output})

    def can_ask(self, payload: Fields, environment: Mapping[str, str]) -> bool:
        unattended = environment.get("CLAUDE_CODE_SESSION_ATTENDED") == "0"
        return not unattended and payload.get("permission_mode") not in ("dontAsk", "bypassPermissions")


def _is_reviewer(agent_type: str) -> bool:
    """A plugin's agents have its name in front."""
    return agent_type.rpartition(":")[2] == REVIEWER_AGENT


def _tokens(usage: Fields) -> dict[str, int]:
    """Cached input is counted apart, under names that end alike."""
    counts = {name: count for name, count in usage.items() if isinstance(count, int)}
    return {
        kind: sum(count for name, count in counts.items() if name.endswith(kind))
        for kind in ("input_tokens", "output_tokens")
    }


def without_injected(words: str) -> str:
    return _INJECTED.sub("", words)


def typed(words: str) -> str:
    """The part of a prompt that the user wrote."""
    words = without_injected(words)
    if _SLASH_COMMAND.match(words):
        arguments = _COMMAND_ARGUMENTS.search(words)
        return arguments[1] if arguments else ""
    return "" if _HARNESS_MESSAGE.match(words) else words


def with_carried_plan(prompt: Event) -> list[Event]:
    """Approving a plan with a cleared context sends it back as a prompt, but its words are the agent's."""
    carried = _CARRIED_PLAN.fullmatch(prompt.text)
    if not carried:
        return [prompt]
    words = "\n".join(filter(None, ("Implement the plan.", carried["feedback"])))
    plan = Plan("", carried["plan"], stage="approved")
    return [replace(prompt, text=words), replace(prompt, type="plan", text="", plan=plan)]


def words_of_refusal(shown: str) -> str:
    """What the user typed in the permission prompt, if `shown` is their refusal."""
    said = _REFUSAL_WORDS.search(without_injected(shown)) if shown.startswith(REFUSAL) else None
    return said[1].strip() if said else ""


def failure(error: str) -> Result:
    exited = _EXIT_CODE.match(error)
    return Result(error[exited.end() :], int(exited[1]), True) if exited else Result(error, failed=True)


def success(tool: str, response: object) -> Result:
    """`response` is a hook's `tool_response`, or a transcript's `toolUseResult`."""
    reader = TOOLS.get(tool)
    if not isinstance(response, dict) or reader is None:
        return Result(content_text(response), failed=False)
    if reader is calls.question:
        return Result(json.dumps({"answers": response.get("answers")}), failed=False)
    if reader is not calls.shell:
        return Result(text(as_fields(response.get("file")), "content"), failed=False)
    output = "\n".join(filter(None, (text(response, "stdout"), text(response, "stderr"))))
    # The last is an exit code that Claude Code excuses, such as grep's 1 for no match.
    if any(response.get(name) for name in ("interrupted", "backgroundTaskId", "returnCodeInterpretation")):
        return Result(output)
    return Result(output, 0, False)
