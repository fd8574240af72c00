"""Keep the commits and stashes that an action would leave unreachable, and give them a name again."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from vibe_check import git
from vibe_check.git import GitError
from vibe_check.scope import git_folder
from vibe_check.store.checkpoints.capture import Capture
from vibe_check.store.checkpoints.model import DoomedRef, KeptCommit, short_ref

_SUBJECT = "--format=%H %s"


def add_commits(capture: Capture, refs: Sequence[DoomedRef]) -> None:
    for top in dict.fromkeys(ref.repository for ref in refs):
        doomed = [ref for ref in refs if ref.repository == top]
        try:
            tips = [tip for ref in doomed for tip in _tips(top, ref.name)]
            survivors = _survivors(top, {name for name, _, _ in tips}, [ref.revision for ref in doomed])
            for name, commit, subject in tips:
                selection = "".join([f"{commit}\n", *(f"^{other}\n" for other in survivors)]).encode()
                is_lost = git.run(top, "rev-list", "--max-count=1", "--stdin", stdin=selection)
                pack = (
                    git.run(top, "pack-objects", "--revs", "--stdout", "-q", stdin=selection)
                    if is_lost
                    else b""
                )
                if pack or not any(ref.revision for ref in doomed):
                    capture.add_commit(KeptCommit(top, name, commit, subject, "", len(pack)), pack)
        except GitError as error:
            capture.leave_out(os.path.join(top, ".git"), f"has commits that could not be copied ({error})")


def name_to_restore(kept: KeptCommit, checkpoint_id: str) -> str:
    """`stash`, or a branch that does not exist yet. Empty if the commit is still where it was."""
    top = kept.repository
    if kept.ref.startswith("stash"):
        return "" if any(commit == kept.commit for _, commit, _ in _tips(top, "stash")) else "stash"
    own = short_ref(kept.ref) if kept.ref != "HEAD" else "detached"
    spare = f"{own}-before-{checkpoint_id}"
    if _commit_of(top, f"refs/heads/{spare}"):
        return ""
    if not (now := _commit_of(top, kept.ref)):
        return own if kept.ref.startswith("refs/heads/") else spare
    is_there = _commit_of(top, kept.commit) and not git.run(top, "rev-list", "-1", f"{now}..{kept.commit}")
    return "" if is_there else spare


def restore_commit(kept: KeptCommit, name: str, pack: bytes) -> None:
    """No existing branch moves. Raises GitError."""
    if pack:
        git.run(kept.repository, "unpack-objects", "-q", stdin=pack)
    if name == "stash" and kept.ref.startswith("stash"):
        git.run(kept.repository, "stash", "store", f"--message={kept.subject}", kept.commit)
    else:
        git.run(kept.repository, "update-ref", f"refs/heads/{name}", kept.commit, "")


def _tips(top: str, name: str) -> Iterator[tuple[str, str, str]]:
    """The full name, commit and subject of a ref, or of each stash, oldest first."""
    if name.startswith("stash"):
        listing = _lines(
            top, "log", "-g", "--ignore-missing", "--no-show-signature", _SUBJECT, "refs/stash", "--"
        )
        for number, line in reversed(list(enumerate(listing))):
            commit, _, subject = line.partition(" ")
            if name in ("stash", f"stash@{{{number}}}"):
                yield f"stash@{{{number}}}", commit, subject
    elif name == "REBASE_HEAD":
        # The branch still has the commit, and loses it when the rebase ends.
        for state in Path(git_folder(top)).glob("rebase-*/head-name"):
            branch = os.fsdecode(state.read_bytes()).strip()
            yield from _tips(top, branch if branch.startswith("refs/") else name + "^0")
    elif commit := _commit_of(top, name):
        full = _lines(top, "rev-parse", "--symbolic-full-name", "--verify", "--end-of-options", name)
        subject = "".join(_lines(top, "log", "-1", "--no-show-signature", "--format=%s", commit, "--"))
        yield "".join(full) or "HEAD", commit, subject


def _survivors(top: str, doomed: set[str], revisions: Sequence[str]) -> set[str]:
    refs = (
        line.split() for line in _lines(top, "for-each-ref", "--format=%(objectname) %(refname) %(symref)")
    )
    kept = {commit for commit, name, *alias in refs if not alias and name not in {*doomed, "refs/stash"}}
    return kept | {commit for revision in revisions if revision and (commit := _commit_of(top, revision))}


def _commit_of(top: str, revision: str) -> str:
    try:
        return "".join(
            _lines(top, "rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        )
    except GitError as error:
        if error.exit_code == 1:
            return ""
        raise


def _lines(top: str, *arguments: str) -> list[str]:
    return os.fsdecode(git.run(top, *arguments)).split("\n")[:-1]
