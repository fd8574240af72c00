"""`undo`, `allow` and `purge`, through the executable."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.installs import files_under, put
from tests.support.terminal import run_at_terminal
from vibe_check.audit import history
from vibe_check.store.checkpoints import Checkpoints

EXAMPLE = Path(__file__).parents[2] / "examples" / "lost_key.py"


@pytest.fixture
def checkpoint_id(settings, project):
    """Of two files that have been overwritten since."""
    paths = [put(project / name, "old") for name in ("a", "b")]
    checkpoint = Checkpoints(settings).at_prompt(str(project), str(project))
    for path in paths:
        path.write_text("new")
    return checkpoint.id


@pytest.fixture
def attempt(cli, project):
    def run(command):
        payload = {
            "hook_event_name": "PreToolUse",
            "session_id": "one",
            "cwd": str(project),
            "tool_name": "Bash",
            "tool_input": {"command": command},
        }
        answer = json.loads(cli("hook", "claude-code", stdin=json.dumps(payload)).stdout)
        return answer.get("hookSpecificOutput", {}).get("permissionDecision")

    return run


def contents(project):
    return [(project / name).read_text() for name in ("a", "b")]


def test_nothing_is_restored_without_consent(cli, checkpoint_id, project):
    assert "restore   a" in cli("undo", checkpoint_id, "--dry-run", "--yes").stdout
    refused = cli("undo", checkpoint_id)
    assert (refused.returncode, "--yes" in refused.stderr, contents(project)) == (2, True, ["new", "new"])
    assert "no checkpoint '../x'" in cli("undo", "../x").stderr


def test_one_path_is_restored_and_a_terminal_is_asked_before_that_is_undone(
    cli, executable, checkpoint_id, project
):
    done = json.loads(cli("undo", checkpoint_id, "b", "--yes", "--json").stdout)
    assert (done["changes"], contents(project)) == ({"b": "restore"}, ["new", "old"])
    listed = json.loads(cli("undo", "--json").stdout)
    assert [(item["id"], item["files"]) for item in listed] == [
        (done["undoId"], ["b"]),
        (checkpoint_id, ["a", "b"]),
    ]
    exit_code, _ = run_at_terminal([executable, "undo", done["undoId"]], [("[y/N]", "y")])
    assert (exit_code, contents(project)) == (0, ["new", "new"])


def test_allow_lets_a_held_action_through_and_purge_forgets_it(cli, attempt, checkpoint_id, settings):
    command = "psql -c 'DROP TABLE customers'"
    assert attempt(command) == "deny"
    [held] = json.loads(cli("allow", "--json").stdout)["held"]
    assert command in cli("allow", held["id"]).stdout
    assert [attempt(command), attempt(command)] == [None, "deny"]

    assert "2 held actions" in cli("purge", "--yes").stdout
    assert not (settings.home / "checkpoints").exists()
    assert not any(b"customers" in content for content in files_under(settings.home).values())


def test_purge_deletes_saved_audits(cli, settings, tmp_path):
    history.save(settings.home, {"name": "notes", "target": ".", "checks": ["source"]}, cwd=tmp_path)
    assert "1 saved audit" in cli("purge", "--yes").stdout
    assert history.list_saved(settings.home) == []


def test_the_lost_key_example_is_interrupted_and_recovered():
    done = subprocess.run([sys.executable, EXAMPLE], capture_output=True, encoding="utf-8", timeout=120)
    assert done.returncode == 0, done.stderr
    interrupt, loss, recovery = done.stdout.split("\n== ")[1:]
    assert interrupt.count("hook: deny") == interrupt.count("hook: stands aside") == 2
    assert "readable: no" in loss
    assert "key: gone" in loss
    assert "readable: yes" in recovery
    assert "Abena, Bruno, Chiara, Dmitri, Esther, Farid, Greta, Hiro, Imani, Jonas\n" in recovery
