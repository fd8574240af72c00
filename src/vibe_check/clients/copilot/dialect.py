"""Copilot CLI, which is also one of VS Code's two harnesses. It shows its user a hook's progress lines."""

from collections.abc import Mapping
from dataclasses import replace

from vibe_check.clients.base.dialect import Reply, Stage
from vibe_check.clients.base.fields import Fields
from vibe_check.clients.vscode.dialect import STAGES, VSCodeDialect


class CopilotDialect(VSCodeDialect):
    context_events = frozenset(name for name in STAGES if STAGES[name] is not Stage.STOP) - {"PreCompact"}
    shell_tool = "Bash"
    heeds_every_hook = True

    def is_guest(self, entry: str, payload: Fields, environment: Mapping[str, str]) -> bool:
        is_copilot = "COPILOT_PROJECT_DIR" in environment and "timestamp" in payload
        return is_copilot and entry in ("vscode", "claude-code")

    def tell_user(self, reply: Reply, words: str) -> Reply:
        return replace(reply, preamble={"type": "progress", "message": words}) if words else reply
