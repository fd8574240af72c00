"""How a git working tree stood when the user spoke, and which files have changed since."""

import io
import os
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from vibe_check import git
from vibe_check.git_status import read_status
from vibe_check.mentor.file_kinds import is_cache, relative
from vibe_check.mentor.paths import resolve
from vibe_check.mentor.workspace.authorship import read_small_file

MAX_FILES = 300
MAX_FILE_BYTES = 500_000
_MAX_KEPT_BYTES = 4_000_000


@dataclass(frozen=True, slots=True)
class Baseline:
    top: str
    head: str
    """Empty before the first commit."""
    began: int
    """In nanoseconds since the epoch."""
    dirty: Mapping[str, int] = field(default_factory=dict)
    """The files that differed from `head`, each with the time of its last change."""
    users_files: frozenset[str] = frozenset()
    """Those of `dirty` that hold more than the agent's work."""
    texts: Mapping[str, str | None] = field(default_factory=dict)
    """What `dirty` held. Never stored, so a new process falls back on the edits that it was shown."""
    is_complete: bool = True

    @classmethod
    def take(cls, top: str, is_agents: Callable[[str], bool]) -> Self:
        """Raises GitError."""
        began, paths = time.time_ns(), uncommitted_files(top)
        dirty = {path: changed_at(path) for path in paths[:MAX_FILES]}
        texts: dict[str, str | None] = {}
        room = _MAX_KEPT_BYTES
        for path in dirty:
            if room > 0:
                texts[path] = text = text_on_disk(path)
                room -= len(text or "")
        users_files = frozenset(path for path in dirty if not is_agents(path))
        return cls(top, head_of(top), began, dirty, users_files, texts, len(paths) <= MAX_FILES)

    def has_changed(self, path: str) -> bool:
        """For a file that differs from `head` now, or did then."""
        moment = changed_at(path)
        if path in self.dirty:
            return moment != self.dirty[path]
        return self.is_complete or moment >= self.began

    def to_dict(self) -> dict[str, Any]:
        dirty = [[relative(path, self.top), at, path in self.users_files] for path, at in self.dirty.items()]
        return {
            "top": self.top,
            "head": self.head,
            "began": self.began,
            "dirty": dirty,
            "all": self.is_complete,
        }

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Self:
        top = saved["top"]
        dirty = {resolve(name, top): at for name, at, _ in saved["dirty"]}
        users_files = frozenset(resolve(name, top) for name, _, is_users in saved["dirty"] if is_users)
        return cls(top, saved["head"], saved["began"], dirty, users_files, is_complete=saved["all"])


def uncommitted_files(top: str) -> list[str]:
    """Tracked ones first."""
    status = read_status(top)
    paths = (resolve(name, top) for name in (*(change.name for change in status.changed), *status.untracked))
    return [path for path in paths if not is_cache(path, top)]


def head_of(top: str) -> str:
    return answer_of(top, "rev-parse", "-q", "--verify", "HEAD")


def answer_of(top: str, *question: str) -> str:
    """Empty where git's answer is no."""
    try:
        return git.ask(top, *question).strip()
    except git.GitError as error:
        if error.exit_code == 1:
            return ""
        raise


def files_between(top: str, old: str, new: str) -> list[str]:
    """The files in which two commits differ. With no `old`, all of `new`."""
    question = (
        ("diff-tree", "-r", "--name-only", "-z", old) if old else ("ls-tree", "-r", "--name-only", "-z")
    )
    return [resolve(name, top) for name in git.ask(top, *question, new).split("\0") if name]


def texts_in(top: str, revision: str, paths: Sequence[str], index: str = "") -> dict[str, str | None]:
    """Each file as `revision` has it, or None. The revision `:0` is the index."""
    texts: dict[str, str | None] = dict.fromkeys(paths)
    asked = [path for path in paths if "\n" not in path]
    if not revision or not asked:
        return texts
    names = b"".join(os.fsencode(f"{revision}:{relative(path, top)}\n") for path in asked)
    sizes = git.run(
        top, "cat-file", "--batch-check=%(objectname) %(objecttype) %(objectsize)", stdin=names, index=index
    )
    blobs: dict[str, bytes] = {}
    for path, line in zip(asked, sizes.split(b"\n"), strict=False):
        if not line.endswith(b" missing"):
            texts[path] = ""
            if b" blob " in line and int(line.split()[2]) <= MAX_FILE_BYTES:
                blobs[path] = line.split()[0]
    if blobs:
        stream = io.BytesIO(git.run(top, "cat-file", "--batch", stdin=b"\n".join([*blobs.values(), b""])))
        for path in blobs:
            texts[path] = _as_text(stream.read(int(stream.readline().split()[2]) + 1)[:-1])
    return texts


def text_on_disk(path: str) -> str | None:
    """None if it is not there. Empty for a link, which may lead anywhere, and for a binary or huge file."""
    if not os.path.lexists(path):
        return None
    return "" if os.path.islink(path) else _as_text(read_small_file(path, MAX_FILE_BYTES) or b"")


def changed_at(path: str) -> int:
    """0 if it is not there."""
    try:
        return os.lstat(path).st_mtime_ns
    except (OSError, ValueError):
        return 0


def _as_text(content: bytes) -> str:
    return "" if b"\0" in content else content.decode("utf-8-sig", "replace").replace("\r\n", "\n")
