"""Cursor, from its documentation."""

from pathlib import Path
from typing import ClassVar

from vibe_check.clients.base.client import Client, Entry, HookCall, powershell
from vibe_check.clients.base.dialect import CLIENT_TIMEOUT_SECONDS
from vibe_check.clients.config.hook_lines import HookStyle
from vibe_check.clients.cursor.dialect import CursorDialect


class Cursor(Client):
    name = "cursor"
    title = "Cursor"
    program = "cursor"
    dialects = (CursorDialect(),)
    hooks_header: ClassVar[Entry] = {"version": 1}
    # Users report that a hook with no output blocks every tool.
    hook_style = HookStyle(windows_shell="either", needs_json=True, may_get_heredoc=True)

    def usual_server_files(self) -> list[Path]:
        return [self.settings.user_home / ".cursor" / "mcp.json"]

    def hooks_file(self) -> Path:
        return self.settings.user_home / ".cursor" / "hooks.json"

    def stdio_entry(self, command: str, arguments: list[str]) -> Entry:
        return {"type": "stdio", **super().stdio_entry(command, arguments)}

    def http_entry(self, url: str) -> Entry:
        return {"url": url}

    def hook_calls(self, line: str, payload: str) -> list[HookCall]:
        """It pipes the payload in, or in its legacy mode writes it into the script."""
        if not self.is_on_windows:
            heredoc = f"{line} <<'CURSOR_HOOK_EOF'\n{payload}\nCURSOR_HOOK_EOF"
            return [*super().hook_calls(line, payload), HookCall(["sh", "-c", heredoc])]
        quoted = f"@'\n{payload}\n'@"
        scripts = (f"{quoted} | & {{ $input | {line} }}", f"{quoted} | & {line}")
        return [HookCall(powershell(script)) for script in scripts]

    def hook_handler(self, line: str) -> Entry:
        return {"command": line, "timeout": CLIENT_TIMEOUT_SECONDS}
