"""Field types that accept whatever a model could only have meant one way, and refuse the rest.

A refusal names the cause and never quotes the value, which may be huge or hold a secret.
"""

import json
import re
from collections.abc import Callable
from typing import Any

from pydantic import BeforeValidator

from vibe_check.limits import MAX_TEXT_CHARS

_LIST_MARKER = re.compile(r"\s*(?:[-*•]\s|(?:step\s*)?\d+[.):]\s)", re.IGNORECASE)
# A bare 7 may be 7% or 7 out of 10.
_LOWEST_BARE_PERCENTAGE = 11
_JSON_NAMES = {bool: "true or false", int: "a number", float: "a number", list: "a list", dict: "an object"}


def text(
    limit: int, *, required: bool = False, convert: Callable[[Any], Any] = lambda value: value
) -> BeforeValidator:
    return BeforeValidator(lambda value: _checked(convert(value), limit, required=required))


def texts(limit: int, *, max_items: int, skip_blank: bool = False) -> BeforeValidator:
    def validate(value: Any) -> tuple[str, ...]:
        items = _decoded(value, list)
        if isinstance(items, str):
            items = [items]
        if not isinstance(items, list):
            raise ValueError(f"must be a list of strings, not {_json_name(items)}")
        if len(items) > max_items:
            raise ValueError(f"{len(items):,} items is over the limit of {max_items:,}")
        kept = []
        for number, item in enumerate(items, 1):
            if skip_blank and (item is None or (isinstance(item, str) and not item.strip())):
                continue
            try:
                kept.append(_checked(item, limit, required=True))
            except ValueError as error:
                raise ValueError(f"item {number}: {error}") from None
        return tuple(kept)

    return BeforeValidator(validate)


def one_of(choices: tuple[str, ...], *, default: str | None = None) -> BeforeValidator:
    def validate(value: Any) -> str | None:
        word = value.strip().lower() if isinstance(value, str) else None
        if word == "":
            return default
        if word not in choices:
            raise ValueError(f"must be one of {', '.join(choices)}")
        return word

    return BeforeValidator(validate)


def fraction(value: Any) -> float | None:
    """0.8, "0.8", "80%" and 80 are all 0.8."""
    written = str(value).strip() if isinstance(value, str | int | float) else "?"
    if not written:
        return None
    try:
        number = float(written.removesuffix("%"))
    except ValueError:
        raise ValueError("must be a number from 0 to 1") from None
    if written.endswith("%") or number >= _LOWEST_BARE_PERCENTAGE:
        number /= 100
    if not 0 <= number <= 1:
        raise ValueError("is out of range; give a number from 0 to 1")
    return number


def from_number(value: Any) -> Any:
    return str(value) if type(value) in (int, float) else value


def from_steps(value: Any) -> Any:
    """A list of steps becomes numbered lines."""
    steps = _decoded(value, list)
    if not (isinstance(steps, list) and all(isinstance(step, str) for step in steps)):
        return value
    written = filter(str.strip, steps)
    return "\n".join(
        step if _LIST_MARKER.match(step) else f"{number}. {step}" for number, step in enumerate(written, 1)
    )


def from_notes(value: Any) -> Any:
    """Background is only ever read as text, so a list of notes will do."""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "\n".join(value)
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list) else from_number(value)


def from_verdict(value: Any) -> Any:
    """An earlier verdict is read as what it said."""
    verdict = _decoded(value, dict)
    if not (isinstance(verdict, dict) and isinstance(verdict.get("advice"), str)):
        return from_notes(value)
    questions = verdict.get("questions")
    said = [verdict["advice"], *(questions if isinstance(questions, list) else ())]
    return "\n".join(line for line in said if isinstance(line, str))


def from_provider_name(value: Any) -> Any:
    """An object, its JSON, or just the name of a provider."""
    override = _decoded(value, dict)
    if isinstance(override, str):
        return {"provider": override}
    if not isinstance(override, dict):
        raise ValueError(f"must be an object, not {_json_name(override)}")
    return override


def _checked(value: Any, limit: int, *, required: bool) -> str:
    if not isinstance(value, str):
        raise ValueError(f"must be a string, not {_json_name(value)}")
    if len(value) > limit:
        raise ValueError(f"{len(value):,} characters is over the limit of {limit:,}")
    if required and not value.strip():
        raise ValueError("must not be blank")
    return value.strip()


def _decoded(value: Any, kind: type[list[Any]] | type[dict[str, Any]]) -> Any:
    """Some clients send a list or an object as its JSON text."""
    if not (isinstance(value, str) and len(value) <= MAX_TEXT_CHARS and value.lstrip()[:1] in ("[", "{")):
        return value
    try:
        decoded = json.loads(value)
    except (ValueError, RecursionError):
        return value
    return decoded if isinstance(decoded, kind) else value


def _json_name(value: Any) -> str:
    return _JSON_NAMES.get(type(value), "null")
