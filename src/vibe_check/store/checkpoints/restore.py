"""Put a checkpoint back: first a preview of what would change, then the changes."""

import hashlib
import os
import secrets
import stat
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal

from vibe_check.atomic_files import write_atomically
from vibe_check.errors import InputError, StoreError
from vibe_check.scope import project_root
from vibe_check.store.checkpoints import Checkpoints
from vibe_check.store.checkpoints.archive import digest_of
from vibe_check.store.checkpoints.capture import blob_entry, is_within, resolve_parents
from vibe_check.store.checkpoints.model import ABSENT, Checkpoint, Entry
from vibe_check.store.checkpoints.repository import Blob, GitError, Repository

STAGED_SUFFIX = ".staged"


@dataclass(frozen=True, slots=True)
class Change:
    path: str
    action: Literal["restore", "recreate", "remove"]
    entry: Entry
    read: Callable[[], bytes]


@dataclass(slots=True)
class Preview:
    changes: list[Change] = field(default_factory=list)
    blocked: dict[str, str] = field(default_factory=dict)
    """Why, for each path that cannot be put back."""
    left_to_git: list[str] = field(default_factory=list)
    """Files that were clean at the time and have changed since. They are restored only if named."""


class Restoration:
    def __init__(self, checkpoints: Checkpoints, checkpoint: Checkpoint, only: Sequence[str] = ()) -> None:
        """`only` limits it to some files or folders."""
        self._checkpoints = checkpoints
        self._checkpoint = checkpoint
        self._repository = Repository(checkpoint.project)
        self._only = [_as_recorded(path, checkpoint) for path in only]
        self.preview = Preview()
        self._plan()

    @property
    def has_work(self) -> bool:
        return bool(self.preview.changes or self._missing_folders())

    def apply(self) -> Checkpoint:
        """Returns the checkpoint that undoes this. What fails moves from `changes` to `blocked`."""
        checkpoint, preview, folders = self._checkpoint, self.preview, self._missing_folders()
        paths = [change.path for change in preview.changes]
        safety = self._checkpoints.before_undo(checkpoint.project, paths, folders, f"undo {checkpoint.id}")
        for folder in folders:
            # A failure shows in the files that belong there.
            with suppress(OSError):
                mode = checkpoint.folders.get(folder)
                os.mkdir(folder, 0o777 if mode is None else mode | stat.S_IRWXU)
        for change in preview.changes:
            try:
                _write(change)
            except (OSError, StoreError) as error:
                preview.blocked[change.path] = getattr(error, "strerror", None) or str(error)
        preview.changes = [change for change in preview.changes if change.path not in preview.blocked]
        self._remove_folders_that_were_absent()
        return safety

    def _plan(self) -> None:
        checkpoint = self._checkpoint
        entries = {path: entry for path, entry in checkpoint.entries.items() if self._is_chosen(path)}
        for path, entry in checkpoint.staged.items():
            if self._is_chosen(path) and not _is_still_staged(path, entry):
                # The index is the user's, so this version comes back as a file.
                entries[path if entries.get(path) == ABSENT else path + STAGED_SUFFIX] = entry
        for path, entry in sorted(entries.items()):
            self._consider(path, entry, partial(self._checkpoints.archive.get, entry.content))
        clean = self._clean_then_changed()
        self._require_known(clean)
        for path, blob in sorted(clean.items()):
            if not self._only:
                self.preview.left_to_git.append(path)
            elif self._is_chosen(path):
                self._consider_committed(path, blob)

    def _consider(self, path: str, entry: Entry, read: Callable[[], bytes]) -> None:
        try:
            if obstacle := _obstacle(path):
                if entry != ABSENT:
                    self.preview.blocked[path] = obstacle
            elif (current := _current(path)) != entry:
                action: Literal["restore", "recreate"] = "recreate" if current == ABSENT else "restore"
                self.preview.changes.append(
                    Change(path, "remove" if entry == ABSENT else action, entry, read)
                )
        except OSError as error:
            self.preview.blocked[path] = f"it cannot be read ({error.strerror})"

    def _consider_committed(self, path: str, blob: Blob) -> None:
        try:
            content = self._repository.read(blob, path)
        except (GitError, TimeoutError):
            self.preview.blocked[path] = "git no longer has it"
        else:
            self._consider(path, blob_entry(blob, content, digest_of), lambda: content)

    def _clean_then_changed(self) -> dict[str, Blob]:
        checkpoint = self._checkpoint
        try:
            changed = self._repository.changed_since(checkpoint.commit) if checkpoint.commit else {}
        except (GitError, TimeoutError):
            return {}
        return {
            path: blob
            for path, blob in changed.items()
            if path not in checkpoint.entries and not any(is_within(path, top) for top in checkpoint.left_out)
        }

    def _require_known(self, clean: dict[str, Blob]) -> None:
        checkpoint = self._checkpoint
        known = (*checkpoint.entries, *checkpoint.staged, *checkpoint.folders, *clean)
        for chosen in self._only:
            if not any(is_within(path, chosen) for path in known):
                why = f": it {checkpoint.left_out[chosen]}" if chosen in checkpoint.left_out else ""
                raise InputError(
                    f"checkpoint {checkpoint.id} does not hold {checkpoint.name_of(chosen)}{why}"
                )

    def _is_chosen(self, path: str) -> bool:
        return not self._only or any(is_within(path, chosen) for chosen in self._only)

    def _missing_folders(self) -> list[str]:
        """Parents first."""
        folders = self._checkpoint.folders
        wanted = {Path(path) for path in folders if folders[path] is not None and self._is_chosen(path)}
        wanted |= {Path(change.path).parent for change in self.preview.changes if change.entry != ABSENT}
        with_parents = {str(path) for folder in wanted for path in (folder, *folder.parents)}
        return sorted(path for path in with_parents if not os.path.lexists(path) and not _obstacle(path))

    def _remove_folders_that_were_absent(self) -> None:
        for folder, mode in sorted(self._checkpoint.folders.items(), reverse=True):
            if mode is None and self._is_chosen(folder) and resolve_parents(folder) == folder:
                # Only an empty one goes.
                with suppress(OSError):
                    os.rmdir(folder)


def _as_recorded(path: str, checkpoint: Checkpoint) -> str:
    """A parent that has become a symlink since must not change which file is meant."""
    absolute = os.path.abspath(path)
    return absolute if is_within(absolute, checkpoint.project) else resolve_parents(absolute)


def _is_still_staged(path: str, entry: Entry) -> bool:
    repository = Repository(project_root(os.path.dirname(path)))
    try:
        blob = repository.staged(path)
        return blob is not None and blob_entry(blob, repository.read(blob, path), digest_of) == entry
    except (GitError, TimeoutError):
        return False


def _obstacle(path: str) -> str | None:
    if resolve_parents(path) != path:
        return "a folder above it is now a symlink, and nothing is written through one"
    if not next(parent for parent in Path(path).parents if parent.exists()).is_dir():
        return "a file is in the place of its folder"
    if os.path.exists(path) and not (os.path.isfile(path) or os.path.islink(path)):
        return "a folder or a special file is in its place"
    return None


def _current(path: str) -> Entry:
    if os.path.islink(path):
        return Entry("link", os.readlink(path))
    if not os.path.exists(path):
        return ABSENT
    with open(path, "rb") as file:
        info = os.fstat(file.fileno())
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return Entry("file", digest, stat.S_IMODE(info.st_mode), info.st_size)


def _write(change: Change) -> None:
    path, entry = Path(change.path), change.entry
    # Asked again, since the user may have taken a while over the preview.
    if obstacle := _obstacle(change.path):
        raise StoreError(obstacle)
    if entry.kind == "file":
        write_atomically(path, change.read(), entry.mode, sync=False)
    elif entry.kind == "link":
        temporary = path.with_name(f".vibe-check-{secrets.token_hex(4)}.tmp")
        temporary.symlink_to(entry.content)
        temporary.replace(path)
    else:
        path.unlink(missing_ok=True)
