"""Create things that bear a mark of their own, so that any answer that shows one can be told."""

import secrets
from collections.abc import Mapping
from typing import Any

from vibe_check.audit.live.calls import Trial
from vibe_check.audit.live.inputs.guesses import FRESH_NAME, SHORT_TEXT
from vibe_check.audit.live.inputs.own import is_fresh


class Marks:
    """They sort in the order of making, and differ from those that an earlier audit left behind."""

    def __init__(self) -> None:
        self._prefix = f"{FRESH_NAME}_{secrets.token_hex(2)}"
        self._count = 0

    def next(self) -> str:
        self._count += 1
        return f"{self._prefix}_{self._count:04}"


def marked(creator: Trial, mark: str) -> dict[str, Any] | None:
    """Its valid call, with the mark in place of one text that the audit made up. None if there is none."""
    if not (creator.answered and creator.best):
        return None
    arguments = dict(creator.best.arguments)
    for place in _made_up(creator):
        changed: dict[str, Any] = _with(arguments, place, mark)
        if creator.builder.checker.may_accept(changed):
            return changed
    return None


def replaced(value: Any, old: Any, new: Any) -> Any:
    """An id may come as a number and be asked for as a string."""
    if isinstance(value, Mapping):
        return {key: replaced(item, old, new) for key, item in value.items()}
    if isinstance(value, list):
        return [replaced(item, old, new) for item in value]
    if type(value) not in (str, int) or str(value) != str(old):
        return value
    return int(new) if isinstance(value, int) and str(new).isdecimal() else str(new)


def label_of(creator: Trial) -> Any:
    """The text that `marked` replaces first."""
    value: Any = creator.best.arguments if creator.best else None
    for part in next(iter(_made_up(creator)), ()):
        value = value[part]
    return value


def _made_up(creator: Trial) -> list[tuple[str | int, ...]]:
    """Names come before free text. What names another thing, such as a parent, is left alone."""
    arguments = creator.best.arguments if creator.best else {}
    pending: list[tuple[tuple[str | int, ...], Any]] = [
        ((name,), value) for name, value in arguments.items() if name not in creator.builder.given
    ]
    names, texts = [], []
    for place, value in pending:
        if isinstance(value, Mapping | list):
            items = value.items() if isinstance(value, Mapping) else enumerate(value)
            pending += [((*place, key), item) for key, item in items]
        elif value == SHORT_TEXT:
            texts.append(place)
        elif is_fresh(value) and not creator.builder.names_another_thing(place):
            names.append(place)
    return [*names, *texts]


def _with(value: Any, place: tuple[str | int, ...], mark: str) -> Any:
    if not place:
        return mark
    copy = value.copy()
    copy[place[0]] = _with(value[place[0]], place[1:], mark)
    return copy
