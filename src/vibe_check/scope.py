"""Which project and session something belongs to."""

import os
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Scope:
    """An empty string means no project, or no session."""

    project: str = ""
    session: str = ""


def project_root(directory: str | os.PathLike[str]) -> str:
    """The git root above `directory`, else the directory itself."""
    start = current = os.path.realpath(directory)
    while not os.path.exists(os.path.join(current, ".git")):
        parent = os.path.dirname(current)
        if parent == current:
            return start
        current = parent
    return current
