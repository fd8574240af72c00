"""Cursor, from its documentation."""

from pathlib import Path
from typing import ClassVar

from vibe_check.clients.base.client import Client, Entry
from vibe_check.clients.base.dialect import CLIENT_TIMEOUT_SECONDS
from vibe_check.clients.cursor.dialect import CursorDialect


class Cursor(Client):
    name = "cursor"
    title = "Cursor"
    program = "cursor"
    dialects = (CursorDialect(),)
    hooks_header: ClassVar[Entry] = {"version": 1}
    # Users report that a hook with no output blocks every tool.
    needs_json_from_hook = True

    def usual_server_files(self) -> list[Path]:
        return [self.settings.user_home / ".cursor" / "mcp.json"]

    def hooks_file(self) -> Path:
        return self.settings.user_home / ".cursor" / "hooks.json"

    def stdio_entry(self, command: str, arguments: list[str]) -> Entry:
        return {"type": "stdio", **super().stdio_entry(command, arguments)}

    def http_entry(self, url: str) -> Entry:
        return {"url": url}

    def hook_handler(self, line: str) -> Entry:
        return {"command": line, "timeout": CLIENT_TIMEOUT_SECONDS}
