"""Codex CLI. Newer versions write an item for all that ran; older ones only the model's calls and scripts."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from vibe_check.clients.base import calls
from vibe_check.clients.base.fields import Fields, as_arguments, as_fields, content_text, objects, text
from vibe_check.clients.base.transcript import Numbered, Transcript, folder_named_by
from vibe_check.clients.codex.code_mode import script_calls, without_computed
from vibe_check.clients.codex.dialect import APPROVAL, TOOLS, plan_event, typed
from vibe_check.clients.codex.results import (
    Answer,
    ended_action,
    is_turned_down,
    read_answer,
    unwrapped,
)
from vibe_check.mentor.events import Result
from vibe_check.settings import Settings

_ROW_TYPES = ("session_meta", "turn_context", "response_item", "event_msg")
_SHELL_TOOLS = ("exec_command", "shell", "shell_command", "local_shell")
_HOSTED_CALLS = ("web_search_call", "tool_search_call", "image_generation_call")
"""They change nothing here, and no hook sees them."""


@dataclass(slots=True)
class _Script:
    """An `exec` call, and the ids under which its own calls are open."""

    line: int
    calls: dict[str, tuple[str, Fields]]
    ended: dict[str, Result] = field(default_factory=dict)
    printed: list[str] = field(default_factory=list)


class CodexTranscript(Transcript):
    client = "codex"
    tools = TOOLS | dict.fromkeys(_SHELL_TOOLS, calls.shell)
    file_pattern = "**/rollout-*.jsonl"

    def __init__(self) -> None:
        super().__init__()
        self._has_items = False
        self._last_prompt = ""
        self._plan = ""
        self._is_inherited = False
        self._scripts: dict[str, _Script] = {}
        self._awaited: dict[str, str] = {}
        """A process, a script's cell or a call that waits for one, and the call that started it."""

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
                self.session = text(payload, "session_id", "id") or self.session
                self.cwd = text(payload, "cwd")
                self.agent = text(payload, "id") if "subagent" in as_fields(payload.get("source")) else ""
            case "turn_context", _:
                self.cwd = text(payload, "cwd") or self.cwd
            case "compacted", _:
                yield line, self._event("start")
            case "response_item", "function_call" | "custom_tool_call" | "local_shell_call":
                yield from self._read_call(line, payload)
            case "response_item", "function_call_output" | "custom_tool_call_output":
                yield from self._read_output(payload)
            case "response_item", str(kind) if kind.endswith("_call") and kind not in _HOSTED_CALLS:
                self.unread_calls += 1
            case "event_msg", _:
                yield from self._read_event(line, payload)

    def _read_event(self, line: int, event: Fields) -> Iterator[Numbered]:
        match event.get("type"):
            case "task_started":
                # A forked subagent's file begins with its parent's turns. Ids sort by time.
                self._is_inherited = "" < text(event, "turn_id") < self.agent
            case "item_completed":
                yield from self._read_item(line, as_fields(event.get("item")))
            case "user_message":
                yield from self._read_prompt(line, text(event, "message"))
            case "agent_message" if not self._is_inherited:
                self._agent_said(line, text(event, "message"))
            case "turn_aborted":
                self._forget_last_message()
            case "task_complete":
                yield from self.end_turn()
            case _:
                yield from self._read_ending(line, text(event, "call_id"), event)

    def end_turn(self) -> Iterator[Numbered]:
        last_message = self._last_message
        for script_id in list(self._scripts):
            yield from self._end_script(script_id, failed=False)
        self._last_message = last_message
        self._awaited.clear()
        yield from super().end_turn()

    def _read_prompt(self, line: int, words: str) -> Iterator[Numbered]:
        """Some versions write a prompt both as an item and as an event."""
        is_task = self.agent and not self._is_inherited
        if not is_task and (words != self._last_prompt or self._last_message):
            yield from self._user_said(line, typed(words))
            if self._plan and APPROVAL.fullmatch(typed(words)):
                yield line, plan_event(self._event("start"), self._plan, "approved")
        self._last_prompt = words

    def _read_item(self, line: int, item: Fields) -> Iterator[Numbered]:
        kind = item.get("type")
        words = "\n".join(text(part, "text") for part in objects(item, "content"))
        self._has_items = self._has_items or kind in ("UserMessage", "AgentMessage", "CommandExecution")
        if kind == "UserMessage":
            yield from self._read_prompt(line, words)
        elif self._is_inherited:
            return
        elif kind == "AgentMessage":
            self._agent_said(line, words)
        elif kind == "Plan":
            self._plan = text(item, "text")
            self._forget_last_message()
            yield line, plan_event(self._event("start"), self._plan, "proposed")
        elif kind == "HookPrompt":
            yield from self.end_turn()
        else:
            yield from self._read_ending(line, text(item, "id"), item)

    def _read_ending(self, line: int, call_id: str, ending: Fields) -> Iterator[Numbered]:
        if self._is_inherited or not (action := ended_action(ending)):
            return
        name, arguments, result = action
        if ending.get("status") == "declined":
            result = calls.REFUSED
        if self._is_new(call_id):
            if not self._has_items and self._settle_in_script(name, arguments, result):
                return
            yield from self._start(call_id, line, name, arguments)
        yield from self._close_call(call_id, result)

    def _settle_in_script(self, name: str, arguments: Fields, result: Result) -> bool:
        """Such a row does not say which script made the call, but they come in order."""
        for script in reversed(self._scripts.values()):
            for call_id, (written, _) in script.calls.items():
                if call_id not in script.ended and self._kind(written) == self._kind(name):
                    script.calls[call_id], script.ended[call_id] = (name, arguments), result
                    return True
        return False

    def _kind(self, tool: str) -> object:
        return "mcp" if tool.startswith("mcp__") else self.tools.get(tool, tool)

    def _read_call(self, line: int, call: Fields) -> Iterator[Numbered]:
        call_id, namespace = text(call, "call_id"), text(call, "namespace")
        name = "local_shell" if call["type"] == "local_shell_call" else text(call, "name")
        arguments = as_fields(call.get("arguments") or call.get("action"))
        self._forget_last_message()
        self._last_prompt = ""
        if self._is_inherited or not self._is_new(call_id):
            return
        if namespace.startswith("mcp__"):
            name = f"{namespace.removesuffix('__')}__{name}"
        if name == "exec":
            written = enumerate(script_calls(text(call, "input")))
            made = {
                f"{call_id} {n}": (tool, as_arguments(without_computed(value)))
                for n, (tool, value) in written
            }
            self._scripts[call_id] = _Script(line, made)
        else:
            yield from self._start(call_id, line, name, arguments or as_arguments(call.get("input")))

    def _start(self, call_id: str, line: int, name: str, arguments: Fields) -> Iterator[Numbered]:
        if name in ("write_stdin", "wait"):
            key = (
                f"cell {arguments.get('cell_id')}"
                if name == "wait"
                else f"process {arguments.get('session_id')}"
            )
            self._awaited[call_id] = self._awaited.get(key, "")
            return
        if name == "apply_patch":
            # What a running command has printed so far is no evidence about the files after this patch.
            yield from self._close_running()
        if name in _SHELL_TOOLS and "command" in arguments:
            arguments = {**arguments, "command": unwrapped(arguments["command"])}
        if name != "wait_agent":
            yield from self._open_call(call_id, line, name, arguments)

    def _read_output(self, answer: Fields) -> Iterator[Numbered]:
        call_id, output = text(answer, "call_id"), answer.get("output")
        call_id = self._awaited.pop(call_id, call_id)
        if script := self._scripts.get(call_id):
            blocks = [content_text(block) for block in (output if isinstance(output, list) else [output])]
            status, _, first = "".join(blocks[:1]).partition("Output:\n")
            script.printed += filter(None, [first, *blocks[1:]])
            if status.startswith("Script running"):
                self._awaited[f"cell {status.splitlines()[0].split()[-1]}"] = call_id
            else:
                yield from self._end_script(call_id, failed=not status.startswith("Script completed"))
        elif tool := self._open_tool(call_id):
            yield from self._answer(call_id, read_answer(tool, content_text(output)))

    def _end_script(self, script_id: str, *, failed: bool) -> Iterator[Numbered]:
        script = self._scripts.pop(script_id)
        error = script.printed[-1] if failed and script.printed else ""
        # The items have told of every command, patch and MCP call that ran.
        left = [
            call_id
            for call_id, (name, _) in script.calls.items()
            if not self._has_items
            or self._kind(name) not in (calls.shell, calls.patch, "mcp", "write_stdin")
            or (len(script.calls) == 1 and is_turned_down(error))
        ]
        unended = [call_id for call_id in left if call_id not in script.ended]
        if len(script.printed) == len(script.calls):
            outputs = dict(zip(script.calls, script.printed, strict=True))
        else:
            outputs = dict.fromkeys(unended[-1:], "\n".join(script.printed))
        for call_id in left:
            name, arguments = script.calls[call_id]
            yield from self._start(call_id, script.line, name, arguments)
            answer = read_answer(name, outputs.get(call_id, ""))
            if call_id in script.ended:
                answer = Answer(script.ended[call_id])
            elif error and call_id == unended[-1] and (len(unended) == 1 or name == "apply_patch"):
                answer = read_answer(name, error)
            yield from self._answer(self._awaited.pop(call_id, call_id), answer)

    def _answer(self, call_id: str, answer: Answer) -> Iterator[Numbered]:
        result = answer.result
        if result and (earlier := self._output_so_far(call_id)):
            result = replace(result, output=earlier + result.output)
        if result and answer.process:
            self._awaited[f"process {answer.process}"] = call_id
            self._mark_running(call_id, result.output)
        else:
            yield from self._close_call(call_id, result)
