"""How a working tree, or what is staged, differs from a commit."""

import os
from dataclasses import dataclass

from vibe_check import git
from vibe_check.errors import InputError
from vibe_check.excerpts import excerpt
from vibe_check.mentor.actions.baseline import (
    answer_of,
    files_between,
    head_of,
    text_on_disk,
    texts_in,
    uncommitted_files,
)
from vibe_check.mentor.actions.diffs import FileDiff
from vibe_check.mentor.paths import resolve

MAX_FILES = 2_000


@dataclass(frozen=True, slots=True)
class TreeDiff:
    top: str
    files: tuple[FileDiff, ...]
    unread: int = 0
    """How many more have changed."""


def diff_tree(top: str, base: str = "HEAD", *, index: str | None = None) -> TreeDiff:
    """Against the commit at which the branch left `base`. Raises InputError.

    With an `index`, which is empty for the repository's own, what is staged there stands for the tree.
    """
    if not os.path.exists(f"{top}/.git"):
        raise InputError(f"{top} is not in a git repository, so there is nothing to compare it with")
    try:
        head = head_of(top)
        start = head if base == "HEAD" else _fork_point(top, base, head)
        if index is None:
            paths = [*uncommitted_files(top), *(files_between(top, start, head) if start != head else ())]
        else:
            paths = _staged_files(top, start, index)
        paths = sorted(set(paths))
        read = paths[:MAX_FILES]
        old = texts_in(top, start, read)
        new = (
            {path: text_on_disk(path) for path in read} if index is None else texts_in(top, ":0", read, index)
        )
    except git.GitError as error:
        raise InputError(f"git could not read {top}: {error}") from None
    changed = (path for path in read if old[path] != new[path] or old[path] == "")
    files = tuple(FileDiff.between(path, top, old[path], new[path]) for path in changed)
    return TreeDiff(top, files, len(paths) - len(read))


def _fork_point(top: str, base: str, head: str) -> str:
    is_shallow = git.ask(top, "rev-parse", "--is-shallow-repository").strip() == "true"
    remedy = ". This clone is shallow: fetch its history (`fetch-depth: 0` on GitHub)" if is_shallow else ""
    commit = answer_of(top, "rev-parse", "-q", "--verify", "--end-of-options", f"{base}^{{commit}}")
    if not commit:
        raise InputError(f"git knows no commit, branch or tag named {excerpt(base, 80)!r}{remedy}")
    # What the base has gained since is not this branch's doing.
    return (head and answer_of(top, "merge-base", commit, head)) or commit


def _staged_files(top: str, start: str, index: str) -> list[str]:
    question = ("diff-index", "--cached", "--name-only", "-z", start) if start else ("ls-files", "-z")
    names = os.fsdecode(git.run(top, *question, index=index))
    return [resolve(name, top) for name in names.split("\0") if name]
