"""Which project and session something belongs to."""

import os
from dataclasses import dataclass, field
from typing import Self

_MAX_POINTER_BYTES = 4_096


@dataclass(frozen=True, slots=True)
class Scope:
    """An empty string means no project, or no session."""

    project: str = ""
    """What things are stored under: the same in every worktree of a repository."""
    session: str = ""
    worktree: str = field(default="", compare=False)
    """The linked worktree that the session works in, if it is in one."""

    @classmethod
    def at(cls, directory: str | os.PathLike[str], session: str = "") -> Self:
        root = project_root(directory)
        project = project_key(root)
        return cls(project, session, "" if root == project else root)

    @classmethod
    def named(cls, project: str, session: str = "") -> Self:
        """A name stays as it is, unless it is the path of a linked worktree."""
        is_linked = os.path.isabs(project) and os.path.isfile(os.path.join(project, ".git"))
        return cls.at(project, session) if is_linked else cls(project, session)

    @property
    def root(self) -> str:
        """Where the project's files are."""
        return self.worktree or self.project


def project_root(directory: str | os.PathLike[str]) -> str:
    """The top of the working tree that `directory` is in, else the directory itself."""
    start = current = os.path.realpath(directory)
    while not os.path.exists(os.path.join(current, ".git")):
        parent = os.path.dirname(current)
        if parent == current:
            return start
        current = parent
    return current


def project_key(directory: str | os.PathLike[str]) -> str:
    """As `project_root`, but a linked worktree gives the main working tree, or the bare repository."""
    root = project_root(directory)
    own = git_folder(root)
    common = _pointer(os.path.join(own, "commondir"))
    # The repository must name the worktree too, or any folder could claim another project's exemptions.
    if not common or _pointer(os.path.join(own, "gitdir")) != os.path.join(root, ".git"):
        return root
    return _main_tree(common) if os.path.dirname(own) == os.path.join(common, "worktrees") else root


def linked_worktrees(project: str) -> list[str]:
    """The other working trees of the project that `project_key` named."""
    if not os.path.isabs(project):
        return []
    folder = git_folder(project) if os.path.exists(os.path.join(project, ".git")) else project
    try:
        names = os.listdir(os.path.join(folder, "worktrees"))
    except (OSError, ValueError):
        return []
    pointers = (_pointer(os.path.join(folder, "worktrees", name, "gitdir")) for name in names)
    return sorted(os.path.dirname(pointer) for pointer in pointers if pointer)


def keys_of(project: str) -> list[str]:
    """The project's key first. What an earlier release stored under a worktree's path still applies."""
    key = Scope.named(project).project
    return [key, *linked_worktrees(key)]


def git_folder(root: str) -> str:
    """In a linked worktree or a submodule, `.git` is a file that says where the folder is."""
    entry = os.path.join(root, ".git")
    return _pointer(entry) or entry


def _main_tree(common: str) -> str:
    # The parent leads here through its `.git` folder, or through a `.git` file beside a bare clone.
    parent = os.path.dirname(common)
    return parent if git_folder(parent) == common else common


def _pointer(path: str) -> str:
    """The path that one of git's one-line files names. Empty if there is no such file."""
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            named = os.fsdecode(file.read(_MAX_POINTER_BYTES)).removeprefix("gitdir:").strip()
        return os.path.realpath(os.path.join(os.path.dirname(path), named))
    except (OSError, ValueError):
        return ""
