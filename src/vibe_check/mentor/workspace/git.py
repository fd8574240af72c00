"""Read-only questions to git, in a repository that is not trusted."""

import os
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from vibe_check.mentor.effects.model import Reach
from vibe_check.mentor.paths import resolve

TIMEOUT_SECONDS = 3
MAX_PATHSPECS = 200
MAX_COMMITS = 100
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_TERMINAL_PROMPT": "0",
    # A partial clone would otherwise fetch, through whatever program its config names.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
}
_INHERITED = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH")


class GitError(Exception):
    """Git is missing, refused the repository or took too long."""


@dataclass(frozen=True, slots=True)
class Entry:
    """One line of git's status. An ignored folder or a nested repository is one entry."""

    path: str
    reach: Reach
    committed_blob: str = ""


class Repository:
    def __init__(self, top: str) -> None:
        self.top = top

    def status(self, paths: Sequence[str], reach: Reach) -> Iterator[Entry]:
        others = "all" if reach & (Reach.UNTRACKED | Reach.IGNORED) else "no"
        ignored = "matching" if reach & Reach.IGNORED else "no"
        options = [f"--untracked-files={others}", f"--ignored={ignored}", "--ignore-submodules=all"]
        listing = self._ask("status", "--porcelain=v2", "-z", "--no-renames", *options, *self._scope(paths))
        for line in listing.split("\0"):
            if line[:2] in ("? ", "! "):
                yield Entry(resolve(line[2:], self.top), Reach.UNTRACKED if line[0] == "?" else Reach.IGNORED)
            elif line[:2] in ("1 ", "u "):
                fields = line.split(" ", 8 if line[0] == "1" else 10)
                staged = Reach.NONE if fields[1][0] in ".D" else Reach.STAGED
                unstaged = Reach.NONE if fields[1][1] in ".D" else Reach.UNSTAGED
                yield Entry(resolve(fields[-1], self.top), staged | unstaged, fields[6])

    def changed_lines(self, paths: Sequence[str]) -> dict[str, int]:
        options = ["--numstat", "-z", "--no-ext-diff", "--no-textconv", "--ignore-submodules=all"]
        try:
            listing = self._ask("diff-index", *options, "HEAD", *self._scope(paths))
        except GitError:
            return {}  # No commit yet. The count only adorns the evidence.
        rows = (line.split("\t", 2) for line in listing.split("\0") if line)
        return {resolve(name, self.top): int(added) + int(cut) for added, cut, name in rows if added != "-"}

    def commits_only_on(self, ref: str, revision: str) -> list[str]:
        if ref.startswith("stash"):
            stashes = self._ask("rev-list", "--ignore-missing", "-g", "--format=%s", "refs/stash", "--")
            return _subjects(stashes)
        kept = [revision] if revision and self._full_name(revision) is not None else []
        name = self._full_name(ref)
        # The command would fail on a name that git does not know, unless a fetch is about to make it.
        if name is None or (revision not in ("", "FETCH_HEAD") and not kept):
            return []
        excluded = [f"--exclude={pattern}" for pattern in (name, "refs/stash", "refs/remotes/*/HEAD")]
        return self._commits(name or ref, "--not", *kept, *excluded, "--glob=refs/*")

    def commits_missing_from(self, revision: str, ref: str) -> list[str]:
        return self._commits("--end-of-options", f"{revision}..{ref}")

    def unpushed_commits(self) -> list[str]:
        return self._commits("--branches", "--glob=refs/stas[h]", "--not", "--remotes")

    def _full_name(self, revision: str) -> str | None:
        """Empty for a commit that is not a ref, and None for no commit at all."""
        try:
            return self._ask(
                "rev-parse", "-q", "--symbolic-full-name", "--verify", "--end-of-options", revision
            ).strip()
        except GitError as error:
            if getattr(error.__cause__, "returncode", None) == 1:
                return None
            raise

    def _commits(self, *selection: str) -> list[str]:
        return _subjects(self._ask("rev-list", f"--max-count={MAX_COMMITS}", "--format=%s", *selection, "--"))

    def _scope(self, paths: Sequence[str]) -> list[str]:
        names = [path[len(self.top) :].lstrip("/") or "." for path in paths]
        return ["--", *names] if len(names) <= MAX_PATHSPECS else []

    @cached_property
    def _overrides(self) -> dict[str, str]:
        """Switches off every program that the repository's own config could have `status` start."""
        overrides = {"core.fsmonitor": "", "core.hooksPath": os.devnull}
        fields = self._run(["config", "--list", "--name-only", "--show-scope", "-z"], {}).split("\0")
        for scope, key in zip(fields[::2], fields[1::2], strict=False):
            if key.startswith("filter.") and scope not in ("system", "global"):
                driver = key.rpartition(".")[0]
                overrides |= {f"{driver}.clean": "", f"{driver}.process": "", f"{driver}.required": "false"}
        return overrides

    def _ask(self, *args: str) -> str:
        return self._run(args, self._overrides)

    def _run(self, args: Sequence[str], config: dict[str, str]) -> str:
        kept = {name: value for name, value in os.environ.items() if name[:4] != "GIT_" or name in _INHERITED}
        environment = kept | _ENVIRONMENT | {"GIT_CONFIG_COUNT": str(len(config))}
        for number, (key, value) in enumerate(config.items()):
            environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        try:
            done = subprocess.run(  # noqa: S603 - no shell, and fixed subcommands
                ["git", "-C", self.top, *args],  # noqa: S607 - the user's own git
                env=environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=TIMEOUT_SECONDS,
                check=True,
            )
        except (OSError, ValueError, subprocess.SubprocessError) as error:
            raise GitError(str(error)) from error
        return os.fsdecode(done.stdout)


def _subjects(listing: str) -> list[str]:
    """`rev-list --format` puts a `commit ID` line above each subject."""
    return [commit.partition("\n")[2].strip() for commit in ("\n" + listing).split("\ncommit ")[1:]]
