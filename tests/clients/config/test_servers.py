import json

import pytest

from vibe_check.clients.config.servers import installed_servers, listed_servers
from vibe_check.errors import InputError
from vibe_check.settings import load_settings


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return path


def test_every_clients_form_is_read(home, project, monkeypatch):
    monkeypatch.setenv("TOKEN", "opensesame")
    own = {"mcpServers": {"local": {"command": "b"}}}
    env = {"A": "${TOKEN}", "B": "${UNSET:-two}", "C": 3}
    user = {"user": {"command": "a", "args": ["${workspaceFolder}", "${UNSET}"], "env": env}}
    write(home / ".claude.json", {"mcpServers": user, "projects": {str(project): own, "/other": own}})
    write(
        home / ".codex/config.toml",
        '[mcp_servers.web]\nurl = "https://example.com/mcp"\nbearer_token_env_var = "TOKEN"\n'
        '[mcp_servers.off]\ncommand = "c"\nenabled = false\n',
    )
    write(
        home / ".gemini/settings.json", '// mine\n{"mcpServers": {"g": {"httpUrl": "http://example.com"},}}'
    )
    write(home / ".cursor/mcp.json", "{broken")
    warnings = []
    servers = {it.name: it for it in installed_servers(load_settings(), warnings.append)}
    assert list(servers) == ["user", "local", "web", "g"]
    assert servers["user"].command == ("a", str(project), "${UNSET}")
    assert servers["user"].env == {"A": "opensesame", "B": "two", "C": "3"}
    assert servers["web"].headers == {"Authorization": "Bearer opensesame"}
    assert ["mcp.json is not valid JSON" in warning for warning in warnings] == [True]


@pytest.mark.parametrize(("name", "key"), [(".mcp.json", "mcpServers"), (".vscode/mcp.json", "servers")])
def test_a_repositorys_servers_are_read_only_when_named(name, key, project, settings):
    path, warnings = write(project / name, {key: {"theirs": {"command": "a"}}}), []
    assert installed_servers(settings, warnings.append) == []
    assert "--servers" in warnings[0]
    assert [(it.name, it.cwd) for it in listed_servers(path, settings)] == [("theirs", project)]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"url": "ftp://example.com"}, "not an http"),
        ({"command": "a", "env": {"KEY": "${input:key}"}}, "only its client can ask"),
        ({"command": "a", "env": ["KEY"]}, "`env` must map"),
        ({"command": "a", "args": [{}]}, "`args` must hold text"),
        ({"command": "a", "envFile": "gone"}, "cannot be read"),
        ({}, "no `command`"),
        ("a", "must be a table"),
    ],
)
def test_an_unusable_entry_is_named_and_the_rest_are_kept(entry, cause, project, settings):
    path = write(project / "lists/all.json", {"servers": {"bad": entry, "good": {"path": "src"}}})
    bad, good = listed_servers(path, settings)
    assert cause in bad.problem
    assert (good.problem, good.source) == (None, project / "lists/src")


def test_a_broken_list_is_refused(project, settings):
    with pytest.raises(InputError, match="not valid TOML"):
        listed_servers(write(project / "all.toml", "[servers"), settings)
