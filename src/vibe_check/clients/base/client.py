"""What a client's config looks like. The defaults are the forms that most clients share."""

import os
import shutil
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from vibe_check.clients.base.dialect import CLIENT_TIMEOUT_SECONDS, Dialect
from vibe_check.clients.base.transcript import Transcript
from vibe_check.clients.config.files import ConfigFile, Syntax
from vibe_check.clients.config.hook_lines import HookStyle, hook_line
from vibe_check.clients.config.json_document import KeyPath
from vibe_check.clients.config.launcher import Launcher
from vibe_check.settings import Settings

Entry = dict[str, Any]
PLUGIN_PREFIX = "vibe-check@"
"""A plugin's id goes on with the name of its marketplace."""


class HookCall(NamedTuple):
    command: list[str]
    stdin: str = ""


def powershell(script: str) -> list[str]:
    return [shutil.which("pwsh") or "powershell", "-NoProfile", "-NonInteractive", "-Command", script]


class Client(ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    program: ClassVar[str | None] = None
    """Its executable, which shows that it is installed."""
    dialects: ClassVar[tuple[Dialect, ...]] = ()
    """One for each of its agents. Hooks are installed for the first."""
    transcript: ClassVar[type[Transcript] | None] = None
    is_tested: ClassVar[bool] = False
    """Tested against the real client: hooks are on by default, and missing files are created."""

    syntax: ClassVar[Syntax] = "JSON"
    servers_key: ClassVar[str] = "mcpServers"
    environment_key: ClassVar[str] = "env"
    tolerates_marker: ClassVar[bool] = True
    """Whether a server entry may carry `managedBy`."""
    ignores_commented_json: ClassVar[bool] = False
    has_other_settings: ClassVar[bool] = False
    """Its files are not only for servers or hooks, so a section that ends up empty can go."""
    refused_keys: ClassVar[dict[str, tuple[str, ...]]] = {}
    """For each transport, the keys that make the client reject an entry."""

    groups_hooks: ClassVar[bool] = False
    """Whether an event lists groups of handlers, rather than handlers."""
    hooks_header: ClassVar[Entry] = {}
    hook_script: ClassVar[Path | None] = None
    """The template of its hooks file, if that is a script."""
    reviewer_template: ClassVar[Path | None] = None
    hook_style: ClassVar[HookStyle] = HookStyle()
    is_on_windows: ClassVar[bool] = os.name == "nt"

    def __init__(self, settings: Settings, config: Path | None = None) -> None:
        """`config` takes the place of the usual file of servers."""
        self.settings = settings
        self.config = config

    @abstractmethod
    def usual_server_files(self) -> list[Path]:
        """In order of preference."""

    def server_files(self) -> list[Path]:
        return [self.config] if self.config else self.usual_server_files()

    def hooks_file(self) -> Path | None:
        return None

    def reviewer_file(self) -> Path | None:
        """Where our reviewer subagent goes, in a client that can run one."""
        return None

    def is_present(self) -> bool:
        search_path = self.settings.process_variables.get("PATH")
        if self.program and shutil.which(self.program, path=search_path):
            return True
        return any(path.exists() for path in self.traces())

    def traces(self) -> list[Path]:
        """Files or folders that show that the client has been used."""
        return [path.parent for path in self.usual_server_files()]

    def stdio_entry(self, command: str, arguments: list[str]) -> Entry:
        return {"command": command, "args": arguments}

    def http_entry(self, url: str) -> Entry | None:
        """None if the client can only start a server itself."""
        return {"type": "http", "url": url}

    def install_link(self, name: str, entry: Entry) -> str | None:
        return None

    def hook_line(self, launcher: Launcher) -> str:
        return hook_line(launcher, self.name, self.hook_style, windows=self.is_on_windows)

    def hook_calls(self, line: str, payload: str) -> list[HookCall]:
        """Each way in which the client may run a hook's line."""
        return [HookCall(powershell(line) if self.is_on_windows else ["sh", "-c", line], payload)]

    def hook_handler(self, line: str) -> Entry:
        return {"type": "command", "command": line, "timeout": CLIENT_TIMEOUT_SECONDS}

    def why_hooks_are_idle(self, hooks_file: ConfigFile, handlers: Sequence[KeyPath]) -> str | None:
        """What keeps the client from running our `handlers`, though they are correctly installed."""
        return None

    def has_plugin(self) -> bool:
        """Whether our plugin is turned on in it."""
        return False

    def why_plugin_is_idle(self, seconds: float) -> str | None:
        return None

    def folder_named_by(self, variable: str, default: Path) -> Path:
        # Only the process environment counts, since that is all that the client itself sees.
        named = self.settings.process_variables.get(variable)
        return self.settings.cwd / Path(named).expanduser() if named else default

    def application_folders(self) -> list[Path]:
        """Where desktop applications keep their settings."""
        home = self.settings.user_home
        if sys.platform == "darwin":
            return [home / "Library" / "Application Support"]
        if sys.platform == "win32":
            return [self.folder_named_by("APPDATA", home / "AppData" / "Roaming")]
        return list(
            dict.fromkeys([self.folder_named_by("XDG_CONFIG_HOME", home / ".config"), home / ".config"])
        )
