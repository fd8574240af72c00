"""Claude Code."""

from collections.abc import Sequence
from pathlib import Path

from vibe_check.clients.base.client import Client, Entry
from vibe_check.clients.claude_code.dialect import ClaudeCodeDialect
from vibe_check.clients.claude_code.transcript import ClaudeCodeTranscript
from vibe_check.clients.config.files import ConfigFile
from vibe_check.clients.config.json_document import KeyPath


class ClaudeCode(Client):
    name = "claude-code"
    title = "Claude Code"
    program = "claude"
    dialects = (ClaudeCodeDialect(),)
    transcript = ClaudeCodeTranscript
    is_tested = True
    ignores_commented_json = True
    has_other_settings = True
    groups_hooks = True
    windows_shell = "posix"

    def usual_server_files(self) -> list[Path]:
        return [self.folder_named_by("CLAUDE_CONFIG_DIR", self.settings.user_home) / ".claude.json"]

    def hooks_file(self) -> Path:
        return (
            self.folder_named_by("CLAUDE_CONFIG_DIR", self.settings.user_home / ".claude") / "settings.json"
        )

    def traces(self) -> list[Path]:
        return [*self.usual_server_files(), self.hooks_file().parent]

    def stdio_entry(self, command: str, arguments: list[str]) -> Entry:
        return {"type": "stdio", **super().stdio_entry(command, arguments)}

    def why_hooks_are_idle(self, hooks_file: ConfigFile, handlers: Sequence[KeyPath]) -> str | None:
        if hooks_file.get((), dict).get("disableAllHooks") is True:
            return f"Claude Code runs no hooks while disableAllHooks is set in {hooks_file.path}."
        return None
