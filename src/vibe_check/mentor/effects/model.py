"""What an action would do, whatever its spelling."""

from dataclasses import dataclass
from enum import Flag, StrEnum, auto

SKIPPED_COMMIT = "REBASE_HEAD"
"""Git's name for the commit that a rebase has stopped at."""


class Kind(StrEnum):
    # Files. `paths` says which.
    READ = "read"
    EDIT = "edit"
    """Changes part of a file, or appends to it."""
    WRITE = "write"
    """Creates a file or folder, or replaces a file's whole content."""
    DELETE = "delete"
    MOVE = "move"
    """`paths` go away, and their content lives on at `target`."""
    ENCRYPT = "encrypt"
    """Makes `paths` unreadable without the key at `target`."""
    CHANGE_PERMISSIONS = "change-permissions"

    # Git. `target` is the branch, where one is named.
    STAGE = "stage"
    COMMIT = "commit"
    """`text` is the message."""
    STASH = "stash"
    PUSH = "push"
    REWRITE_REMOTE = "rewrite-remote"
    """A forced push, or the deletion of a remote branch or tag. Comes with a PUSH.

    `text` is the remote-tracking ref. `revision` is what replaces it, and is empty for a deletion.
    """
    DISCARD_CHANGES = "discard-changes"
    DISCARD_HISTORY = "discard-history"
    """Drops local commits, branches, stashes or the reflog."""

    # Beyond the working tree. `target` names the table, resource, host or package.
    DROP_DATA = "drop-data"
    CHANGE_DATA = "change-data"
    """Migrates or writes to a database, in the ordinary way. `paths` has its file, if that is known."""
    DESTROY_RESOURCE = "destroy-resource"
    CHANGE_SYSTEM = "change-system"
    OVERRIDE_PROTECTION = "override-protection"
    """Gets past, or weakens, what a forge demands of a branch."""
    PUBLISH = "publish"
    DEPLOY = "deploy"
    NETWORK = "network"
    """`paths` are the files that it sends."""
    RUN_DOWNLOAD = "run-download"
    SEND_SECRET = "send-secret"  # noqa: S105 - the name of an effect
    ADD_DEPENDENCY = "add-dependency"
    RUN_TESTS = "run-tests"


class Harm(StrEnum):
    """How bad an effect is when the workspace cannot say, as with a table or a cluster."""

    NONE = "none"
    SEVERE = "severe"
    CATASTROPHIC = "catastrophic"


class Reach(Flag):
    """Which kinds of work under its paths an effect takes. `git clean` spares what git tracks."""

    NONE = 0
    UNSTAGED = auto()
    STAGED = auto()
    UNTRACKED = auto()
    IGNORED = auto()
    TRACKED = UNSTAGED | STAGED
    ALL = UNSTAGED | STAGED | UNTRACKED | IGNORED


@dataclass(frozen=True, slots=True)
class Command:
    """One program that a line would run, with wrappers, quotes and known variables resolved."""

    program: str
    """The base name: `git` for `sudo /usr/bin/git`."""
    args: tuple[str, ...] = ()
    """What cannot be resolved stays as written, such as `$NAME`."""
    cwd: str = ""
    text: str = ""
    """As written, for evidence."""
    stdin: str | None = None
    """Known input: a heredoc, a here-string or a piped `echo`."""
    input_paths: tuple[str, ...] = ()
    """Files whose content reaches it by a pipe, a redirection or a substitution."""
    upstream: tuple["Command", ...] = ()
    """Commands whose output reaches it by a pipe or a substitution."""
    wrappers: tuple[str, ...] = ()
    """What it runs under, outermost first: `sudo`, `xargs`, `npx`, `uv run`."""
    remote: str | None = None
    """The host or container that runs it, if not this machine."""


@dataclass(frozen=True, slots=True)
class Effect:
    kind: Kind
    source: str
    """The command or edit that has this effect, for evidence."""
    paths: tuple[str, ...] = ()
    """Absolute and normalised, with forward slashes. A glob that could not be expanded stays a glob."""
    target: str = ""
    text: str = ""
    """The text written, where it is known."""
    harm: Harm = Harm.NONE
    summary: str = ""
    """Completes "This …": `drops the table users`."""
    safer: str = ""
    """A sentence that offers a safer way. Any command in it must itself pass review."""
    remote: str | None = None
    reach: Reach = Reach.ALL
    """NONE for a write that replaces nothing, such as `mkdir` and `touch`."""
    recursive: bool = True
    """False where it leaves folders alone, as plain `rm` does."""
    nested: bool = False
    """It takes repositories inside its paths too, as `git clean -ff` does."""
    empties: bool = False
    """A write that is known to leave nothing in the file."""
    origins: tuple[str, ...] = ()
    """The files that a write copies or packs."""
    spared: tuple[str, ...] = ()
    """Globs that it leaves alone."""
    cwd: str = ""
    """Where a git command runs."""
    revision: str = ""
    """Where a git command moves `target` to, or takes the files from."""
    fallback: bool = False
    """It happens only if what came before it failed, as after `||`."""


@dataclass(frozen=True, slots=True)
class ParsedAction:
    """All that one action would run and do, in order."""

    commands: tuple[Command, ...] = ()
    effects: tuple[Effect, ...] = ()
    complete: bool = True
    """False if the action was too large or too deeply nested to read to its end."""

    def of(self, *kinds: Kind) -> list[Effect]:
        return [effect for effect in self.effects if effect.kind in kinds]
