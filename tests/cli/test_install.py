import json
import stat
from urllib.parse import unquote

import pytest

from tests.support.installs import NAME, files_under, put, read_json
from tests.support.terminal import run_at_terminal

NO_CLIENTS_ON_PATH = {"PATH": "/nonexistent"}


def test_with_no_client_named_it_detects_them_and_a_broken_one_holds_up_no_other(cli, home, executable):
    assert "no coding client was found" in cli("install", env=NO_CLIENTS_ON_PATH).stderr
    put(home / ".codex/config.toml", "[broken")
    (home / ".gemini").mkdir()
    done = cli("install", env=NO_CLIENTS_ON_PATH)
    assert (done.returncode, "config.toml is not valid TOML" in done.stderr) == (2, True)
    assert read_json(home / ".gemini/settings.json")["mcpServers"][NAME]["command"] == executable
    assert not (home / ".claude.json").exists()


def test_a_dry_run_writes_nothing_and_shows_no_neighbours_key(cli, home, tmp_path):
    key = "sk-ant-" + "a1" * 20
    put(home / ".claude.json", json.dumps({"mcpServers": {"other": {"env": {"KEY": key}}}}, indent=2))
    before = files_under(tmp_path)
    done = cli("install", "--client", "Claude-Code", "--dry-run")
    assert files_under(tmp_path) == before
    assert all(part in done.stdout for part in ("(current)", "(proposed)", f'+    "{NAME}"', "[masked]"))
    assert key not in done.stdout


def test_with_no_config_vscode_gets_a_block_and_a_link(cli, tmp_path, executable):
    done = cli("install", "--client", "vscode", "--dev-watch", "--dev-debug", "node", "--non-interactive")
    assert (done.returncode, files_under(tmp_path)) == (0, {})
    block, _ = json.JSONDecoder().raw_decode(done.stdout, done.stdout.index("{"))
    assert block["servers"][NAME]["dev"] == {"watch": True, "debug": "node"}
    link = json.loads(unquote(done.stdout.split("vscode:mcp/install?")[1].split()[0]))
    assert (link["name"], link["command"]) == (NAME, executable)


def test_a_named_config_is_created_and_found_again_by_uninstall(cli, home):
    assert cli("install", "--client", "cursor", "--config", "~/new/mcp.json", "--http").returncode == 0
    assert read_json(home / "new/mcp.json")["mcpServers"][NAME]["url"] == "http://127.0.0.1:2091/mcp"
    assert "removed from" in cli("uninstall").stdout
    assert read_json(home / "new/mcp.json") == {"mcpServers": {}}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--client", "emacs"], "use one of claude-code"),
        (["--client", "codex", "--port", "3000"], "--port needs --http"),
        (["--config", "x.json"], "--config needs --client"),
    ],
)
def test_bad_usage_names_its_cause(cli, tmp_path, arguments, cause):
    done = cli("install", *arguments)
    assert (done.returncode, cause in done.stderr, files_under(tmp_path)) == (2, True, {})


def test_list_clients(cli):
    names = {line.split()[0] for line in cli("--list-clients").stdout.splitlines()[1:]}
    assert names == {
        "claude",
        "claude-code",
        "cursor",
        "windsurf",
        "vscode",
        "codex",
        "gemini",
        "copilot",
        "opencode",
    }


def test_a_key_typed_at_a_terminal_is_saved_privately_and_not_in_the_config(executable, home):
    env_file = put(home / ".vibe-check/.env", "# mine\nA=1")
    answers = [("Enter to skip", "not a key"), ("Enter to skip", "sk-or-v1-abc123")]
    exit_code, shown = run_at_terminal([executable, "install", "--client", "gemini"], answers, hidden=True)
    assert (exit_code, "abc123" in shown) == (0, False)
    assert env_file.read_text() == "# mine\nA=1\nOPENROUTER_API_KEY=sk-or-v1-abc123\n"
    assert stat.S_IMODE(env_file.stat().st_mode) == 0o600
    assert "abc123" not in (home / ".gemini/settings.json").read_text()
