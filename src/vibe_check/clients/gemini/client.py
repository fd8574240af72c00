"""Gemini CLI, which keeps servers and hooks in one file."""

from collections.abc import Sequence
from pathlib import Path

from vibe_check.clients.base.client import Client, Entry, HookCall
from vibe_check.clients.base.dialect import CLIENT_TIMEOUT_SECONDS
from vibe_check.clients.config.files import ConfigFile
from vibe_check.clients.config.json_document import KeyPath
from vibe_check.clients.gemini.dialect import GeminiDialect
from vibe_check.clients.gemini.transcript import GeminiTranscript


class Gemini(Client):
    name = "gemini"
    title = "Gemini CLI"
    program = "gemini"
    dialects = (GeminiDialect(),)
    transcript = GeminiTranscript
    is_tested = True
    # It reports an unknown key as an invalid configuration on every start.
    tolerates_marker = False
    has_other_settings = True
    groups_hooks = True

    def usual_server_files(self) -> list[Path]:
        return [
            self.folder_named_by("GEMINI_CLI_HOME", self.settings.user_home) / ".gemini" / "settings.json"
        ]

    def hooks_file(self) -> Path:
        return self.server_files()[0]

    def hook_handler(self, line: str) -> Entry:
        milliseconds = CLIENT_TIMEOUT_SECONDS * 1000
        return {"name": "vibe-check", **super().hook_handler(line), "timeout": milliseconds}

    def hook_calls(self, line: str, payload: str) -> list[HookCall]:
        return (
            super().hook_calls(line, payload)
            if self.is_on_windows
            else [HookCall(["bash", "-c", line], payload)]
        )

    def why_hooks_are_idle(self, hooks_file: ConfigFile, handlers: Sequence[KeyPath]) -> str | None:
        switches = hooks_file.get(("hooksConfig",), dict)
        if switches.get("enabled") is False or "vibe-check" in hooks_file.get(
            ("hooksConfig", "disabled"), list
        ):
            return f"Gemini CLI skips these hooks while hooksConfig turns them off in {hooks_file.path}."
        return None
