"""Work out what installing or uninstalling would change for one client. Nothing here writes."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from vibe_check.clients.base.client import Client, Entry
from vibe_check.clients.config.files import ConfigFile, Syntax
from vibe_check.clients.config.hook_entries import HookEntries
from vibe_check.clients.config.hook_script import HookScript
from vibe_check.clients.config.launcher import HOME_VARIABLE, Launcher
from vibe_check.clients.config.server_entry import SERVER_NAME, ServerEntry, url_for


@dataclass(frozen=True, slots=True)
class Options:
    launcher: Launcher
    port: int | None = None
    """None for stdio."""
    hooks: bool | None = None
    """None for the client's default."""
    dev: Entry = field(default_factory=dict)
    """VS Code's settings for developing a server."""
    reviewer: bool = False
    """The user has accepted the reviewer subagent."""


class ClientFiles:
    """A client's files, each read once, and our entries in them."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self._files: dict[Path, ConfigFile] = {}

    def servers(self) -> list[ServerEntry]:
        """One for each file that exists."""
        return [self._server_in(path) for path in self.client.server_files() if os.path.lexists(path)]

    def server(self) -> ServerEntry:
        """In the preferred file, which may not exist yet."""
        paths = self.client.server_files()
        return self._server_in(next(filter(os.path.lexists, paths), paths[0]))

    def hooks(self) -> HookEntries | HookScript | None:
        path = self.client.hooks_file()
        if path and self.client.hook_script:
            return HookScript(self.client.hook_script, self._open(path, "text"))
        return HookEntries(self.client, self._open(path, "JSON")) if path else None

    def ignored_by_client(self, file: ConfigFile) -> str | None:
        if self.client.ignores_commented_json and not file.is_strict:
            return f"{self.client.title} ignores {file.path} while it has comments or trailing commas."
        return None

    def _server_in(self, path: Path) -> ServerEntry:
        return ServerEntry(self.client, self._open(path, self.client.syntax))

    def _open(self, path: Path, syntax: Syntax) -> ConfigFile:
        if path not in self._files:
            self._files[path] = ConfigFile(path, syntax)
        return self._files[path]


@dataclass(slots=True)
class Changes:
    parts: dict[ConfigFile, list[str]] = field(default_factory=dict)
    """Each file concerned, with what of ours it is for: the server, the hooks or both."""
    to_paste: bool = False
    """No config was found, and we don't know the client well enough to create one."""
    link: str | None = None
    warnings: list[str] = field(default_factory=list)

    def add(self, file: ConfigFile, part: str) -> None:
        self.parts.setdefault(file, []).append(part)


def plan_install(client: Client, options: Options) -> Changes:
    files = ClientFiles(client)
    server = files.server()
    changes = Changes(to_paste=not (server.file.exists or client.is_tested or client.config))
    launcher = replace(options.launcher, home=_relocated_home(client, server))
    _plan_server(client, server, replace(options, launcher=launcher), changes)
    if options.hooks is not False:
        _plan_hooks(files, launcher, changes, asked_for=bool(options.hooks))
    if file := _reviewer_file(client, is_wanted=options.reviewer):
        changes.add(file, "reviewer" if options.reviewer else "the reviewer's removal")
    if client.has_plugin():
        changes.warnings.append(f"{client.title} also has our plugin, which you can now remove.")
    changes.warnings += filter(None, map(files.ignored_by_client, changes.parts))
    return changes


def plan_uninstall(client: Client) -> Changes:
    files, changes = ClientFiles(client), Changes()
    for server in files.servers():
        changes.warnings += _left_alone(server)
        if server.managed() is not None:
            server.remove()
            changes.add(server.file, "server")
    if (hooks := files.hooks()) and hooks.lines():
        hooks.remove()
        changes.add(hooks.file, "hooks")
    if file := _reviewer_file(client, is_wanted=False):
        changes.add(file, "reviewer")
    if client.has_plugin():
        changes.warnings.append(
            f"{client.title} still has our plugin; remove it with its own `plugin` command."
        )
    return changes


def _plan_server(client: Client, server: ServerEntry, options: Options, changes: Changes) -> None:
    if left_alone := _left_alone(server):
        changes.warnings += [
            f"{warning} Remove it and run this again to have it managed." for warning in left_alone
        ]
        return
    launcher = options.launcher
    entry = None if options.port is None else client.http_entry(url_for(options.port))
    if entry is None:
        entry = client.stdio_entry(launcher.program, [*launcher.arguments, "start", "--stdio"])
        if options.port is not None:
            changes.warnings.append(
                f"{client.title} cannot connect to a local URL, so it gets stdio instead."
            )
    if options.dev and client.name == "vscode":
        entry["dev"] = options.dev
    if refused := server.write(entry, launcher.home):
        changes.warnings.append(
            f"{client.title} rejects {', '.join(refused)} with this transport; see the backup."
        )
    changes.add(server.file, "server")
    if changes.to_paste:
        changes.link = client.install_link(SERVER_NAME, server.managed() or entry)


def _plan_hooks(files: ClientFiles, launcher: Launcher, changes: Changes, *, asked_for: bool) -> None:
    client, hooks = files.client, files.hooks()
    if hooks is None:
        if asked_for:
            changes.warnings.append(f"{client.title} has no hooks; it gets the server only.")
    elif asked_for or client.is_tested or (hooks.lines() and not changes.to_paste):
        hooks.write(client.hook_line(launcher))
        changes.add(hooks.file, "hooks")
        if idle := hooks.why_idle():
            changes.warnings.append(idle)


def _reviewer_file(client: Client, *, is_wanted: bool) -> ConfigFile | None:
    """The subagent's file, written or emptied. None if there is nothing to do."""
    path, template = client.reviewer_file(), client.reviewer_template
    if not (path and template and (is_wanted or path.exists())):
        return None
    file = ConfigFile(path, "text")
    file.replace_text(template.read_text(encoding="utf-8") if is_wanted else "")
    return file


def _left_alone(server: ServerEntry) -> list[str]:
    return [
        f"the entry {name!r} in {server.file.path} is not managed by this installer, and was left alone."
        for name in server.written_by_hand()
    ]


def _relocated_home(client: Client, server: ServerEntry) -> str | None:
    """The server and the hooks must share one store, so a home in the entry's `env` counts for both."""
    settings = client.settings
    if HOME_VARIABLE not in settings.process_variables:
        return server.home()
    home = os.path.abspath(settings.home)
    return None if Path(home) == settings.user_home / ".vibe-check" else home
