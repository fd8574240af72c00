"""Folders that are known to hold only installed packages or a cache. Nothing else is skipped by its name."""

import os
from pathlib import Path

_NAMES = frozenset(
    {
        *("node_modules", ".venv", ".tox", ".nox", ".gradle", ".next", ".nuxt", ".turbo", ".svelte-kit"),
        *("__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".hypothesis", ".parcel-cache"),
        *(".pnpm-store", ".dart_tool", ".stack-work", ".zig-cache"),
    }
)
_MARKERS = ("pyvenv.cfg", "CACHEDIR.TAG")


def is_rebuildable(folder: str) -> bool:
    """A virtual environment or a cache can have any name, but marks itself."""
    if os.path.basename(folder) in _NAMES:
        return True
    is_marked = any(os.path.exists(os.path.join(folder, marker)) for marker in _MARKERS)
    # `python -m venv .` marks a whole project.
    return is_marked and not os.path.exists(os.path.join(folder, ".git"))


class RebuildableFolders:
    """Contains each such folder and all that is in it, but not one that the project itself is in."""

    def __init__(self, project: str) -> None:
        self._known = {str(folder): False for folder in (project, *Path(project).parents)}

    def __contains__(self, path: str) -> bool:
        if path not in self._known:
            parent = os.path.dirname(path)
            is_folder = os.path.isdir(path) and not os.path.islink(path)
            self._known[path] = parent != path and (parent in self or (is_folder and is_rebuildable(path)))
        return self._known[path]
