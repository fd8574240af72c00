"""The places that no task has a reason to destroy."""

import re

from vibe_check.mentor.paths import covers, is_within
from vibe_check.mentor.workspace import Workspace

_SYSTEM = re.compile(
    r"""/(?:bin|boot|dev|etc|home|lib\w*|opt|proc|root|sbin|srv|sys|usr|var|mnt|media|private
          |usr/(?:bin|sbin|lib\w*|local|share)|var/lib|etc/(?:passwd|shadow|sudoers|fstab)
          |Applications|Library|System|Users|Volumes)
      | (?:[A-Z]:|/mnt/[a-z]|/[c-e])(?:/|/Users|/Windows(?:/System32)?|/Program\ Files[^/]*|/ProgramData)?""",
    re.VERBOSE | re.IGNORECASE,
)
_ANY_HOME = re.compile(r"(?:/home|(?:[A-Z]:|/mnt/[a-z]|/[c-e])?/Users)/[^/]+", re.IGNORECASE)
_EVERYTHING_INSIDE = re.compile(r"(?:/(?:\*{1,2}|\.\*|\*\.\*|\.\[[!^]\.\]\*)){1,4}$")


def vital_place(path: str, workspace: Workspace) -> str | None:
    """What a path or glob would take whole, if that is a home folder or a part of the system."""
    folder = _EVERYTHING_INSIDE.sub("", path) or "/"
    if folder == "/":
        return "the whole file system"
    if is_within(workspace.home, folder) or ("**" not in folder and covers(folder, workspace.home)):
        return "the home folder" if folder == workspace.home else f"{folder}, which holds the home folder"
    # In a container, the project itself may be at `/srv` or `/opt`.
    if folder == workspace.root:
        return None
    if _ANY_HOME.fullmatch(folder):
        return f"the home folder {folder}"
    return f"the system's {folder}" if _SYSTEM.fullmatch(folder) else None
