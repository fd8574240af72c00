"""Every distinct content once, in a file named by its SHA-256."""

import hashlib
import os
import secrets
import shutil
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from vibe_check.atomic_files import PRIVATE_FILE, make_private_folder, write_atomically
from vibe_check.errors import StoreError

_FICLONE = 0x40049409


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def digest_of_file(path: str | Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Contents:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def put(self, content: bytes) -> str:
        digest = digest_of(content)
        if not self.keep(digest, len(content)):
            make_private_folder(self._folder)
            write_atomically(self._folder / digest, content, sync=False)
        return digest

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """A path to write a large content to, and then to `adopt`."""
        make_private_folder(self._folder)
        path = self._folder / f"draft-{secrets.token_hex(8)}"
        try:
            yield path
        finally:
            path.unlink(missing_ok=True)

    def adopt(self, draft: Path) -> tuple[str, int]:
        """Returns its digest and its size."""
        digest, size = digest_of_file(draft), draft.stat().st_size
        draft.chmod(PRIVATE_FILE)
        # A clone has the time of its source, and pruning goes by time.
        os.utime(draft)
        draft.replace(self._folder / digest)
        return digest, size

    def keep(self, digest: str, size: int) -> bool:
        """Mark stored content as in use. False if it is not there whole."""
        path = os.path.join(self._folder, digest)
        try:
            os.utime(path)
            return os.stat(path).st_size == size
        except OSError:
            return False

    def get(self, digest: str) -> bytes:
        with suppress(OSError):
            content = (self._folder / digest).read_bytes()
            if digest_of(content) == digest:
                return content
        raise StoreError("its copy is missing or damaged")

    def drop_all_but(self, needed: Collection[str], *, used_since: float) -> None:
        for path in self._folder.glob("*"):
            with suppress(FileNotFoundError):
                if path.name not in needed and path.stat().st_mtime < used_since:
                    path.unlink()


def clone_file(source: str, target: Path) -> None:
    """Shares the blocks where the file system can (APFS, Btrfs, XFS), and copies them elsewhere."""
    if sys.platform == "darwin":
        import ctypes

        if ctypes.CDLL(None).clonefile(os.fsencode(source), os.fsencode(target), 0) == 0:
            return
    elif sys.platform == "linux":
        import fcntl

        with open(source, "rb") as original, open(target, "wb") as clone, suppress(OSError):
            fcntl.ioctl(clone, _FICLONE, original.fileno())
            return
    shutil.copyfile(source, target)
