"""The event log: JSON Lines, plain or gzipped, one event a line."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any, cast, get_args

from vibe_check.errors import InputError
from vibe_check.excerpts import excerpt
from vibe_check.mentor.events import ACTION_TYPES, Event, EventType, Plan, PlanStage, Result

MAX_LINE_CHARS = 32_000_000
_GZIP_MAGIC = b"\x1f\x8b"
_LINE_NUMBER = re.compile(r"(?:(?<!\d)-)?\d{1,18}")
_WHOLE_NUMBER = re.compile(r"(-?[0-9]{1,18})(?:\.0+)?")
_TEXT_FIELDS = {
    "prompt": ("text",),
    "rule": ("text",),
    "shell": ("command",),
    "read": ("path",),
    "edit": ("path", "old", "new"),
    "write": ("path", "content"),
    "tool": ("name",),
    "stop": ("text",),
    "start": (),
    "plan": ("goal", "plan"),
}
# Not every client shows these, and the event still means something without them.
_MAY_BE_ABSENT = {("edit", "old"), ("edit", "new"), ("write", "content"), ("stop", "text"), ("plan", "goal")}


def event_from_dict(record: Any) -> Event:
    """Raises InputError, naming the field at fault. Unknown keys are ignored, and null means absent."""
    if not isinstance(record, dict):
        raise InputError("not a JSON object")
    kind = _required(record, "type", str, "text").strip().lower()
    if kind not in _TEXT_FIELDS:
        raise InputError(f"type is {excerpt(kind, 40)!r}; use one of {', '.join(_TEXT_FIELDS)}")
    fields: dict[str, Any] = {}
    for name in _TEXT_FIELDS[kind]:
        read = _optional if (kind, name) in _MAY_BE_ABSENT else _required
        fields[name] = read(record, name, str, "text") or ""
    if kind == "plan":
        request = _optional(record, "userPrompt", str, "text") or ""
        stage = record.get("stage") if record.get("stage") in get_args(PlanStage) else None
        fields = {"plan": Plan(fields["goal"], fields["plan"], user_prompt=request, stage=stage)}
    elif kind == "read":
        fields["range"] = _range(record)
    elif kind == "tool":
        arguments = record.get("input")
        fields["input"] = arguments if isinstance(arguments, dict) else _lone_argument(arguments)
    return Event(
        cast(EventType, kind),
        session=str(_required(record, "session", str | int, "text")),
        cwd=_optional(record, "cwd", str, "text"),
        result=_result(record) if kind in ACTION_TYPES else None,
        agent=str(record.get("agent") or ""),
        **fields,
    )


def event_to_dict(event: Event) -> dict[str, Any]:
    """The inverse of `event_from_dict`."""
    record: dict[str, Any] = {"session": event.session, "type": event.type}
    if event.cwd is not None:
        record["cwd"] = event.cwd
    if event.agent:
        record["agent"] = event.agent
    if plan := event.plan:
        return record | {"goal": plan.goal, "plan": plan.text, "stage": plan.stage}
    record |= {name: getattr(event, name) for name in _TEXT_FIELDS[event.type]}
    if event.range:
        record["range"] = list(event.range)
    if event.type == "tool":
        record["input"] = dict(event.input)
    if event.result:
        result = {name: getattr(event.result, name) for name in ("output", "exit_code", "failed")}
        record |= {name: value for name, value in result.items() if value is not None}
    return record


def read_records(
    stream: io.BufferedReader, on_damage: Callable[[int, str], None]
) -> Iterator[tuple[int, Any]]:
    """Each line's JSON with its number. A damaged line is skipped, and reported with the cause."""
    for number, line in _lines(stream, on_damage):
        try:
            record = json.loads(line)
        except json.JSONDecodeError as error:
            on_damage(number, f"not JSON ({error.msg}: column {error.colno})")
        except (RecursionError, ValueError):
            on_damage(number, "nested too deeply, or holds too long a number")
        else:
            yield number, record


def _lines(stream: io.BufferedReader, on_damage: Callable[[int, str], None]) -> Iterator[tuple[int, str]]:
    source = gzip.GzipFile(fileobj=stream) if stream.peek(2).startswith(_GZIP_MAGIC) else stream
    text = io.TextIOWrapper(source, encoding="utf-8-sig", errors="replace", newline="\n")
    number = 1
    try:
        while line := text.readline(MAX_LINE_CHARS):
            if len(line) == MAX_LINE_CHARS and not line.endswith("\n"):
                on_damage(number, f"longer than {MAX_LINE_CHARS:,} characters")
                while line and not line.endswith("\n"):
                    line = text.readline(MAX_LINE_CHARS)
            elif not line.isspace():
                yield number, line.rstrip()
            number += 1
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        on_damage(number, f"the compressed file is cut short or damaged from here on ({error})")
    finally:
        # The stream is the caller's to close.
        if not text.closed:
            text.detach()


def _optional(record: Mapping[str, Any], name: str, kind: Any, expected: str) -> Any:
    value = record.get(name)
    if value is not None and not isinstance(value, kind):
        raise InputError(f"{name} must be {expected}, not {excerpt(json.dumps(value), 40)}")
    return value


def _required(record: Mapping[str, Any], name: str, kind: Any, expected: str) -> Any:
    if record.get(name) is None:
        raise InputError(f"{name} is missing")
    return _optional(record, name, kind, expected)


def _lone_argument(value: Any) -> dict[str, Any]:
    return {} if value is None else {"input": value}


def _range(record: Mapping[str, Any]) -> tuple[int, int] | None:
    """Logs write `[10, 20]`, the same as text, or `10-20`. With no end, it runs to the end of the file."""
    numbers = [int(number) for number in _LINE_NUMBER.findall(str(record.get("range") or ""))]
    return (numbers[0], numbers[1] if len(numbers) > 1 else -1) if numbers else None


def _exit_code(record: Mapping[str, Any]) -> int | None:
    """A table with gaps in this column exports 1 as `1.0`, and a shell script as `"1"`."""
    if spelled := _WHOLE_NUMBER.fullmatch(str(record.get("exit_code"))):
        return int(spelled[1])
    return cast(int | None, _optional(record, "exit_code", int, "a whole number"))


def _result(record: Mapping[str, Any]) -> Result | None:
    output = record.get("output")
    exit_code = _exit_code(record)
    failed = _optional(record, "failed", bool, "true or false")
    if output is None and exit_code is None and failed is None:
        return None
    if output is not None and not isinstance(output, str):
        output = json.dumps(output)
    return Result(output or "", exit_code, failed)
