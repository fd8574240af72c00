"""Typed reading of JSON that a client wrote."""

import json
from collections.abc import Mapping
from typing import Any

from vibe_check.errors import InputError

Fields = Mapping[str, Any]


def parse_payload(data: bytes) -> Fields:
    try:
        payload = json.loads(data.decode("utf-8-sig", "replace"))
        # JavaScript can cut a string inside a surrogate pair, and half a pair cannot be stored.
        payload = json.loads(json.dumps(payload, ensure_ascii=False).encode("utf-8", "replace"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"the payload is not JSON: {error}") from error
    if not isinstance(payload, dict):
        raise InputError("the payload is not a JSON object")
    return payload


def text(fields: Fields, *names: str) -> str:
    """The first of the named fields that holds text."""
    return next((value for name in names if isinstance(value := fields.get(name), str) and value), "")


def required_text(fields: Fields, *names: str) -> str:
    if not any(isinstance(fields.get(name), str) for name in names):
        raise InputError(f"the payload has no text under {' or '.join(names)}")
    return text(fields, *names)


def integer(fields: Fields, *names: str) -> int | None:
    return next((value for name in names if type(value := fields.get(name)) is int), None)


def as_fields(value: object) -> Fields:
    """An object, which some clients send as a JSON string. Anything else has no fields."""
    if isinstance(value, str):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return {}
    return value if isinstance(value, dict) else {}


def as_arguments(value: object) -> Fields:
    """A call's arguments. A tool that takes bare text, such as a patch, has it under `input`."""
    fields = as_fields(value)
    return {"input": value} if isinstance(value, str) and not fields and value.strip("{} ") else fields


def objects(fields: Fields, name: str) -> list[Fields]:
    items = fields.get(name)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def content_text(value: object) -> str:
    """The text of a tool's answer: a string, a list of content blocks, or an object that holds them."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return "\n".join(filter(None, map(content_text, value)))
    if not isinstance(value, dict):
        return "" if value is None else str(value)
    if value.get("type") in ("image", "audio") or "inlineData" in value:
        return ""
    for name in ("text", "content", "structuredContent"):
        if value.get(name):
            return content_text(value[name])
    return json.dumps(value, ensure_ascii=False)
