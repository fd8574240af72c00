"""Our handlers among a client's hooks. They are recognised by their command, since a marker can do harm."""

from collections.abc import Iterator
from typing import Any

from vibe_check.clients.base.client import Client
from vibe_check.clients.base.dialect import Registration
from vibe_check.clients.config.files import ConfigFile
from vibe_check.clients.config.hook_lines import is_our_hook
from vibe_check.clients.config.json_document import KeyPath

_EARLIER_TIMEOUTS = (30, 30_000)
"""What version 0.1 installed, in seconds or milliseconds. It leaves a reviewer too little time."""


class HookEntries:
    def __init__(self, client: Client, file: ConfigFile) -> None:
        self.file = file
        self._client = client
        self._registrations = client.dialects[0].registrations

    def lines(self) -> set[str]:
        """The distinct commands that are installed."""
        return {self.file.get(path, dict)["command"] for path in self._all_ours()}

    def why_idle(self) -> str | None:
        return self._client.why_hooks_are_idle(self.file, self._all_ours())

    def why_outdated(self) -> str | None:
        missing = [wanted.event for wanted in self._registrations if not self._ours(wanted.event)]
        return f"{self.file.path} has no hook for {', '.join(missing)}" if missing else None

    def write(self, line: str) -> None:
        for key, value in self._client.hooks_header.items():
            if key not in self.file.get((), dict):
                self.file.set((key,), value)
        for event in self._events().keys() - {wanted.event for wanted in self._registrations}:
            self._remove(self._ours(event))
        for wanted in self._registrations:
            if ours := self._ours(wanted.event):
                # In place, which keeps the order of hooks and any timeout that the user chose.
                self.file.set((*ours[0], "command"), line)
                self._lengthen_timeout(ours[0], line)
                self._remove(ours[1:])
            else:
                position = len(self.file.get(("hooks", wanted.event), list))
                self.file.set(("hooks", wanted.event, position), self._new_item(wanted, line))

    def remove(self) -> None:
        if not self.lines():
            return
        for event in self._events():
            self._remove(self._ours(event))
        if self._client.has_other_settings:
            self.file.remove_if_empty(("hooks",))

    def _lengthen_timeout(self, handler: KeyPath, line: str) -> None:
        if self.file.get(handler, dict).get("timeout") in _EARLIER_TIMEOUTS:
            self.file.set((*handler, "timeout"), self._client.hook_handler(line).get("timeout"))

    def _new_item(self, wanted: Registration, line: str) -> dict[str, Any]:
        matcher = {} if wanted.matcher is None else {"matcher": wanted.matcher}
        handler = self._client.hook_handler(line)
        return {**matcher, "hooks": [handler]} if self._client.groups_hooks else {**handler, **matcher}

    def _remove(self, paths: list[KeyPath]) -> None:
        for path in reversed(paths):
            is_alone_in_group = self._client.groups_hooks and len(self.file.get(path[:-1], list)) == 1
            self.file.remove(path[:-2] if is_alone_in_group else path)
            self.file.remove_if_empty(path[:2])

    def _events(self) -> dict[str, Any]:
        return self.file.get(("hooks",), dict)

    def _all_ours(self) -> list[KeyPath]:
        return [path for event in self._events() for path in self._ours(event)]

    def _ours(self, event: str) -> list[KeyPath]:
        handlers = list(_objects(("hooks", event), self._events().get(event)))
        if self._client.groups_hooks:
            handlers = [
                found for path, group in handlers for found in _objects((*path, "hooks"), group.get("hooks"))
            ]
        return [path for path, handler in handlers if is_our_hook(handler.get("command"))]


def _objects(path: KeyPath, items: object) -> Iterator[tuple[KeyPath, dict[str, Any]]]:
    for index, item in enumerate(items if isinstance(items, list) else []):
        if isinstance(item, dict):
            yield (*path, index), item
