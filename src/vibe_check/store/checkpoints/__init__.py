"""Copies of the work that git could not restore, kept under our home and readable by the owner alone."""

import os
import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from vibe_check import git
from vibe_check.errors import StoreError
from vibe_check.scope import Scope
from vibe_check.settings import Settings
from vibe_check.store.checkpoints import model
from vibe_check.store.checkpoints.archive import Archive
from vibe_check.store.checkpoints.capture import Capture, entry_on_disk, is_within, resolve_parents, stamp_of
from vibe_check.store.checkpoints.commits import add_commits
from vibe_check.store.checkpoints.contents import digest_of
from vibe_check.store.checkpoints.databases import journal_bytes
from vibe_check.store.checkpoints.doomed import DoomedFiles
from vibe_check.store.checkpoints.model import Checkpoint, Destruction, DoomedRef, Reason
from vibe_check.store.checkpoints.survey import Survey

__all__ = ["Checkpoint", "Checkpoints", "Destruction", "DoomedRef"]


class Checkpoints:
    """Each belongs to one working tree. Every method may raise StoreError."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._folder = settings.home / "checkpoints"
        self.archive = Archive(self._folder)

    @property
    def enabled(self) -> bool:
        return self._settings.switch("VIBE_CHECK_CHECKPOINTS", default=True)

    def at_prompt(self, project: str, cwd: str, session: str = "", prompt: str = "") -> Checkpoint | None:
        """Hold as much of the project's unsaved work as the limits allow. None if there is no project."""
        root = self._folder_to_survey(project, cwd)
        if root is None:
            return None
        checkpoint = _new(project, "prompt", "", session)
        checkpoint.prompt = prompt
        with self._storing():
            previous = next(self.archive.newest_first(project, "prompt"), None)
            with self._capturing(checkpoint, model.PROMPT_SECONDS, previous) as capture:
                homes = map(os.path.realpath, (self._settings.home, self._settings.user_home))
                survey = Survey(capture, never=[home for home in homes if not is_within(root, home)])
                checkpoint.commit = survey.add_project(root)
                if previous and previous.session == session and previous.holds_the_same_as(checkpoint):
                    checkpoint.id = previous.id
            self.archive.prune_when_due()
        return checkpoint

    def before_action(
        self,
        scope: Scope,
        destruction: Destruction,
        label: str,
        reason: Reason = "pause",
        action_key: str = "",
    ) -> Checkpoint:
        """Hold what one action destroys, and nothing else. The copy is whole if nothing is `left_out`."""
        checkpoint = _new(scope.root, reason, label, scope.session)
        checkpoint.action_key = _key_in(scope, action_key)
        checkpoint.work = [resolve_parents(path) for path in destruction.work]
        checkpoint.left_out |= destruction.unseen
        tops = dict.fromkeys(map(resolve_parents, destruction.paths))
        for top in [top for top in tops if self._is_too_wide(top) or self._is_ours(top)]:
            checkpoint.left_out[top] = "contains a home directory, or the checkpoints themselves"
            del tops[top]
        # A review that has used up its own time must still answer before the hook's deadline.
        seconds = model.ACTION_SECONDS if git.seconds_left() else model.ACTION_SECONDS / 2
        with self._storing():
            with self._capturing(checkpoint, seconds) as capture:
                add_commits(capture, destruction.refs)
                for path, blob in destruction.staged.items():
                    capture.add_staged(resolve_parents(path), blob)
                for folder in destruction.folders:
                    capture.add_folder(resolve_parents(folder))
                DoomedFiles(capture, tops).add(first=filter(os.path.isfile, checkpoint.work))
            if checkpoint.id in self.archive.prune_when_due():
                raise StoreError(
                    "the checkpoints are full of copies that must be kept (see `vibe-check purge`)"
                )
        return checkpoint

    def after_action(self, scope: Scope, action_key: str) -> None:
        """Note what the action left alone, so that an undo does not take back later edits to it."""
        with self._storing():
            checkpoint = self.archive.latest_for(scope.root, _key_in(scope, action_key))
            if checkpoint and checkpoint.untouched is None:
                checkpoint.untouched = list(_untouched(checkpoint))
                self.archive.save(checkpoint)

    def before_undo(
        self, project: str, paths: Sequence[str], folders: Sequence[str], label: str
    ) -> Checkpoint:
        """Hold the `paths` that an undo will change, as far as the limits allow. It creates `folders`."""
        checkpoint = _new(project, "undo", label)
        # No pruning here: it could drop the very checkpoint that is about to be restored.
        try:
            with self._capturing(checkpoint, model.UNDO_SECONDS) as capture:
                for path in paths:
                    capture.add(path, model.MAX_CHECKPOINT_BYTES)
                checkpoint.folders.update(dict.fromkeys(folders))
        except OSError as error:
            # What was deleted can still come back, since that replaces nothing.
            checkpoint.id = ""
            checkpoint.left_out = dict.fromkeys(paths, f"could not be copied ({error.strerror})")
        return checkpoint

    def losses(self, scope: Scope, since: float | None = None) -> list[Checkpoint]:
        """Of the session's actions that took unsaved work, oldest first; by default since its prompt."""
        with self._storing():
            if since is None:
                prompts = self.archive.newest_first(scope.root, "prompt")
                since = next((found.taken_at for found in prompts if found.session == scope.session), 0)
        return [found for found in self.losses_in(scope.root, since) if found.session == scope.session]

    def losses_in(self, project: str, since: float = 0) -> list[Checkpoint]:
        """As `losses`, of every session in a working tree."""
        with self._storing():
            taken = list(self.archive.newest_first(project, "pause", "ask", "loss", since=since))
        # An action that was put to the user counts only once it is known to have run.
        ran = (found for found in reversed(taken) if found.untouched is not None or not found.was_put_to_user)
        return [found for found in ran if found.lost]

    def in_project(self, project: str) -> list[Checkpoint]:
        """Newest first."""
        with self._storing():
            with suppress(OSError):  # A disk that is full or read-only can still be restored from.
                self.archive.prune_when_due()
            return list(self.archive.newest_first(project))

    def find(self, checkpoint_id: str) -> Checkpoint | None:
        with self._storing():
            return self.archive.find(checkpoint_id)

    def purge(self) -> int:
        with self._storing():
            return self.archive.purge()

    @contextmanager
    def _capturing(
        self, checkpoint: Checkpoint, seconds: float, previous: Checkpoint | None = None
    ) -> Iterator[Capture]:
        with self.archive.writing(checkpoint.id), git.one_look(seconds):
            capture = Capture(checkpoint, self.archive.contents, seconds, previous)
            yield capture
            if checkpoint.reason != "action" or not checkpoint.is_empty:
                self.archive.save(checkpoint, capture.added_bytes)

    def _is_ours(self, path: str) -> bool:
        return is_within(os.path.realpath(self._folder), path)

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


def _new(project: str, reason: Reason, label: str, session: str = "") -> Checkpoint:
    return Checkpoint(secrets.token_hex(4), project, reason, time.time(), label, session=session)


def _key_in(scope: Scope, action_key: str) -> str:
    return digest_of(ascii((scope.session, action_key)).encode())[:16]


def _untouched(checkpoint: Checkpoint) -> Iterator[str]:
    yield from filter(os.path.lexists, checkpoint.committed)
    for path, entry in checkpoint.entries.items():
        with suppress(OSError):
            is_same = os.path.lexists(path) and checkpoint.stamps.get(path) == stamp_of(os.lstat(path))
            if (is_same or entry_on_disk(path) == entry) and not journal_bytes(path):
                yield path
