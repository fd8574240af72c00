"""What git says of a working tree: the files that differ from the last commit, and those it does not know."""

import hashlib
import os
import re
import stat
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from vibe_check import git

_MAX_PATHSPECS = 200
_MAX_HASHED_BYTES = 1_000_000
_SHA1_CHARS = 40
SUBMODULE_MODE = 0o160000
# A lower-case tag is `assume-unchanged`, and `S` is `skip-worktree`: `git status` looks at neither.
_UNWATCHED = re.compile(r"\0(?:[a-zS]|[A-Z](?= 160000)) (\d+) (\w+) \d\t([^\0]+)")


class Blob(NamedTuple):
    name: str
    mode: int


class Change(NamedTuple):
    """A tracked file that is not as it was committed. Being deleted is neither staged nor unstaged work."""

    name: str
    is_staged: bool
    is_unstaged: bool
    committed_blob: str
    staged_only: Blob | None = None
    """A version that is neither committed nor in the working tree."""


@dataclass(slots=True)
class Status:
    """Names are relative to the top. An ignored folder, or a nested repository, is one name."""

    commit: str = ""
    changed: list[Change] = field(default_factory=list)
    untracked: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    submodules: list[str] = field(default_factory=list)
    """Not looked into, since git would run the filters that their config names."""


def read_status(top: str, names: Sequence[str] = (), *, tracked_only: bool = False) -> Status:
    """Covers at least `names`, and may cover the whole tree. Raises GitError."""
    names = names if len(names) <= _MAX_PATHSPECS and "." not in names else ()
    status = Status()
    # The index first: it is quick, and a slow status may leave no time.
    _add_unwatched(status, top, git.ask_about(top, ("ls-files", "-z", "--stage", "-v"), names))
    options = ("--branch", "--no-ahead-behind", "--no-renames", "--ignore-submodules=all")
    others = ("-uno",) if tracked_only else ("-uall", "--ignored=matching")
    for record in git.ask_about(top, ("status", "--porcelain=v2", "-z", *options, *others), names).split(
        "\0"
    ):
        if record.startswith("# branch.oid ") and not record.endswith("(initial)"):
            status.commit = record.split()[-1]
        elif record.startswith(("? ", "! ")):
            (status.untracked if record[0] == "?" else status.ignored).append(record[2:].rstrip("/"))
        elif record.startswith(("1 ", "u ")):
            status.changed.append(_change(record))
    return status


def committed_files(top: str, names: Sequence[str]) -> Iterator[tuple[str, Blob]]:
    """The files under `names`, and perhaps others, that are on disk just as the last commit has them."""
    differing = {change.name for change in read_status(top, names, tracked_only=True).changed}
    for record in git.ask(top, "ls-tree", "-r", "-z", "HEAD", "--", *names[:_MAX_PATHSPECS]).split("\0")[:-1]:
        details, name = record.split("\t", 1)
        mode, kind, blob = details.split()
        if kind == "blob" and name not in differing:
            yield name, Blob(blob, int(mode, 8))


def blob_name(path: str, algorithm: str = "sha1") -> str:
    """The name that git would give a small file's content. Empty for anything else."""
    try:
        info = os.lstat(path)
        if not stat.S_ISREG(info.st_mode) or info.st_size > _MAX_HASHED_BYTES:
            return ""
        with open(path, "rb") as file:
            content = file.read(_MAX_HASHED_BYTES)
    except (OSError, ValueError):
        return ""
    return hashlib.new(algorithm, b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()


def _change(record: str) -> Change:
    is_conflict = record[0] == "u"
    *fields, name = record.split(" ", 10 if is_conflict else 8)
    in_index, in_tree = fields[1][0], fields[1][1]
    is_staged_only = not is_conflict and in_index in "AMT" and in_tree != "."
    blob = Blob(fields[7], int(fields[4], 8)) if is_staged_only else None
    return Change(name, in_index not in ".D", in_tree not in ".D", fields[6], blob)


def _add_unwatched(status: Status, top: str, listing: str) -> None:
    for mode, blob, name in _UNWATCHED.findall("\0" + listing):
        path = os.path.join(top, name)
        if int(mode, 8) == SUBMODULE_MODE:
            if os.path.lexists(os.path.join(path, ".git")):
                status.submodules.append(name)
        elif os.path.isfile(path) and blob != blob_name(
            path, "sha1" if len(blob) == _SHA1_CHARS else "sha256"
        ):
            status.changed.append(Change(name, is_staged=False, is_unstaged=True, committed_blob=blob))
