"""Choose what to copy at a prompt: the work in a project that git could not restore."""

import os
from collections.abc import Collection, Iterable, Iterator
from itertools import islice

from vibe_check.git import GitError, SlowGitError
from vibe_check.git_status import Status, read_status
from vibe_check.store.checkpoints import model
from vibe_check.store.checkpoints.capture import Capture, is_within
from vibe_check.store.checkpoints.rebuildable import RebuildableFolders
from vibe_check.store.checkpoints.repository import path_in


class Survey:
    def __init__(self, capture: Capture, never: Collection[str]) -> None:
        """`never` are folders to stay out of, should the project contain them."""
        self._capture = capture
        self._never = never
        self._rebuildable = RebuildableFolders(capture.checkpoint.project)

    def add_project(self, root: str) -> str:
        """Returns the commit that holds the rest, if there is one."""
        try:
            status = read_status(root) if os.path.exists(os.path.join(root, ".git")) else None
        except SlowGitError:
            self._capture.leave_out(root, "was not reached in time: git was too slow")
            return ""
        except GitError:
            status = None
        if status is None:
            self._add_small_folder(root, model.MAX_FILE_BYTES)
            return ""
        self._add_repository(root, status)
        return status.commit

    def _add_repository(self, root: str, status: Status) -> None:
        """The most valuable first, since the limits may cut this short."""
        changed = {path_in(root, change.name): change.staged_only for change in status.changed}
        self._add_files(root, changed, model.MAX_FILE_BYTES)
        nested = self._add_files(root, self._not_skipped(status.untracked, root), model.MAX_FILE_BYTES)
        for path, blob in changed.items():
            if blob and not self._capture.gives_up_on(root):
                self._capture.add_staged(path, blob)
        for folder in [*nested, *(path_in(root, name) for name in status.submodules)]:
            self.add_project(folder)
        ignored = self._not_skipped(status.ignored, root)
        for folder in self._add_files(root, ignored, model.MAX_IGNORED_FILE_BYTES):
            self._add_small_folder(folder, model.MAX_IGNORED_FILE_BYTES)

    def _add_files(self, root: str, paths: Iterable[str], max_bytes: int) -> list[str]:
        """Return the folders among `paths`."""
        folders = []
        for path in paths:
            if self._capture.gives_up_on(root):
                break
            self._capture.add(path, max_bytes)
            if path in self._capture.checkpoint.folders:
                folders.append(path)
        return folders

    def _add_small_folder(self, folder: str, max_bytes: int) -> None:
        paths = list(islice(self._walk(folder), model.MAX_SMALL_FOLDER_ENTRIES + 1))
        if len(paths) > model.MAX_SMALL_FOLDER_ENTRIES:
            why = f"is outside git and has over {model.MAX_SMALL_FOLDER_ENTRIES:,} files"
            self._capture.leave_out(folder, why)
        else:
            self._add_files(folder, sorted(paths), max_bytes)

    def _walk(self, top: str) -> Iterator[str]:
        folders = [top]
        while folders and not self._capture.gives_up_on(top):
            for child in self._capture.children(folders.pop()):
                if child.name != ".git" and not self._is_skipped(child.path):
                    yield child.path
                    if child.is_dir(follow_symlinks=False):
                        folders.append(child.path)

    def _not_skipped(self, names: list[str], root: str) -> Iterator[str]:
        paths = (path_in(root, name) for name in names)
        return (path for path in paths if not self._is_skipped(path))

    def _is_skipped(self, path: str) -> bool:
        return path in self._rebuildable or any(is_within(path, folder) for folder in self._never)
