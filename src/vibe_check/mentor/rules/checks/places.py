"""The files that a rule names."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase

from vibe_check.mentor.file_kinds import is_cache, is_regenerable, is_temporary
from vibe_check.mentor.paths import covers, fixed_part, is_absolute, is_within, name_of, resolve
from vibe_check.mentor.workspace import Workspace

_TEMPLATE = re.compile(r"\.(?:example|sample|template|dist|defaults)\b")


@dataclass(frozen=True, slots=True)
class Place:
    """As in `.gitignore`, a lone name matches at any depth and a longer path starts at the project's root."""

    label: str
    patterns: tuple[str, ...]
    existing_only: bool = False
    """Adding a file to it is everyday work, as with migrations."""
    is_kind: bool = False
    """A kind of file, such as tests, of which caches and templates are no part."""

    def holds(self, path: str, workspace: Workspace) -> bool:
        if self.is_kind and (is_cache(path, workspace.root) or _TEMPLATE.search(name_of(path))):
            return False
        return any(_matches(pattern, path, workspace) for pattern in self.patterns)

    def lies_under(self, folder: str, workspace: Workspace) -> bool:
        """Whether it would go with `folder`."""
        return any(_lies_under(pattern, folder, workspace) for pattern in self.patterns)


PROJECT = Place("the project", ("./",))


def _is_name(pattern: str) -> bool:
    return "/" not in pattern.rstrip("/") and pattern.rstrip("/") not in (".", "~")


def _matches(pattern: str, path: str, workspace: Workspace) -> bool:
    if not _is_name(pattern):
        return any(covers(place, path) for place in _anchored(pattern, workspace))
    name = pattern.rstrip("/")
    if is_within(path, workspace.root):
        return any(fnmatchcase(part, name) for part in path[len(workspace.root) :].split("/") if part)
    return not is_temporary(path, workspace.root, workspace.home) and fnmatchcase(name_of(path), name)


def _lies_under(pattern: str, folder: str, workspace: Workspace) -> bool:
    if not _is_name(pattern):
        places = map(fixed_part, _anchored(pattern, workspace))
        return any(is_within(place, folder) and workspace.exists(place) is not False for place in places)
    root = workspace.root
    if is_regenerable(folder, root) or not (is_within(folder, root) or is_within(root, folder)):
        return False
    # Only the top levels are looked at: a walk of the whole tree would hold up the agent.
    top = max(folder, root, key=len)
    return any(workspace.expand(f"{top}/{depth}{pattern.rstrip('/')}") for depth in ("", "*/"))


def _anchored(pattern: str, workspace: Workspace) -> list[str]:
    if pattern.startswith("~"):
        return [resolve(workspace.home + pattern[1:])]
    in_project = resolve(pattern.lstrip("/"), workspace.root)
    if pattern.startswith("**/") or not is_absolute(pattern):
        return [in_project]
    # People write `/docs` for the project's folder, and `/etc` for the system's.
    is_around_project = is_within(workspace.root, resolve(pattern))
    return [in_project] if is_around_project else [in_project, resolve(pattern)]
