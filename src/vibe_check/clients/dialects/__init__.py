"""One file per client: its hook payloads as events, and our answers in its exact format."""

from collections.abc import Mapping

from vibe_check.clients.dialects.base import PROBE_ANSWER, Dialect, Registration
from vibe_check.clients.dialects.claude_code import ClaudeCode
from vibe_check.clients.dialects.codex import Codex
from vibe_check.clients.dialects.cursor import Cursor
from vibe_check.clients.dialects.devin import Devin
from vibe_check.clients.dialects.fields import Fields
from vibe_check.clients.dialects.gemini import Gemini
from vibe_check.clients.dialects.vscode import VSCode
from vibe_check.clients.dialects.windsurf import Windsurf
from vibe_check.errors import InputError

__all__ = ["CLIENT_TIMEOUT_SECONDS", "DIALECTS", "PROBE_ANSWER", "Dialect", "Registration", "identify"]

# What a client is told to wait. The hook gives up sooner by itself, so that it can record why.
CLIENT_TIMEOUT_SECONDS = 30

DIALECTS: Mapping[str, Dialect] = {
    "claude-code": ClaudeCode(),
    "codex": Codex(),
    "gemini": Gemini(),
    "cursor": Cursor(),
    "vscode": VSCode(),
    "windsurf": Windsurf(),
}
_DEVIN = Devin()


def identify(client: str, payload: Fields, environment: Mapping[str, str]) -> Dialect:
    """Who is really calling: Cursor, VS Code and Devin also run the hooks in Claude Code's files."""
    if client not in DIALECTS:
        raise InputError(f"unknown client {client!r}; use one of {', '.join(DIALECTS)}")
    if client == "windsurf" and "hook_event_name" in payload:
        return _DEVIN
    if client != "claude-code":
        return DIALECTS[client]
    if "cursor_version" in payload or "conversation_id" in payload:
        return DIALECTS["cursor"]
    if "timestamp" in payload:
        return DIALECTS["vscode"]
    # Claude Code in Devin's terminal inherits Devin's variables, but always names a transcript.
    if "DEVIN_PROJECT_DIR" in environment and "transcript_path" not in payload:
        return _DEVIN
    return DIALECTS[client]
