"""VS Code with Copilot, from its documentation."""

import json
from pathlib import Path
from typing import ClassVar
from urllib.parse import quote

from vibe_check.clients.base.client import Client, Entry
from vibe_check.clients.vscode.dialect import VSCodeDialect


class VSCode(Client):
    name = "vscode"
    title = "VS Code"
    program = "code"
    dialects = (VSCodeDialect(),)
    servers_key = "servers"
    hooks_header: ClassVar[Entry] = {"version": 1}

    def usual_server_files(self) -> list[Path]:
        profiles = [folder / "Code" / "User" / "mcp.json" for folder in self.application_folders()]
        return [self.settings.cwd / ".vscode" / "mcp.json", *profiles]

    def hooks_file(self) -> Path:
        folder = self.folder_named_by("COPILOT_HOME", self.settings.user_home / ".copilot")
        return folder / "hooks" / "vibe-check.json"

    def traces(self) -> list[Path]:
        # A `.vscode` folder alone comes with many repositories, whatever the editor.
        in_project, *profiles = self.usual_server_files()
        return [in_project, *(path.parent for path in profiles)]

    def stdio_entry(self, command: str, arguments: list[str]) -> Entry:
        return {"type": "stdio", **super().stdio_entry(command, arguments)}

    def install_link(self, name: str, entry: Entry) -> str:
        return "vscode:mcp/install?" + quote(
            json.dumps({"name": name, **entry}, separators=(",", ":")), safe=""
        )
