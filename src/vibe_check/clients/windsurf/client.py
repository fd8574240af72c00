"""Windsurf, now named Devin Desktop, from its documentation. The hooks are those of its Cascade agent."""

import os
from pathlib import Path

from vibe_check.clients.base.client import Client, Entry
from vibe_check.clients.config.hook_lines import HookStyle
from vibe_check.clients.windsurf.devin import DevinDialect
from vibe_check.clients.windsurf.dialect import WindsurfDialect


class Windsurf(Client):
    name = "windsurf"
    title = "Windsurf"
    program = "windsurf"
    dialects = (WindsurfDialect(), DevinDialect())
    hook_style = HookStyle(blocks_by_exit_code=True)

    def usual_server_files(self) -> list[Path]:
        codeium = self.settings.user_home / ".codeium"
        return [self._devin_file(), codeium / "windsurf" / "mcp_config.json", codeium / "mcp_config.json"]

    def hooks_file(self) -> Path:
        return self.settings.user_home / ".codeium" / "windsurf" / "hooks.json"

    def http_entry(self, url: str) -> Entry:
        is_renamed = not self.config and self._devin_file().exists()
        return {"url": url, "transport": "http"} if is_renamed else {"serverUrl": url}

    def hook_handler(self, line: str) -> Entry:
        return {"command": line, "show_output": False}

    def _devin_file(self) -> Path:
        folder = self.application_folders()[0] if os.name == "nt" else self.settings.user_home / ".config"
        return folder / "devin" / "mcp_config.json"
