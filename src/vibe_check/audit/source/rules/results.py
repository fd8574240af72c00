"""Tell whether a returned value is a failure that the client will take for success."""

from typing import Any

from vibe_check.audit.source.resolver.values import (
    CONSTANTS,
    EXCEPTION,
    List,
    Record,
    Text,
    Type,
    Unknown,
    Value,
    entries,
    outline,
)
from vibe_check.failure_text import failure_in, failure_in_json

# Calls that only wrap what the client will read. Any other may well mark it as an error.
_WRAPPERS = frozenset(
    {"TextContent", "CallToolResult", "ToolResult", "NewToolResultText", "NewTextContent", "success", "text"}
    | {"dumps", "stringify", "to_string", "into", "Serialize", "writeValueAsString", "toJson"}
)
_ERROR_FLAGS = ("isError", "is_error", "IsError")
_MAX_DEPTH = 6
_MAX_MESSAGE_CHARS = 200
_MAX_MESSAGE_LINES = 4


def failure_sent_as_success(value: Value, depth: int = 0) -> str | None:
    if depth > _MAX_DEPTH:
        return None
    if isinstance(value, str | Text):
        return _failure_in_text(value)
    if _is_exception(value):
        return "<the exception>"
    if isinstance(value, List):
        return (
            failure_sent_as_success(value.items[0], depth + 1)
            if len(value.items) == 1 and value.is_complete
            else None
        )
    if not _is_readable(value):
        return None
    fields = entries(value)
    if any(fields.get(flag, False) is not False for flag in _ERROR_FLAGS):
        return None
    for key in ("content", "Content", "text", "Text"):
        if key in fields and "error" not in fields:
            return failure_sent_as_success(fields[key], depth + 1)
    if isinstance(value, Unknown):
        inner = value.args[0] if value.args else value.base
        return failure_sent_as_success(inner, depth + 1)
    return _failure_in_fields(dict(fields))


def _is_readable(value: Value) -> bool:
    if isinstance(value, Record):
        return value.is_complete and not isinstance(value.type, Type)
    return isinstance(value, Unknown) and value.name in _WRAPPERS and value.args is not None


def _failure_in_text(value: str | Text) -> str | None:
    text = outline(value, "X")
    parts = value.parts if isinstance(value, Text) else [value]
    quotes_exception = (
        len(text) < _MAX_MESSAGE_CHARS
        and text.count("\n") < _MAX_MESSAGE_LINES
        and any(map(_is_exception, parts))
    )
    # What starts with some other unknown part could say anything.
    has_known_start = isinstance(parts[0], str) or _is_exception(parts[0])
    return outline(value) if has_known_start and (quotes_exception or failure_in(text)) else None


def _is_exception(value: Value) -> bool:
    return isinstance(value, Unknown) and value.path in (EXCEPTION, f"{EXCEPTION}.message")


def _failure_in_fields(fields: dict[str, Value]) -> str | None:
    plain: dict[str, Any] = {
        key: item if isinstance(item, CONSTANTS) else outline(item) for key, item in fields.items()
    }
    is_certain = isinstance(fields.get("error"), str | Text) or False in (
        fields.get("success"),
        fields.get("ok"),
    )
    has_only_error = fields.keys() <= {"error", "message", "details"} or fields.get("status") == "error"
    if not (is_certain or has_only_error) or not (words := failure_in_json(plain)):
        return None
    return words if words.strip("…") else "{error: …}"
