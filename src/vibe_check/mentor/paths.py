"""Paths as effects hold them: absolute, normalised, with forward slashes on every platform."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

_DRIVE = re.compile(r"[A-Za-z]:(?:[/\\]|$)")
_GLOB = re.compile(r"[*?]|\[[^/\]]{1,100}\]")
_UNRESOLVED = re.compile(r"\$[\w{(@*]|`|%\w+%")


def resolve(path: str, cwd: str = "/") -> str:
    if _DRIVE.match(path):
        return path[0].upper() + ":" + resolve("/" + path[2:].replace("\\", "/"))
    if path[2:3] == "/" and path[0] == "/" and path[1].isalpha() and _DRIVE.match(cwd):
        return resolve(f"{path[1]}:{path[2:]}")  # Git Bash spells `C:/` as `/c/`.
    if path.startswith("/"):
        return posixpath.normpath("/" + path.lstrip("/"))
    return resolve(f"{cwd if is_absolute(cwd) else '/' + cwd}/{path}")


def is_absolute(path: str) -> bool:
    return path.startswith("/") or _DRIVE.match(path) is not None


def is_glob(path: str) -> bool:
    return _GLOB.search(path) is not None


def is_unresolved(path: str) -> bool:
    """Whether it still holds a variable or a substitution."""
    return _UNRESOLVED.search(path) is not None


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def parent_of(path: str) -> str:
    return resolve("..", path)


def lineage(path: str) -> Iterator[str]:
    """The path, then each folder above it, short of the root."""
    while path:
        yield path
        path = path.rpartition("/")[0]


def fixed_part(pattern: str) -> str:
    """The deepest folder that holds all that a glob can match."""
    glob = _GLOB.search(pattern)
    return resolve(pattern[: pattern.rfind("/", 0, glob.start()) + 1]) if glob else pattern


def covers(pattern: str, path: str) -> bool:
    """Whether a path or glob names `path` or a folder above it."""
    if is_within(path, pattern):
        return True
    if not is_glob(pattern):
        return False
    names = path.split("/")
    positions = {0}
    for part in pattern.split("/"):
        if part == "**":
            positions = set(range(min(positions), len(names) + 1))
        else:
            positions = {at + 1 for at in positions if at < len(names) and _matches(names[at], part, pattern)}
        if not positions:
            return False
    return True


def shown(path: str, root: str, home: str) -> str:
    """The short form that a person would write."""
    if path == root:
        return "the project folder"
    for folder, prefix in ((root, ""), (home, "~/")):
        if path != folder and is_within(path, folder):
            return prefix + path[len(folder) :].lstrip("/")
    return path


def _matches(name: str, part: str, pattern: str) -> bool:
    # A shell's `*` skips dot files. A `**` pattern stands for a search such as `find`, which does not.
    hidden = name.startswith(".") and not part.startswith(".") and "**" not in pattern
    return name == part or (not hidden and fnmatchcase(name, part))
