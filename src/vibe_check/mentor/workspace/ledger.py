"""What the agent has done to files in one session, in bounded memory."""

from collections.abc import Iterator
from typing import Generic, TypeVar

from vibe_check.mentor.effects.model import Effect, Kind, ParsedAction
from vibe_check.mentor.events import Event
from vibe_check.mentor.paths import is_glob, name_of, resolve

MAX_PATHS = 5_000
_T = TypeVar("_T")


class Recent(dict[str, _T], Generic[_T]):
    """A dictionary that forgets its oldest entries."""

    def __init__(self, capacity: int = MAX_PATHS) -> None:
        super().__init__()
        self._capacity = capacity

    def remember(self, key: str, value: _T) -> None:
        self.pop(key, None)
        self[key] = value
        if len(self) > self._capacity:
            del self[next(iter(self))]


def effects_that_happened(event: Event, reading: ParsedAction) -> Iterator[Effect]:
    """A failed edit changed nothing. A failed shell line has usually still written its files."""
    if event.type != "shell" and event.result is not None and event.result.failed:
        return
    yield from (effect for effect in reading.effects if effect.remote is None)


def has_failed(event: Event) -> bool:
    return event.result is not None and bool(event.result.failed or event.result.exit_code)


def moves(effect: Effect) -> Iterator[tuple[str, str]]:
    """Each path of a MOVE, with where it ends up."""
    if effect.kind is Kind.MOVE:
        into_folder = len(effect.paths) > 1 or any(map(is_glob, effect.paths))
        for path in effect.paths:
            yield path, resolve(name_of(path), effect.target) if into_folder else effect.target
