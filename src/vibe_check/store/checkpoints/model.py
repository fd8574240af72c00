"""What a checkpoint records, and the limits on it."""

import os
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from vibe_check.git_status import Blob

MB = 1024 * 1024
MAX_FILE_BYTES = 50 * MB
MAX_IGNORED_FILE_BYTES = 1 * MB
MAX_CHECKPOINT_BYTES = 200 * MB
MAX_CHECKPOINT_FILES = 10_000
MAX_SMALL_FOLDER_ENTRIES = 2_000
"""A folder that git ignores, or does not know, is copied only if it has no more than this in it."""
MAX_TOTAL_BYTES = 1024 * MB
MAX_AGE_DAYS = 7
MAX_PER_PROJECT = 50
"""Of each routine reason."""
MAX_COPIED_UNASKED = 500
"""With more files than this, asking git which of them are committed is quicker than copying them all."""
PROMPT_SECONDS = 2.0
ACTION_SECONDS = 3.0
UNDO_SECONDS = 120.0

Reason = Literal["prompt", "action", "loss", "pause", "ask", "undo"]
"""An `action` took nothing that looked like work, and a `loss` did. A `pause` was held before it went ahead.

An `ask` was put to the user, who may have refused.
"""
ROUTINE: tuple[Reason, ...] = ("prompt", "action")
"""The user has been told the id of every other kind, so those are kept for their whole time."""


class Entry(NamedTuple):
    """The state of one path."""

    kind: Literal["file", "link", "absent"]
    content: str = ""
    """The digest of a file, or the target of a link."""
    mode: int = 0
    size: int = 0


ABSENT = Entry("absent")


class Committed(NamedTuple):
    """A file that needs no copy, since a repository has it."""

    repository: str
    name: str
    blob: str
    mode: int


class KeptCommit(NamedTuple):
    """The tip of a branch, or a stash."""

    repository: str
    ref: str
    """Such as `refs/heads/main`, `HEAD` or `stash@{0}`."""
    commit: str
    subject: str
    pack: str
    """The digest of a pack of the objects that no other ref leads to."""
    size: int

    @property
    def name(self) -> str:
        return self.ref if self.ref.startswith("stash") else f"commits of {short_ref(self.ref)}"


class DoomedRef(NamedTuple):
    """A branch or stash that an action deletes, or moves to `revision`. `stash` stands for every stash."""

    repository: str
    name: str
    revision: str = ""


@dataclass(slots=True)
class Destruction:
    """What one action destroys."""

    paths: list[str] = field(default_factory=list)
    """Files, links and whole folders."""
    folders: list[str] = field(default_factory=list)
    """Folders that may go, apart from what is in them."""
    staged: dict[str, Blob] = field(default_factory=dict)
    refs: list[DoomedRef] = field(default_factory=list)
    work: list[str] = field(default_factory=list)
    """The files among them that look like somebody's unsaved work. They are copied first."""
    unseen: dict[str, str] = field(default_factory=dict)
    """Why, for each place that could not be looked at to its end."""

    def __bool__(self) -> bool:
        return bool(self.paths or self.folders or self.staged or self.refs or self.unseen)


def short_ref(ref: str) -> str:
    return ref.removeprefix("refs/heads/").removeprefix("refs/remotes/").removeprefix("refs/")


@dataclass(slots=True)
class Checkpoint:
    """Every path is absolute, with no symlink among its parents."""

    id: str
    project: str
    reason: Reason
    taken_at: float
    label: str = ""
    commit: str = ""
    """HEAD at the time, which holds the files that were clean."""
    entries: dict[str, Entry] = field(default_factory=dict)
    staged: dict[str, Entry] = field(default_factory=dict)
    """Versions that were only in git's index."""
    folders: dict[str, int | None] = field(default_factory=dict)
    """The mode of each folder, or None for one that did not exist."""
    left_out: dict[str, str] = field(default_factory=dict)
    """Why, for each path that could not be held."""
    stamps: dict[str, str] = field(default_factory=dict)
    """What `stat` said of each file, so that the next checkpoint need not read it again."""
    committed: dict[str, Committed] = field(default_factory=dict)
    commits: list[KeptCommit] = field(default_factory=list)
    session: str = ""
    prompt: str = ""
    """The masked start of the prompt that it was taken at."""
    action_key: str = ""
    """Tells the action that it was taken for, once that has run."""
    work: list[str] = field(default_factory=list)
    untouched: list[str] | None = None
    """The paths that the action turned out to leave alone. None until it is known to have run."""

    @property
    def lost(self) -> list[str]:
        """Short names for the work that the action took."""
        spared = set(self.untouched or ())
        files = [self.name_of(path) for path in self.work if path not in spared]
        return files + [kept.name for kept in self.commits if kept.pack]

    @property
    def was_put_to_user(self) -> bool:
        return self.reason == "ask" or (self.reason == "pause" and bool(self.left_out))

    @property
    def is_empty(self) -> bool:
        return not (self.entries or self.staged or self.committed or self.commits or self.folders)

    @property
    def contents(self) -> dict[str, int]:
        """The size of each stored content that it needs."""
        files = {entry.content: entry.size for entry in self.files if entry.kind == "file"}
        return files | {kept.pack: kept.size for kept in self.commits if kept.pack}

    @property
    def files(self) -> list[Entry]:
        return [entry for entry in (*self.entries.values(), *self.staged.values()) if entry != ABSENT]

    def name_of(self, path: str) -> str:
        """Relative to the project, if it is inside it."""
        return "." if path == self.project else path.removeprefix(self.project + os.sep)

    def holds_the_same_as(self, other: "Checkpoint") -> bool:
        parts = ("commit", "entries", "staged", "folders", "left_out")
        return all(getattr(self, part) == getattr(other, part) for part in parts)
