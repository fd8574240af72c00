"""Read the MCP servers that a config file defines. Nothing here writes, or starts anything."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from dotenv import dotenv_values

from vibe_check.clients.config.files import ConfigFile, Syntax
from vibe_check.clients.config.locations import known_clients
from vibe_check.errors import InputError
from vibe_check.excerpts import excerpt
from vibe_check.scope import project_root
from vibe_check.settings import Settings

_SECTIONS = ("servers", "mcpServers", "mcp_servers")
_PROJECT_FILES = (
    ".mcp.json",
    ".vscode/mcp.json",
    ".cursor/mcp.json",
    ".gemini/settings.json",
    ".codex/config.toml",
    ".devin/mcp_config.json",
)
_VARIABLE = re.compile(r"\$\{(?:env:)?(?P<name>[\w:.-]+?)(?::-(?P<default>[^}]*))?\}|^\$(?P<bare>\w+)$")


@dataclass(frozen=True, slots=True)
class ConfiguredServer:
    name: str
    file: Path
    command: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    cwd: Path | None = None
    url: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    source: Path | None = None
    """From `path`, which only a list made for an audit has."""
    problem: str | None = None
    """Why it cannot be started or reached as written."""


def installed_servers(settings: Settings, warn: Callable[[str], None]) -> list[ConfiguredServer]:
    """From the user's own files. A project's files come with its repository, so they are only named."""
    files: dict[Path, Syntax] = {
        path: client.syntax
        for client in known_clients(settings)
        for path in client.server_files()
        if client.config or path != settings.cwd / ".vscode" / "mcp.json"
    }
    servers: list[ConfiguredServer] = []
    for path, syntax in files.items():
        try:
            servers += _servers_in(ConfigFile(path, syntax), settings, settings.cwd, in_list=False)
        except InputError as error:
            warn(f"{_cause(error)} Its servers were left out.")
    for folder in dict.fromkeys([settings.cwd, Path(project_root(settings.cwd))]):
        for path in (folder / name for name in _PROJECT_FILES):
            if path not in files and path.is_file():
                warn(f"{path} comes with the project, and was left out; to audit it, pass it to --servers")
    return servers


def listed_servers(path: Path, settings: Settings) -> list[ConfiguredServer]:
    """From a list in TOML or JSON, or any client's config."""
    if not path.is_file():
        raise InputError(f"{path} is not a file")
    is_clients = any((settings.cwd / path).as_posix().endswith(f"/{name}") for name in _PROJECT_FILES)
    try:
        file = ConfigFile(path, "TOML" if path.suffix.lower() == ".toml" else "JSON")
        return list(_servers_in(file, settings, settings.cwd if is_clients else path.parent, in_list=True))
    except InputError as error:
        raise InputError(_cause(error)) from error


def _servers_in(
    file: ConfigFile, settings: Settings, base: Path, *, in_list: bool
) -> Iterator[ConfiguredServer]:
    # Claude Code keeps a user's servers for one project in its own file, under that project's path.
    projects = dict.fromkeys([project_root(settings.cwd), str(settings.cwd), settings.cwd.as_posix()])
    sections = [*((key,) for key in _SECTIONS), *(("projects", it, "mcpServers") for it in projects)]
    sections += [("mcp",)] if file.path.stem == "opencode" else []
    for section in sections:
        for name, entry in file.get(section, dict).items():
            if isinstance(entry, dict) and (entry.get("disabled") is True or entry.get("enabled") is False):
                continue
            try:
                yield _Entry(entry, settings, base).server(name, file.path, in_list=in_list)
            except InputError as error:
                yield ConfiguredServer(name, file.path, problem=f"{file.path}: {excerpt(name, 60)}: {error}")


class _Entry:
    def __init__(self, entry: Any, settings: Settings, base: Path) -> None:
        if not isinstance(entry, dict):
            raise InputError("it must be a table with `command`, `url` or `path`")
        self._entry = entry
        self._base = base
        self._environment = settings.process_variables
        self._places = {"workspaceFolder": str(settings.cwd), "userHome": str(settings.user_home)}

    def server(self, name: str, file: Path, *, in_list: bool) -> ConfiguredServer:
        source = self._path("path") if in_list else None
        if command := self._words("command"):
            env = self._env_file() | self._passed_on(self._words("env_vars")) | self._table("env")
            env |= self._table("environment")
            cwd = self._path("cwd") or self._base
            return ConfiguredServer(name, file, (*command, *self._words("args")), env, cwd, source=source)
        if url := self._text("httpUrl") or self._text("url") or self._text("serverUrl"):
            if not _is_http(url):
                raise InputError("its `url` is not an http:// or https:// address")
            return ConfiguredServer(name, file, url=url, headers=self._headers(), source=source)
        if source is None:
            raise InputError("it has no `command`, `url` or `path`")
        return ConfiguredServer(name, file, source=source)

    def _headers(self) -> dict[str, str]:
        headers = self._table("headers") | self._table("http_headers")
        for header, variable in self._table("env_http_headers").items():
            if variable in self._environment:
                headers[header] = self._environment[variable]
        if token := self._environment.get(self._text("bearer_token_env_var") or ""):
            headers["Authorization"] = f"Bearer {token}"
        return headers

    def _passed_on(self, names: list[str]) -> dict[str, str]:
        return {name: self._environment[name] for name in names if name in self._environment}

    def _env_file(self) -> dict[str, str]:
        if (path := self._path("envFile")) is None:
            return {}
        try:
            with path.open(encoding="utf-8-sig") as stream:
                return {
                    name: value or ""
                    for name, value in dotenv_values(stream=stream, interpolate=False).items()
                }
        except (OSError, ValueError) as error:
            raise InputError(f"its `envFile` cannot be read: {error}") from error

    def _path(self, key: str) -> Path | None:
        text = self._text(key)
        if text and text.startswith(("~/", "~\\")):
            return Path(self._places["userHome"], text[2:])
        return self._base / text if text else None

    def _text(self, key: str) -> str | None:
        return None if self._entry.get(key) is None else self._expanded(key, self._entry[key])

    def _words(self, key: str) -> list[str]:
        value = self._entry.get(key) or []
        return [self._expanded(key, word) for word in (value if isinstance(value, list) else [value])]

    def _table(self, key: str) -> dict[str, str]:
        if not isinstance(table := self._entry.get(key) or {}, dict):
            raise InputError(f"`{key}` must map names to values")
        return {name: self._expanded(key, value) for name, value in table.items() if value is not None}

    def _expanded(self, key: str, value: Any) -> str:
        if not isinstance(value, str | int | float) or "\0" in str(value):
            raise InputError(f"`{key}` must hold text")
        return _VARIABLE.sub(self._value_of, str(value).lower() if isinstance(value, bool) else str(value))

    def _value_of(self, variable: re.Match[str]) -> str:
        name = variable["name"] or variable["bare"]
        if name.startswith("input:"):
            raise InputError(f"it needs {excerpt(variable[0], 60)}, which only its client can ask for")
        value = self._places.get(name) or self._environment.get(name) or variable["default"]
        # One that is not set may be meant for a shell that the command starts.
        return variable[0] if value is None else value


def _is_http(url: str) -> bool:
    try:
        return urlsplit(url).scheme in ("http", "https")
    except ValueError:
        return False


def _cause(error: InputError) -> str:
    return str(error).removesuffix(" Nothing was changed.")
