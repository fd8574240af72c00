"""What hook payloads leave out, and a client's own files hold."""

import os
from collections.abc import Iterator
from pathlib import Path

from vibe_check.clients.base.fields import Fields, as_fields

_TAIL_BYTES = 2_000_000


def file_text(path: str) -> str:
    """A file that a payload names instead of quoting, such as a plan. Empty if it cannot be read."""
    try:
        return Path(path).read_text(encoding="utf-8-sig", errors="replace") if os.path.isfile(path) else ""
    except OSError:
        return ""


def rows_mentioning(path: str, word: str) -> Iterator[Fields]:
    """Newest first. A transcript that cannot be read has none."""
    if not word or not os.path.isfile(path):
        return
    try:
        with open(path, "rb") as transcript:
            transcript.seek(max(0, os.path.getsize(path) - _TAIL_BYTES))
            tail = transcript.read(_TAIL_BYTES)
    except OSError:
        return
    end = len(tail)
    while (found := tail.rfind(word.encode(), 0, end)) >= 0:
        end = tail.rfind(b"\n", 0, found) + 1
        line_end = tail.find(b"\n", found)
        yield as_fields(tail[end : line_end if line_end >= 0 else None].decode("utf-8", "replace"))
