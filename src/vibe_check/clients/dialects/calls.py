"""Tool calls as events. Nothing here knows of hooks, so a transcript's calls can be read the same way."""

import shlex
from collections.abc import Callable, Mapping
from dataclasses import replace

from vibe_check.clients.dialects.fields import Fields, integer, objects, required_text, text
from vibe_check.limits import MAX_TEXT_CHARS
from vibe_check.mentor.events import Event, Result

ToolReader = Callable[[Fields], list[Event]]
"""Turns one tool's arguments into events."""

_PATH = ("file_path", "filePath", "path", "absolute_path", "notebook_path", "target_file")
_DIRECTORY = ("workdir", "working_directory", "dir_path", "directory", "cwd")


def call_events(
    tools: Mapping[str, ToolReader],
    name: str,
    arguments: Fields,
    *,
    session: str,
    cwd: str,
    result: Result | None = None,
) -> list[Event]:
    """One event, or one for each edit of a call that makes several."""
    events = tools[name](arguments) if name in tools else []
    if result is not None:
        result = replace(result, output=_both_ends(result.output))
    return [
        replace(event, session=session, cwd=cwd, result=result, command=_placed(event, cwd))
        for event in events or [Event("tool", name=name, input=arguments)]
    ]


def shell(arguments: Fields) -> list[Event]:
    words = arguments.get("command")
    if isinstance(words, list):
        command = shlex.join(map(str, words))
    else:
        command = required_text(arguments, "command", "cmd", "command_line")
    return [Event("shell", command=command, cwd=text(arguments, *_DIRECTORY))]


def read(arguments: Fields) -> list[Event]:
    first = integer(arguments, "offset", "start_line", "startLine")
    last = integer(arguments, "end_line", "endLine")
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
            new=text(change, "new_string", "newString", "new_str", "new_source", "code"),
        )
        for change in objects(arguments, "edits") or objects(arguments, "replacements") or [arguments]
    ]


def write(arguments: Fields) -> list[Event]:
    content = required_text(arguments, "content", "contents", "file_text")
    return [Event("write", path=required_text(arguments, *_PATH), content=content)]


def patch(arguments: Fields) -> list[Event]:
    body = required_text(arguments, "patch", "input", "command")
    return [Event("tool", name="apply_patch", input={"patch": body})]


def delete(arguments: Fields) -> list[Event]:
    return patch(
        {"patch": f"*** Begin Patch\n*** Delete File: {required_text(arguments, *_PATH)}\n*** End Patch\n"}
    )


def _placed(event: Event, cwd: str) -> str:
    """A command's own directory becomes a `cd`: the event's `cwd` must go on naming the session's project."""
    if event.cwd in (None, "", ".", cwd):
        return event.command
    return f"cd {shlex.quote(str(event.cwd))} && {event.command}"


def _both_ends(output: str) -> str:
    """Errors come first and test summaries last."""
    half = MAX_TEXT_CHARS // 2
    return output if len(output) <= MAX_TEXT_CHARS else f"{output[:half]}\n…\n{output[3 - half :]}"
