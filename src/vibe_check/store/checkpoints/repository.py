"""Reading a file's content out of git. Nothing here writes to a repository, not even to refresh its index."""

import os
import stat

from vibe_check import git
from vibe_check.git_status import SUBMODULE_MODE, Blob


def name_in(top: str, path: str) -> str:
    return os.path.relpath(path, top).replace(os.sep, "/")


def path_in(top: str, name: str) -> str:
    return os.path.normpath(os.path.join(top, name))


def changed_since(top: str, commit: str) -> dict[str, Blob]:
    """By name, the files of `commit` that are different, or missing, in the working tree now."""
    diff = ("diff-index", "-z", "--no-renames", "--diff-filter=DMT", "--ignore-submodules=all", commit)
    # The plain form has the blobs, but also lists files that were only touched.
    different = {record.split("\t", 2)[2] for record in _records(top, *diff, "--numstat", "--")}
    records = _records(top, *diff, "--")
    changed = {}
    for record, name in zip(records[::2], records[1::2], strict=True):
        mode, _, blob, *_ = record.removeprefix(":").split()
        if name in different and int(mode, 8) != SUBMODULE_MODE:
            changed[name] = Blob(blob, int(mode, 8))
    return changed


def read_blob(top: str, name: str, blob: Blob, *, filters: bool = False) -> bytes:
    """With the line endings that a checkout would give it, and with `filters` the repository's own too."""
    if stat.S_ISLNK(blob.mode):
        return git.run(top, "cat-file", "blob", blob.name)
    return git.run(top, "cat-file", "--filters", f"--path={name}", blob.name, filters=filters)


def staged_blob(top: str, name: str) -> Blob | None:
    records = _records(top, "ls-files", "-z", "--stage", "--", name)
    mode, blob = records[0].split()[:2] if records else ("", "")
    return Blob(blob, int(mode, 8)) if blob else None


def blob_size(top: str, blob: Blob) -> int:
    return int(git.run(top, "cat-file", "-s", blob.name))


def _records(top: str, *arguments: str) -> list[str]:
    return os.fsdecode(git.run(top, *arguments)).split("\0")[:-1]
