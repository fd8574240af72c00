"""OpenCode. Its hooks are JavaScript, and it refuses a config with a key that it does not know."""

from pathlib import Path
from typing import ClassVar

from vibe_check.clients.base.client import Client, Entry
from vibe_check.clients.opencode.dialect import OpenCodeDialect
from vibe_check.clients.opencode.transcript import OpenCodeTranscript


class OpenCode(Client):
    name = "opencode"
    title = "OpenCode"
    program = "opencode"
    dialects = (OpenCodeDialect(),)
    transcript = OpenCodeTranscript
    is_tested = True
    servers_key = "mcp"
    environment_key = "environment"
    tolerates_marker = False
    has_other_settings = True
    refused_keys: ClassVar[dict[str, tuple[str, ...]]] = {
        "stdio": ("headers", "oauth"),
        "http": ("environment",),
    }
    hook_script = Path(__file__).with_name("plugin.js")

    def usual_server_files(self) -> list[Path]:
        return [self._folder() / "opencode.json", self._folder() / "opencode.jsonc"]

    def hooks_file(self) -> Path:
        return self._folder() / "plugins" / "vibe-check.js"

    def stdio_entry(self, command: str, arguments: list[str]) -> Entry:
        return {"type": "local", "command": [command, *arguments]}

    def http_entry(self, url: str) -> Entry:
        return {"type": "remote", "url": url}

    def _folder(self) -> Path:
        return self.folder_named_by("XDG_CONFIG_HOME", self.settings.user_home / ".config") / "opencode"
