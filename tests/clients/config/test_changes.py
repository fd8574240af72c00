import json
import stat
import tomllib

import pytest

from tests.support.installs import NAME, PROGRAM, files_under, install, put, read_json, uninstall
from vibe_check.clients.catalogue import DIALECTS, client_named
from vibe_check.clients.codex.client import trust_digest
from vibe_check.clients.config.changes import Options, plan_install
from vibe_check.clients.config.files import save_all
from vibe_check.clients.config.launcher import Launcher
from vibe_check.errors import InputError, VibeCheckError

FILES = {
    "claude-code": (".claude.json", ".claude/settings.json"),
    "codex": (".codex/config.toml", ".codex/hooks.json"),
    "gemini": (".gemini/settings.json", ".gemini/settings.json"),
    "cursor": (".cursor/mcp.json", ".cursor/hooks.json"),
    "windsurf": (".codeium/windsurf/mcp_config.json", ".codeium/windsurf/hooks.json"),
    "vscode": ("../project/.vscode/mcp.json", ".copilot/hooks/vibe-check.json"),
}
OLD_ENTRY = {
    "command": "npx",
    "args": ["-y", "@pv-bhat/vibe-check-mcp", "start", "--stdio"],
    "env": {"DEFAULT_MODEL": "mine"},
    "transport": "stdio",
    "disabled": False,
    "managedBy": "vibe-check-mcp-cli",
}
COMMENTED = """\ufeff// my settings\r
{\r
    "url": "http://example.com/*not a comment*/", // é\r
    "mcpServers": {\r
        /* keep */ "other": {"command": "x", "args": [1.50, "\\u00e9"]}, // why\r
    },\r
    "hooks": {\r
        "BeforeTool": [\r
            {"hooks": [{"type": "command", "command": "vibe-check hook gemini | tee log"}]} // mine\r
        ]\r
    }\r
}"""


@pytest.mark.parametrize("client", FILES)
def test_installing_twice_changes_nothing_and_uninstalling_leaves_no_trace(client, home, tmp_path):
    servers, hooks = (home / name for name in FILES[client])
    put(servers, "")
    install(client, hooks=True)
    assert list(read_json(hooks)["hooks"]) == [wanted.event for wanted in DIALECTS[client].registrations]
    assert PROGRAM in servers.read_text()
    first = files_under(tmp_path)
    install(client, hooks=True)
    assert files_under(tmp_path) == first
    uninstall(client)
    assert "vibe-check" not in servers.read_text() + hooks.read_text()


def test_hooks_are_the_default_only_for_tested_clients_and_follow_a_move(home):
    put(home / ".cursor/mcp.json", "{}")
    install("cursor")
    install("claude-code", hooks=False)
    assert not (home / ".cursor/hooks.json").exists()
    assert not (home / ".claude/settings.json").exists()
    install("cursor", hooks=True)
    install("cursor", program="/new/vibe-check")
    [handler] = read_json(home / ".cursor/hooks.json")["hooks"]["preToolUse"]
    assert "/new/vibe-check hook cursor" in handler["command"]


def test_comments_and_neighbours_survive_byte_for_byte(home):
    path = put(home / ".gemini/settings.json", COMMENTED)
    install("gemini")
    installed = path.read_bytes()
    assert installed.count(b"\n") == installed.count(b"\r\n")
    assert len(read_json(path)["hooks"]["BeforeTool"]) == 2
    [backup] = path.parent.glob("settings.json.????-??-??T??-??-??-???Z.bak")
    assert backup.read_bytes() == COMMENTED.encode()
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    uninstall("gemini")
    assert path.read_bytes() == COMMENTED.encode()


def test_a_symlinked_config_stays_a_link_and_keeps_its_mode(home):
    real = put(home / "dotfiles/claude.json", "{}")
    real.chmod(0o640)
    (home / ".claude.json").symlink_to(real)
    install("claude-code")
    assert (home / ".claude.json").is_symlink()
    assert NAME in read_json(real)["mcpServers"]
    assert stat.S_IMODE(real.stat().st_mode) == 0o640
    assert list(real.parent.iterdir()) == [real]


@pytest.mark.parametrize("client", ["cursor", "gemini"])
def test_the_old_installers_entry_is_taken_over_with_the_users_keys(client, home):
    path = put(home / FILES[client][0], json.dumps({"mcpServers": {NAME: OLD_ENTRY}}))
    install(client)
    entry = read_json(path)["mcpServers"][NAME]
    assert (entry["command"], entry["args"]) == (PROGRAM, ["start", "--stdio"])
    assert (entry["env"], entry["disabled"]) == ({"DEFAULT_MODEL": "mine"}, False)
    assert "transport" not in entry
    assert ("managedBy" in entry) == (client == "cursor")


@pytest.mark.parametrize("client", ["cursor", "gemini"])
@pytest.mark.parametrize(
    "servers",
    [
        {NAME: {"command": "node", "args": ["fork.js"]}},
        {"mine": {"command": "vibe-check", "args": ["start"]}},
    ],
)
def test_an_entry_written_by_hand_is_left_alone(client, servers, home):
    path = put(home / FILES[client][0], json.dumps({"mcpServers": servers}))
    for changes in (install(client), uninstall(client)):
        assert "left alone" in changes.warnings[0]
        assert read_json(path)["mcpServers"] == servers


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"hooks": \n oops}', "line 2"),
        ("[]", "must be an object"),
        ('{"hooks": []}', "`hooks` must be an object"),
        ('{"hooks": {"Stop": {}}}', "`hooks.Stop` must be a list"),
        ("{}".encode("utf-16"), "not UTF-8"),
    ],
)
def test_one_bad_file_stops_every_write_for_that_client(content, cause, home):
    put(home / ".claude/settings.json", content)
    before = files_under(home)
    with pytest.raises(InputError, match=cause) as error:
        install("claude-code")
    assert "settings.json" in str(error.value)
    assert files_under(home) == before


def test_a_failed_second_write_takes_back_the_first(home, settings):
    path = put(home / ".claude.json", '{"a": 1}')
    hooks = put(home / ".claude/settings.json", "{}")
    changes = plan_install(client_named("claude-code", settings), Options(Launcher(PROGRAM)))
    # With this name, that of its backup is too long for any file system.
    [*changes.parts][1].path = hooks.rename(hooks.with_name("s" * 250))
    with pytest.raises(VibeCheckError, match="cannot write"):
        save_all(list(changes.parts))
    assert path.read_text() == '{"a": 1}'


def test_a_file_that_the_client_changed_meanwhile_is_not_overwritten(home, settings):
    changes = plan_install(client_named("claude-code", settings), Options(Launcher(PROGRAM)))
    put(home / ".claude.json", '{"new": 1}')
    with pytest.raises(VibeCheckError, match="another program"):
        save_all(list(changes.parts))
    assert read_json(home / ".claude.json") == {"new": 1}


def test_a_client_that_ignores_commented_json_is_warned_about(home):
    put(home / ".claude/settings.json", "{} // mine")
    assert "ignores" in install("claude-code").warnings[0]


def test_codex_keeps_its_comments_and_gets_only_keys_that_it_accepts(home, monkeypatch):
    monkeypatch.setenv("VIBE_CHECK_HOME", "state")
    path = put(home / ".codex/config.toml", 'model = "x" # mine\n')
    assert "/hooks" in install("codex").warnings[0]
    assert list(read_json(home / ".codex/hooks.json")) == ["hooks"]
    assert list(tomllib.loads(path.read_text())["mcp_servers"][NAME]) == ["command", "args", "env"]
    assert "rejects env" in install("codex", port=3000).warnings[0]
    assert tomllib.loads(path.read_text())["mcp_servers"][NAME] == {"url": "http://127.0.0.1:3000/mcp"}
    uninstall("codex")
    assert path.read_text() == 'model = "x" # mine\n'


def test_codex_is_warned_about_until_each_of_our_hooks_is_trusted(home):
    install("codex")
    handler = read_json(home / ".codex/hooks.json")["hooks"]["Stop"][0]["hooks"][0]
    events = ("session_start", "user_prompt_submit", "pre_tool_use", "post_tool_use", "stop", "subagent_stop")
    for event in events:
        assert "/hooks" in install("codex").warnings[0]
        with (home / ".codex/config.toml").open("a") as config:
            config.write(f'[hooks.state."{home}/.codex/hooks.json:{event}:0:0"]\n')
            config.write(f'trusted_hash = "{trust_digest(event, handler)}"\n')
    assert install("codex").warnings == []
    for _ in range(2):
        assert "/hooks" in install("codex", program="/moved/vibe-check").warnings[0]


def test_a_relocated_home_reaches_server_and_hooks_and_outlasts_a_reinstall(home, project, monkeypatch):
    monkeypatch.setenv("VIBE_CHECK_HOME", "my state")
    install("gemini")
    monkeypatch.delenv("VIBE_CHECK_HOME")
    install("gemini")
    config = read_json(home / ".gemini/settings.json")
    assert config["mcpServers"][NAME]["env"] == {"VIBE_CHECK_HOME": str(project / "my state")}
    assert f"VIBE_CHECK_HOME='{project}/my state' " in config["hooks"]["BeforeTool"][0]["hooks"][0]["command"]


def test_our_handler_leaves_a_group_that_it_shares(home):
    mine = {"type": "command", "command": "lint"}
    ours = {"type": "command", "command": "/old/vibe-check hook claude-code || true"}
    path = put(home / ".claude/settings.json", json.dumps({"hooks": {"Stop": [{"hooks": [ours, mine]}]}}))
    uninstall("claude-code")
    assert read_json(path) == {"hooks": {"Stop": [{"hooks": [mine]}]}}


@pytest.mark.parametrize(
    ("client", "variable", "expected"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", {".claude.json", "settings.json"}),
        ("codex", "CODEX_HOME", {"config.toml", "hooks.json"}),
        ("gemini", "GEMINI_CLI_HOME", {".gemini"}),
    ],
)
def test_a_relocated_client_is_followed(client, variable, expected, home, tmp_path, monkeypatch):
    monkeypatch.setenv(variable, str(tmp_path / "elsewhere"))
    install(client)
    assert {path.name for path in (tmp_path / "elsewhere").iterdir()} == expected
    assert not files_under(home)


def test_http_uses_each_clients_own_form(home, project):
    install("windsurf", config=project / "w.json", port=2091)
    assert read_json(project / "w.json")["mcpServers"][NAME]["serverUrl"] == "http://127.0.0.1:2091/mcp"
    changes = install("claude", config=project / "c.json", port=2091)
    assert read_json(project / "c.json")["mcpServers"][NAME]["args"] == ["start", "--stdio"]
    assert "stdio instead" in changes.warnings[0]


def test_opencode_gets_a_script_that_is_ours_alone(home):
    config = put(home / ".config/opencode/opencode.jsonc", '{\n  // Mine\n  "model": "x"\n}\n')
    script, before = config.with_name("plugins") / "vibe-check.js", config.read_text()
    install("opencode")
    assert read_json(config)["mcp"][NAME]["command"] == [PROGRAM, "start", "--stdio"]
    assert "hook opencode" in script.read_text()
    assert not any(file.changed for file in install("opencode").parts)
    uninstall("opencode")
    assert (config.read_text(), script.exists()) == (before, False)

    script.write_text("export const Mine = () => ({})\n")
    with pytest.raises(InputError, match="not written by this installer"):
        install("opencode")
