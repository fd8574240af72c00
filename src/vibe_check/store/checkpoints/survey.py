"""Choose what to copy: the work in a project that git could not restore."""

import os
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice

from vibe_check.store.checkpoints import model
from vibe_check.store.checkpoints.capture import Capture, is_within
from vibe_check.store.checkpoints.repository import GitError, Repository, Status

# Only names that never hold a person's work. `build` and `dist` may, so they are held while they are small.
_INSTALLED_OR_CACHED = frozenset(
    {
        *("node_modules", ".venv", "venv", ".tox", ".nox", ".gradle", ".next", ".nuxt", ".turbo"),
        *("__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".hypothesis", ".parcel-cache"),
    }
)
_MAX_NAMED_LEFT_OUT = 200


def read_status(root: str, seconds: float, *, tracked_only: bool = False) -> Status | None:
    """None where git cannot help. Raises TimeoutError."""
    if not os.path.exists(os.path.join(root, ".git")):
        return None
    try:
        return Repository(root, seconds).status(tracked_only=tracked_only)
    except GitError:
        return None


class Survey:
    def __init__(self, capture: Capture, never: Collection[str]) -> None:
        """`never` are folders to stay out of, should the project contain them."""
        self._capture = capture
        self._never = never

    def add_project(self, root: str, status: Status | None) -> None:
        """The most valuable first, since the limits may cut this short."""
        if status is None:
            self._add_small_folder(root, model.MAX_FILE_BYTES)
            return
        untracked = self._not_skipped(status.untracked, root)
        nested = self._add_files(root, chain(status.changed, untracked), model.MAX_FILE_BYTES)
        for path, blob in status.staged_only.items():
            if path not in self._capture.checkpoint.staged and not self._is_spent(root):
                self._capture.add_staged(Repository(root, self._capture.seconds_left), path, blob)
        for folder in nested:
            self._add_nested_repository(folder)
        ignored = self._not_skipped(status.ignored, root)
        for folder in self._add_files(root, ignored, model.MAX_IGNORED_FILE_BYTES):
            self._add_small_folder(folder, model.MAX_IGNORED_FILE_BYTES)

    def _add_files(self, root: str, paths: Iterable[str], max_bytes: int) -> list[str]:
        """Return the folders among `paths`."""
        folders = []
        for path in paths:
            if self._is_spent(root):
                break
            self._capture.add(path, max_bytes)
            if path in self._capture.checkpoint.folders:
                folders.append(path)
        return folders

    def _add_nested_repository(self, root: str) -> None:
        try:
            self.add_project(root, read_status(root, self._capture.seconds_left))
        except TimeoutError:
            self._capture.leave_out(root, "was not reached in time")

    def _add_small_folder(self, folder: str, max_bytes: int) -> None:
        paths = list(islice(self._walk(folder), model.MAX_SMALL_FOLDER_ENTRIES + 1))
        if len(paths) > model.MAX_SMALL_FOLDER_ENTRIES:
            why = f"is outside git and has over {model.MAX_SMALL_FOLDER_ENTRIES:,} files"
            self._capture.leave_out(folder, why)
        else:
            self._add_files(folder, sorted(paths), max_bytes)

    def _walk(self, top: str) -> Iterator[str]:
        folders = [top]
        while folders and not self._is_spent(top):
            for child in self._capture.children(folders.pop()):
                if child.name != ".git" and not self._is_skipped(child.path, top):
                    yield child.path
                    if child.is_dir(follow_symlinks=False):
                        folders.append(child.path)

    def _not_skipped(self, paths: list[str], root: str) -> Iterator[str]:
        return (path for path in paths if not self._is_skipped(path, root))

    def _is_skipped(self, path: str, root: str) -> bool:
        is_installed = not _INSTALLED_OR_CACHED.isdisjoint(path[len(root) :].split(os.sep))
        return is_installed or any(is_within(path, folder) for folder in self._never)

    def _is_spent(self, root: str) -> bool:
        """Whether to stop, naming the folder as a whole rather than each of thousands of files."""
        if self._capture.seconds_left and len(self._capture.checkpoint.left_out) < _MAX_NAMED_LEFT_OUT:
            return False
        self._capture.leave_out(root, "has more files than the limits on time and size allow")
        return True
