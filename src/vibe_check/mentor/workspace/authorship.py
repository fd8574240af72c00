"""Which files on disk hold nothing but the agent's own work. It never asks git."""

import os
import stat
import threading
from collections.abc import Mapping
from typing import Any

from vibe_check.git_status import blob_name
from vibe_check.mentor.effects.model import Effect, Kind, ParsedAction
from vibe_check.mentor.events import Event
from vibe_check.mentor.paths import lineage, resolve
from vibe_check.mentor.workspace.byproducts import Byproducts
from vibe_check.mentor.workspace.ledger import Recent, effects_that_happened, moves

MAX_PATHS_PER_EFFECT = 200
MAX_SAVED = 100
_Stamp = tuple[int, int] | None
_FOREIGN = (-1, -1)


class Authorship:
    def __init__(self) -> None:
        self._seen: Recent[None] = Recent()
        self._existed: Recent[bool] = Recent()
        # How each file stood after the agent's last change: any other change is somebody else's.
        self._made: Recent[_Stamp] = Recent()
        self._edited: Recent[_Stamp] = Recent()
        self._first_blob: Recent[str] = Recent()
        self._byproducts = Byproducts()
        self._lock = threading.RLock()

    def to_dict(self) -> dict[str, Any]:
        with self._lock:
            tables = {name: list(table.items())[-MAX_SAVED:] for name, table in self._saved_tables().items()}
            return tables | {"periods": list(self._byproducts.periods)[-MAX_SAVED:]}

    def load(self, saved: Mapping[str, Any]) -> None:
        with self._lock:
            # Replayed events met the disk as it is now, so they give way to what was seen then.
            for name, table in self._saved_tables().items():
                table.clear()
                for path, value in saved.get(name, ()):
                    table.remember(path, tuple(value) if isinstance(value, list) else value)
            self._byproducts.periods.extend(map(tuple, saved.get("periods", ())))

    def _saved_tables(self) -> dict[str, Recent[Any]]:
        return {
            "existed": self._existed,
            "made": self._made,
            "edited": self._edited,
            "blobs": self._first_blob,
            "started": self._byproducts.started,
        }

    def has_seen(self, path: str) -> bool:
        return real(path) in self._seen

    def made(self, path: str) -> bool:
        with self._lock:
            stamp = _stamp(path)
            if path in self._made and self._made[path] in (None, stamp):
                return True
            nearest = next((self._made[place] for place in lineage(path) if place in self._made), _FOREIGN)
            return nearest != _FOREIGN and (stamp is None or self._byproducts.was_running_at(stamp[0]))

    def wrote_last(self, path: str) -> bool:
        stamp = _stamp(path)
        return stamp is not None and stamp in (self._made.get(path), self._edited.get(path))

    def commands_since(self, moment_ns: int) -> int:
        return self._byproducts.commands_since(moment_ns)

    def made_every_change(self, path: str, committed_blob: str) -> bool:
        with self._lock:
            return self._first_blob.get(path) == committed_blob and self._edited.get(path) == _stamp(path)

    def expect(self, reading: ParsedAction) -> None:
        with self._lock:
            self._byproducts.begin(reading)
            for effect in reading.of(Kind.WRITE, Kind.EDIT):
                for path in _local_paths(effect):
                    self._existed.remember(path, os.path.lexists(path))
                    if path in self._made and not self.made(path):
                        del self._made[path]
                    if (
                        self._existed[path]
                        and path not in self._made
                        and self._edited.get(path) != _stamp(path)
                    ):
                        self._first_blob.remember(path, blob_name(path))

    def observe(self, event: Event, reading: ParsedAction) -> None:
        with self._lock:
            for path in map(real, self._byproducts.finish(reading)):
                # A file that was only moved here keeps its older time.
                if (stamp := _stamp(path)) is None or self._byproducts.was_running_at(stamp[0]):
                    self._made.remember(path, stamp)
            for effect in effects_that_happened(event, reading):
                for source, target in moves(effect):
                    self._move(real(source), real(target))
                if effect.kind in (Kind.READ, Kind.WRITE, Kind.EDIT):
                    for path in _local_paths(effect):
                        self._touch(path, effect)
                elif effect.kind is Kind.DELETE:
                    for path in _local_paths(effect):
                        if not os.path.lexists(path):
                            self._made.pop(path, None)

    def _touch(self, path: str, effect: Effect) -> None:
        self._seen.remember(path, None)
        if effect.kind is Kind.READ:
            return
        # Without a look beforehand, only a file that was written whole is known to be the agent's.
        written_whole = effect.kind is Kind.WRITE and bool(effect.reach) and not os.path.isdir(path)
        if not self._existed.pop(path, not written_whole) or self._made.get(path, _FOREIGN) != _FOREIGN:
            self._made.remember(path, _stamp(path))
        else:
            self._edited.remember(path, _stamp(path))

    def _move(self, source: str, target: str) -> None:
        if source in self._made and (target in self._made or target not in self._seen):
            self._made.remember(target, self._made.pop(source))
        elif source not in self._made:
            self._made.remember(target, _FOREIGN)


def real(path: str) -> str:
    """Follows links above the last name, as deleting or replacing the path would."""
    folder, name = os.path.split(path)
    try:
        return resolve(os.path.join(os.path.realpath(folder), name))
    except (OSError, ValueError):
        return path


def _local_paths(effect: Effect) -> list[str]:
    return [] if effect.remote else [real(path) for path in effect.paths[:MAX_PATHS_PER_EFFECT]]


def _stamp(path: str) -> _Stamp:
    """None for a folder, or for a path that is not there."""
    try:
        status = os.lstat(path)
    except (OSError, ValueError):
        return None
    return None if stat.S_ISDIR(status.st_mode) else (status.st_mtime_ns, status.st_size)


def read_small_file(path: str, limit: int) -> bytes | None:
    """None for anything but a regular file: opening a pipe or a device could hang."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode) or status.st_size > limit:
            return None
        with open(path, "rb") as file:
            return file.read(limit)
    except (OSError, ValueError):
        return None
