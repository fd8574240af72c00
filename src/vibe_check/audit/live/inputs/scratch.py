"""Folders that last for one audit, and hold every file that a write tool is pointed at."""

import base64
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from vibe_check.audit.live.inputs.guesses import FRESH_NAME

_PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
_SAMPLES = {
    "sample.txt": f"{FRESH_NAME}\nA short example.\n".encode(),
    "sample.csv": b"name,amount\nfirst,1\nsecond,2\n",
    "sample.json": b'{"name": "first"}\n',
    "sample.md": b"# Sample\n\nA short example.\n",
    "sample.png": base64.b64decode(_PIXEL),
}
_IGNORE_FILE = ".gitignore"
_MAX_SERVED = 2


class Scratch:
    """The first is a temporary folder. A server that refuses it gets one inside a folder that it serves."""

    def __init__(self) -> None:
        self._folders: dict[str | None, Path] = {}
        self._made: list[str] = []
        self._removals = ExitStack()

    def close(self) -> None:
        self._removals.close()

    def folders(self, served: Sequence[str]) -> Iterator[str]:
        """Each is made only when it is asked for. One that the server has written to comes first."""
        yield from (os.path.dirname(path) for path in self.made_files()[:1])
        for parent in (None, *[path for path in served if not self.holds(path)][:_MAX_SERVED]):
            with suppress(OSError):
                yield str(self._folders.get(parent) or self._make(parent))

    def samples_in(self, folder: str) -> list[str]:
        return [path for name in _SAMPLES if os.path.isfile(path := os.path.join(folder, name))]

    def made_files(self) -> list[str]:
        """What the server wrote, oldest first. It may have chosen other names than it was given."""
        present = [
            str(path)
            for folder in self._folders.values()
            for path in sorted(folder.glob("*"))
            if path.name not in (*_SAMPLES, _IGNORE_FILE) and path.is_file() and not path.is_symlink()
        ]
        self._made = [path for path in dict.fromkeys([*self._made, *present]) if path in present]
        return list(self._made)

    def holds(self, path: str) -> bool:
        return any(Path(os.path.normpath(path)).is_relative_to(one) for one in self._folders.values())

    def _make(self, parent: str | None) -> Path:
        made = tempfile.TemporaryDirectory(prefix=f"{FRESH_NAME}-", dir=parent, ignore_cleanup_errors=True)
        folder = self._folders[parent] = Path(self._removals.enter_context(made)).resolve()
        # Inside a repository, no tool is to commit any of this.
        for name, content in (_SAMPLES | {_IGNORE_FILE: b"*\n"}).items():
            (folder / name).write_bytes(content)
        return folder
