"""Claude Code: `user` and `assistant` rows that each hold an Anthropic message."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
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
    with_carried_plan,
    without_injected,
    words_of_refusal,
)
from vibe_check.mentor.events import Result
from vibe_check.mentor.workspace.ledger import Recent
from vibe_check.settings import Settings

_NOT_THE_USER = ("isMeta", "isCompactSummary", "hookText", "hookFeedback")
_MAX_SUBAGENTS = 100
_UNNAMED = "subagent"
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
        self._subagents: Recent[ClaudeCodeTranscript] = Recent(_MAX_SUBAGENTS)
        self._queue: deque[Numbered] = deque(maxlen=100)

    @staticmethod
    def folder(settings: Settings) -> Path:
        return folder_named_by(settings, "CLAUDE_CONFIG_DIR", settings.user_home / ".claude") / "projects"

    @staticmethod
    def recognises(row: Fields) -> bool:
        is_message = row.get("type") in ("user", "assistant") and "message" in row
        return is_message or "parentUuid" in row or ("sessionId" in row and "type" in row)

    @staticmethod
    def subagent_files(path: Path) -> list[Path]:
        return sorted(path.with_suffix("").glob("subagents/**/agent-*.jsonl"))

    def read(self, line: int, row: Fields) -> Iterator[Numbered]:
        kind = row.get("type")
        if kind == "queue-operation":
            self._read_queue(line, row)
        elif kind == "progress" and (data := as_fields(row.get("data"))).get("type") == "agent_progress":
            yield from self._read_subagent(line, text(data, "agentId"), as_fields(data.get("message")))
        if kind not in ("user", "assistant", "system", "attachment") or not self._is_new(text(row, "uuid")):
            return
        if self._is_subagent is None:
            self._is_subagent = bool(row.get("isSidechain"))
            self.session = text(row, "sessionId") or self.session
            self.agent = (text(row, "agentId") or _UNNAMED) if self._is_subagent else ""
        # Older versions mix a subagent's rows in with its parent's.
        if row.get("isSidechain") and not self._is_subagent:
            yield from self._read_subagent(line, text(row, "agentId"), row)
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

    def _read_subagent(self, line: int, agent: str, row: Fields) -> Iterator[Numbered]:
        agent = agent or _UNNAMED
        reader = self._subagents.get(agent) or ClaudeCodeTranscript()
        self._subagents.remember(agent, reader)
        own = {"isSidechain": True, "agentId": agent, "sessionId": self.session}
        yield from reader.read(line, {"cwd": self.cwd, **row, **own})
        self.unread_calls += reader.unread_calls
        reader.unread_calls = 0

    def _read_report(self, line: int, outcome: Fields) -> Iterator[Numbered]:
        """A subagent's last words are the result of its parent's call."""
        agent = text(outcome, "agentId")
        # Without its steps, a report would seem to rest on nothing.
        if outcome.get("status") == "completed" and self._subagents.pop(agent, None):
            yield line, replace(self._event("stop", content_text(outcome.get("content"))), agent=agent)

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
                yield from self._read_report(line, as_fields(row.get("toolUseResult")))
                yield from self._close_call(call_id, _result(tool, block, row))
                if block.get("is_error"):
                    self._user_added(line, words_of_refusal(content_text(block.get("content"))))
        words = "\n".join(_texts(message))
        if words.startswith(_INTERRUPTED):
            self._forget_last_message()
        elif words.startswith("Stop hook feedback:"):
            yield from self.end_turn()
        elif not results and not self._is_subagent and not any(map(row.get, _NOT_THE_USER)):
            for at, event in self._user_said(line, typed(words)):
                yield from ((at, part) for part in (with_carried_plan(event) if at == line else [event]))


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
