"""The files as one action finds them: the workspace, under what the action has written so far."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from vibe_check.mentor.effects.model import Effect, Kind
from vibe_check.mentor.paths import is_glob, is_unresolved, parent_of, resolve

if TYPE_CHECKING:
    from vibe_check.mentor.workspace import Workspace

MAX_EXPANSIONS = 50
MAX_PATH_CHARS = 4_096
_SUBMODULE_PATH = re.compile(r'^\s*path\s*=\s*"?(.+?)"?\s*$', re.MULTILINE)
_STREAMS = ("/dev/null", "/dev/std", "/dev/tty", "/dev/fd/", "/dev/zero", "/dev/random", "/dev/urandom")


class FileView:
    """With no workspace it stands for another machine, of which nothing is known."""

    def __init__(self, workspace: "Workspace | None" = None) -> None:
        self._workspace = workspace
        self._texts: dict[str, str | None] = {}
        self._folders: set[str] = set()
        self._expansions = 0
        self.new_branch = ""
        """The branch that the action has switched to."""

    def paths(self, words: Iterable[str], cwd: str) -> tuple[str, ...]:
        """The files that operands name, with globs expanded where that is cheap."""
        found: list[str] = []
        for word in words:
            path = resolve(word, cwd)
            if word not in ("", "-") and len(path) <= MAX_PATH_CHARS and not path.startswith(_STREAMS):
                found += self._expand(path) if is_glob(word) else [path]
        return tuple(found)

    def read_text(self, path: str) -> str | None:
        if path in self._texts or self._workspace is None:
            return self._texts.get(path)
        return self._workspace.read_text(path)

    def exists(self, path: str) -> bool | None:
        if path in self._texts or path in self._folders:
            return True
        return self._workspace.exists(path) if self._workspace else None

    def is_folder(self, path: str) -> bool | None:
        if path in self._folders:
            return True
        return self._workspace.is_folder(path) if self._workspace else None

    def followed(self, words: Iterable[str], cwd: str) -> tuple[str, ...]:
        """As `paths`, but a link that is written as `data/` stands for the folder that it leads to."""
        return tuple(
            (self._workspace and word.endswith("/") and self._workspace.link_target(path)) or path
            for word in words
            for path in self.paths([word], cwd)
        )

    def submodules(self, top: str) -> list[str]:
        """Their folders, at any depth."""
        names = _SUBMODULE_PATH.findall(self.read_text(f"{top}/.gitmodules") or "")[:MAX_EXPANSIONS]
        folders = (folder for name in names if (folder := resolve(name, top)).startswith(f"{top}/"))
        present = [folder for folder in folders if self.exists(f"{folder}/.git") is not False]
        return [found for folder in present for found in (folder, *self.submodules(folder))]

    def branch(self, cwd: str) -> str | None:
        return self.new_branch or (self._workspace.branch(cwd) if self._workspace else None)

    def repository(self, cwd: str) -> str:
        return self._workspace.repository(cwd) if self._workspace else cwd

    def note(self, effect: Effect) -> None:
        if effect.kind is not Kind.WRITE:
            return
        for path in effect.paths:
            self._folders.add(parent_of(path))
            if effect.reach:
                copied = (
                    self.read_text(effect.origins[0]) if path.endswith(".sh") and effect.origins else None
                )
                self._texts[path] = effect.text or copied
            elif effect.recursive:
                self._folders.add(path)

    def append(self, path: str, text: str) -> None:
        if path in self._texts or self.exists(path) is not True:
            self._texts[path] = (self._texts.get(path) or "") + text

    def _expand(self, pattern: str) -> list[str]:
        # `folder/*` says "everything there" better than a list of names does.
        if self._workspace is None or pattern.endswith("/*") or is_unresolved(pattern):
            return [pattern]
        self._expansions += 1
        if self._expansions > MAX_EXPANSIONS or self._workspace.exists(pattern):
            return [pattern]
        return self._workspace.expand(pattern) or [pattern]
