"""Put a checkpoint back: first a preview of what would change, then the changes."""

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
from vibe_check.git import GitError
from vibe_check.git_status import Blob
from vibe_check.scope import project_root
from vibe_check.store.checkpoints import Checkpoints, commits, databases
from vibe_check.store.checkpoints.capture import blob_entry, entry_on_disk, is_within, resolve_parents
from vibe_check.store.checkpoints.contents import digest_of
from vibe_check.store.checkpoints.model import ABSENT, Checkpoint, Committed, Entry, KeptCommit
from vibe_check.store.checkpoints.repository import changed_since, name_in, path_in, read_blob, staged_blob

STAGED_SUFFIX = ".staged"


@dataclass(frozen=True, slots=True)
class Change:
    path: str
    action: Literal["restore", "recreate", "remove"]
    entry: Entry
    read: Callable[[], bytes]
    replaces: Entry = ABSENT


@dataclass(slots=True)
class Preview:
    changes: list[Change] = field(default_factory=list)
    commits: dict[KeptCommit, str] = field(default_factory=dict)
    """The name that each comes back under: `stash`, or a new branch."""
    blocked: dict[str, str] = field(default_factory=dict)
    """Why, for each path that cannot be put back."""
    left_to_git: list[str] = field(default_factory=list)
    """Files that were clean at the time and have changed since. They are restored only if named."""

    @property
    def fingerprint(self) -> str:
        """Differs if a restore would now change anything else, or replace other content."""
        changes = [(change.path, change.entry, change.replaces) for change in self.changes]
        return digest_of(ascii((changes, self.commits)).encode())


class Restoration:
    def __init__(self, checkpoints: Checkpoints, checkpoint: Checkpoint, only: Sequence[str] = ()) -> None:
        """`only` limits it to some files or folders."""
        self._checkpoints = checkpoints
        self._contents = checkpoints.archive.contents
        self._checkpoint = checkpoint
        self._only = [_as_recorded(path, checkpoint) for path in only]
        self._untouched = set(() if only else checkpoint.untouched or ())
        self.preview = Preview()
        self._plan()

    @property
    def has_work(self) -> bool:
        return bool(self.preview.changes or self.preview.commits or self._missing_folders())

    def apply(self) -> Checkpoint:
        """Returns the checkpoint that undoes this, with no id if it could not be saved.

        What fails moves from `changes` to `blocked`.
        """
        checkpoint, preview, folders = self._checkpoint, self.preview, self._missing_folders()
        paths = [change.path for change in preview.changes]
        safety = self._checkpoints.before_undo(checkpoint.project, paths, folders, f"undo {checkpoint.id}")
        for folder in folders:
            # A failure shows in the files that belong there.
            with suppress(OSError):
                os.mkdir(folder, 0o777 if checkpoint.folders.get(folder) is None else stat.S_IRWXU)
        for change in preview.changes:
            try:
                if change.action != "recreate" and (why := safety.left_out.get(change.path)):
                    raise StoreError(f"what is there now {why}, so move it aside first")
                _write(change, checkpoint)
            except (OSError, StoreError, GitError) as error:
                preview.blocked[change.path] = getattr(error, "strerror", None) or str(error)
        preview.changes = [change for change in preview.changes if change.path not in preview.blocked]
        self._restore_commits()
        self._settle_folders(folders)
        return safety

    def _plan(self) -> None:
        checkpoint = self._checkpoint
        entries = {path: entry for path, entry in checkpoint.entries.items() if self._is_wanted(path)}
        for path, entry in checkpoint.staged.items():
            if self._is_chosen(path) and not _is_still_staged(path, entry):
                # The index is the user's, so this version comes back as a file.
                is_only_version = checkpoint.entries.get(path) == ABSENT
                entries[path if is_only_version else path + STAGED_SUFFIX] = entry
        for path, entry in sorted(entries.items()):
            self._consider(path, entry, partial(self._contents.get, entry.content))
        clean = self._clean_then_changed()
        self._require_known(clean)
        self.preview.left_to_git = [] if self._only else sorted(clean)
        for path, committed in sorted(((clean if self._only else {}) | checkpoint.committed).items()):
            if self._is_wanted(path):
                self._consider_committed(path, committed)
        for kept in () if self._only else checkpoint.commits:
            try:
                if name := commits.name_to_restore(kept, checkpoint.id):
                    self.preview.commits[kept] = name
            except GitError as error:
                self.preview.blocked[kept.name] = str(error)

    def _consider(self, path: str, entry: Entry, read: Callable[[], bytes]) -> None:
        try:
            if obstacle := _obstacle(path):
                if entry != ABSENT:
                    self.preview.blocked[path] = obstacle
            elif (current := entry_on_disk(path)) != entry or self._has_later_rows(path):
                action: Literal["restore", "recreate"] = "recreate" if current == ABSENT else "restore"
                change = Change(path, "remove" if entry == ABSENT else action, entry, read, current)
                self.preview.changes.append(change)
        except OSError as error:
            self.preview.blocked[path] = f"it cannot be read ({error.strerror})"

    def _has_later_rows(self, path: str) -> bool:
        is_held_apart = f"{path}-wal" in self._checkpoint.entries
        return not is_held_apart and bool(databases.journal_bytes(path)) and databases.is_database(path)

    def _consider_committed(self, path: str, committed: Committed) -> None:
        blob = Blob(committed.blob, committed.mode)
        read = partial(read_blob, committed.repository, committed.name, blob, filters=True)
        try:
            # Thousands may be missing, and a preview need not read those.
            if stat.S_ISREG(blob.mode) and not os.path.lexists(path):
                self._consider(path, Entry("file", blob.name, stat.S_IMODE(blob.mode)), read)
            else:
                self._consider(path, blob_entry(blob, read(), digest_of), read)
        except GitError:
            self.preview.blocked[path] = "git no longer has it"

    def _clean_then_changed(self) -> dict[str, Committed]:
        checkpoint, top = self._checkpoint, self._checkpoint.project
        try:
            changed = changed_since(top, checkpoint.commit) if checkpoint.commit else {}
        except GitError:
            return {}
        return {
            path: Committed(top, name, *blob)
            for name, blob in changed.items()
            if (path := path_in(top, name)) not in checkpoint.entries
            and not any(is_within(path, missing) for missing in checkpoint.left_out)
        }

    def _require_known(self, clean: dict[str, Committed]) -> None:
        checkpoint = self._checkpoint
        known = (*checkpoint.entries, *checkpoint.staged, *checkpoint.committed, *checkpoint.folders, *clean)
        for chosen in self._only:
            if not any(is_within(path, chosen) for path in known):
                why = f": it {checkpoint.left_out[chosen]}" if chosen in checkpoint.left_out else ""
                raise InputError(
                    f"checkpoint {checkpoint.id} does not hold {checkpoint.name_of(chosen)}{why}"
                )

    def _is_chosen(self, path: str) -> bool:
        return not self._only or any(is_within(path, chosen) for chosen in self._only)

    def _is_wanted(self, path: str) -> bool:
        # An action that went on in the background may have deleted it after all.
        return self._is_chosen(path) and not (path in self._untouched and os.path.lexists(path))

    def _missing_folders(self) -> list[str]:
        """Parents first."""
        folders = self._checkpoint.folders
        wanted = {Path(path) for path in folders if folders[path] is not None and self._is_chosen(path)}
        wanted |= {Path(change.path).parent for change in self.preview.changes if change.entry != ABSENT}
        with_parents = {str(path) for folder in wanted for path in (folder, *folder.parents)}
        return sorted(path for path in with_parents if not os.path.lexists(path) and not _obstacle(path))

    def _restore_commits(self) -> None:
        for kept, name in list(self.preview.commits.items()):
            try:
                commits.restore_commit(kept, name, self._contents.get(kept.pack) if kept.pack else b"")
            except (StoreError, GitError) as error:
                self.preview.blocked[kept.name] = str(error)
                del self.preview.commits[kept]

    def _settle_folders(self, created: Sequence[str]) -> None:
        """Modes come last, since a folder that was read-only had to be filled first."""
        for folder in reversed(created):
            if (mode := self._checkpoint.folders.get(folder)) is not None:
                with suppress(OSError):
                    os.chmod(folder, mode)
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
    top = project_root(os.path.dirname(path))
    try:
        blob = staged_blob(top, name_in(top, path))
        return (
            blob is not None
            and blob_entry(blob, read_blob(top, name_in(top, path), blob), digest_of) == entry
        )
    except GitError:
        return False


def _obstacle(path: str) -> str | None:
    if resolve_parents(path) != path:
        return "a folder above it is now a symlink, and nothing is written through one"
    if not next(parent for parent in Path(path).parents if parent.exists()).is_dir():
        return "a file is in the place of its folder"
    if os.path.exists(path) and not (os.path.isfile(path) or os.path.islink(path)):
        return "a folder or a special file is in its place"
    return None


def _write(change: Change, checkpoint: Checkpoint) -> None:
    path, entry = Path(change.path), change.entry
    # Asked again, since the user may have taken a while over the preview.
    if obstacle := _obstacle(change.path):
        raise StoreError(obstacle)
    is_database = databases.is_database(change.path)
    if entry.kind == "file":
        content = change.read()
        write_atomically(path, content, entry.mode, sync=False)
        is_database = content.startswith(databases.HEADER)
    elif entry.kind == "link":
        temporary = path.with_name(f".vibe-check-{secrets.token_hex(4)}.tmp")
        temporary.symlink_to(entry.content)
        temporary.replace(path)
    else:
        path.unlink(missing_ok=True)
    # SQLite would play a journal of the old file over the new one.
    for suffix in databases.JOURNALS if is_database else ():
        if change.path + suffix not in checkpoint.entries:
            Path(change.path + suffix).unlink(missing_ok=True)
