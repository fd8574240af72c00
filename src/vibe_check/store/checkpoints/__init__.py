"""Copies of the work that git could not restore, kept under our home and readable by the owner alone."""

import os
import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from vibe_check.errors import StoreError
from vibe_check.scope import project_root
from vibe_check.settings import Settings
from vibe_check.store.checkpoints import model
from vibe_check.store.checkpoints.archive import Archive
from vibe_check.store.checkpoints.capture import Capture, is_within, resolve_parents
from vibe_check.store.checkpoints.model import ABSENT, Checkpoint, Reason
from vibe_check.store.checkpoints.repository import Repository, Status
from vibe_check.store.checkpoints.survey import Survey, read_status

__all__ = ["Checkpoint", "Checkpoints"]


class Checkpoints:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._folder = settings.home / "checkpoints"
        self.archive = Archive(self._folder)

    @property
    def enabled(self) -> bool:
        return self._settings.switch("VIBE_CHECK_CHECKPOINTS", default=True)

    def at_prompt(self, project: str, cwd: str) -> Checkpoint | None:
        """Hold as much of the project's unsaved work as the limits allow. None if there is no project."""
        root = self._folder_to_survey(project, cwd)
        if root is None:
            return None
        with self._storing():
            capture, previous = self._begin(project, "prompt", "", model.PROMPT_SECONDS)
            checkpoint = capture.checkpoint
            try:
                self._survey(capture, root, read_status(root, capture.seconds_left))
            except TimeoutError:
                capture.leave_out(root, "was not reached in time: git was too slow")
            if previous and previous.reason == "prompt" and previous.holds_the_same_as(checkpoint):
                checkpoint.id = previous.id
            return self._finish(checkpoint)

    def before_action(self, project: str, cwd: str | None, at_stake: Sequence[str], label: str) -> Checkpoint:
        """Hold everything in `at_stake` or raise StoreError; then hold what else fits."""
        with self._storing():
            capture, _ = self._begin(project, "pause", label, model.PAUSE_SECONDS)
            root = self._folder_to_survey(project, cwd)
            status = read_status(root, capture.seconds_left) if root else None
            paths = {resolve_parents(path) for path in at_stake}
            for path in sorted(paths):
                self._add_at_stake(capture, path)
            # The action may reach into a repository other than the project.
            for repository in {project_root(folder) for folder in {*map(_folder_of, paths)}}:
                is_known = repository == root
                found = (
                    status if is_known else read_status(repository, capture.seconds_left, tracked_only=True)
                )
                for path, blob in found.staged_only.items() if found else ():
                    if any(is_within(path, top) for top in paths):
                        capture.add_staged(Repository(repository, capture.seconds_left), path, blob)
            _require_whole(capture.checkpoint)
            if root:
                self._survey(capture, root, status)
            return self._finish(capture.checkpoint)

    def before_undo(
        self, project: str, paths: Sequence[str], folders: Sequence[str], label: str
    ) -> Checkpoint:
        """Hold exactly the `paths` that an undo will change, or raise StoreError. It creates `folders`."""
        with self._storing():
            capture, _ = self._begin(project, "undo", label, model.UNDO_SECONDS)
            for path in paths:
                capture.add(path)
            capture.checkpoint.folders.update(dict.fromkeys(folders))
            _require_whole(capture.checkpoint)
            # No pruning here: it could drop the very checkpoint that is about to be restored.
            self.archive.save(capture.checkpoint)
            return capture.checkpoint

    def in_project(self, project: str) -> list[Checkpoint]:
        """Newest first."""
        with self._storing():
            self.archive.prune_when_due()
            return self.archive.in_project(project)

    def find(self, checkpoint_id: str) -> Checkpoint | None:
        with self._storing():
            return self.archive.find(checkpoint_id)

    def purge(self) -> int:
        with self._storing():
            return self.archive.purge()

    def _begin(
        self, project: str, reason: Reason, label: str, seconds: float
    ) -> tuple[Capture, Checkpoint | None]:
        previous = next(iter(self.archive.in_project(project, limit=1)), None)
        checkpoint = Checkpoint(secrets.token_hex(4), project, reason, time.time(), label)
        return Capture(checkpoint, self.archive, previous, seconds), previous

    def _finish(self, checkpoint: Checkpoint) -> Checkpoint:
        self.archive.save(checkpoint)
        self.archive.prune_when_due()
        return checkpoint

    def _survey(self, capture: Capture, root: str, status: Status | None) -> None:
        capture.checkpoint.commit = status.commit if status else ""
        homes = map(os.path.realpath, (self._settings.home, self._settings.user_home))
        Survey(capture, never=[home for home in homes if not is_within(root, home)]).add_project(root, status)

    def _add_at_stake(self, capture: Capture, path: str) -> None:
        if self._is_too_wide(path) or is_within(os.path.realpath(self._folder), path):
            capture.leave_out(path, "contains a home directory, or the checkpoints themselves")
        elif not capture.checkpoint.left_out:
            capture.add_tree(path)
            if capture.checkpoint.entries.get(path) == ABSENT:
                # There is nothing here to lose, unless this is a pattern that stands for other paths.
                del capture.checkpoint.entries[path]
                if set("*?[$") & set(path):
                    capture.leave_out(path, "stands for files that are not known")
            elif os.path.islink(path) and os.path.isfile(path):
                # A write to a link lands in its target.
                capture.add(os.path.realpath(path))

    def _folder_to_survey(self, project: str, cwd: str | None) -> str | None:
        """Where the home directory is a repository of dotfiles, only the working directory is the project."""
        folders = [project, os.path.realpath(cwd)] if cwd else [project]
        return next((path for path in folders if os.path.isdir(path) and not self._is_too_wide(path)), None)

    def _is_too_wide(self, folder: str) -> bool:
        """The home directory, or a top-level folder above it such as `/home`."""
        home, path = Path(os.path.realpath(self._settings.user_home)), Path(folder)
        return path == home or (path in home.parents and len(path.parts) <= 2)

    @contextmanager
    def _storing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StoreError(
                f"the checkpoints in {self._folder} failed: {error.strerror or error}"
            ) from error


def _folder_of(path: str) -> str:
    return path if os.path.isdir(path) else os.path.dirname(path)


def _require_whole(checkpoint: Checkpoint) -> None:
    if checkpoint.left_out:
        path, why = next(iter(checkpoint.left_out.items()))
        raise StoreError(f"a checkpoint cannot hold {checkpoint.name_of(path)}, which {why}")
