"""Replace a file in one step, so that a reader or a crash never meets half of it."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

PRIVATE_FILE = 0o600
PRIVATE_FOLDER = 0o700


def write_atomically(path: Path, content: bytes, mode: int = PRIVATE_FILE, *, sync: bool = True) -> None:
    """A symlink at `path` is replaced, not followed. Without `sync`, a power cut may still lose the file."""
    descriptor, temporary = tempfile.mkstemp(prefix=".vibe-check-", suffix=".tmp", dir=path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        os.chmod(temporary, mode)
        _keep_owner(path, temporary)
        os.replace(temporary, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary)
        raise


def make_private_folder(path: Path) -> None:
    """Unlike `mkdir(parents=True)`, makes the missing parents private too."""
    if not path.is_dir():
        make_private_folder(path.parent)
        path.mkdir(PRIVATE_FOLDER, exist_ok=True)


def _keep_owner(path: Path, temporary: str) -> None:
    """Under sudo, the user's own file would otherwise become root's."""
    if hasattr(os, "chown"):
        with suppress(OSError):
            old = path.lstat()
            os.chown(temporary, old.st_uid, old.st_gid)
