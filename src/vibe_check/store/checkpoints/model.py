"""What a checkpoint records, and the limits on it."""

import os
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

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
"""Of each reason, so that many prompts never push out the copy that a pause relied on."""
PROMPT_SECONDS = 2.0
PAUSE_SECONDS = 4.0
UNDO_SECONDS = 120.0

Reason = Literal["prompt", "pause", "undo"]


class Entry(NamedTuple):
    """The state of one path."""

    kind: Literal["file", "link", "absent"]
    content: str = ""
    """The digest of a file, or the target of a link."""
    mode: int = 0
    size: int = 0


ABSENT = Entry("absent")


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

    @property
    def files(self) -> list[Entry]:
        return [entry for entry in (*self.entries.values(), *self.staged.values()) if entry != ABSENT]

    def name_of(self, path: str) -> str:
        """Relative to the project, if it is inside it."""
        return "." if path == self.project else path.removeprefix(self.project + os.sep)

    def holds_the_same_as(self, other: "Checkpoint") -> bool:
        parts = ("commit", "entries", "staged", "folders", "left_out")
        return all(getattr(self, part) == getattr(other, part) for part in parts)
