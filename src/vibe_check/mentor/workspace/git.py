"""Read-only questions to git, in a repository that is not trusted."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from vibe_check import git
from vibe_check.git import GitError
from vibe_check.git_status import Blob, read_status
from vibe_check.mentor.effects.model import SKIPPED_COMMIT, Reach
from vibe_check.mentor.paths import is_within, lineage, resolve

MAX_PATHSPECS = 200
MAX_COMMITS = 100


@dataclass(frozen=True, slots=True)
class Entry:
    """One line of git's status. An ignored folder or a nested repository is one entry."""

    path: str
    reach: Reach
    """NONE for a tracked file that has been deleted, and for a submodule."""
    committed_blob: str = ""
    staged_only: Blob | None = None
    is_submodule: bool = False


def repository_of(path: str) -> str | None:
    return next((folder for folder in lineage(path) if os.path.lexists(f"{folder}/.git")), None)


class Repository:
    """Each question may raise GitError."""

    def __init__(self, top: str) -> None:
        self.top = top

    def status(self, paths: Sequence[str], reach: Reach) -> Iterator[Entry]:
        """The entries that are under one of `paths`, or above one."""
        tracked_only = not reach & (Reach.UNTRACKED | Reach.IGNORED)
        status = read_status(self.top, self._names(paths), tracked_only=tracked_only)
        entries = [
            Entry(
                resolve(change.name, self.top),
                (Reach.STAGED if change.is_staged else Reach.NONE)
                | (Reach.UNSTAGED if change.is_unstaged else Reach.NONE),
                change.committed_blob,
                change.staged_only,
            )
            for change in status.changed
        ]
        entries += [Entry(resolve(name, self.top), Reach.UNTRACKED) for name in status.untracked]
        entries += [Entry(resolve(name, self.top), Reach.IGNORED) for name in status.ignored]
        entries += [
            Entry(resolve(name, self.top), Reach.NONE, is_submodule=True) for name in status.submodules
        ]
        asked, above = set(paths), {place for path in paths for place in lineage(path)}
        return (
            entry for entry in entries if entry.path in above or not asked.isdisjoint(lineage(entry.path))
        )

    def in_the_way_of(self, revision: str) -> list[str]:
        """What git does not track here, and would replace in order to check out `revision`."""
        if self._full_name(revision) is None:
            return []
        options = (
            "--cached",
            "-z",
            "--name-only",
            "--no-renames",
            "--diff-filter=D",
            "--ignore-submodules=all",
        )
        names = self._ask("diff-index", *options, "--end-of-options", revision, "--").split("\0")[:-1]
        found = []
        for path in (resolve(name, self.top) for name in names):
            nearest = next(filter(os.path.lexists, lineage(path)), self.top)
            if is_within(nearest, self.top) and (nearest == path or not os.path.isdir(nearest)):
                found.append(nearest)
        return list(dict.fromkeys(found))

    def untracked_folders(self, paths: Sequence[str]) -> list[str]:
        """The topmost ones. Status does not list those that are empty."""
        question = ("ls-files", "-z", "--others", "--directory", "--exclude-standard")
        names = self._ask(*question, "--", *self._names(paths)).split("\0")
        return [resolve(name, self.top) for name in names if name.endswith("/")]

    def changed_lines(self, paths: Sequence[str]) -> dict[str, int]:
        options = ["--numstat", "-z", "--no-ext-diff", "--no-textconv", "--ignore-submodules=all"]
        listing = ""
        # The count only adorns the evidence, so a slow git's time is kept for the other questions.
        if git.seconds_left() > git.REVIEW_SECONDS * 0.8:
            with suppress(GitError):  # There may be no commit yet.
                listing = self._ask("diff-index", *options, "HEAD", "--", *self._names(paths))
        rows = (line.split("\t", 2) for line in listing.split("\0") if line)
        return {resolve(name, self.top): int(added) + int(cut) for added, cut, name in rows if added != "-"}

    def commits_only_on(self, ref: str, revision: str) -> list[str]:
        if ref.startswith("stash"):
            stashes = self._ask("rev-list", "--ignore-missing", "-g", "--format=%s", "refs/stash", "--")
            return _subjects(stashes)
        if ref == SKIPPED_COMMIT:
            return self._skipped_commit()
        kept = [revision] if revision and self._full_name(revision) is not None else []
        name = self._full_name(ref)
        # The command would fail on a name that git does not know, unless a fetch is about to make it.
        if name is None or (revision not in ("", "FETCH_HEAD") and not kept):
            return []
        excluded = [f"--exclude={pattern}" for pattern in (name, "refs/stash", "refs/remotes/*/HEAD")]
        lost = self._commits(name or ref, "--not", *kept, *excluded, "--glob=refs/*")
        is_deleted_branch = name.startswith("refs/heads/") and not revision
        return [] if lost and is_deleted_branch and self._was_squashed(name) else lost

    def commits_missing_from(self, revision: str, ref: str) -> list[str]:
        return self._commits("--end-of-options", f"{revision}..{ref}")

    def unpushed_commits(self) -> list[str]:
        on_branches = self._commits("--branches", "--glob=refs/stas[h]", "--not", "--remotes")
        return on_branches or self._commits("--ignore-missing", "HEAD", "--not", "--remotes", "--tags")

    def _was_squashed(self, branch: str) -> bool:
        """Whether each file that the branch changed is, or has been, just so on the current branch."""
        raw = ("--raw", "--no-abbrev", "--no-renames", "--no-ext-diff", "--no-color")
        try:
            base = self._ask("merge-base", "HEAD", branch).strip()
            own = _versions(self._ask("diff-tree", "-r", *raw, base, branch))
            since = self._ask("log", "--format=", f"--max-count={MAX_COMMITS}", *raw, f"{base}..HEAD", "--")
        except GitError:
            return False
        return bool(own) and own <= _versions(since)

    def _skipped_commit(self) -> list[str]:
        """Nothing, if no rebase has stopped or the commit no longer changes anything."""
        if self._full_name(SKIPPED_COMMIT) is None or not read_status(self.top, tracked_only=True).changed:
            return []
        return self._commits("--no-walk", SKIPPED_COMMIT)[:1]

    def _full_name(self, revision: str) -> str | None:
        """Empty for a commit that is not a ref, and None for no commit at all."""
        try:
            return self._ask(
                "rev-parse", "-q", "--symbolic-full-name", "--verify", "--end-of-options", revision
            ).strip()
        except GitError as error:
            if error.exit_code == 1:
                return None
            raise

    def _commits(self, *selection: str) -> list[str]:
        return _subjects(self._ask("rev-list", f"--max-count={MAX_COMMITS}", "--format=%s", *selection, "--"))

    def _names(self, paths: Sequence[str]) -> list[str]:
        names = [path[len(self.top) :].lstrip("/") or "." for path in paths]
        return names if len(names) <= MAX_PATHSPECS else []

    def _ask(self, *arguments: str) -> str:
        return git.ask(self.top, *arguments)


def _subjects(listing: str) -> list[str]:
    """`rev-list --format` puts a `commit ID` line above each subject."""
    return [commit.partition("\n")[2].strip() for commit in ("\n" + listing).split("\ncommit ")[1:]]


def _versions(raw_diff: str) -> set[tuple[str, str]]:
    """The new blob and the name of each file."""
    rows = (line.partition("\t") for line in raw_diff.splitlines() if line.startswith(":"))
    return {(details.split()[3], name) for details, _, name in rows}
