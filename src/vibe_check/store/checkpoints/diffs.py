"""What restoring would change within one text file."""

import difflib
from itertools import islice
from pathlib import Path

from vibe_check.errors import StoreError
from vibe_check.git import GitError
from vibe_check.masking import mask
from vibe_check.store.checkpoints.restore import Change

_MAX_BYTES = 100_000
_MAX_LINES = 200


def diff_of(change: Change) -> list[str]:
    """Unified, masked, from the file as it is now. Empty for a link, or a large or binary file."""
    path = Path(change.path)
    try:
        size = 0 if change.action == "recreate" else path.lstat().st_size
        if change.entry.kind == "link" or path.is_symlink() or max(size, change.entry.size) > _MAX_BYTES:
            return []
        now = path.read_bytes().decode() if size else ""
        then = "" if change.action == "remove" else change.read().decode()
    except (OSError, StoreError, GitError, UnicodeDecodeError):
        return []
    if "\0" in now + then:
        return []
    # Whole texts are masked, since a private key spans lines.
    difference = difflib.unified_diff(mask(now).splitlines(), mask(then).splitlines(), lineterm="")
    lines = list(islice(difference, 2, _MAX_LINES + 3))
    return lines if len(lines) <= _MAX_LINES else [*lines[:_MAX_LINES], "@@ the rest is not shown @@"]
