"""How Codex says that a call ended: in a row of its own, or in the text that the model is shown."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath
from urllib.parse import unquote

from vibe_check.clients.base.calls import REFUSED
from vibe_check.clients.base.fields import Fields, as_fields, content_text, integer, text
from vibe_check.clients.codex.dialect import patch_result
from vibe_check.mentor.events import Result

_SHELLS = ("bash", "sh", "zsh", "dash", "powershell", "pwsh")
_START = r"(?:Script error:\n)?[^\n]{0,60}"
_REFUSAL = re.compile(_START + r"rejected by user")
_DENIAL = re.compile(_START + r"(?:blocked by PreToolUse hook|aborted by user|Rejected\()")
_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,10})$", re.MULTILINE)
_RUNNING = re.compile(r"^Process running with session ID (\d+)$", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Answer:
    result: Result | None
    """None if the call never ran."""
    process: str = ""
    """Set if it is still running: the id by which the model asks for more."""


def is_turned_down(output: str) -> bool:
    return bool(_REFUSAL.match(output) or _DENIAL.match(output))


def read_answer(tool: str, output: str) -> Answer:
    if is_turned_down(output):
        return Answer(REFUSED if _REFUSAL.match(output) else None)
    fields = as_fields(output)
    if "output" in fields and fields.keys() & {"metadata", "chunk_id", "wall_time_seconds"}:
        code = integer({**fields, **as_fields(fields.get("metadata"))}, "exit_code")
        process = "" if code is not None else str(fields.get("session_id", ""))
        return Answer(Result(text(fields, "output"), code, None if code is None else code != 0), process)
    if tool == "apply_patch":
        return Answer(patch_result(output))
    header, has_header, body = output.partition("Output:\n")
    if exited := has_header and _EXIT_CODE.search(header):
        return Answer(Result(body, int(exited[1]), exited[1] != "0"))
    if running := has_header and _RUNNING.search(header):
        return Answer(Result(body), running[1])
    return Answer(Result(body if header.startswith("Wall time") else output))


def ended_action(item: Fields) -> tuple[str, Fields, Result] | None:
    """A completed item, or the `*_end` event that older versions write in its place."""
    failed = item.get("status") == "failed" or item.get("success") is False
    match item.get("type"):
        case "CommandExecution" | "exec_command_end":
            arguments = {"command": unwrapped(item.get("command")), "workdir": _path(text(item, "cwd"))}
            code = integer(item, "exit_code")
            return "Bash", arguments, Result(text(item, "aggregated_output"), code, failed or bool(code))
        case "FileChange" | "patch_apply_end":
            patch = {"patch": _patch(as_fields(item.get("changes")))}
            return "apply_patch", patch, Result(text(item, "stderr", "stdout"), failed=failed)
        case "McpToolCall" | "mcp_tool_call_end":
            call, outcome = as_fields(item.get("invocation")) or item, as_fields(item.get("result"))
            answer = outcome.get("Ok") or outcome.get("Err") or item.get("result") or item.get("error")
            failed = failed or "Err" in outcome or bool(as_fields(answer).get("isError"))
            name = f"mcp__{text(call, 'server')}__{text(call, 'tool')}"
            return name, as_fields(call.get("arguments")), Result(content_text(answer), failed=failed)
    return None


def unwrapped(command: object) -> object:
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
