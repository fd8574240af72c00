"""Claude Desktop, from its documentation. Its chat has no hooks, and an entry with a URL fails."""

import os
from pathlib import Path

from vibe_check.clients.base.client import Client


class ClaudeDesktop(Client):
    name = "claude"
    title = "Claude Desktop"

    def usual_server_files(self) -> list[Path]:
        folders = self.application_folders()
        if os.name == "nt":
            local = self.folder_named_by("LOCALAPPDATA", self.settings.user_home / "AppData" / "Local")
            # The packaged build reads its own copy of the roaming folder.
            folders = [*local.glob("Packages/Claude_*/LocalCache/Roaming"), *folders]
        return [folder / "Claude" / "claude_desktop_config.json" for folder in folders]

    def http_entry(self, url: str) -> None:
        return None
