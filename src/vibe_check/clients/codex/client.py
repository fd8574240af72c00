"""Codex CLI. One unknown key at the top of its hooks file makes it reject the whole file."""

import hashlib
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from vibe_check import __version__
from vibe_check.clients.base.client import PLUGIN_PREFIX, Client, Entry, HookCall
from vibe_check.clients.base.fields import as_fields, objects, text
from vibe_check.clients.codex.dialect import CodexDialect
from vibe_check.clients.codex.transcript import CodexTranscript
from vibe_check.clients.config.files import ConfigFile
from vibe_check.clients.config.json_document import KeyPath
from vibe_check.clients.config.trials import ask_server

_UNTRUSTED = "Codex skips hooks, without a word, until you trust them: start codex and type /hooks."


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
            return _UNTRUSTED
        if self._config().get(("features",), dict).get("hooks") is False:
            return "Codex runs no hooks while `hooks` is false among the features in its config.toml."
        return None

    def has_plugin(self) -> bool:
        plugins = self._config().get(("plugins",), dict)
        ours = (as_fields(state) for name, state in plugins.items() if name.startswith(PLUGIN_PREFIX))
        return any(state.get("enabled") is not False for state in ours)

    def why_plugin_is_idle(self, seconds: float) -> str | None:
        """Trust in a plugin's hooks also covers its other files, in a way that only Codex knows."""
        requests: list[tuple[str, Entry]] = [
            ("initialize", {"clientInfo": {"name": "vibe-check-doctor", "version": __version__}})
        ]
        answer = ask_server(["codex", "app-server"], [*requests, ("hooks/list", {})], seconds)
        listed = [hook for place in objects(answer, "data") for hook in objects(place, "hooks")]
        ours = [hook for hook in listed if text(hook, "pluginId").startswith(PLUGIN_PREFIX)]
        if not ours:
            return "`codex app-server` did not list its hooks: start codex and look at /hooks."
        return (
            None
            if all(hook.get("trustStatus") == "trusted" and hook.get("enabled") for hook in ours)
            else _UNTRUSTED
        )

    def _is_trusted(self, hooks_file: ConfigFile, handler: KeyPath) -> bool:
        """Trust is tied to a digest of each hook's definition, so a change asks for it again."""
        _, event, group, _, position = handler
        name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", str(event)).lower()
        matcher = hooks_file.get(handler[:3], dict).get("matcher")
        digest = trust_digest(name, hooks_file.get(handler, dict), matcher)
        config = self._config()
        paths = (hooks_file.path, hooks_file.path.resolve())
        states = (config.get(("hooks", "state", f"{path}:{name}:{group}:{position}"), dict) for path in paths)
        return any(
            state.get("trusted_hash") == digest and state.get("enabled") is not False for state in states
        )

    def _config(self) -> ConfigFile:
        return ConfigFile(self._folder() / "config.toml", "TOML")

    def _folder(self) -> Path:
        return self.folder_named_by("CODEX_HOME", self.settings.user_home / ".codex")


def trust_digest(event: str, handler: Entry, matcher: str | None = None) -> str:
    """As Codex computes it, with its defaults filled in."""
    definition: Entry = {"event_name": event, "hooks": [{"async": False, "timeout": 600, **handler}]}
    if matcher is not None:
        definition["matcher"] = matcher
    canonical = json.dumps(definition, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "sha256:" + hashlib.sha256(canonical.encode()).hexdigest()
