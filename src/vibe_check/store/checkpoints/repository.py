"""Read-only questions to git. None of them writes to the repository, not even to refresh its index."""

import os
import stat
import subprocess
from dataclasses import dataclass, field
from typing import NamedTuple

_SUBMODULE_MODE = 0o160000
_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1, "!": 1}


class GitError(Exception):
    """Git is missing, or does not take the folder for a repository."""


class Blob(NamedTuple):
    name: str
    mode: int


@dataclass(slots=True)
class Status:
    commit: str = ""
    changed: list[str] = field(default_factory=list)
    """Tracked paths. A folder here, or among the untracked, is a repository of its own."""
    untracked: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    staged_only: dict[str, Blob] = field(default_factory=dict)
    """Staged versions that are neither committed nor in the working tree."""


@dataclass(frozen=True, slots=True)
class Repository:
    """Each question raises TimeoutError if git takes longer than `seconds`."""

    root: str
    seconds: float = 60

    def status(self, *, tracked_only: bool = False) -> Status:
        status = Status()
        others = ("-uno",) if tracked_only else ("-uall", "--ignored=matching")
        options = ("--branch", "--no-ahead-behind", "--no-renames", *others)
        for record in self._records("status", "--porcelain=v2", "-z", *options):
            if record.startswith("# branch.oid ") and not record.endswith("(initial)"):
                status.commit = record.split()[-1]
            if record[0] not in _FIELDS_BEFORE_PATH:
                continue
            *fields, name = record.split(" ", _FIELDS_BEFORE_PATH[record[0]])
            path = self._absolute(name)
            {"!": status.ignored, "?": status.untracked}.get(record[0], status.changed).append(path)
            if record[0] == "1" and fields[1][0] in "AMT" and fields[1][1] != ".":
                blob = Blob(fields[7], int(fields[4], 8))
                if blob.mode != _SUBMODULE_MODE:
                    status.staged_only[path] = blob
        return status

    def changed_since(self, commit: str) -> dict[str, Blob]:
        """The files of `commit` that are different, or missing, in the working tree now."""
        diff = ("diff-index", "-z", "--no-renames", "--diff-filter=DMT", commit)
        # The plain form has the blobs, but also lists files that were only touched.
        different = {record.split("\t", 2)[2] for record in self._records(*diff, "--numstat", "--")}
        records = self._records(*diff, "--")
        changed = {}
        for record, name in zip(records[::2], records[1::2], strict=True):
            mode, _, blob, *_ = record.removeprefix(":").split()
            if name in different and int(mode, 8) != _SUBMODULE_MODE:
                changed[self._absolute(name)] = Blob(blob, int(mode, 8))
        return changed

    def read(self, blob: Blob, path: str) -> bytes:
        """As a checkout would write it at `path`: with its line endings and filters."""
        if stat.S_ISLNK(blob.mode):
            return self._run("cat-file", "blob", blob.name)
        return self._run("cat-file", "--filters", f"--path={self._relative(path)}", blob.name)

    def staged(self, path: str) -> Blob | None:
        records = self._records(
            "--literal-pathspecs", "ls-files", "-z", "--stage", "--", self._relative(path)
        )
        mode, name = records[0].split()[:2] if records else ("", "")
        return Blob(name, int(mode, 8)) if name else None

    def size(self, blob: Blob) -> int:
        return int(self._run("cat-file", "-s", blob.name))

    def _relative(self, path: str) -> str:
        return os.path.relpath(path, self.root).replace(os.sep, "/")

    def _absolute(self, name: str) -> str:
        return os.path.normpath(os.path.join(self.root, name))

    def _records(self, *arguments: str) -> list[str]:
        return os.fsdecode(self._run(*arguments)).split("\0")[:-1]

    def _run(self, *arguments: str) -> bytes:
        # Inside a git hook these would point at another repository or index.
        redirecting = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
        environment = {name: value for name, value in os.environ.items() if name not in redirecting}
        command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", self.root, *arguments]
        try:
            return subprocess.run(  # noqa: S603 - git, with our own arguments
                command,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                check=True,
                env=environment,
                timeout=self.seconds,
            ).stdout
        except subprocess.TimeoutExpired as error:
            raise TimeoutError("git did not answer in time") from error
        except (OSError, subprocess.CalledProcessError) as error:
            raise GitError(str(error)) from error
