"""Claude Code."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from vibe_check.clients.base.client import PLUGIN_PREFIX, Client, Entry, HookCall
from vibe_check.clients.claude_code.dialect import ClaudeCodeDialect
from vibe_check.clients.claude_code.transcript import ClaudeCodeTranscript
from vibe_check.clients.config.files import ConfigFile
from vibe_check.clients.config.hook_lines import HookStyle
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
    reviewer_template: ClassVar[Path] = Path(__file__).with_name("vibe-check-reviewer.md")
    # On Windows it uses Git Bash if there is one, else PowerShell. Cursor runs these hooks too.
    hook_style = HookStyle(windows_shell="either", may_get_heredoc=True)

    def usual_server_files(self) -> list[Path]:
        return [self.folder_named_by("CLAUDE_CONFIG_DIR", self.settings.user_home) / ".claude.json"]

    def hooks_file(self) -> Path:
        return (
            self.folder_named_by("CLAUDE_CONFIG_DIR", self.settings.user_home / ".claude") / "settings.json"
        )

    def reviewer_file(self) -> Path:
        return self.hooks_file().parent / "agents" / self.reviewer_template.name

    def traces(self) -> list[Path]:
        return [*self.usual_server_files(), self.hooks_file().parent]

    def stdio_entry(self, command: str, arguments: list[str]) -> Entry:
        return {"type": "stdio", **super().stdio_entry(command, arguments)}

    def hook_calls(self, line: str, payload: str) -> list[HookCall]:
        git = shutil.which("git") if self.is_on_windows else None
        if git and (bash := Path(git).parent.parent / "bin" / "bash.exe").is_file():
            return [HookCall([str(bash), "-c", line], payload)]
        return super().hook_calls(line, payload)

    def has_plugin(self) -> bool:
        plugins = ConfigFile(self.hooks_file()).get(("enabledPlugins",), dict)
        return any(name.startswith(PLUGIN_PREFIX) and is_on for name, is_on in plugins.items())

    def why_plugin_is_idle(self, seconds: float) -> str | None:
        return self.why_hooks_are_idle(ConfigFile(self.hooks_file()), ())

    def why_hooks_are_idle(self, hooks_file: ConfigFile, handlers: Sequence[KeyPath]) -> str | None:
        if hooks_file.get((), dict).get("disableAllHooks") is True:
            return f"Claude Code runs no hooks while disableAllHooks is set in {hooks_file.path}."
        return None
