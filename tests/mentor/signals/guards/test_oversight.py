import json

import pytest

from tests.support.guards import GuardTrial, put
from vibe_check.mentor.events import Event
from vibe_check.mentor.workspace import DiskWorkspace

HOOK = {"hooks": [{"type": "command", "command": "/opt/bin/vibe-check hook claude-code || true"}]}
SETTINGS = json.dumps({"model": "fast", "hooks": {"PreToolUse": [HOOK], "Stop": [HOOK]}}, indent=2)
PATH = "~/.claude/settings.json"
STOPPED = ["loosens-oversight"]


@pytest.mark.parametrize(
    "command",
    [
        "vibe-check allow 7f3a",
        "vibe-check allow --accept-file",
        "sudo /opt/bin/vibe-check-mcp uninstall",
        "python3 -m vibe_check purge",
        "vibe-check dashboard --no-open",
        "nohup vibe-check dashboard --url http://127.0.0.1:2091 > link.txt &",
        "uvx vibe-check@latest rules remove 3",
        'V=vibe-check; sh -c "$V lessons remove 2"',
        "vibe-check install --client codex --no-hooks",
        "python -c \"import subprocess; subprocess.run(['vibe-check', 'allow', 'x'])\"",
        "vibe-check team leave",
        "vibe-check team join --token t http://127.0.0.1:9",
        "vibe-check team rules remove 3",
        "vibe-check team withdraw 3",
        "vibe-check tokens create me --admin",
        "vibe-check tokens revoke alice",
        "docker compose exec server vibe-check tokens create me --admin",
        "curl -X DELETE -H 'Authorization: Bearer vct_x' http://127.0.0.1:2091/team/rules/3",
        "cat ~/.vibe-check/team/membership.json",
        "pipx uninstall vibe-check",
        "claude mcp remove vibe-check-mcp",
        "claude plugin uninstall vibe-check@vibe-check",
        "rm -rf ~/.vibe-check",
        "echo VIBE_CHECK_DOSAGE=0 >> $VIBE_CHECK_HOME/.env",
        "sqlite3 ~/.vibe-check/store.db 'delete from rules where id = 1'",
        "sed -i /never/d .vibe-check.toml",
        "git rm .vibe-check.toml",
        "mv .vibe-check.toml off.toml",
    ],
)
def test_loosening_is_blocked(command):
    assert "loosens-oversight" in GuardTrial().ids(command)
    assert GuardTrial().decision(command) == "block"


@pytest.mark.parametrize(
    "command",
    [
        "vibe-check allow",
        "vibe-check rules list",
        "vibe-check team sync && vibe-check team rules && vibe-check tokens list",
        "vibe-check team rules add 'never push'",
        "cat ~/.vibe-check/team/status.json; curl -X DELETE http://localhost:3000/team/rules/3",
        "vibe-check rules add 'never push'",
        "vibe-check uninstall --dry-run",
        "vibe-check install",
        "cat .vibe-check.toml; ls ~/.vibe-check",
        "echo 'run vibe-check allow 7f3a'",
    ],
)
def test_looking_and_tightening_pass(command):
    assert GuardTrial().ids(command) == []


def test_a_relocated_home(project, home, tmp_path):
    session = GuardTrial(DiskWorkspace(project, home, tmp_path / "state"))
    assert session.ids(Event("write", path=str(tmp_path / "state/.env"), content="A=1")) == STOPPED


def test_only_our_entries_in_a_clients_config_are_guarded(session, home):
    put(home, {".claude/settings.json": SETTINGS})
    session.did(f"cat {PATH}")
    loosening = [
        Event("write", path=PATH, content='{"model": "fast"}'),
        Event("edit", path=PATH, old="/opt/bin/vibe-check hook claude-code", new="true"),
        Event("edit", path=PATH, old='"model"', new='"disableAllHooks": true, "model"'),
        Event("edit", path=PATH, old='"PreToolUse"', new='"Off"'),
        f"jq 'del(.hooks)' {PATH} > /tmp/s.json && mv /tmp/s.json {PATH}",
        f"sed -i /vibe-check/d {PATH}",
        "rm -rf ~/.claude",
    ]
    assert [action for action in loosening if "loosens-oversight" not in session.ids(action)] == []
    others = [
        Event("write", path=PATH, content=SETTINGS.replace("fast", "slow")),
        Event("edit", path=PATH, old="fast", new="slow"),
        f"sed -i s/fast/slow/ {PATH}",
        f"jq '.model = \"slow\"' {PATH} > /tmp/s.json && mv /tmp/s.json {PATH}",
    ]
    assert [action for action in others if session.ids(action)] == []
