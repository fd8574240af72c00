"""Our entry among a client's MCP servers."""

import os
import re
from typing import Any

from vibe_check.clients.base.client import Client, Entry
from vibe_check.clients.config.files import ConfigFile
from vibe_check.clients.config.launcher import HOME_VARIABLE, starts_our_server

# Both are the old installer's, so that its entry is taken over and the user's tool permissions still match.
SERVER_NAME = "vibe-check-mcp"
MARKER = {"managedBy": "vibe-check-mcp-cli"}

_URL_KEYS = ("url", "serverUrl", "httpUrl")
_CONNECTION_KEYS = ("command", "args", "type", "transport", "managedBy", *_URL_KEYS)
_OUR_URL = re.compile(r"http://127\.0\.0\.1:\d+/mcp")


def url_for(port: int) -> str:
    return f"http://127.0.0.1:{port}/mcp"


def url_of(entry: Entry) -> str | None:
    """The entry's address, if it is one that `install` could have written."""
    return next((url for key in _URL_KEYS if _OUR_URL.fullmatch(url := str(entry.get(key)))), None)


def command_of(entry: Entry) -> list[str]:
    """The program and its arguments, which OpenCode has in one list."""
    command, arguments = entry.get("command", []), entry.get("args")
    words = command if isinstance(command, list) else [command]
    return [*map(str, words), *map(str, arguments if isinstance(arguments, list) else [])]


class ServerEntry:
    def __init__(self, client: Client, file: ConfigFile) -> None:
        self.file = file
        self._client = client
        self._servers = (client.servers_key,)
        self._path = (*self._servers, SERVER_NAME)
        self._env = client.environment_key

    def managed(self) -> Entry | None:
        """The entry, if this installer or the old one wrote it."""
        entry = self.file.get(self._servers, dict).get(SERVER_NAME)
        if not isinstance(entry, dict):
            return None
        is_marked = MARKER.items() <= entry.items()
        return entry if is_marked or (not self._client.tolerates_marker and _has_our_shape(entry)) else None

    def written_by_hand(self) -> dict[str, Any]:
        """The entries that have our name or run this product, and are not the installer's to change."""
        if self.managed() is not None:
            return {}
        return {
            name: entry
            for name, entry in self.file.get(self._servers, dict).items()
            if name == SERVER_NAME or (isinstance(entry, dict) and starts_our_server(command_of(entry)))
        }

    def home(self) -> str | None:
        home = self._environment().get(HOME_VARIABLE) if self.managed() else None
        return home if isinstance(home, str) else None

    def write(self, wanted: Entry, home: str | None) -> list[str]:
        """Keys that the user added stay, except those that the client would reject, which are returned."""
        is_stdio = "command" in wanted
        wanted = {**wanted, **MARKER} if self._client.tolerates_marker else wanted
        current = self.managed()
        if current is None:
            self.file.set(
                self._path, {**wanted, self._env: {HOME_VARIABLE: home}} if home and is_stdio else wanted
            )
            return []
        for key, value in wanted.items():
            self.file.set((*self._path, key), value)
        refused = [
            key
            for key in self._client.refused_keys.get("stdio" if is_stdio else "http", ())
            if key in current
        ]
        for key in (*_CONNECTION_KEYS, *refused):
            if key in current and key not in wanted:
                self.file.remove((*self._path, key))
        if is_stdio and home:
            self.file.set((*self._path, self._env, HOME_VARIABLE), home)
        elif is_stdio and HOME_VARIABLE in self._environment():
            self.file.remove((*self._path, self._env, HOME_VARIABLE))
        return refused

    def remove(self) -> None:
        if self.managed() is not None:
            self.file.remove(self._path)
            if self._client.has_other_settings:
                self.file.remove_if_empty(self._servers)

    def _environment(self) -> Entry:
        return self.file.get((*self._path, self._env), dict)


def _has_our_shape(entry: Entry) -> bool:
    command = command_of(entry)
    if not starts_our_server(command):
        return not command and url_of(entry) is not None
    return os.path.isabs(command[0]) and command[-2:] == ["start", "--stdio"]
