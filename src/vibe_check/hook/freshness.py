"""Whether a resident would still answer as a new process would."""

import os
import sys

from vibe_check.hook import channel
from vibe_check.hook.endpoint import inode_of
from vibe_check.settings import Settings
from vibe_check.store.database import FILE_NAME


class Freshness:
    def __init__(self, settings: Settings) -> None:
        self._env_file = str(settings.home / ".env")
        self._store_file = settings.home / FILE_NAME
        self._build = channel.this_build()
        self._variables = channel.settings_among(channel.relevant_variables())
        self._env_stamp = _stamp(self._env_file)
        self._store_inode: int | None = None
        self._code_stamps: dict[str, int | None] = {}

    def suits(self, request: channel.Request) -> bool:
        same_settings = channel.settings_among(request.variables) == self._variables
        return request.build == self._build and same_settings and self.files_are_unchanged()

    def files_are_unchanged(self) -> bool:
        """A store that was moved aside or deleted would go on being written through the open connection."""
        same_store = self._store_inode in (None, inode_of(self._store_file))
        return same_store and _stamp(self._env_file) == self._env_stamp

    def remember_store(self) -> None:
        """Called after a review, since the first one opens the store."""
        self._store_inode = self._store_inode or inode_of(self._store_file)

    def code_is_unchanged(self) -> bool:
        """An editable installation is upgraded by `git pull`, which leaves the build as it was."""
        modules = (module for name, module in sys.modules.copy().items() if name.startswith("vibe_check"))
        stamps = {file: _stamp(file) for module in modules if (file := module.__file__)}
        return all(self._code_stamps.setdefault(file, stamp) == stamp for file, stamp in stamps.items())


def _stamp(path: str) -> int | None:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return None
