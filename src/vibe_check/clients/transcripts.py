"""Past runs as their clients left them on disk: one reader for each client."""

import heapq
import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import Any

from vibe_check.clients.base.transcript import Numbered, Rows, Transcript
from vibe_check.clients.catalogue import TRANSCRIPTS
from vibe_check.errors import InputError
from vibe_check.mentor.events import ACTION_TYPES
from vibe_check.mentor.sessions.event_log import event_from_dict, read_records
from vibe_check.mentor.workspace.ledger import Recent
from vibe_check.settings import Settings

OnDamage = Callable[[int, str], None]

_ROWS_TO_RECOGNISE = 200
"""A transcript may open with bookkeeping that names no client."""


@dataclass(frozen=True, slots=True)
class Recording:
    client: str | None
    """None for an event log. In a client's transcript, an action with no result never ran."""
    events: Iterator[Numbered]
    unread_calls: Callable[[], int] = lambda: 0
    """How many of the tool calls so far could not be read."""
    time_of: Callable[[int], float | None] = lambda line: None
    """When a recent line was written."""


def read_recording(stream: io.BufferedReader, on_damage: OnDamage, since: float | None = None) -> Recording:
    """A transcript or an event log, told apart by its rows. `on_damage` hears of each skipped line.

    `since` chooses among the sessions of a file that holds them all; by default, the last is read.
    """
    whole = (kind.rows_of_whole_file(stream, since) for kind in TRANSCRIPTS)
    rows = next(filter(None, whole), None) or read_records(stream, on_damage)
    opening: list[tuple[int, Any]] = []
    for line, row in rows:
        opening.append((line, row))
        fields = row if isinstance(row, dict) else {}
        if "session" in fields or len(opening) > _ROWS_TO_RECOGNISE:
            break
        if reader := next((kind() for kind in TRANSCRIPTS if kind.recognises(fields)), None):
            return _recording_of(reader, chain(opening, rows), getattr(stream, "name", None), on_damage)
    return Recording(None, _logged(chain(opening, rows), on_damage))


def _recording_of(reader: Transcript, rows: Rows, name: object, on_damage: OnDamage) -> Recording:
    others = reader.subagent_files(Path(name)) if isinstance(name, str) else []
    times: Recent[float] = Recent()
    merged = _in_order([rows, *(_file_rows(path, on_damage) for path in others)], times)
    events = _transcribed(reader, merged, on_damage)
    return Recording(reader.client, events, lambda: reader.unread_calls, lambda line: times.get(str(line)))


def find_last(settings: Settings) -> Path:
    """The newest transcript in which an agent did something; failing that, the newest."""
    newest_first = [path for _, path in sorted(_dated(settings), reverse=True)]
    return next(filter(_has_an_action, newest_first), newest_first[0])


def find_since(settings: Settings, since: float) -> dict[Path, int]:
    """The transcripts written since then, oldest first, with their sizes."""
    return {path: path.stat().st_size for changed_at, path in sorted(_dated(settings)) if changed_at >= since}


def _dated(settings: Settings) -> list[tuple[float, Path]]:
    dated = []
    for reader in TRANSCRIPTS:
        for path in reader.folder(settings).glob(reader.file_pattern):
            # Older versions of Claude Code keep a subagent's transcript beside its parent's.
            with suppress(OSError):
                if path.is_file() and not path.name.startswith("agent-"):
                    dated.append((reader.changed_at(path), path))
    if not dated:
        places = ", ".join(str(reader.folder(settings)) for reader in TRANSCRIPTS)
        raise InputError(f"no coding client's transcript was found in {places}; name a file instead")
    return dated


def _file_rows(path: Path, on_damage: OnDamage) -> Rows:
    """Read at once, since a session may have had more subagents than a process may have open files."""
    try:
        with path.open("rb") as stream:
            return iter(
                list(read_records(stream, lambda line, cause: on_damage(line, f"{path.name}: {cause}")))
            )
    except OSError as error:
        on_damage(1, f"{path.name}: {error.strerror}")
        return iter(())


def _in_order(files: list[Rows], times: Recent[float]) -> Rows:
    """Merges by time, and notes the time of each line."""

    def timed(rows: Rows) -> Iterator[tuple[float, int, Any]]:
        at = 0.0
        for line, row in rows:
            with suppress(ValueError, TypeError, KeyError, OverflowError):
                at = datetime.fromisoformat(row["timestamp"]).timestamp()
            yield at, line, row

    for at, line, row in heapq.merge(*map(timed, files), key=lambda item: item[0]):
        times.remember(str(line), at)
        yield line, row


def _has_an_action(path: Path) -> bool:
    """Merely opening a client leaves a transcript."""
    try:
        with path.open("rb") as stream:
            events = read_recording(stream, lambda line, cause: None).events
            return any(event.type in ACTION_TYPES for _, event in events)
    except (OSError, InputError):
        return False


def _transcribed(
    reader: Transcript, rows: Iterable[tuple[int, Any]], on_damage: OnDamage
) -> Iterator[Numbered]:
    for line, row in rows:
        if not isinstance(row, dict):
            on_damage(line, "not a JSON object")
            continue
        try:
            yield from reader.read(line, row)
        except RecursionError:
            on_damage(line, "nested too deeply")
    yield from reader.end_turn()


def _logged(rows: Iterable[tuple[int, Any]], on_damage: OnDamage) -> Iterator[Numbered]:
    for line, row in rows:
        try:
            event = event_from_dict(row)
        except InputError as error:
            on_damage(line, str(error))
        else:
            yield line, event
