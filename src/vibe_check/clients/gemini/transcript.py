"""Gemini CLI: a message is written again, under the same id, each time one of its tool calls moves on."""

import gzip
import hashlib
import io
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path, PurePosixPath, PureWindowsPath

from vibe_check.clients.base.calls import REFUSED
from vibe_check.clients.base.fields import Fields, as_fields, content_text, objects, text
from vibe_check.clients.base.transcript import Numbered, Rows, Transcript, folder_named_by
from vibe_check.clients.gemini.dialect import TOOLS, tool_result
from vibe_check.errors import InputError
from vibe_check.mentor.events import Result
from vibe_check.settings import Settings

_DOCUMENT = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*\n.*"projectHash"', re.DOTALL)
_CONTEXT_MESSAGE_ID = "d04923d38bb0f6017037e74183378ef4"
"""The same in every session."""
_WORKSPACE = re.compile(r"Workspace Directories:\*\*\s+- (.+)|working in the directory: (.+)")
_HOOK_CONTEXT = re.compile(r"<hook_context>.*?(?:</hook_context>|\Z)", re.DOTALL)
_CLIENT_MESSAGE = re.compile(r"(?:System: )?Please continue\.$|/[a-z][\w:-]*$")
_DENIAL = re.compile(
    r"Tool execution (?:blocked|[^\n]{0,200}denied)|\[Operation Cancelled\]|Command rejected"
)
_REFUSAL = re.compile(r"\[Operation Cancelled\] Reason: User (?:did not allow|denied)")
_MCP_NAME = re.compile(r"(\S+) \((\S+) MCP Server\)")
_FINISHED = ("success", "error", "cancelled")
_HOOK_REPLY_SECONDS = 1


class GeminiTranscript(Transcript):
    client = "gemini"
    tools = TOOLS
    file_pattern = "*/chats/session-*.json*"

    def __init__(self) -> None:
        super().__init__()
        self._has_hooks = False
        self._is_copying_history = False
        self._agent_spoke_at = ""
        self._plan = ""

    @staticmethod
    def folder(settings: Settings) -> Path:
        return folder_named_by(settings, "GEMINI_CLI_HOME", settings.user_home) / ".gemini" / "tmp"

    @staticmethod
    def recognises(row: Fields) -> bool:
        is_message = row.get("type") in ("user", "gemini") and "id" in row and "content" in row
        return is_message or "projectHash" in row or "$set" in row

    @staticmethod
    def rows_of_whole_file(stream: io.BufferedReader, since: float | None) -> Rows | None:
        """Older versions keep a session as one JSON document."""
        head = stream.peek(1_000)[:1_000]
        is_compressed = head.startswith(b"\x1f\x8b")
        with suppress(zlib.error):
            head = zlib.decompressobj(wbits=31).decompress(head, 1_000) if is_compressed else head
        if not _DOCUMENT.match(head):
            return None
        try:
            content = gzip.decompress(stream.read()) if is_compressed else stream.read()
            source = content.decode("utf-8-sig", "replace")
            document = as_fields(json.loads(source))
        except (ValueError, RecursionError, EOFError, OSError, zlib.error) as error:
            raise InputError(f"this Gemini session is cut short or damaged: {error}") from None
        messages = objects(document, "messages")
        rows: list[tuple[int, Fields]] = [(1, {**document, "messages": [], "cwd": _project_of(document)})]
        line, position = 1, 0
        for message in messages:
            found = max(position, source.find(json.dumps(message.get("id")), position))
            line, position = line + source.count("\n", position, found), found
            rows.append((line, message))
        return iter(rows)

    def read(self, line: int, row: Fields) -> Iterator[Numbered]:
        """What is later patched or rewound was still said and done, so those rows are passed over."""
        if "projectHash" in row:
            self.session = text(row, "sessionId") or self.session
            self.cwd = text(row, "cwd") or self.cwd
        for message in objects(row, "messages") or objects(as_fields(row.get("$set")), "messages") or [row]:
            if message.get("type") == "gemini":
                yield from self._read_agent(line, message)
            elif message.get("type") == "user" and self._is_new(text(message, "id")):
                yield from self._read_user(line, message)
        if "$patch" in row:
            self._is_copying_history = False

    def _read_agent(self, line: int, message: Fields) -> Iterator[Numbered]:
        calls, words = objects(message, "toolCalls"), _words(message)
        if self._is_copying_history and not calls and "model" not in message:
            return
        self._is_copying_history = False
        identifier = text(message, "id")
        if words and not calls and self._is_new(f"{identifier} {hash(words)}"):
            self._agent_said(line, words)
            self._agent_spoke_at = text(message, "timestamp")
        for position, call in enumerate(calls):
            call_id = f"{identifier} {text(call, 'id') or position}"
            is_open = self._open_tool(call_id) is not None
            if self._is_new(call_id) or is_open:
                name, arguments = _named(call)
                if name == "write_file" and "plans" in text(arguments, "file_path"):
                    self._plan = text(arguments, "content")
                elif name == "exit_plan_mode":
                    arguments = {"plan": self._plan}
                yield from self._open_call(call_id, line, name, arguments)
                if call.get("status") in _FINISHED:
                    yield from self._close_call(call_id, _result(call))

    def _read_user(self, line: int, message: Fields) -> Iterator[Numbered]:
        sent = _words(message)
        words = _HOOK_CONTEXT.sub("", sent).strip()
        self._has_hooks = self._has_hooks or "<hook_context>" in sent
        if message.get("id") == _CONTEXT_MESSAGE_ID or words.startswith("<session_context>"):
            if workspace := _WORKSPACE.search(words):
                self.cwd = (workspace[1] or workspace[2]).strip()
        elif "<state_snapshot>" in words:
            # Compaction writes the summary, then what it keeps of the history under new ids.
            self._is_copying_history = True
            yield line, self._event("start")
        elif words and (self._is_new(f"prompt {hash(words)}") or not self._is_copying_history):
            if self._is_hook_feedback(words, text(message, "timestamp")):
                yield from self.end_turn()
            elif not _CLIENT_MESSAGE.match(words):
                # Files named with @ follow the prompt whole.
                yield from self._user_said(line, words.partition("--- Content from referenced files ---")[0])

    def _is_hook_feedback(self, words: str, sent_at: str) -> bool:
        """The reason for a held stop is written as the user's. Only speed gives another hook's away."""
        if words.startswith("Vibe Check ("):
            return True
        if not (self._has_hooks and self._last_message):
            return False
        try:
            delay = datetime.fromisoformat(sent_at) - datetime.fromisoformat(self._agent_spoke_at)
        except (ValueError, TypeError):
            return False
        return 0 < delay.total_seconds() < _HOOK_REPLY_SECONDS


def _project_of(document: Fields) -> str:
    """A document gives only a hash of its project's folder, which is above some file that it names."""
    for message in objects(document, "messages"):
        for call in objects(message, "toolCalls"):
            named = text(as_fields(call.get("args")), "file_path", "absolute_path", "dir_path", "path")
            path = PureWindowsPath(named) if "\\" in named else PurePosixPath(named)
            for folder in map(str, (path, *path.parents)):
                if hashlib.sha256(folder.encode("utf-8", "replace")).hexdigest() == document.get(
                    "projectHash"
                ):
                    return folder
    return ""


def _words(message: Fields) -> str:
    parts = objects(message, "content")
    if any("functionResponse" in part or "functionCall" in part for part in parts):
        return ""
    return "\n".join(text(part, "text") for part in parts if not part.get("thought")) or text(
        message, "content"
    )


def _named(call: Fields) -> tuple[str, Fields]:
    """Gemini's own name for an MCP tool is ambiguous about where the server's ends."""
    mcp = _MCP_NAME.fullmatch(text(call, "displayName"))
    arguments = {
        key: value for key, value in as_fields(call.get("args")).items() if key != "wait_for_previous"
    }
    return f"mcp__{mcp[2]}__{mcp[1]}" if mcp else text(call, "name"), arguments


def _result(call: Fields) -> Result | None:
    """None if the call was denied or cancelled."""
    parts = [part for part in objects(call, "result") if "functionResponse" in part]
    response = as_fields(as_fields(parts[0]["functionResponse"]).get("response")) if parts else {}
    error = content_text(response.get("error"))
    if _REFUSAL.match(error):
        return REFUSED
    if call.get("status") == "cancelled" or _DENIAL.match(error):
        return None
    shown = error or content_text(response.get("output")) or text(call, "resultDisplay")
    shown = shown.partition("\n\n<hook_context>")[0]
    return tool_result(text(call, "name"), shown, failed=call.get("status") == "error")
