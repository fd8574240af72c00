"""Every client that we know."""

from collections.abc import Mapping
from pathlib import Path

from vibe_check.clients.base.client import Client
from vibe_check.clients.base.dialect import Dialect
from vibe_check.clients.base.fields import Fields
from vibe_check.clients.claude_code.client import ClaudeCode
from vibe_check.clients.claude_desktop.client import ClaudeDesktop
from vibe_check.clients.codex.client import Codex
from vibe_check.clients.copilot.client import Copilot
from vibe_check.clients.cursor.client import Cursor
from vibe_check.clients.gemini.client import Gemini
from vibe_check.clients.opencode.client import OpenCode
from vibe_check.clients.vscode.client import VSCode
from vibe_check.clients.windsurf.client import Windsurf
from vibe_check.errors import InputError
from vibe_check.excerpts import excerpt
from vibe_check.settings import Settings

_ALL: tuple[type[Client], ...] = (
    ClaudeCode,
    Codex,
    Gemini,
    Copilot,
    OpenCode,
    ClaudeDesktop,
    Cursor,
    Windsurf,
    VSCode,
)
CLIENTS = {client.name: client for client in _ALL}
DIALECTS = {client.name: client.dialects[0] for client in _ALL if client.dialects}
TRANSCRIPTS = tuple(client.transcript for client in _ALL if client.transcript)


def client_named(name: str, settings: Settings, config: Path | None = None) -> Client:
    client = CLIENTS.get(name.strip().lower())
    if client is None:
        raise InputError(f"unknown client {excerpt(name, 40)!r}; use one of {', '.join(CLIENTS)}")
    return client(settings, config and settings.cwd / config.expanduser())


def identify(entry: str, payload: Fields, environment: Mapping[str, str]) -> Dialect:
    """Who is really calling the hook that was installed for `entry`: clients run each other's hook files."""
    if entry not in DIALECTS:
        raise InputError(f"unknown client {entry!r}; use one of {', '.join(DIALECTS)}")
    dialects = (dialect for client in _ALL for dialect in client.dialects)
    return next((other for other in dialects if other.is_guest(entry, payload, environment)), DIALECTS[entry])
