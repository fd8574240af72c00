"""Files that the agent's programs made, which no reading of the command line can name."""

import os
import time
from collections import deque
from itertools import islice

from vibe_check.mentor.effects.model import ParsedAction
from vibe_check.mentor.workspace.ledger import Recent

MAX_NAMES = 500
MAX_PERIODS = 200
MAX_RUNNING = 16
# A file system's clock runs a few ticks behind.
_CLOCK_SLACK_NS = 10_000_000


class Byproducts:
    """Compares the working directory's names before and after each command, and keeps when commands ran."""

    def __init__(self) -> None:
        self.periods: deque[tuple[int, int]] = deque(maxlen=MAX_PERIODS)
        self.started: Recent[int] = Recent(MAX_RUNNING)
        self._names: Recent[frozenset[str] | None] = Recent(MAX_RUNNING)

    def begin(self, reading: ParsedAction) -> None:
        if reading.commands:
            self.started.remember(_key(reading), time.time_ns() - _CLOCK_SLACK_NS)
            self._names.remember(_key(reading), _names_in(reading.commands[-1].cwd))

    def finish(self, reading: ParsedAction) -> list[str]:
        """The paths that have appeared."""
        start, before = self.started.pop(_key(reading), None), self._names.pop(_key(reading), None)
        if start is None:
            return []
        self.periods.append((start, time.time_ns()))
        # What git brings back, as from a stash, is not the agent's.
        if before is None or any(command.program == "git" for command in reading.commands):
            return []
        folder = reading.commands[-1].cwd
        return [f"{folder}/{name}" for name in (_names_in(folder) or before) - before]

    def commands_since(self, moment_ns: int) -> int:
        return sum(end >= moment_ns for _, end in list(self.periods)) if self.was_running_at(moment_ns) else 0

    def was_running_at(self, moment_ns: int) -> bool:
        return any(start <= moment_ns <= end for start, end in self.periods)


def _key(reading: ParsedAction) -> str:
    """Holds no text of the command, as it is stored."""
    return f"{len(reading.commands)}:{sum(len(command.text) for command in reading.commands)}"


def _names_in(folder: str) -> frozenset[str] | None:
    try:
        with os.scandir(folder) as entries:
            names = frozenset(entry.name for entry in islice(entries, MAX_NAMES + 1))
    except (OSError, ValueError):
        return None
    return names if len(names) <= MAX_NAMES else None
