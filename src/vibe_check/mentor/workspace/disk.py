"""A workspace that asks the disk and git, and only when an effect needs an answer."""

import glob
import os
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

from vibe_check.git import GitError, within_a_look
from vibe_check.mentor.effects.model import ParsedAction, Reach
from vibe_check.mentor.events import Event
from vibe_check.mentor.paths import covers, fixed_part, resolve
from vibe_check.mentor.workspace.authorship import Authorship, read_small_file, real
from vibe_check.mentor.workspace.git import Repository, repository_of
from vibe_check.mentor.workspace.protocol import Loss
from vibe_check.mentor.workspace.survey import Survey

MAX_TEXT_BYTES = 1_000_000
MAX_MATCHES = 1_000
MAX_WILD_FOLDERS = 2
_Path = str | os.PathLike[str]


class DiskWorkspace:
    """Safe to share between threads."""

    def __init__(self, root: _Path, home: _Path, state_home: _Path | None = None) -> None:
        self.root = resolve(os.path.abspath(root))
        self.home = resolve(os.path.abspath(home))
        self.state_home = resolve(os.path.abspath(state_home or os.path.join(home, ".vibe-check")))
        self._authorship = Authorship()

    def read_text(self, path: str) -> str | None:
        content = read_small_file(path, MAX_TEXT_BYTES)
        return None if content is None else content.decode("utf-8", errors="replace")

    def exists(self, path: str) -> bool | None:
        return os.path.lexists(path)

    def is_folder(self, path: str) -> bool | None:
        return os.path.isdir(path)

    def link_target(self, path: str) -> str | None:
        return real(f"{path}/.") if os.path.islink(path) else None

    def expand(self, pattern: str) -> list[str] | None:
        base = fixed_part(pattern)
        rest = pattern[len(base) :].lstrip("/")
        if "**" in rest or rest.count("/") > MAX_WILD_FOLDERS or "\0" in pattern:
            return None
        matches = list(islice(glob.iglob(rest, root_dir=base), MAX_MATCHES + 1))
        return None if len(matches) > MAX_MATCHES else sorted(resolve(match, base) for match in matches)

    def branch(self, cwd: str) -> str | None:
        folder = resolve(".git", self.repository(cwd))
        if link := self.read_text(folder):  # In a worktree or a submodule, `.git` is a file.
            folder = resolve(link.removeprefix("gitdir:").strip(), self.repository(cwd))
        head = (self.read_text(f"{folder}/HEAD") or "").strip()
        name = head.removeprefix("ref: refs/heads/")
        return None if name in (head, ".invalid") else name

    def repository(self, cwd: str) -> str:
        return repository_of(cwd) or cwd

    def has_seen(self, path: str) -> bool:
        return self._authorship.has_seen(path)

    def is_own(self, path: str) -> bool:
        return self._authorship.made(real(path))

    def wrote_last(self, path: str) -> bool:
        """Whether the file is as the agent left it. Known even of a step that is too old to be restored."""
        return self._authorship.wrote_last(path)

    def commands_since(self, moment_ns: int) -> int:
        """How many of the agent's commands have ended since then. 0 if none was running at that moment."""
        return self._authorship.commands_since(moment_ns)

    def to_dict(self) -> dict[str, Any]:
        """What a new process cannot learn by observing the session's events again, as plain JSON."""
        return self._authorship.to_dict()

    def load(self, saved: Mapping[str, Any]) -> None:
        self._authorship.load(saved)

    def loss(
        self,
        paths: Sequence[str],
        reach: Reach = Reach.ALL,
        *,
        recursive: bool = True,
        nested: bool = False,
        revision: str = "",
    ) -> Loss:
        root, home = (real(f"{folder}/.") for folder in (self.root, self.home))
        survey = Survey(root, home, self._authorship, reach, recursive=recursive, nested=nested)
        with within_a_look():
            return survey.run(paths, revision)

    @within_a_look()
    def lost_commits(self, cwd: str, ref: str, revision: str = "") -> list[str] | None:
        top = repository_of(cwd)
        if top is None:
            return [] if os.path.isdir(cwd) else None
        try:
            if ref.startswith("refs/remotes/") and revision:
                return Repository(top).commits_missing_from(revision, ref)
            return Repository(top).commits_only_on(ref, revision)
        except GitError:
            return None

    @within_a_look()
    def pending_files(self, paths: Sequence[str], reach: Reach) -> list[str] | None:
        paths = [real(path) for path in paths]
        top = repository_of(fixed_part(paths[0])) if paths else None
        if top is None:
            return None
        try:
            entries = list(Repository(top).status([fixed_part(path) for path in paths], reach))
        except GitError:
            return None
        pending = (entry.path for entry in entries if entry.reach & reach)
        return [file for file in pending if any(covers(path, file) for path in paths)]

    def expect(self, reading: ParsedAction) -> None:
        self._authorship.expect(reading)

    def observe(self, event: Event, reading: ParsedAction) -> None:
        self._authorship.observe(event, reading)
