"""Codex CLI. Completed items say what ran, in code mode too; the model's own calls show what was denied."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from vibe_check.clients.dialects import calls
from vibe_check.clients.dialects.codex import TOOLS
from vibe_check.clients.dialects.fields import Fields, as_fields, content_text, integer, objects, text
from vibe_check.clients.transcripts.base import Numbered, Transcript, folder_named_by
from vibe_check.mentor.events import Result
from vibe_check.settings import Settings

_ROW_TYPES = ("session_meta", "turn_context", "response_item", "event_msg")
_SHELLS = ("bash", "sh", "zsh", "dash", "powershell", "pwsh")
_SHELL_TOOLS = ("exec_command", "shell", "shell_command")
_DENIAL = re.compile(r"[^\n]{0,60}(?:blocked by PreToolUse hook|rejected by user|aborted by user|Rejected\()")
_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,10})$", re.MULTILINE)


class CodexTranscript(Transcript):
    client = "codex"
    tools = TOOLS | dict.fromkeys(_SHELL_TOOLS, calls.shell)
    file_pattern = "**/rollout-*.jsonl"

    def __init__(self) -> None:
        super().__init__()
        self._has_items = False
        self._last_prompt = ""

    @staticmethod
    def folder(settings: Settings) -> Path:
        return folder_named_by(settings, "CODEX_HOME", settings.user_home / ".codex") / "sessions"

    @staticmethod
    def recognises(row: Fields) -> bool:
        return row.get("type") in _ROW_TYPES and "payload" in row

    def read(self, line: int, row: Fields) -> Iterator[Numbered]:
        payload = as_fields(row.get("payload"))
        match row.get("type"), payload.get("type"):
            case "session_meta", _ if not self.cwd:
                self.session = text(payload, "id", "session_id") or self.session
                self.cwd = text(payload, "cwd")
            case "turn_context", _:
                self.cwd = text(payload, "cwd") or self.cwd
            case "compacted", _:
                yield line, self._event("start")
            case "response_item", "function_call" | "custom_tool_call":
                yield from self._read_call(line, payload)
            case "response_item", "function_call_output" | "custom_tool_call_output":
                yield from self._read_output(payload)
            case "event_msg", "item_completed":
                yield from self._read_item(line, as_fields(payload.get("item")))
            case "event_msg", "user_message":
                yield from self._read_prompt(line, text(payload, "message"))
            case "event_msg", "agent_message":
                self._agent_said(line, text(payload, "message"))
            case "event_msg", "turn_aborted":
                self._forget_last_message()
            case "event_msg", "task_complete":
                yield from self.end_turn()

    def _read_prompt(self, line: int, words: str) -> Iterator[Numbered]:
        """Some versions write a prompt both as an item and as an event."""
        if words != self._last_prompt or self._last_message:
            yield from self._user_said(line, words)
        self._last_prompt = words

    def _read_call(self, line: int, call: Fields) -> Iterator[Numbered]:
        name, namespace = text(call, "name"), text(call, "namespace")
        self._forget_last_message()
        self._last_prompt = ""
        if namespace.startswith("mcp__"):
            name = f"{namespace.removesuffix('__')}__{name}"
        if (name in self.tools or name.startswith("mcp__")) and self._is_new(text(call, "call_id")):
            arguments = as_fields(call.get("arguments")) or (
                {"input": call["input"]} if "input" in call else {}
            )
            if name in _SHELL_TOOLS and "command" in arguments:
                arguments = {**arguments, "command": _unwrapped(arguments["command"])}
            yield from self._open_call(text(call, "call_id"), line, name, arguments)

    def _read_output(self, answer: Fields) -> Iterator[Numbered]:
        """For a call that has no item: it was denied, it is still running, or this version writes none."""
        call_id, output = text(answer, "call_id"), content_text(answer.get("output"))
        header, _, body = output.partition("Output:\n")
        if self._has_items and "Process running" in header:
            self._mark_running(call_id, body)
            return
        yield from self._close_call(call_id, None if _DENIAL.match(output) else _result(header, body))

    def _read_item(self, line: int, item: Fields) -> Iterator[Numbered]:
        kind = item.get("type")
        words = "\n".join(text(part, "text") for part in objects(item, "content"))
        self._has_items = self._has_items or kind == "UserMessage"
        if kind == "UserMessage":
            yield from self._read_prompt(line, words)
        elif kind == "AgentMessage":
            self._agent_said(line, words)
        elif kind == "HookPrompt":
            yield from self.end_turn()
        elif action := _action(item):
            name, arguments, result = action
            call_id = text(item, "id")
            if self._is_new(call_id):
                yield from self._open_call(call_id, line, name, arguments)
            yield from self._close_call(call_id, None if item.get("status") == "declined" else result)


def _action(item: Fields) -> tuple[str, Fields, Result] | None:
    failed = item.get("status") == "failed"
    match item.get("type"):
        case "CommandExecution":
            arguments = {"command": _unwrapped(item.get("command")), "workdir": _path(text(item, "cwd"))}
            code = integer(item, "exit_code")
            return "Bash", arguments, Result(text(item, "aggregated_output"), code, failed or bool(code))
        case "FileChange":
            patch = {"patch": _patch(as_fields(item.get("changes")))}
            return "apply_patch", patch, Result(text(item, "stderr", "stdout"), failed=failed)
        case "McpToolCall":
            name = f"mcp__{text(item, 'server')}__{text(item, 'tool')}"
            answer = item.get("result") or item.get("error")
            failed = failed or bool(as_fields(answer).get("isError"))
            return name, as_fields(item.get("arguments")), Result(content_text(answer), failed=failed)
    return None


def _result(header: str, body: str) -> Result:
    if (wrapped := as_fields(header + body)).keys() == {"output", "metadata"}:
        body, code = text(wrapped, "output"), integer(as_fields(wrapped["metadata"]), "exit_code")
    elif exited := _EXIT_CODE.search(header):
        code = int(exited[1])
    else:
        is_refused = header.startswith("apply_patch verification failed")
        return Result(body or header, failed=is_refused or None)
    return Result(body, code, bool(code))


def _unwrapped(command: object) -> object:
    """The line in `bash -lc LINE`, as a hook is given it."""
    match command:
        case [str(shell), *_, "-c" | "-lc" | "-Command", str(line)]:
            return line if PurePosixPath(shell.replace("\\", "/")).stem.lower() in _SHELLS else command
    return command


def _path(location: str) -> str:
    if not location.startswith("file://"):
        return location
    return re.sub(r"^/(?=[A-Za-z]:)", "", unquote(location.removeprefix("file://")))


def _patch(changes: Fields) -> str:
    lines = ["*** Begin Patch"]
    for path, fields in changes.items():
        change = as_fields(fields)
        if change.get("type") == "add":
            lines += [f"*** Add File: {path}", *(f"+{line}" for line in text(change, "content").splitlines())]
        elif change.get("type") == "delete":
            lines.append(f"*** Delete File: {path}")
        else:
            lines.append(f"*** Update File: {path}")
            if destination := text(change, "move_path"):
                lines.append(f"*** Move to: {destination}")
            lines += text(change, "unified_diff").splitlines()
    return "\n".join([*lines, "*** End Patch", ""])
