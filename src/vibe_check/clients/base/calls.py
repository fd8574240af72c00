"""Tool calls as events. Nothing here knows of hooks, so a transcript's calls can be read the same way."""

import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from vibe_check.clients.base.fields import Fields, as_fields, integer, objects, required_text, text
from vibe_check.limits import MAX_TEXT_CHARS
from vibe_check.mentor.events import Event, Plan, Result

ToolReader = Callable[[Fields], list[Event]]
"""Turns one tool's arguments into events."""

REFUSED = Result("The user refused this call.", failed=True)
QUESTION_TOOL = "AskUserQuestion"
"""Every client's tool for asking the user gets this name. Its output has `"QUESTION"="ANSWER"` for each."""

_COMMAND = ("command", "cmd", "command_line", "commandLine")
_RUNS_COMMANDS = re.compile(r"bash|shell|terminal|process", re.IGNORECASE)
_ONLY_ANSWER = re.compile(r"User (?:selected|responded): (.+)", re.DOTALL)
_STEP = ("content", "step", "title", "subject", "description")
_PATH = ("file_path", "filePath", "path", "absolute_path", "notebook_path", "target_file")
_DIRECTORY = ("workdir", "working_directory", "dir_path", "directory", "cwd")


def call_events(
    tools: Mapping[str, ToolReader], name: str, arguments: Fields, where: Event, result: Result | None = None
) -> list[Event]:
    """One event, or one for each edit of a call that makes several. `where` gives session, folder and agent.

    A plan is proposed while its call has no result, and approved if the call then succeeds.
    """
    # Copilot reports a patch under the name of its plain edit tool.
    is_bare_text = arguments.keys() == {"input"}
    reader = tools.get(name) or partial(_carried, name)
    events = (_carried(name, arguments) if is_bare_text else []) or reader(arguments)
    return [
        replace(ended, session=where.session, cwd=where.cwd, agent=where.agent, command=_placed(event, where))
        for event in events or [Event("tool", name=name, input=arguments)]
        if (ended := _ended(event, reader, result))
    ]


def _ended(event: Event, reader: ToolReader, result: Result | None) -> Event | None:
    if event.plan:
        if event.plan.stage == "todo":
            return event if result and not result.failed else None
        if result is None:
            return event
        return None if result.failed else replace(event, plan=replace(event.plan, stage="approved"))
    if result is None:
        return event
    if reader is question and not result.failed:
        result = replace(result, output=_answers(event.input, result.output))
    elif event.type == "shell" and reader is not shell and not result.failed:
        # That the tool worked says only that the command was started.
        result = Result(result.output)
    return replace(event, result=replace(result, output=_both_ends(result.output)))


def shell(arguments: Fields) -> list[Event]:
    command = _command_line(arguments) or required_text(arguments, *_COMMAND)
    return [Event("shell", command=command, cwd=text(arguments, *_DIRECTORY))]


def background_shell(arguments: Fields) -> list[Event]:
    """A tool that may start a command, and does not wait for it."""
    return shell(arguments) if _command_line(arguments) else []


def read(arguments: Fields) -> list[Event]:
    first = integer(arguments, "offset", "start_line", "startLine")
    last = integer(arguments, "end_line", "endLine")
    match arguments.get("view_range"):
        case [int(first), int(end)]:
            last = max(first, end)
    if (limit := integer(arguments, "limit")) is not None:
        last = (first or 1) + limit - 1
    # Pages that have only a start must still differ, or paging would look like a loop.
    lines = None if first is None and last is None else (first or 1, last or first or 1)
    return [Event("read", path=required_text(arguments, *_PATH), range=lines)]


def edit(arguments: Fields) -> list[Event]:
    return [
        Event(
            "edit",
            path=required_text({**arguments, **change}, *_PATH),
            old=text(change, "old_string", "oldString", "old_str"),
            new=text(change, "new_string", "newString", "new_str", "new_source", "newCode", "code"),
        )
        for change in objects(arguments, "edits") or objects(arguments, "replacements") or [arguments]
    ]


def write(arguments: Fields) -> list[Event]:
    content = required_text(arguments, "content", "contents", "file_text")
    return [Event("write", path=required_text(arguments, *_PATH), content=content)]


def patch(arguments: Fields) -> list[Event]:
    body = required_text(arguments, "patch", "patchText", "input", "command")
    return [Event("tool", name="apply_patch", input={"patch": body})]


def delete(arguments: Fields) -> list[Event]:
    return patch(
        {"patch": f"*** Begin Patch\n*** Delete File: {required_text(arguments, *_PATH)}\n*** End Patch\n"}
    )


def plain(arguments: Fields) -> list[Event]:
    """A tool whose `command` is not for a shell."""
    return []


def plan(arguments: Fields) -> list[Event]:
    """A plan that is put to the user."""
    written = text(arguments, "plan", "summary")
    return [Event("plan", plan=Plan("", written, stage="proposed"))] if written.strip() else []


def todos(arguments: Fields) -> list[Event]:
    """The agent's own list of steps, or one more for it, as Markdown."""
    items = objects(arguments, "todos") or objects(arguments, "plan") or objects(arguments, "todoList")
    lines = [
        f"- [{'x' if item.get('status') == 'completed' else ' '}] {step}"
        for item in items or [arguments]
        if item.get("status") != "cancelled"
        and (step := ": ".join(dict.fromkeys(filter(None, (text(item, key) for key in _STEP)))))
    ]
    written = "\n".join(lines) or text(arguments, "todos")
    return [Event("plan", plan=Plan("", written, stage="todo"))] if written else []


def question(arguments: Fields) -> list[Event]:
    asked = objects(arguments, "questions") or [arguments]
    return [Event("tool", name=QUESTION_TOOL, input={"questions": asked})]


def _answers(arguments: Fields, output: str) -> str:
    """Clients file an answer under its question's text, id or position."""
    only = _ONLY_ANSWER.match(output)
    given = {"0": only[1]} if only else as_fields(as_fields(output).get("answers"))
    lines = []
    for position, asked in enumerate(objects(arguments, "questions")):
        wording = text(asked, "question")
        answer = given.get(wording) or given.get(text(asked, "id")) or given.get(str(position))
        answer = answer.get("answers") if isinstance(answer, dict) else answer
        if answer:
            lines.append(
                f'"{wording}"="{", ".join(map(str, answer)) if isinstance(answer, list) else answer}"'
            )
    return f"User has answered your questions: {', '.join(lines)}" if lines else output


def _carried(name: str, arguments: Fields) -> list[Event]:
    """A tool that we don't know is read as the patch or the shell command that it carries."""
    for value in arguments.values():
        if isinstance(value, str) and value.lstrip().startswith("*** Begin Patch"):
            return patch({"patch": value})
    if name.lower().startswith("mcp") and not _RUNS_COMMANDS.search(name):
        return []  # A server's `command` may be for Redis or an editor. The effects read those by name.
    for fields in (arguments, *(value for value in arguments.values() if isinstance(value, dict))):
        command = _command_line(fields).strip()
        # A plain word is more likely the tool's own verb, such as `view`.
        if command and (_RUNS_COMMANDS.search(name) or not re.fullmatch(r"[\w-]+", command)):
            return shell({**arguments, **fields})
    return []


def _command_line(arguments: Fields) -> str:
    words, more = arguments.get("command"), arguments.get("args")
    line = shlex.join(map(str, words)) if isinstance(words, list) else text(arguments, *_COMMAND)
    return f"{line} {shlex.join(map(str, more))}" if line and more and isinstance(more, list) else line


def _placed(event: Event, where: Event) -> str:
    """A command's own directory becomes a `cd`: the event's `cwd` must go on naming the session's project."""
    if event.cwd in (None, "", ".", where.cwd):
        return event.command
    return f"cd {shlex.quote(str(event.cwd))} && {event.command}"


def _both_ends(output: str) -> str:
    """Errors come first and test summaries last."""
    half = MAX_TEXT_CHARS // 2
    return output if len(output) <= MAX_TEXT_CHARS else f"{output[:half]}\n…\n{output[3 - half :]}"
