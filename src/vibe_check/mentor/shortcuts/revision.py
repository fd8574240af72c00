"""One file before and after a change."""

from collections.abc import Iterable
from functools import cached_property

from vibe_check.mentor.shortcuts.source import Source

_MIN_TELLING_CHARS = 6


class Revision:
    def __init__(self, path: str, before: str, after: str) -> None:
        self.before, self.after = Source(path, before), Source(path, after)

    @cached_property
    def _old_code(self) -> str:
        return _packed(self.before.data.decode())

    @cached_property
    def _new_code(self) -> str:
        return _packed(self.after.data.decode())

    def kept(self, pieces: Iterable[str]) -> bool:
        """Whether any of this code was there before, and is not now a further copy of it."""
        packed = (_packed(piece).rstrip(";,") for piece in pieces)
        return any(
            len(piece) >= _MIN_TELLING_CHARS
            and self._old_code.count(piece) >= self._new_code.count(piece) > 0
            for piece in packed
        )

    def lost(self, piece: str) -> bool:
        piece = _packed(piece)
        return self._old_code.count(piece) > self._new_code.count(piece)


def _packed(code: str) -> str:
    return "".join(code.split())
