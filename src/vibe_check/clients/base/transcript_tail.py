"""The last rows of a client's transcript, for what its hook payloads leave out."""

import os
from collections.abc import Iterator

from vibe_check.clients.base.fields import Fields, as_fields

_TAIL_BYTES = 2_000_000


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
