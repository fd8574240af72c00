"""Codex CLI. One unknown key at the top of its hooks file makes it reject the whole file."""

import hashlib
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from vibe_check.clients.base.client import Client, Entry, HookCall
from vibe_check.clients.codex.dialect import CodexDialect
from vibe_check.clients.codex.transcript import CodexTranscript
from vibe_check.clients.config.files import ConfigFile
from vibe_check.clients.config.json_document import KeyPath


class Codex(Client):
    name = "codex"
    title = "Codex CLI"
    program = "codex"
    dialects = (CodexDialect(),)
    transcript = CodexTranscript
    is_tested = True
    syntax = "TOML"
    servers_key = "mcp_servers"
    # With --strict-config, an unknown key is an error.
    tolerates_marker = False
    ignores_commented_json = True
    refused_keys: ClassVar[dict[str, tuple[str, ...]]] = {
        "stdio": ("http_headers", "env_http_headers", "bearer_token_env_var"),
        "http": ("env", "env_vars", "cwd"),
    }
    groups_hooks = True

    def usual_server_files(self) -> list[Path]:
        return [self._folder() / "config.toml"]

    def hooks_file(self) -> Path:
        return self._folder() / "hooks.json"

    def http_entry(self, url: str) -> Entry:
        return {"url": url}

    def hook_calls(self, line: str, payload: str) -> list[HookCall]:
        shell = None if self.is_on_windows else self.settings.process_variables.get("SHELL")
        return [HookCall([shell, "-c", line], payload)] if shell else super().hook_calls(line, payload)

    def why_hooks_are_idle(self, hooks_file: ConfigFile, handlers: Sequence[KeyPath]) -> str | None:
        if not all(self._is_trusted(hooks_file, handler) for handler in handlers):
            return "Codex skips hooks, without a word, until you trust them: start codex and type /hooks."
        return None

    def _is_trusted(self, hooks_file: ConfigFile, handler: KeyPath) -> bool:
        """Trust is tied to a digest of each hook's definition, so a change asks for it again."""
        _, event, group, _, position = handler
        name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", str(event)).lower()
        matcher = hooks_file.get(handler[:3], dict).get("matcher")
        digest = trust_digest(name, hooks_file.get(handler, dict), matcher)
        config = ConfigFile(self._folder() / "config.toml", "TOML")
        paths = (hooks_file.path, hooks_file.path.resolve())
        states = (config.get(("hooks", "state", f"{path}:{name}:{group}:{position}"), dict) for path in paths)
        return any(
            state.get("trusted_hash") == digest and state.get("enabled") is not False for state in states
        )

    def _folder(self) -> Path:
        return self.folder_named_by("CODEX_HOME", self.settings.user_home / ".codex")


def trust_digest(event: str, handler: Entry, matcher: str | None = None) -> str:
    """As Codex computes it, with its defaults filled in."""
    definition: Entry = {"event_name": event, "hooks": [{"async": False, "timeout": 600, **handler}]}
    if matcher is not None:
        definition["matcher"] = matcher
    canonical = json.dumps(definition, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "sha256:" + hashlib.sha256(canonical.encode()).hexdigest()
