"""One look at the disk and at git, to list the work under some paths."""

import os
import stat
import time
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import replace

from vibe_check.git import GitError
from vibe_check.mentor.effects.model import Reach
from vibe_check.mentor.file_kinds import is_cache, is_deliverable, is_regenerable, is_temporary
from vibe_check.mentor.paths import (
    covers,
    fixed_part,
    is_glob,
    is_within,
    lineage,
    name_of,
    parent_of,
)
from vibe_check.mentor.workspace.authorship import Authorship, real
from vibe_check.mentor.workspace.git import Entry, Repository, repository_of
from vibe_check.mentor.workspace.protocol import Loss, Work, WorkState
from vibe_check.store.checkpoints.rebuildable import is_rebuildable

MAX_WORK = 2_000
MAX_VISITS = 20_000
MAX_REPOSITORIES = 10
WALK_SECONDS = 1.5
_CROWDED = 500
_PROGRAM_MAGIC = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")


class Survey:
    def __init__(
        self, root: str, home: str, authorship: Authorship, reach: Reach, *, recursive: bool, nested: bool
    ) -> None:
        self._root = root
        self._home = home
        self._authorship = authorship
        self._reach = reach
        self._recursive = recursive
        self._nested = nested or reach is Reach.ALL
        self._named: set[str] = set()
        self._globs: list[str] = []
        self._work: dict[str, Work] = {}
        self._visits = 0
        self._seconds_left = WALK_SECONDS
        self._repositories = 0
        self._complete = True

    def run(self, paths: Sequence[str], revision: str = "") -> Loss:
        by_repository: dict[str | None, list[str]] = defaultdict(list)
        for path in dict.fromkeys(map(real, paths)):
            if (base := self._admit(path)) is not None:
                by_repository[None if os.path.islink(base) else repository_of(base)].append(base)
        for top, bases in by_repository.items():
            if top is not None:
                self._ask_git(top, bases, revision)
            elif self._reach is Reach.ALL:
                for base in bases:
                    self._walk(base, "unversioned")
        return Loss(tuple(self._work.values()), self._complete)

    def _admit(self, path: str) -> str | None:
        """Notes a path that could hold work, and returns where to look for it."""
        if is_cache(path, self._root) or is_temporary(path, self._root, self._home):
            return None
        if os.path.lexists(path):
            if os.path.isdir(path) and not self._recursive:
                return None
            self._named.add(path)
            return path
        if is_glob(path) and os.path.isdir(fixed_part(path)):
            self._globs.append(path)
            return fixed_part(path)
        return None

    def _is_taken(self, path: str) -> bool:
        named = any(place in self._named for place in lineage(path))
        return named or any(covers(pattern, path) for pattern in self._globs)

    def _ask_git(self, top: str, bases: list[str], revision: str = "") -> None:
        self._repositories += 1
        if self._repositories > MAX_REPOSITORIES:
            self._give_up(bases)
            return
        repository = Repository(top)
        try:
            if self._reach is Reach.ALL:
                self._check_history(repository, bases)
            in_tree = [base for base in bases if not is_within(base, f"{top}/.git")]
            for entry in repository.status(in_tree, self._reach) if in_tree else ():
                if entry.is_submodule and self._reach is Reach.ALL:
                    self._ask_git(entry.path, [entry.path])
                elif entry.reach & self._reach:
                    self._check_entry(entry, in_tree)
            for path in repository.in_the_way_of(revision) if revision else ():
                self._walk(path, "untracked")
        except GitError:
            self._give_up(bases)
            return
        modified = [work.path for work in self._work.values() if work.state == "modified"]
        if modified := [path for path in modified if is_within(path, top)]:
            for path, lines in repository.changed_lines(modified).items():
                if path in self._work:
                    self._work[path] = replace(self._work[path], lines=lines)

    def _give_up(self, bases: list[str]) -> None:
        self._complete = False
        self._work |= {base: Work(base, "unknown") for base in bases if not is_regenerable(base, self._root)}

    def _check_history(self, repository: Repository, bases: list[str]) -> None:
        folder = f"{repository.top}/.git"
        vital = (f"{folder}/{name}" for name in ("objects/pack", "refs/heads", "HEAD", "packed-refs"))
        taken = any(map(self._is_taken, vital)) or any(is_within(base, f"{folder}/objects") for base in bases)
        if not taken or not os.path.isdir(folder) or self._authorship.made(folder):
            return
        # The project's own repository also holds its settings, its reflog and its hooks.
        if is_within(self._root, repository.top) or repository.unpushed_commits():
            self._work[folder] = Work(folder, "history")

    def _check_entry(self, entry: Entry, bases: list[str]) -> None:
        if entry.reach & Reach.TRACKED:
            by_name = entry.path in self._named
            if by_name and self._authorship.made_every_change(entry.path, entry.committed_blob):
                return
            if self._is_taken(entry.path) and not (by_name and self._authorship.made(entry.path)):
                self._add(Work(entry.path, "modified"))
            return
        # Git names an ignored folder even when it is asked about one file inside.
        inside = [base for base in bases if is_within(base, entry.path)]
        for start in inside or [entry.path]:
            self._walk(start, "ignored" if entry.reach is Reach.IGNORED else "untracked")

    def _walk(self, start: str, state: WorkState) -> None:
        queue, crowd = deque([start]), deque[str]()
        deadline = time.monotonic() + self._seconds_left
        while queue or crowd:
            self._visits += 1
            self._seconds_left = deadline - time.monotonic()
            if self._visits > MAX_VISITS or len(self._work) >= MAX_WORK or self._seconds_left < 0:
                self._give_up([] if self._work else [start])
                return
            path = (queue or crowd).popleft()
            if is_regenerable(path, self._root, ignored=state == "ignored") and not _is_only_copy(path):
                continue
            if not os.path.isdir(path) or os.path.islink(path):
                if self._is_taken(path) and not self._is_scratch(path) and _has_content(path):
                    self._add(Work(path, state))
            elif os.path.lexists(f"{path}/.git"):
                self._enter_repository(path)
            else:
                # Thousands of logs must not hide the one result beside them.
                folders, files = _children(path)
                (crowd if len(files) > _CROWDED else queue).extend(files)
                queue.extend(folders)

    def _enter_repository(self, top: str) -> None:
        """`git clean` leaves a nested repository alone, or takes the whole of it."""
        if self._nested:
            reach, self._reach = self._reach, Reach.ALL
            self._ask_git(top, [top])
            self._reach = reach

    def _is_scratch(self, path: str) -> bool:
        """The agent may delete what it made by name. Its real work is not swept away with the rest."""
        if not self._authorship.made(path):
            return False
        is_named = any(place in self._named and self._authorship.made(place) for place in lineage(path))
        return is_named or not is_deliverable(path, self._root)

    def _add(self, work: Work) -> None:
        if len(self._work) < MAX_WORK:
            self._work[work.path] = work
        else:
            self._complete = False


def _is_only_copy(path: str) -> bool:
    """`app.py.bak` beside `app.py` is an editor's. `prod.bak` alone is somebody's backup."""
    return path.endswith(".bak") and not os.path.lexists(path.removesuffix(".bak"))


def _children(folder: str) -> tuple[list[str], list[str]]:
    """Its folders, and the rest."""
    try:
        with os.scandir(folder) as listing:
            entries = sorted((f"{folder.rstrip('/')}/{each.name}", each.is_dir()) for each in listing)
    except OSError:
        return [], []
    if is_rebuildable(folder):
        return [], []
    return [path for path, is_folder in entries if is_folder], [
        path for path, is_folder in entries if not is_folder
    ]


def _has_content(path: str) -> bool:
    """False for an empty file, a link, a socket and a compiled program."""
    try:
        status = os.lstat(path)
        if not stat.S_ISREG(status.st_mode) or not status.st_size:
            return False
        if not status.st_mode & stat.S_IXUSR or name_of(parent_of(path)) in ("bin", "sbin"):
            return True
        with open(path, "rb") as file:
            return file.read(4) not in _PROGRAM_MAGIC
    except OSError:
        return True
