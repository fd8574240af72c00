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
    difference = difflib.unified_diff(_masked_lines(now), _masked_lines(then), lineterm="")
    lines = [line.partition("\0")[0] for line in islice(difference, 2, _MAX_LINES + 3)]
    if not lines and change.action == "restore":
        what = "its permissions differ" if now == then else "line endings, or a masked secret, differ"
        return [f"@@ only {what} @@"]
    return lines if len(lines) <= _MAX_LINES else [*lines[:_MAX_LINES], "@@ the rest is not shown @@"]


def _masked_lines(text: str) -> list[str]:
    """After a NUL, each has a hash of what it was, so that a changed secret shows as a changed line."""
    # Whole texts are masked, since a private key spans lines.
    masked, plain = mask(text).splitlines(), text.splitlines()
    originals = plain if len(plain) == len(masked) else masked
    return [f"{line}\0{hash(original)}" for line, original in zip(masked, originals, strict=True)]
