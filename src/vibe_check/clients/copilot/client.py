"""Copilot CLI. It shares its folder of hook files with VS Code."""

from pathlib import Path
from typing import ClassVar

from vibe_check.clients.base.client import Client, Entry
from vibe_check.clients.copilot.dialect import CopilotDialect
from vibe_check.clients.copilot.transcript import CopilotTranscript


class Copilot(Client):
    name = "copilot"
    title = "Copilot CLI"
    program = "copilot"
    dialects = (CopilotDialect(),)
    transcript = CopilotTranscript
    is_tested = True
    hooks_header: ClassVar[Entry] = {"version": 1}

    def usual_server_files(self) -> list[Path]:
        return [self._folder() / "mcp-config.json"]

    def hooks_file(self) -> Path:
        return self._folder() / "hooks" / "vibe-check-copilot.json"

    def traces(self) -> list[Path]:
        # VS Code makes the folder too.
        return [*self.usual_server_files(), self._folder() / "config.json"]

    def stdio_entry(self, command: str, arguments: list[str]) -> Entry:
        return {"type": "stdio", **super().stdio_entry(command, arguments)}

    def _folder(self) -> Path:
        return self.folder_named_by("COPILOT_HOME", self.settings.user_home / ".copilot")
