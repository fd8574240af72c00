"""One session of the real Claude Code in its own interface, under tmux."""

import json

import pytest

from tests.real.coding_clients import ClaudeCode
from tests.real.scripted_model import ScriptedModel, Turn
from tests.real.tmux import terminal
from tests.support.hooks import ending_residents
from vibe_check.mentor.review import Mentor
from vibe_check.store.holds import Holds

pytestmark = pytest.mark.real


def test_the_user_approves_a_held_action_in_the_clients_own_prompt(
    home, project, git, cli, settings, tmp_path, monkeypatch
):
    monkeypatch.delenv("VIBE_CHECK_RESIDENT")
    git("init", "-q", "--bare", tmp_path / "remote.git")
    git("remote", "add", "origin", tmp_path / "remote.git")
    git("commit", "--allow-empty", "-m", "Theirs")
    git("push", "origin", "main")
    git("commit", "--amend", "--allow-empty", "-m", "Ours")
    # Shown to the user as a notice.
    (project / ".vibe-check.toml").write_text("rules = [\n")
    welcomed = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": ["dummy"]},
        "projects": {str(project): {"hasTrustDialogAccepted": True}},
    }
    (home / ".claude.json").write_text(json.dumps(welcomed))
    assert cli("install", "--client", "claude-code", "--non-interactive").returncode == 0
    client = ClaudeCode(home, project)
    turns = [*(client.shell("git push --force origin main") for _ in range(2)), Turn("It is pushed.")]

    def on_remote():
        return git("--git-dir", tmp_path / "remote.git", "log", "--format=%s", "main").strip()

    with ending_residents(settings.home), ScriptedModel(turns) as model:
        # Bash is allowed, so that only our hook can open a prompt.
        command = [
            *client.program,
            "Publish the work.",
            "--permission-mode",
            "manual",
            "--allowedTools",
            "Bash",
        ]
        with terminal(command, client.environment(model.url)) as expect:
            prompt = expect("Do you want to proceed?")
            assert "Vibe Check is degraded" in prompt
            assert "Vibe Check (pause" in prompt.rpartition("Bash command")[2]
            assert on_remote() == "Theirs"
            expect("1. Yes", "Enter")
            expect("It is pushed.")

    assert on_remote() == "Ours"
    with Mentor(settings) as mentor:
        [hold] = Holds(mentor.database).in_project(str(project), with_run=True)
    assert (hold.state, hold.passed_by) == ("run", "client")
