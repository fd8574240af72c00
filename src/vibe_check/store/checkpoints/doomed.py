"""Choose what to copy before an action: all that it destroys, short of proof that no copy is needed."""

import os
from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from contextlib import suppress

from vibe_check.git import GitError
from vibe_check.git_status import committed_files
from vibe_check.scope import git_folder, project_key, project_root
from vibe_check.store.checkpoints import model
from vibe_check.store.checkpoints.capture import Capture, is_within
from vibe_check.store.checkpoints.model import Committed
from vibe_check.store.checkpoints.rebuildable import RebuildableFolders, is_rebuildable
from vibe_check.store.checkpoints.repository import name_in, path_in

_MAX_LISTED = 200_000


class DoomedFiles:
    def __init__(self, capture: Capture, tops: Iterable[str]) -> None:
        self._capture = capture
        self._rebuildable = RebuildableFolders(capture.checkpoint.project)
        self._tops = [top for top in tops if top not in self._rebuildable]
        self._seconds_for_copying = capture.seconds_left / 2
        self._sizes: dict[str, int] = {}
        self._top_of: dict[str, str] = {}
        self._folders: list[str] = []

    def add(self, first: Iterable[str]) -> None:
        """The limits may cut this short, so known work comes `first`, and crowded folders come last."""
        capture = self._capture
        for path in first:
            if not capture.gives_up_on(os.path.dirname(path)):
                capture.add(path)
        for top in self._tops:
            self._list(top)
        if len(self._sizes) > model.MAX_COPIED_UNASKED or sum(self._sizes.values()) > model.MAX_FILE_BYTES:
            self._leave_to_git()
        crowd = Counter(map(os.path.dirname, self._sizes))
        for path in sorted(self._sizes, key=lambda path: (crowd[os.path.dirname(path)], self._sizes[path])):
            if path not in capture.checkpoint.entries and not capture.gives_up_on(self._top_of[path]):
                capture.add(path)
        for folder in self._folders:
            capture.add_folder(folder)

    def _list(self, top: str) -> None:
        if not os.path.isdir(top) or os.path.islink(top):
            self._note(top, top)
            return
        folders = deque([top])
        while folders:
            if len(self._sizes) > _MAX_LISTED or self._capture.seconds_left < self._seconds_for_copying:
                self._capture.leave_out(top, "has more files than could be listed in time")
                return
            folder = folders.popleft()
            if is_rebuildable(folder):
                continue
            self._folders.append(folder)
            for child in self._capture.children(folder):
                if child.is_dir(follow_symlinks=False):
                    folders.append(child.path)
                # A socket or a pipe has no content to lose.
                elif child.is_symlink() or child.is_file():
                    self._note(child.path, top)

    def _note(self, path: str, top: str) -> None:
        self._top_of[path], self._sizes[path] = top, 0
        with suppress(OSError):
            self._sizes[path] = os.lstat(path).st_size

    def _leave_to_git(self) -> None:
        by_tree = defaultdict(list)
        for top in self._tops:
            by_tree[project_root(os.path.dirname(top) if os.path.islink(top) else top)].append(top)
        for tree, tops in by_tree.items():
            repository = project_key(tree)
            objects = os.path.join(git_folder(repository), "objects")
            # A repository that is destroyed too is proof of nothing.
            if not os.path.isdir(objects) or any(
                is_within(objects, top) or is_within(top, objects) for top in self._tops
            ):
                continue
            with suppress(GitError):
                for name, blob in committed_files(tree, [name_in(tree, top) for top in tops]):
                    path = path_in(tree, name)
                    if (
                        self._sizes.pop(path, None) is not None
                        and path not in self._capture.checkpoint.entries
                    ):
                        self._capture.checkpoint.committed[path] = Committed(repository, name, *blob)
