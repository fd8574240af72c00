"""Paths that a tool's arguments name."""

import posixpath
import re

_ANCHORED = re.compile(r"[/~$]|[A-Za-z]:/")
_TEMPORARY = re.compile(
    r"(?:/private)?/(?:tmp|var/tmp|var/folders|dev/shm)/|\$\{?(?:TMP|TEMP)|\$\(mktemp|.*/AppData/Local/Temp/"
)


def absolute(path: str, cwd: str) -> str:
    path = path.replace("\\", "/")
    return posixpath.normpath(path if _ANCHORED.match(path) else posixpath.join(cwd, path))


def is_temporary(path: str) -> bool:
    return _TEMPORARY.match(path) is not None
