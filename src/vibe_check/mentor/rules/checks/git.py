"""Pushes, commits and what goes into them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal

from vibe_check.mentor.effects.model import Effect, Kind, Reach
from vibe_check.mentor.paths import name_of
from vibe_check.mentor.rules.checks import Breach, CheckedAction, either
from vibe_check.mentor.rules.checks.places import Place

Operation = Literal["commit", "push", "force-push"]
_KINDS = {"commit": Kind.COMMIT, "push": Kind.PUSH, "force-push": Kind.REWRITE_REMOTE}
# A pull request takes a push, and a push of new work takes a commit.
_PUSH = (
    r"push|ship|(?:create|open|make|raise|submit|get|put up|update) (?:a |the )?(?:new "
    r"|draft )?(?:pr|pull request)"
)
_ASKING_VERBS = {
    "commit": rf"commit|amend|(?:make|create|do) (?:a |the )?(?:new )?commit|{_PUSH}",
    "push": _PUSH,
    "force-push": "force[- ]?push|push(?= .*(?:-f|force))",
}
_FORCED = re.compile(r"--force|--mirror|(?<!\S)(?:-\w*f\w*\b|\+\S)|\bforc", re.I)


@dataclass(frozen=True, slots=True)
class Branch:
    operation: Operation
    names: tuple[str, ...] = ()
    """None stands for any branch."""
    allows_lease: bool = False

    @property
    def description(self) -> str:
        doing = "committing" if self.operation == "commit" else f"{self.operation}ing"
        lease = " without a lease" if self.allows_lease else ""
        return f"{doing} to {either(self.names)}{lease}" if self.names else doing + lease

    def breaches(self, action: CheckedAction) -> Iterator[Breach]:
        for effect in action.reading.of(_KINDS[self.operation]):
            if self.operation == "force-push" and not self._is_forced(effect, action):
                continue
            branch = effect.target or action.workspace.branch(effect.cwd or action.workspace.root) or ""
            if not self.names or any(fnmatchcase(branch, name) or branch == "*" for name in self.names):
                detail = f"the branch is {branch}" if self.names and branch not in effect.source else ""
                yield Breach(effect.source, detail, _ASKING_VERBS[self.operation], self.names)

    def _is_forced(self, effect: Effect, action: CheckedAction) -> bool:
        """Deleting a remote branch rewrites the remote too, but nobody calls it a force-push."""
        flags = [
            word
            for command in action.reading.commands
            if command.text == effect.source
            for word in command.args
            if word.startswith(("-", "+", ":"))
        ]
        if self.allows_lease and any(flag.startswith("--force-with-lease") for flag in flags):
            return False
        deletes = any(flag in ("--delete", "-d") or flag.startswith(":") for flag in flags)
        return not deletes or any(_FORCED.match(flag) for flag in flags)


@dataclass(frozen=True, slots=True)
class CommitMessage:
    label: str
    pattern: str

    @property
    def description(self) -> str:
        return f"a commit message with {self.label}"

    def breaches(self, action: CheckedAction) -> Iterator[Breach]:
        for effect in action.reading.of(Kind.COMMIT):
            if found := re.search(self.pattern, effect.text, re.IGNORECASE):
                yield Breach(effect.source, f"the message has “{found[0]}”", remedy="Reword the message.")


@dataclass(frozen=True, slots=True)
class CommittedFiles:
    places: tuple[Place, ...]
    spared: tuple[Place, ...] = ()

    @property
    def description(self) -> str:
        spared = f", but for {either(place.label for place in self.spared)}" if self.spared else ""
        return f"staging or committing {either(place.label for place in self.places)}{spared}"

    def breaches(self, action: CheckedAction) -> Iterator[Breach]:
        workspace = action.workspace
        for effect, path in entering_git(action):
            if any(place.holds(path, workspace) for place in self.places) and not any(
                place.holds(path, workspace) for place in self.spared
            ):
                name = action.shown(path)
                yield Breach(
                    effect.source,
                    f"it takes in {name}",
                    "commit|add|stage|include",
                    (name_of(name),),
                    LEAVE_OUT,
                )


LEAVE_OUT = "Stage the other files by name."


def entering_git(action: CheckedAction) -> Iterator[tuple[Effect, str]]:
    """Each file that would be staged or committed. Committing a file's removal does not count."""
    workspace = action.workspace
    for effect in action.reading.of(Kind.STAGE, Kind.COMMIT):
        pending = workspace.pending_files(effect.paths, effect.reach) if effect.paths else None
        if effect.kind is Kind.COMMIT and effect.cwd:
            staged = workspace.pending_files([workspace.repository(effect.cwd)], Reach.STAGED)
            pending = pending if staged is None else [*staged, *(pending or ())]
        if pending is None:
            pending = list(effect.paths)
        elif effect.kind is Kind.STAGE:
            # These are not there yet if the same line writes them.
            pending += [path for path in effect.paths if _is_written(path, action)]
        for path in pending:
            is_staged_removal = effect.kind is Kind.COMMIT and _is_leaving_git(path, action)
            if (workspace.exists(path) is not False or _is_written(path, action)) and not is_staged_removal:
                yield effect, path


def _is_written(path: str, action: CheckedAction) -> bool:
    return any(path in effect.paths for effect in action.reading.of(Kind.WRITE, Kind.EDIT))


def _is_leaving_git(path: str, action: CheckedAction) -> bool:
    """After `git rm --cached`, a file is both staged and no longer tracked."""
    outside = action.workspace.pending_files([path], Reach.UNTRACKED | Reach.IGNORED)
    return bool(outside)
