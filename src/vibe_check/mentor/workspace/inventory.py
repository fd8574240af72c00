"""All that an action would destroy on this machine, whether or not any of it looks like work."""

import os
import re
import stat
import time
from collections import deque
from collections.abc import Container, Iterator
from contextlib import suppress
from fnmatch import translate
from heapq import nlargest
from itertools import islice

from vibe_check.git import GitError
from vibe_check.mentor.effects.model import Effect, Kind, ParsedAction, Reach
from vibe_check.mentor.file_kinds import is_cache, is_regenerable
from vibe_check.mentor.paths import covers, fixed_part, is_glob, is_unresolved, name_of, parent_of
from vibe_check.mentor.workspace.authorship import real
from vibe_check.mentor.workspace.git import Repository, repository_of
from vibe_check.mentor.workspace.protocol import Workspace
from vibe_check.scope import git_folder
from vibe_check.store.checkpoints.databases import is_database
from vibe_check.store.checkpoints.model import Destruction, DoomedRef
from vibe_check.store.checkpoints.rebuildable import is_rebuildable

_WALK_SECONDS = 1.0
_MAX_SEARCHED_FOR_DATABASES = 10_000
_NEWEST_COPIED = 300
_DATABASE_SUFFIXES = (".db", ".sqlite", ".sqlite3", ".db3")


def destruction_of(action: ParsedAction, workspace: Workspace) -> Destruction:
    inventory = _Inventory(workspace)
    drops_stash = any(effect.target.startswith("stash") for effect in action.of(Kind.DISCARD_HISTORY))
    for effect in action.effects:
        if effect.remote or not effect.reach:
            continue
        if effect.kind in (Kind.DELETE, Kind.DISCARD_CHANGES) or (effect.kind is Kind.STASH and drops_stash):
            inventory.add_removed(effect)
        elif effect.kind in (Kind.WRITE, Kind.MOVE):
            inventory.add_overwritten(effect)
        elif effect.kind in (Kind.DISCARD_HISTORY, Kind.REWRITE_REMOTE):
            inventory.add_ref(effect)
        elif effect.kind is Kind.CHANGE_DATA:
            inventory.add_databases(effect)
    return inventory.finished()


class _Inventory:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._found = Destruction()
        self._unresolved: list[str] = []
        self._seconds_left = _WALK_SECONDS

    def finished(self) -> Destruction:
        if self._found:
            self._found.unseen |= dict.fromkeys(self._unresolved, "stands for files that are not known")
        return self._found

    def add_removed(self, effect: Effect) -> None:
        self._unresolved += [
            path for path in effect.paths if is_unresolved(path) and not os.path.lexists(path)
        ]
        paths = [real(path) for path in effect.paths if path not in self._unresolved]
        # `git rm` takes clean files too.
        if effect.reach is Reach.ALL or (effect.kind is Kind.DELETE and effect.reach is Reach.TRACKED):
            for path in (match for pattern in paths for match in self._matches(pattern, effect)):
                self._add_whole(path)
        if effect.reach is Reach.ALL:
            return
        for top in {repository_of(fixed_part(path)) for path in paths}:
            inside = [path for path in paths if repository_of(fixed_part(path)) == top]
            try:
                if top:
                    self._add_from_git(Repository(top), inside, effect)
            except GitError as error:
                self._add_newest(inside)
                self._found.unseen[top or ""] = f"could not be looked at ({error})"

    def add_overwritten(self, effect: Effect) -> None:
        sources = effect.paths if effect.kind is Kind.MOVE else effect.origins
        for target in (effect.target,) if effect.kind is Kind.MOVE else effect.paths:
            if os.path.isfile(target):
                if not self._is_an_edit(target, effect):
                    # A write to a link lands in its target, but a move replaces the link.
                    self._found.paths += (
                        [target, *sources] if effect.kind is Kind.MOVE else [os.path.realpath(target)]
                    )
            elif sources and (os.path.isdir(target) or is_glob(target)):
                self._found.paths += self._counterparts(sources[0], target)

    def add_ref(self, effect: Effect) -> None:
        name = effect.text if effect.kind is Kind.REWRITE_REMOTE else effect.target
        if name and (top := repository_of(effect.cwd)):
            self._found.refs.append(DoomedRef(top, name, effect.revision))

    def add_databases(self, effect: Effect) -> None:
        """A migration does not say which database it changes, so it stands for each in the project."""
        nearby = islice(self._walk(self._workspace.root, skip=".git"), _MAX_SEARCHED_FOR_DATABASES)
        candidates = effect.paths or (path for path in nearby if path.endswith(_DATABASE_SUFFIXES))
        self._found.paths += [os.path.realpath(path) for path in candidates if is_database(path)]

    def _add_whole(self, path: str) -> None:
        self._found.paths.append(path)
        # A linked worktree keeps its HEAD and its index in the repository, and `worktree remove` takes them.
        if _is_folder(path) and os.path.isfile(os.path.join(git_folder(path), "commondir")):
            self._found.paths.append(git_folder(path))

    def _add_from_git(self, repository: Repository, patterns: list[str], effect: Effect) -> None:
        def is_taken(path: str) -> bool:
            is_spared = any(covers(glob, path) for glob in effect.spared)
            return not is_spared and any(covers(pattern, path) for pattern in patterns)

        found, bases = self._found, [_base_of(pattern) for pattern in patterns]
        for entry in repository.status(bases, effect.reach):
            is_tracked = bool(entry.committed_blob)
            if not (entry.reach or (Reach.TRACKED if is_tracked else Reach.NONE)) & effect.reach:
                continue
            if not is_taken(entry.path):
                # Git names an ignored folder even when the action takes only a part of it.
                inside = (path for path in patterns if path.startswith(f"{entry.path}/"))
                found.paths += [match for path in inside for match in self._matches(path, effect)]
            elif is_tracked or effect.nested or not os.path.lexists(f"{entry.path}/.git"):
                found.paths.append(entry.path)
                if entry.staged_only and Reach.STAGED in effect.reach:
                    found.staged[entry.path] = entry.staged_only
        if effect.revision:
            found.paths += filter(is_taken, repository.in_the_way_of(effect.revision))
        if Reach.UNTRACKED in effect.reach:
            for top in filter(is_taken, repository.untracked_folders(bases)):
                if not is_rebuildable(top):
                    found.folders += [top, *filter(_is_folder, self._walk(top, skip=".git"))]

    def _add_newest(self, patterns: list[str]) -> None:
        """Without git to say which files hold work, those that were changed last are the likeliest."""
        changed_at = {}
        for pattern in patterns:
            base = _base_of(pattern)
            for path in self._walk(base, skip=".git") if _is_folder(base) else [base]:
                with suppress(OSError):
                    info = os.lstat(path)
                    if stat.S_ISREG(info.st_mode) and covers(pattern, path):
                        changed_at[path] = info.st_mtime
        self._found.paths += nlargest(_NEWEST_COPIED, changed_at, key=changed_at.__getitem__)

    def _is_an_edit(self, path: str, effect: Effect) -> bool:
        """An agent edits by writing anew a file that it has read, and writes its own log over and over."""
        workspace = self._workspace
        is_own_output = workspace.is_own(path) and is_regenerable(path, workspace.root)
        return is_own_output or (bool(effect.text) and workspace.has_seen(path))

    def _counterparts(self, source: str, target: str) -> Iterator[str]:
        """The files that copying a folder, or a glob's matches, would replace."""
        source, target = (parent_of(source), parent_of(target)) if is_glob(source) else (source, target)
        for path in self._walk(source):
            if os.path.isfile(counterpart := target + path[len(source) :]):
                yield counterpart

    def _matches(self, pattern: str, effect: Effect) -> Iterator[str]:
        if os.path.lexists(pattern):
            if effect.recursive or not _is_folder(pattern):
                yield pattern
        elif is_glob(pattern) and not is_cache(pattern, self._workspace.root):
            fits = re.compile(translate(name_of(pattern))).match
            depth = None if "**" in pattern else pattern.count("/")
            taken: set[str] = set()
            for path in self._walk(fixed_part(pattern), depth=depth, pruned=taken):
                if (
                    fits(name_of(path))
                    and covers(pattern, path)
                    and (effect.recursive or not _is_folder(path))
                ):
                    taken.add(path)
                    yield path

    def _walk(
        self, top: str, *, skip: str = "", depth: int | None = None, pruned: Container[str] = ()
    ) -> Iterator[str]:
        """Nearest first. It enters no cache, and no folder that the caller has `pruned` on meeting it."""
        folders, deadline = deque([top]), time.monotonic() + self._seconds_left
        while folders:
            self._seconds_left = deadline - time.monotonic()
            if self._seconds_left < 0:
                self._found.unseen[top] = "has more files than could be listed in time"
                return
            folder = folders.popleft()
            for child in _listing(folder):
                path = f"{folder.rstrip('/')}/{child.name}"
                is_folder = child.is_dir(follow_symlinks=False)
                if child.name == skip or (is_folder and is_rebuildable(path)):
                    continue
                yield path
                if is_folder and path not in pruned and (depth is None or path.count("/") < depth):
                    folders.append(path)


def _base_of(pattern: str) -> str:
    return pattern if os.path.lexists(pattern) else fixed_part(pattern)


def _listing(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as children:
            return list(children)
    except (OSError, ValueError):
        return []


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)
