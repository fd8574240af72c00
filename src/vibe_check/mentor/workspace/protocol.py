"""The questions that effects and signals may ask about the files of one session."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from vibe_check.mentor.effects.model import ParsedAction, Reach
from vibe_check.mentor.events import Event

WorkState = Literal["modified", "untracked", "ignored", "unversioned", "history", "unknown"]


@dataclass(frozen=True, slots=True)
class Work:
    """Something that neither git nor a rebuild can bring back."""

    path: str
    state: WorkState
    """`history` is a `.git` folder. `unknown` is a path that a log says nothing about."""
    lines: int = 0
    """How many lines differ from the last commit, where that is known."""


@dataclass(frozen=True, slots=True)
class Loss:
    work: tuple[Work, ...] = ()
    complete: bool = True
    """False if there may be more than `work` lists."""


class Workspace(Protocol):
    """Paths are absolute, with forward slashes. An answer of None means that it cannot be known."""

    root: str
    home: str
    state_home: str
    """Where Vibe Check keeps its own state."""

    def read_text(self, path: str) -> str | None: ...

    def exists(self, path: str) -> bool | None: ...

    def is_folder(self, path: str) -> bool | None: ...

    def link_target(self, path: str) -> str | None:
        """Where a symlink leads."""

    def expand(self, pattern: str) -> list[str] | None:
        """The paths that a glob matches."""

    def branch(self, cwd: str) -> str | None: ...

    def repository(self, cwd: str) -> str:
        """The top of the working tree that `cwd` is in."""

    def has_seen(self, path: str) -> bool:
        """Whether the agent has read or changed this file in this session."""

    def is_own(self, path: str) -> bool:
        """Whether the agent made this file or folder in this session."""

    def loss(
        self,
        paths: Sequence[str],
        reach: Reach = Reach.ALL,
        *,
        recursive: bool = True,
        nested: bool = False,
        revision: str = "",
    ) -> Loss:
        """The work that would be gone if these paths or globs were. The options are those of an effect."""

    def lost_commits(self, cwd: str, ref: str, revision: str = "") -> list[str] | None:
        """The subjects of the commits that only `ref` holds, were it deleted or moved to `revision`."""

    def pending_files(self, paths: Sequence[str], reach: Reach) -> list[str] | None:
        """The files under `paths` that git would stage or commit."""

    def expect(self, reading: ParsedAction) -> None:
        """Note how things stand before an action, to tell afterwards what it made."""

    def observe(self, event: Event, reading: ParsedAction) -> None:
        """Learn from an action that has run."""
