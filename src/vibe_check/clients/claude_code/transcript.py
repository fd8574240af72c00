"""Claude Code: `user` and `assistant` rows that each hold an Anthropic message."""

import re
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from vibe_check.clients.base.calls import REFUSED
from vibe_check.clients.base.fields import Fields, as_fields, content_text, objects, text
from vibe_check.clients.base.transcript import Numbered, Transcript, folder_named_by
from vibe_check.clients.claude_code.dialect import (
    REFUSAL,
    TOOLS,
    failure,
    success,
    typed,
    without_injected,
    words_of_refusal,
)
from vibe_check.mentor.events import Result
from vibe_check.settings import Settings

_NOT_THE_USER = ("isMeta", "isCompactSummary", "hookText", "hookFeedback")
_INTERRUPTED = "[Request interrupted by user"
# Older versions mark a denial by its words alone.
_DENIAL = re.compile(
    r"PreToolUse:\S+ hook|Hook PreToolUse|Claude requested permissions"
    r"|Permission (?:to use|for this)|This command requires approval|\[Request interrupted by user"
)


class ClaudeCodeTranscript(Transcript):
    client = "claude-code"
    tools = TOOLS
    file_pattern = "*/*.jsonl"

    def __init__(self) -> None:
        super().__init__()
        self._is_subagent: bool | None = None
        self._queue: deque[Numbered] = deque(maxlen=100)

    @staticmethod
    def folder(settings: Settings) -> Path:
        return folder_named_by(settings, "CLAUDE_CONFIG_DIR", settings.user_home / ".claude") / "projects"

    @staticmethod
    def recognises(row: Fields) -> bool:
        is_message = row.get("type") in ("user", "assistant") and "message" in row
        return is_message or "parentUuid" in row or ("sessionId" in row and "type" in row)

    def read(self, line: int, row: Fields) -> Iterator[Numbered]:
        kind = row.get("type")
        if kind == "queue-operation":
            self._read_queue(line, row)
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
            self._user_added(line, typed(content_text(queued.get("prompt"))))

    def _read_queue(self, line: int, row: Fields) -> None:
        """A message that is removed from the queue went to the agent mid-turn, and may leave no other row."""
        match row.get("operation"):
            case "enqueue":
                self._queue.append((line, self._event("prompt", typed(content_text(row.get("content"))))))
            case "remove" if self._queue:
                # Slash commands wait for the end of the turn.
                sent = next((item for item in self._queue if not item[1].text.startswith("/")), None)
                if sent:
                    self._queue.remove(sent)
                    self._user_added(sent[0], sent[1].text)
            case "dequeue" if self._queue:
                self._queue.popleft()
            case "popAll":
                self._queue.clear()

    def _read_agent(self, line: int, row: Fields) -> Iterator[Numbered]:
        message = as_fields(row.get("message"))
        if row.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
            self._forget_last_message()
            return
        yield from self._deliver_added()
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
                if block.get("is_error"):
                    self._user_added(line, words_of_refusal(content_text(block.get("content"))))
        words = "\n".join(_texts(message))
        if words.startswith(_INTERRUPTED):
            self._forget_last_message()
        elif words.startswith("Stop hook feedback:"):
            yield from self.end_turn()
        elif not results and not self._is_subagent and not any(map(row.get, _NOT_THE_USER)):
            yield from self._user_said(line, typed(words))


def _texts(message: Fields) -> list[str]:
    blocks = [text(block, "text") for block in objects(message, "content") if block.get("type") == "text"]
    return blocks or [text(message, "content")]


def _result(tool: str, block: Fields, row: Fields) -> Result | None:
    """None if a hook or a permission rule denied the call."""
    shown = without_injected(content_text(block.get("content")))
    if not block.get("is_error"):
        details = row.get("toolUseResult")
        if tool in TOOLS and isinstance(details, dict):
            return success(tool, details)
        return Result(shown, failed=False)
    if shown.startswith(REFUSAL):
        return REFUSED
    is_rejected = as_fields(row.get("permissionDecision")).get("decision") == "reject"
    return None if is_rejected or row.get("toolDenialKind") or _DENIAL.match(shown) else failure(shown)
