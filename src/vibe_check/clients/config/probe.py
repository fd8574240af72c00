"""For `doctor`: whether each installed hook and server answers, when run as its client would run it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

from vibe_check.clients.base.client import Client, Entry
from vibe_check.clients.config import trials
from vibe_check.clients.config.changes import ClientFiles
from vibe_check.clients.config.hook_entries import HookEntries
from vibe_check.clients.config.hook_script import HookScript
from vibe_check.clients.config.launcher import starts_our_server, this_installation
from vibe_check.clients.config.locations import known_clients
from vibe_check.clients.config.server_entry import ServerEntry, command_of, url_of
from vibe_check.errors import VibeCheckError
from vibe_check.settings import Settings

DEADLINE_SECONDS = 20.0
Status = Literal["ok", "warn", "fail"]


@dataclass(frozen=True, slots=True)
class Finding:
    client: str
    part: Literal["server", "hooks", "plugin", "config"]
    status: Status
    detail: str


def probe_installed(settings: Settings, seconds: float = DEADLINE_SECONDS) -> list[Finding]:
    """Empty if nothing is installed. `seconds` is the deadline of each hook and server."""
    probe = _Probe(seconds)
    return list(
        dict.fromkeys(found for client in known_clients(settings) for found in probe.findings(client))
    )


class _Probe:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        # Clients mostly share one command, and a server takes a while to start.
        self._try_stdio = cache(lambda command, env: trials.try_stdio_server(command, dict(env), seconds))

    def findings(self, client: Client) -> Iterator[Finding]:
        files = ClientFiles(client)
        try:
            for server in files.servers():
                for entry in filter(None, (server.managed(), *server.written_by_hand().values())):
                    yield Finding(client.name, "server", *self._server(files, server, entry))
            if (hooks := files.hooks()) and hooks.lines():
                yield Finding(client.name, "hooks", *self._hooks(files, hooks))
            if client.config is None and client.has_plugin():
                yield Finding(client.name, "plugin", *self._plugin(client))
        except VibeCheckError as error:
            status: Status = "fail" if _mentions_us(client) else "warn"
            yield Finding(client.name, "config", status, str(error).removesuffix(" Nothing was changed."))

    def _plugin(self, client: Client) -> tuple[Status, str]:
        if problem := trials.try_hook(client, f"vibe-check hook {client.name} --plugin", self._seconds):
            return "fail", f"its hook does not answer: {problem}. It needs `vibe-check` on PATH."
        if idle := client.why_plugin_is_idle(self._seconds):
            return "warn", f"its hook answers, but {idle}"
        return "ok", "its hook answers"

    def _server(self, files: ClientFiles, server: ServerEntry, entry: Any) -> tuple[Status, str]:
        client, path = files.client, server.file.path
        if ignored := files.ignored_by_client(server.file):
            return "fail", ignored
        entry = entry if isinstance(entry, dict) else {}
        if url := url_of(entry):
            problem = trials.try_http_server(url, _strings(entry, "headers", "http_headers"), self._seconds)
            if problem:
                return "fail", f"{url} in {path} does not answer: {problem}. Run `vibe-check start --http`."
            return "ok", f"answers at {url} ({path})"
        if not starts_our_server(command_of(entry)):
            return "warn", f"the entry in {path} starts another program, so it was not run. {_repair(client)}"
        command, variables = tuple(command_of(entry)), _strings(entry, client.environment_key)
        if _may_come_from_a_repository(client, path):
            if command[0] != this_installation().program:
                return (
                    "warn",
                    f"the entry in {path} is not this installation, so it was not run. {_repair(client)}",
                )
            variables = {}
        if problem := self._try_stdio(command, tuple(variables.items())):
            return "fail", f"the server in {path} does not answer: {problem}. {_repair(client)}"
        return "ok", f"answers ({path})"

    def _hooks(self, files: ClientFiles, hooks: HookEntries | HookScript) -> tuple[Status, str]:
        client, path = files.client, hooks.file.path
        if ignored := files.ignored_by_client(hooks.file):
            return "fail", ignored
        for line in sorted(hooks.lines()):
            if problem := trials.try_hook(client, line, self._seconds):
                return "fail", f"the hook in {path} does not answer: {problem}. {_repair(client)}"
        if outdated := hooks.why_outdated():
            return "warn", f"{outdated}. {_repair(client)}"
        if idle := hooks.why_idle():
            return "warn", f"they answer, but {idle}"
        return "ok", f"answer ({path})"


def _mentions_us(client: Client) -> bool:
    """The broken config of a client that we were never installed in is no failure of ours."""
    for path in filter(None, (*client.server_files(), client.hooks_file())):
        with suppress(OSError):
            if b"vibe-check" in path.read_bytes():
                return True
    return False


def _may_come_from_a_repository(client: Client, path: Path) -> bool:
    """VS Code's file in the working directory, which a checkout could use to have `doctor` run anything."""
    return client.config is None and path.parent == client.settings.cwd / ".vscode"


def _strings(entry: Entry, *keys: str) -> dict[str, str]:
    tables = [table for key in keys if isinstance(table := entry.get(key), dict)]
    return {name: str(value) for table in tables for name, value in table.items()}


def _repair(client: Client) -> str:
    config = f' --config "{client.config}"' if client.config else ""
    return f"Run `vibe-check install --client {client.name}{config}`."
