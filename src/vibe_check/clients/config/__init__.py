"""One file per client: where its config is, and how our server and hooks are written there."""

from pathlib import Path

from vibe_check.clients.config.base import Client
from vibe_check.clients.config.claude_code import ClaudeCode
from vibe_check.clients.config.claude_desktop import ClaudeDesktop
from vibe_check.clients.config.codex import Codex
from vibe_check.clients.config.cursor import Cursor
from vibe_check.clients.config.gemini import Gemini
from vibe_check.clients.config.vscode import VSCode
from vibe_check.clients.config.windsurf import Windsurf
from vibe_check.errors import InputError
from vibe_check.excerpts import excerpt
from vibe_check.settings import Settings

__all__ = ["CLIENTS", "Client", "client_named"]

_ALL: tuple[type[Client], ...] = (ClaudeCode, Codex, Gemini, ClaudeDesktop, Cursor, Windsurf, VSCode)
CLIENTS = {client.name: client for client in _ALL}


def client_named(name: str, settings: Settings, config: Path | None = None) -> Client:
    client = CLIENTS.get(name.strip().lower())
    if client is None:
        raise InputError(f"unknown client {excerpt(name, 40)!r}; use one of {', '.join(CLIENTS)}")
    return client(settings, config and settings.cwd / config.expanduser())
