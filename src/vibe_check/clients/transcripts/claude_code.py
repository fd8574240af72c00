"""Claude Code: `user` and `assistant` rows that each hold an Anthropic message."""

import re
from collections.abc import Iterator
from pathlib import Path

from vibe_check.clients.dialects.claude_code import TOOLS, failure, success
from vibe_check.clients.dialects.fields import Fields, as_fields, content_text, objects, text
from vibe_check.clients.transcripts.base import Numbered, Transcript, folder_named_by
from vibe_check.mentor.events import Result
from vibe_check.settings import Settings

_NOT_THE_USER = ("isMeta", "isCompactSummary", "hookText", "hookFeedback")
_INJECTED = re.compile(r"<(system-reminder|ide_\w+|user-prompt-submit-hook)>.*?(?:</\1>|\Z)", re.DOTALL)
_HARNESS_MESSAGE = re.compile(
    r"\s*(?:<(?:task-notification|local-command-\w+|bash-\w+)>|Stop hook feedback:|Caveat: The messages)"
)
_SLASH_COMMAND = re.compile(r"\s*<command-(?:name|message)>")
_COMMAND_ARGUMENTS = re.compile(r"<command-args>(.*?)(?:</command-args>|\Z)", re.DOTALL)
_INTERRUPTED = "[Request interrupted by user"
# Older versions mark a denial by its words alone.
_DENIAL = re.compile(
    r"PreToolUse:\S+ hook|Hook PreToolUse|The user doesn't want to|Claude requested permissions"
    r"|Permission (?:to use|for this)|This command requires approval|\[Request interrupted by user"
)


class ClaudeCodeTranscript(Transcript):
    client = "claude-code"
    tools = TOOLS
    file_pattern = "*/*.jsonl"

    def __init__(self) -> None:
        super().__init__()
        self._is_subagent: bool | None = None

    @staticmethod
    def folder(settings: Settings) -> Path:
        return folder_named_by(settings, "CLAUDE_CONFIG_DIR", settings.user_home / ".claude") / "projects"

    @staticmethod
    def recognises(row: Fields) -> bool:
        is_message = row.get("type") in ("user", "assistant") and "message" in row
        return is_message or "parentUuid" in row or ("sessionId" in row and "type" in row)

    def read(self, line: int, row: Fields) -> Iterator[Numbered]:
        kind = row.get("type")
        if kind not in ("user", "assistant", "system", "attachment") or not self._is_new(text(row, "uuid")):
            return
        if self._is_subagent is None:
            self._is_subagent = bool(row.get("isSidechain"))
            self.session = text(row, "sessionId") or self.session
        # Older versions mix a subagent's rows in with its parent's.
        if row.get("isSidechain") and not self._is_subagent:
            return
        self.cwd = text(row, "cwd") or self.cwd
        if kind == "assistant":
            yield from self._read_agent(line, row)
        elif kind == "user":
            yield from self._read_user(line, row)
        elif row.get("subtype") == "stop_hook_summary":
            yield from self.end_turn()
        elif row.get("subtype") == "compact_boundary":
            yield line, self._event("start")
        elif (queued := as_fields(row.get("attachment"))).get("type") == "queued_command":
            # Typed while the agent was at work.
            yield from self._user_said(line, _typed(content_text(queued.get("prompt"))))

    def _read_agent(self, line: int, row: Fields) -> Iterator[Numbered]:
        message = as_fields(row.get("message"))
        if row.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
            self._forget_last_message()
            return
        self._agent_said(line, "\n".join(_texts(message)))
        for block in objects(message, "content"):
            if block.get("type") == "tool_use":
                arguments = as_fields(block.get("input"))
                yield from self._open_call(text(block, "id"), line, text(block, "name"), arguments)

    def _read_user(self, line: int, row: Fields) -> Iterator[Numbered]:
        message = as_fields(row.get("message"))
        results = [block for block in objects(message, "content") if block.get("type") == "tool_result"]
        for block in results:
            call_id = text(block, "tool_use_id")
            if tool := self._open_tool(call_id):
                yield from self._close_call(call_id, _result(tool, block, row))
        words = "\n".join(_texts(message))
        if words.startswith(_INTERRUPTED):
            self._forget_last_message()
        elif words.startswith("Stop hook feedback:"):
            yield from self.end_turn()
        elif not results and not any(map(row.get, _NOT_THE_USER)):
            yield from self._user_said(line, _typed(words))


def _texts(message: Fields) -> list[str]:
    blocks = [text(block, "text") for block in objects(message, "content") if block.get("type") == "text"]
    return blocks or [text(message, "content")]


def _typed(words: str) -> str:
    """The part of a user row that the user wrote."""
    words = _INJECTED.sub("", words)
    if _SLASH_COMMAND.match(words):
        arguments = _COMMAND_ARGUMENTS.search(words)
        return arguments[1] if arguments else ""
    return "" if _HARNESS_MESSAGE.match(words) else words


def _result(tool: str, block: Fields, row: Fields) -> Result | None:
    """None if the call was denied."""
    shown = _INJECTED.sub("", content_text(block.get("content")))
    if not block.get("is_error"):
        details = row.get("toolUseResult")
        if tool in TOOLS and isinstance(details, dict):
            return success(tool, details)
        return Result(shown, failed=False)
    is_rejected = as_fields(row.get("permissionDecision")).get("decision") == "reject"
    return None if is_rejected or row.get("toolDenialKind") or _DENIAL.match(shown) else failure(shown)
