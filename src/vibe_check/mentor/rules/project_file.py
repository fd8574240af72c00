"""A project's `.vibe-check.toml`. It comes with the repository, so it is read as untrusted input."""

import hashlib
import os
import stat
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from vibe_check import limits
from vibe_check.excerpts import excerpt
from vibe_check.scope import Scope

FILE_NAME = ".vibe-check.toml"
MAX_BYTES = 1_000_000
_EXAMPLES = {"rules": 'rules = ["Never force-push"]', "exempt": 'exempt = ["signal-id"]'}


@dataclass(frozen=True, slots=True)
class ProjectFile:
    rules: tuple[str, ...] = ()
    exempt: frozenset[str] = frozenset()
    """Signal ids. They count only once the user has accepted this `digest`."""
    digest: str = ""
    """SHA-256 of the file's bytes; empty when there is no file."""
    problem: str = ""
    """What was not understood. The parts that were understood still count."""


def load_project_file(root: str | os.PathLike[str]) -> ProjectFile:
    # A project named by a caller, such as "shop", must not be looked up in the working directory.
    if not os.path.isabs(root):
        return ProjectFile()
    path = os.path.join(root, FILE_NAME)
    if not os.path.lexists(path):
        # A linked worktree lacks a file that was never committed, or that is newer than its branch.
        path = os.path.join(Scope.named(os.fspath(root)).project, FILE_NAME)
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            return ProjectFile(problem=f"{path} was not read: it is not a file")
        if status.st_size > MAX_BYTES:
            return ProjectFile(problem=f"{path} was not read: it is over the limit of {MAX_BYTES:,} bytes")
        return _read(path, (status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino))
    except PermissionError as error:
        return ProjectFile(problem=f"{path} was not read: {error.strerror}")
    except (OSError, ValueError):
        return ProjectFile()


@lru_cache(maxsize=64)
def _read(path: str, _version: tuple[int, ...]) -> ProjectFile:
    import tomllib

    with open(path, "rb") as file:
        content = file.read()
    digest = hashlib.sha256(content).hexdigest()
    try:
        document = tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        return ProjectFile(digest=digest, problem=f"{path} was not read: it is not UTF-8 text")
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        return ProjectFile(digest=digest, problem=f"{path} was not read: it is not valid TOML ({error})")

    problems = _misplaced_keys(document)
    rules = _within_limits(_strings(document, "rules", problems), problems)
    exempt = frozenset(_strings(document, "exempt", problems))
    return ProjectFile(tuple(rules), exempt, digest, f"{path}: {'; '.join(problems)}" if problems else "")


def _misplaced_keys(document: dict[str, Any]) -> list[str]:
    problems = []
    for key, value in document.items():
        if key in _EXAMPLES:
            continue
        if not isinstance(value, dict):
            problems.append(f"unknown key `{excerpt(key, 40)}` (the keys are `rules` and `exempt`)")
        else:
            problems += [
                f"`{name}` under [{excerpt(key, 40)}] is not read; move it above the first table"
                for name in _EXAMPLES
                if name in value
            ]
    return problems


def _strings(document: dict[str, Any], key: str, problems: list[str]) -> list[str]:
    value = document.get(key, [])
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in items):
        problems.append(f"`{key}` must be a list of strings, as in {_EXAMPLES[key]}")
    return [item.strip() for item in items if isinstance(item, str) and item.strip()]


def _within_limits(rules: list[str], problems: list[str]) -> list[str]:
    fitting = [rule for rule in rules if len(rule) <= limits.MAX_RULE_CHARS]
    if len(fitting) < len(rules):
        problems.append(f"rules of over {limits.MAX_RULE_CHARS:,} characters are not read")
    if len(fitting) > limits.MAX_RULES:
        problems.append(f"only the first {limits.MAX_RULES:,} rules are read")
    return fitting[: limits.MAX_RULES]
