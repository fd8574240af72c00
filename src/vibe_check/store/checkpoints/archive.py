"""Checkpoints on disk, a manifest for each, and which of them are kept."""

import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from vibe_check.atomic_files import PRIVATE_FILE, make_private_folder, write_atomically
from vibe_check.store.checkpoints import model
from vibe_check.store.checkpoints.contents import Contents, digest_of
from vibe_check.store.checkpoints.model import Checkpoint, Committed, Entry, KeptCommit

_DAY_SECONDS = 24 * 60 * 60
_PRUNE_EVERY_SECONDS = 60 * 60
_ABANDONED_SECONDS = 2 * model.UNDO_SECONDS


class Archive:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._manifests = folder / "manifests"
        self._pending = folder / "pending"
        # Numbers that add up to at least the bytes stored: a total from the last pruning, then each addition.
        self._usage = folder / "usage"
        self.contents = Contents(folder / "objects")

    @contextmanager
    def writing(self, checkpoint_id: str) -> Iterator[None]:
        """Keeps other processes from pruning content whose manifest is yet to be saved."""
        make_private_folder(self._pending)
        marker = self._pending / checkpoint_id
        marker.touch(PRIVATE_FILE)
        try:
            yield
        finally:
            marker.unlink(missing_ok=True)

    def save(self, checkpoint: Checkpoint, added_bytes: int = 0) -> None:
        """Takes the place of an earlier manifest with the same id."""
        folder = self._project_folder(checkpoint.project)
        make_private_folder(folder)
        ending = f"-{checkpoint.action_key}" if checkpoint.action_key else ""
        path = folder / f"{checkpoint.taken_at:020.6f}-{checkpoint.reason}-{checkpoint.id}{ending}.json"
        fields = {name: getattr(checkpoint, name) for name in Checkpoint.__dataclass_fields__}
        is_routine = checkpoint.reason in model.ROUTINE
        write_atomically(path, json.dumps(fields).encode(), sync=not is_routine)
        if added_bytes:
            with open(
                self._usage, "a", opener=lambda name, flags: os.open(name, flags, PRIVATE_FILE)
            ) as usage:
                usage.write(f"{added_bytes}\n")
        same_reason = sorted(folder.glob(f"*-{checkpoint.reason}-*.json"), reverse=True)
        others = [other for other in same_reason if _id_of(other) != checkpoint.id]
        for outdated in {*same_reason} - {
            path,
            *(others[: model.MAX_PER_PROJECT - 1] if is_routine else others),
        }:
            outdated.unlink(missing_ok=True)

    def newest_first(self, project: str, *reasons: model.Reason, since: float = 0) -> Iterator[Checkpoint]:
        for path in sorted(self._project_folder(project).glob("[0-9]*-*-*.json"), reverse=True):
            if path.name < f"{since:020.6f}":
                return
            if (not reasons or _reason_of(path) in reasons) and (checkpoint := _load(path)):
                yield checkpoint

    def latest_for(self, project: str, action_key: str) -> Checkpoint | None:
        path = max(self._project_folder(project).glob(f"*-{action_key}.json"), default=None)
        return _load(path) if path else None

    def find(self, checkpoint_id: str) -> Checkpoint | None:
        paths = (path for path in self._all_manifests() if _id_of(path) == checkpoint_id)
        return next(filter(None, map(_load, paths)), None)

    def prune_when_due(self) -> list[str]:
        """Returns the ids of the checkpoints that there was no room for."""
        marker = self._folder / "pruned"
        is_recent = marker.exists() and time.time() - marker.stat().st_mtime < _PRUNE_EVERY_SECONDS
        if not self._folder.is_dir() or (is_recent and self._stored_bytes() <= model.MAX_TOTAL_BYTES):
            return []
        write_atomically(marker, b"", sync=False)
        # Read before the manifests, so that a checkpoint which is being written is seen in one or the other.
        used_since = min([marker.stat().st_mtime, *self._writing_since()])
        needed, evicted = self._drop_old_manifests()
        self.contents.drop_all_but(needed, used_since=used_since)
        write_atomically(self._usage, f"{sum(needed.values())}\n".encode(), sync=False)
        return evicted

    def purge(self) -> int:
        count = len(self._all_manifests())
        if self._folder.exists():
            shutil.rmtree(self._folder)
        return count

    def _stored_bytes(self) -> int:
        with suppress(FileNotFoundError):
            return sum(int(number) for number in self._usage.read_bytes().split() if number.isdigit())
        return 0

    def _writing_since(self) -> Iterator[float]:
        for marker in self._pending.glob("*"):
            with suppress(FileNotFoundError):
                if time.time() - (began := marker.stat().st_mtime) < _ABANDONED_SECONDS:
                    yield began
                else:
                    marker.unlink()

    def _drop_old_manifests(self) -> tuple[dict[str, int], list[str]]:
        """An earlier promise comes before a later one. The newest routine ones get what room is left."""
        needed: dict[str, int] = {}
        evicted, total = [], 0
        manifests = self._all_manifests()
        routine = [path for path in manifests if _reason_of(path) in model.ROUTINE]
        for path in [*sorted({*manifests} - {*routine}, key=lambda path: path.name), *routine]:
            checkpoint = _load(path)
            contents = checkpoint.contents if checkpoint else {}
            added = sum(size for digest, size in contents.items() if digest not in needed)
            # A full archive must not stand in the way of an undo, which needs a copy of what it replaces.
            if checkpoint and (
                not added or total + added <= model.MAX_TOTAL_BYTES or checkpoint.reason == "undo"
            ):
                needed |= contents
                total += added
            else:
                path.unlink(missing_ok=True)
                evicted.append(_id_of(path))
        return needed, evicted

    def _all_manifests(self) -> list[Path]:
        """Newest first."""
        return sorted(self._manifests.glob("*/[0-9]*-*-*.json"), key=lambda path: path.name, reverse=True)

    def _project_folder(self, project: str) -> Path:
        return self._manifests / digest_of(os.fsencode(project))[:16]


def _reason_of(manifest: Path) -> str:
    return manifest.stem.split("-")[1]


def _id_of(manifest: Path) -> str:
    return manifest.stem.split("-")[2]


def _load(path: Path) -> Checkpoint | None:
    """None for a checkpoint that has expired, is damaged, or has just been pruned by another process."""
    try:
        fields = json.loads(path.read_bytes())
        for part, kind in (("entries", Entry), ("staged", Entry), ("committed", Committed)):
            fields[part] = {name: kind(*values) for name, values in fields.get(part, {}).items()}
        fields["commits"] = [KeptCommit(*values) for values in fields.get("commits", ())]
        checkpoint = Checkpoint(**fields)
    except (FileNotFoundError, ValueError, TypeError, AttributeError):
        return None
    return checkpoint if time.time() - checkpoint.taken_at < model.MAX_AGE_DAYS * _DAY_SECONDS else None
