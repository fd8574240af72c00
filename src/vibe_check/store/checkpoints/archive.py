"""Checkpoints on disk: a manifest for each, and every distinct content once, under its SHA-256."""

import hashlib
import json
import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from vibe_check.atomic_files import make_private_folder, write_atomically
from vibe_check.errors import StoreError
from vibe_check.store.checkpoints import model
from vibe_check.store.checkpoints.model import Checkpoint, Entry

_DAY_SECONDS = 24 * 60 * 60
_PRUNE_EVERY_SECONDS = 60 * 60
_PRUNE_AFTER_BYTES = 10 * model.MB
# Content this fresh may belong to a checkpoint whose manifest another process has yet to write.
_GRACE_SECONDS = 2 * model.UNDO_SECONDS


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class Archive:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._objects = folder / "objects"
        self._manifests = folder / "manifests"
        self._bytes_since_pruning = 0

    def put(self, content: bytes) -> str:
        digest = digest_of(content)
        if not self.keep(digest, len(content)):
            make_private_folder(self._objects)
            write_atomically(self._objects / digest, content, sync=False)
            self._bytes_since_pruning += len(content)
        return digest

    def keep(self, digest: str, size: int) -> bool:
        """Mark stored content as in use. False if it is not there whole."""
        path = os.path.join(self._objects, digest)
        try:
            os.utime(path)
            return os.stat(path).st_size == size
        except OSError:
            return False

    def get(self, digest: str) -> bytes:
        with suppress(OSError):
            content = (self._objects / digest).read_bytes()
            if digest_of(content) == digest:
                return content
        raise StoreError("its copy is missing or damaged")

    def save(self, checkpoint: Checkpoint) -> None:
        """Takes the place of an earlier manifest with the same id."""
        folder = self._project_folder(checkpoint.project)
        make_private_folder(folder)
        path = folder / f"{checkpoint.taken_at:020.6f}-{checkpoint.reason}-{checkpoint.id}.json"
        fields = {name: getattr(checkpoint, name) for name in Checkpoint.__dataclass_fields__}
        write_atomically(path, json.dumps(fields).encode())
        same_reason = sorted(folder.glob(f"*-{checkpoint.reason}-*.json"), reverse=True)
        others = [other for other in same_reason if not other.stem.endswith(checkpoint.id)]
        for outdated in {*same_reason} - {path, *others[: model.MAX_PER_PROJECT - 1]}:
            outdated.unlink(missing_ok=True)

    def in_project(self, project: str, limit: int | None = None) -> list[Checkpoint]:
        """Newest first."""
        paths = sorted(self._project_folder(project).glob("*.json"), reverse=True)
        return [checkpoint for path in paths[:limit] if (checkpoint := _load(path))]

    def find(self, checkpoint_id: str) -> Checkpoint | None:
        paths = (path for path in self._all_manifests() if path.stem.rpartition("-")[2] == checkpoint_id)
        return next(filter(None, map(_load, paths)), None)

    def prune_when_due(self) -> None:
        marker = self._folder / "pruned"
        is_recent = marker.exists() and time.time() - marker.stat().st_mtime < _PRUNE_EVERY_SECONDS
        if self._folder.is_dir() and (self._bytes_since_pruning > _PRUNE_AFTER_BYTES or not is_recent):
            write_atomically(marker, b"", sync=False)
            self._bytes_since_pruning = 0
            self._drop_unused_content(self._drop_old_manifests())

    def purge(self) -> int:
        count = len(self._all_manifests())
        if self._folder.exists():
            shutil.rmtree(self._folder)
        return count

    def _drop_old_manifests(self) -> set[str]:
        """Keep the newest checkpoints that fit the limits, and return the content that they need."""
        needed: set[str] = set()
        total = 0
        for path in self._all_manifests():
            checkpoint = _load(path)
            files = checkpoint.files if checkpoint else []
            new = {file.content: file.size for file in files if file.content not in needed}
            if checkpoint is None or total + sum(new.values()) > model.MAX_TOTAL_BYTES:
                path.unlink(missing_ok=True)
            else:
                needed.update(new)
                total += sum(new.values())
        return needed

    def _drop_unused_content(self, needed: set[str]) -> None:
        for path in self._objects.glob("*"):
            with suppress(FileNotFoundError):
                if path.name not in needed and time.time() - path.stat().st_mtime > _GRACE_SECONDS:
                    path.unlink()

    def _all_manifests(self) -> list[Path]:
        return sorted(self._manifests.glob("*/*.json"), key=lambda path: path.name, reverse=True)

    def _project_folder(self, project: str) -> Path:
        return self._manifests / digest_of(os.fsencode(project))[:16]


def _load(path: Path) -> Checkpoint | None:
    """None for a checkpoint that has expired, is damaged, or has just been pruned by another process."""
    try:
        fields = json.loads(path.read_bytes())
        for part in ("entries", "staged"):
            fields[part] = {name: Entry(*entry) for name, entry in fields[part].items()}
        checkpoint = Checkpoint(**fields)
    except (FileNotFoundError, ValueError, TypeError, KeyError):
        return None
    return checkpoint if time.time() - checkpoint.taken_at < model.MAX_AGE_DAYS * _DAY_SECONDS else None
