"""How one file differs between the start of a turn and now."""

import difflib
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from vibe_check.mentor.actions.changes import Change
from vibe_check.mentor.file_kinds import Role, relative, role_of

DiffKind = Literal["added", "modified", "deleted"]


@dataclass(frozen=True)
class FileDiff:
    changes: tuple[Change, ...]
    """One, from the whole old text to the whole new, if `is_whole`. Else the pieces that the log showed."""
    is_whole: bool = False
    step: int = 0
    """The last step that changed it."""
    by_program: bool = False
    """No action named it: something that the agent ran has changed it."""

    @classmethod
    def between(
        cls,
        path: str,
        root: str,
        old: str | None,
        new: str | None,
        *,
        step: int = 0,
        by_program: bool = False,
    ) -> "FileDiff":
        """None stands for a file that is not there."""
        kind: Literal["create", "delete", "edit"] = "create" if old is None else "edit"
        change = Change(
            path,
            relative(path, root),
            "delete" if new is None else kind,
            role_of(path, root, is_own=False),
            is_own=old is None,
            old=old or "",
            new=new or "",
        )
        return cls((change,), is_whole=True, step=step, by_program=by_program)

    @property
    def path(self) -> str:
        return self.changes[-1].path

    @property
    def name(self) -> str:
        return self.changes[-1].name

    @property
    def role(self) -> Role:
        return self.changes[-1].role

    @property
    def kind(self) -> DiffKind:
        if self.changes[-1].kind in ("delete", "move"):
            return "deleted"
        return "added" if self.changes[0].kind == "create" else "modified"

    @property
    def is_undone(self) -> bool:
        """Its edits are known, and cancel out or only move lines about."""
        return all(change.old or change.new for change in self.changes) and not (self.added or self.removed)

    @cached_property
    def added(self) -> list[str]:
        """Stripped. A line that was added and taken out again is in neither this nor `removed`."""
        return list((self._lines_in - self._lines_out).elements())

    @cached_property
    def removed(self) -> list[str]:
        return list((self._lines_out - self._lines_in).elements())

    @cached_property
    def patch(self) -> str:
        """A unified diff. Its line numbers are the file's only if `is_whole`. Not masked."""
        lines = [f"--- a/{self.name}", f"+++ b/{self.name}"]
        for change in self.changes:
            hunks = difflib.unified_diff(change.old.splitlines(), change.new.splitlines(), n=2, lineterm="")
            lines += [line if self.is_whole or line[:2] != "@@" else "@@" for line in list(hunks)[2:]]
        return "\n".join(lines)

    @cached_property
    def _lines_in(self) -> Counter[str]:
        return Counter(line for change in self.changes for line in change.added)

    @cached_property
    def _lines_out(self) -> Counter[str]:
        return Counter(line for change in self.changes for line in change.removed)
