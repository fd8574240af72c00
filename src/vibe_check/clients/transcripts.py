"""Past runs as their clients left them on disk: one reader for each client."""

import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from vibe_check.clients.base.transcript import Numbered, Transcript
from vibe_check.clients.catalogue import TRANSCRIPTS
from vibe_check.clients.gemini.transcript import GeminiTranscript
from vibe_check.errors import InputError
from vibe_check.mentor.events import ACTION_TYPES
from vibe_check.mentor.sessions.event_log import event_from_dict, read_records
from vibe_check.settings import Settings

OnDamage = Callable[[int, str], None]

_DOCUMENT = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*\n.*"projectHash"', re.DOTALL)
_ROWS_TO_RECOGNISE = 200
"""A transcript may open with bookkeeping that names no client."""


@dataclass(frozen=True, slots=True)
class Recording:
    client: str | None
    """None for an event log. In a client's transcript, an action with no result never ran."""
    events: Iterator[Numbered]
    unread_calls: Callable[[], int] = lambda: 0
    """How many of the tool calls so far could not be read."""


def read_recording(stream: io.BufferedReader, on_damage: OnDamage) -> Recording:
    """A transcript or an event log, told apart by its rows. `on_damage` hears of each skipped line."""
    rows = _document_rows(stream) or read_records(stream, on_damage)
    opening: list[tuple[int, Any]] = []
    for line, row in rows:
        opening.append((line, row))
        fields = row if isinstance(row, dict) else {}
        if "session" in fields or len(opening) > _ROWS_TO_RECOGNISE:
            break
        if reader := next((kind() for kind in TRANSCRIPTS if kind.recognises(fields)), None):
            events = _transcribed(reader, chain(opening, rows), on_damage)
            return Recording(reader.client, events, partial(getattr, reader, "unread_calls"))
    return Recording(None, _logged(chain(opening, rows), on_damage))


def _document_rows(stream: io.BufferedReader) -> Iterator[tuple[int, Any]] | None:
    """None unless the file is one JSON document over many lines, as older Gemini CLI wrote."""
    head = stream.peek(1_000)[:1_000]
    is_compressed = head.startswith(b"\x1f\x8b")
    with suppress(zlib.error):
        head = zlib.decompressobj(wbits=31).decompress(head, 1_000) if is_compressed else head
    if not _DOCUMENT.match(head):
        return None
    try:
        content = gzip.decompress(stream.read()) if is_compressed else stream.read()
        return iter(GeminiTranscript.rows_of_document(content.decode("utf-8-sig", "replace")))
    except (ValueError, RecursionError, EOFError, OSError, zlib.error) as error:
        raise InputError(f"this Gemini session is cut short or damaged: {error}") from None


def find_last(settings: Settings) -> Path:
    """The newest transcript in which an agent did something; failing that, the newest."""
    dated = []
    for reader in TRANSCRIPTS:
        for path in reader.folder(settings).glob(reader.file_pattern):
            # Older versions of Claude Code keep a subagent's transcript beside its parent's.
            with suppress(OSError):
                if path.is_file() and not path.name.startswith("agent-"):
                    dated.append((path.stat().st_mtime_ns, path))
    if not dated:
        places = ", ".join(str(reader.folder(settings)) for reader in TRANSCRIPTS)
        raise InputError(
            f"no Claude Code, Gemini or Codex transcript was found in {places}; name a file instead"
        )
    newest_first = [path for _, path in sorted(dated, reverse=True)]
    return next(filter(_has_an_action, newest_first), newest_first[0])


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
