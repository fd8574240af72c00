"""Copy files into a checkpoint, within its limits. What cannot be held is named, never raised."""

import os
import sqlite3
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from vibe_check.git import GitError
from vibe_check.git_status import Blob
from vibe_check.scope import project_root
from vibe_check.store.checkpoints import databases, model
from vibe_check.store.checkpoints.contents import Contents, clone_file, digest_of_file
from vibe_check.store.checkpoints.model import ABSENT, MB, Checkpoint, Entry, KeptCommit
from vibe_check.store.checkpoints.repository import blob_size, name_in, read_blob

_CLONED_FROM_BYTES = MB
_MAX_NAMED_LEFT_OUT = 200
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


def entry_on_disk(path: str) -> Entry:
    if os.path.islink(path):
        return Entry("link", os.readlink(path))
    if not os.path.isfile(path):
        return ABSENT
    info = os.stat(path)
    return Entry("file", digest_of_file(path), stat.S_IMODE(info.st_mode), info.st_size)


def stamp_of(info: os.stat_result) -> str:
    return f"{info.st_size}:{info.st_mtime_ns}:{info.st_ctime_ns}:{info.st_ino}:{info.st_mode}"


class Capture:
    def __init__(
        self, checkpoint: Checkpoint, contents: Contents, seconds: float, previous: Checkpoint | None = None
    ) -> None:
        self.checkpoint = checkpoint
        self.added_bytes = 0
        """At most this much was new to the archive."""
        self._contents = contents
        self._previous = previous
        self._deadline = time.monotonic() + seconds
        self._bytes = 0

    @property
    def seconds_left(self) -> float:
        return max(0.0, self._deadline - time.monotonic())

    def leave_out(self, path: str, why: str) -> None:
        self.checkpoint.left_out.setdefault(path, why)

    def gives_up_on(self, folder: str) -> bool:
        """Whether to stop, naming the folder as a whole rather than each of thousands of files."""
        has_room = len(self.checkpoint.entries) < model.MAX_CHECKPOINT_FILES
        if has_room and self.seconds_left and len(self.checkpoint.left_out) < _MAX_NAMED_LEFT_OUT:
            return False
        self.leave_out(folder, "has more files than the limits on time and size allow")
        return True

    def add(self, path: str, max_bytes: int = model.MAX_FILE_BYTES) -> None:
        """Hold one file or link, or note a folder's mode or a path's absence."""
        if path in self.checkpoint.entries or path in self.checkpoint.left_out:
            return
        if (owner := databases.owner_of(path)) and databases.is_database(owner):
            # The copy of a database has its journal's rows in it.
            self.add(owner, max_bytes)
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
        except sqlite3.Error as error:
            self.leave_out(path, f"is a database that could not be copied ({error})")
        except _OverLimitError as error:
            self.leave_out(path, str(error))

    def add_folder(self, folder: str) -> None:
        with suppress(OSError):
            self.checkpoint.folders[folder] = stat.S_IMODE(os.lstat(folder).st_mode)
            self._note_parents(folder)

    def add_staged(self, path: str, blob: Blob) -> None:
        top = project_root(os.path.dirname(path))
        try:
            self._require_room()
            self._reserve(blob_size(top, blob), model.MAX_FILE_BYTES)
            self.checkpoint.staged[path] = blob_entry(
                blob, read_blob(top, name_in(top, path), blob), self._put
            )
        except (OSError, GitError, _OverLimitError) as error:
            self.leave_out(path, f"has a staged version that could not be copied ({error})")

    def add_commit(self, kept: KeptCommit, pack: bytes) -> None:
        try:
            self._reserve(len(pack), model.MAX_CHECKPOINT_BYTES)
            self.checkpoint.commits.append(kept._replace(pack=self._put(pack) if pack else ""))
        except (OSError, _OverLimitError) as error:
            self.leave_out(kept.name, f"could not be copied ({error})")

    def children(self, folder: str) -> Iterator[os.DirEntry[str]]:
        try:
            with os.scandir(folder) as listing:
                yield from listing
        except OSError as error:
            self.leave_out(folder, f"could not be listed ({error.strerror})")

    def _copy(self, path: str, info: os.stat_result, max_bytes: int) -> Entry:
        self._reserve(info.st_size, max_bytes)
        mode, stamp = stat.S_IMODE(info.st_mode), stamp_of(info)
        if databases.journal_bytes(path) and databases.is_database(path):
            return self._back_up(path, mode)
        entry = self._unchanged(path, stamp) or self._read(path, info)
        # With no journal and no writer, a database is whole as it is, and comes back byte for byte.
        if stamp_of(os.lstat(path)) != stamp and databases.is_database(path):
            return self._back_up(path, mode)
        if self.checkpoint.taken_at - max(info.st_mtime, info.st_ctime) > _SETTLED_SECONDS:
            self.checkpoint.stamps[path] = stamp
        return entry

    def _read(self, path: str, info: os.stat_result) -> Entry:
        if info.st_size < _CLONED_FROM_BYTES:
            with open(path, "rb") as file:
                content = file.read(model.MAX_FILE_BYTES)
            return Entry("file", self._put(content), stat.S_IMODE(info.st_mode), len(content))
        with self._contents.draft() as draft:
            clone_file(path, draft)
            digest, size = self._contents.adopt(draft)
        self.added_bytes += size
        return Entry("file", digest, stat.S_IMODE(info.st_mode), size)

    def _back_up(self, path: str, mode: int) -> Entry:
        self._reserve(databases.journal_bytes(path), model.MAX_CHECKPOINT_BYTES)
        with self._contents.draft() as draft:
            # One locked database must leave time for the other files.
            databases.back_up(path, draft, self.seconds_left / 2)
            digest, size = self._contents.adopt(draft)
        self.added_bytes += size
        return Entry("file", digest, mode, size)

    def _put(self, content: bytes) -> str:
        self.added_bytes += len(content)
        return self._contents.put(content)

    def _unchanged(self, path: str, stamp: str) -> Entry | None:
        if self._previous is None or self._previous.stamps.get(path) != stamp:
            return None
        entry = self._previous.entries[path]
        return entry if self._contents.keep(entry.content, entry.size) else None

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
