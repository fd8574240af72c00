"""Copy files into a checkpoint, within its limits. What cannot be held is named, never raised."""

import os
import stat
import time
from collections.abc import Callable, Iterator

from vibe_check.store.checkpoints import model
from vibe_check.store.checkpoints.archive import Archive
from vibe_check.store.checkpoints.model import ABSENT, MB, Checkpoint, Entry
from vibe_check.store.checkpoints.repository import Blob, GitError, Repository

# Some file systems keep time to 2 s, so a file that is newer could change again and keep its stamp.
_SETTLED_SECONDS = 2


class _OverLimitError(Exception):
    pass


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def resolve_parents(path: str) -> str:
    """The path as a checkpoint names it. A final symlink stays: it is itself a thing to keep."""
    parent, name = os.path.split(os.path.abspath(path))
    return os.path.join(os.path.realpath(parent), name)


def blob_entry(blob: Blob, content: bytes, digest: Callable[[bytes], str]) -> Entry:
    if stat.S_ISLNK(blob.mode):
        return Entry("link", os.fsdecode(content))
    return Entry("file", digest(content), stat.S_IMODE(blob.mode), len(content))


class Capture:
    def __init__(
        self, checkpoint: Checkpoint, archive: Archive, previous: Checkpoint | None, seconds: float
    ) -> None:
        self.checkpoint = checkpoint
        self._archive = archive
        self._previous = previous
        self._deadline = time.monotonic() + seconds
        self._bytes = 0

    @property
    def seconds_left(self) -> float:
        return max(0.0, self._deadline - time.monotonic())

    def leave_out(self, path: str, why: str) -> None:
        self.checkpoint.left_out.setdefault(path, why)

    def add(self, path: str, max_bytes: int = model.MAX_FILE_BYTES) -> None:
        """Hold one file or link, or note a folder's mode or a path's absence."""
        if path in self.checkpoint.entries or path in self.checkpoint.left_out:
            return
        try:
            self._require_room()
            info = os.lstat(path)
            if stat.S_ISDIR(info.st_mode):
                self.checkpoint.folders[path] = stat.S_IMODE(info.st_mode)
            elif stat.S_ISLNK(info.st_mode):
                self.checkpoint.entries[path] = Entry("link", os.readlink(path))
            elif stat.S_ISREG(info.st_mode):
                self.checkpoint.entries[path] = self._copy(path, info, max_bytes)
            else:
                self.leave_out(path, "is not a regular file")
            self._note_parents(path)
        except (FileNotFoundError, NotADirectoryError):
            if os.path.lexists(path):
                self.leave_out(path, "could not be stored")
            else:
                self.checkpoint.entries[path] = ABSENT
        except OSError as error:
            self.leave_out(path, f"could not be copied ({error.strerror})")
        except _OverLimitError as error:
            self.leave_out(path, str(error))

    def add_tree(self, top: str) -> None:
        """Hold a path and all that is under it, giving up at the first thing that cannot be held."""
        self.add(top)
        if top in self.checkpoint.folders:
            for child in self.children(top):
                self.add_tree(child.path)
                if self.checkpoint.left_out:
                    return

    def add_staged(self, repository: Repository, path: str, blob: Blob) -> None:
        try:
            self._require_room()
            self._reserve(repository.size(blob), model.MAX_FILE_BYTES)
            self.checkpoint.staged[path] = blob_entry(blob, repository.read(blob, path), self._archive.put)
        except (OSError, GitError, _OverLimitError) as error:
            self.leave_out(path, f"has a staged version that could not be copied ({error})")

    def children(self, folder: str) -> Iterator[os.DirEntry[str]]:
        try:
            with os.scandir(folder) as listing:
                yield from listing
        except OSError as error:
            self.leave_out(folder, f"could not be listed ({error.strerror})")

    def _copy(self, path: str, info: os.stat_result, max_bytes: int) -> Entry:
        self._reserve(info.st_size, max_bytes)
        stamp = f"{info.st_size}:{info.st_mtime_ns}:{info.st_ctime_ns}:{info.st_ino}:{info.st_mode}"
        entry = self._unchanged(path, stamp)
        if entry is None:
            with open(path, "rb") as file:
                content = file.read(max_bytes + 1)
            if len(content) > max_bytes:
                raise _OverLimitError("grew while it was being copied")
            entry = Entry("file", self._archive.put(content), stat.S_IMODE(info.st_mode), len(content))
        if self.checkpoint.taken_at - max(info.st_mtime, info.st_ctime) > _SETTLED_SECONDS:
            self.checkpoint.stamps[path] = stamp
        return entry

    def _unchanged(self, path: str, stamp: str) -> Entry | None:
        if self._previous is None or self._previous.stamps.get(path) != stamp:
            return None
        entry = self._previous.entries[path]
        return entry if self._archive.keep(entry.content, entry.size) else None

    def _note_parents(self, path: str) -> None:
        """So that a private folder that was deleted does not come back open to all."""
        project, folder = self.checkpoint.project, os.path.dirname(path)
        while folder not in self.checkpoint.folders and folder != project and is_within(folder, project):
            self.checkpoint.folders[folder] = stat.S_IMODE(os.lstat(folder).st_mode)
            folder = os.path.dirname(folder)

    def _require_room(self) -> None:
        if len(self.checkpoint.entries) >= model.MAX_CHECKPOINT_FILES:
            raise _OverLimitError(f"is past the limit of {model.MAX_CHECKPOINT_FILES:,} files")
        if not self.seconds_left:
            raise _OverLimitError("was not reached in time")

    def _reserve(self, size: int, max_bytes: int) -> None:
        if size > max_bytes:
            raise _OverLimitError(f"is over {max_bytes // MB} MB")
        if self._bytes + size > model.MAX_CHECKPOINT_BYTES:
            raise _OverLimitError(f"is past the limit of {model.MAX_CHECKPOINT_BYTES // MB} MB in all")
        self._bytes += size
