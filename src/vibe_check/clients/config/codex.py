"""Codex CLI. One unknown key at the top of its hooks file makes it reject the whole file."""

from pathlib import Path
from typing import ClassVar

from vibe_check.clients.config.base import Client, Entry
from vibe_check.clients.config.files import ConfigFile


class Codex(Client):
    name = "codex"
    title = "Codex CLI"
    program = "codex"
    is_tested = True
    syntax = "TOML"
    servers_key = "mcp_servers"
    # With --strict-config, an unknown key is an error.
    tolerates_marker = False
    ignores_commented_json = True
    refused_keys: ClassVar[dict[str, tuple[str, ...]]] = {
        "stdio": ("http_headers", "env_http_headers", "bearer_token_env_var"),
        "http": ("env", "env_vars", "cwd"),
    }
    groups_hooks = True

    def usual_server_files(self) -> list[Path]:
        return [self._folder() / "config.toml"]

    def hooks_file(self) -> Path:
        return self._folder() / "hooks.json"

    def http_entry(self, url: str) -> Entry:
        return {"url": url}

    def why_hooks_are_idle(self, hooks_file: ConfigFile) -> str | None:
        trusted = ConfigFile(self._folder() / "config.toml", "TOML").get(("hooks", "state"), dict)
        # Trust is tied to each hook's definition, so a change asks for it again.
        if hooks_file.changed or not any(name.startswith(str(hooks_file.path)) for name in trusted):
            return "Codex skips hooks, without a word, until you trust them: start codex and type /hooks."
        return None

    def _folder(self) -> Path:
        return self.folder_named_by("CODEX_HOME", self.settings.user_home / ".codex")
