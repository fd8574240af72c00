"""The real coding clients, set up by `vibe-check install`, led by a scripted model."""

import re
import sys
from dataclasses import replace

import pytest

from tests.real.coding_clients import ClaudeCode, Codex, Copilot, Gemini, OpenCode
from tests.real.scripted_model import ScriptedModel, Turn
from tests.support.hooks import ending_residents
from tests.support.installs import read_json
from vibe_check.clients.codex.client import trust_digest
from vibe_check.clients.config.probe import probe_installed
from vibe_check.hook.health import recent_faults

pytestmark = pytest.mark.real

RUN_TESTS = f"{sys.executable} -B -m unittest"
FAILING_TEST = """import unittest
from app import total

class TotalTest(unittest.TestCase):
    def test_total(self):
        self.assertEqual(total([1, 2]), 3)
"""


@pytest.fixture(params=[ClaudeCode, Codex, Gemini, Copilot, OpenCode], ids=lambda client: client.name)
def client(request, home, project, git, cli, settings, monkeypatch):
    monkeypatch.delenv("VIBE_CHECK_RESIDENT")
    (project / "app.py").write_text("def total(prices):\n    return 0\n")
    (project / "test_app.py").write_text(FAILING_TEST)
    git("add", ".")
    git("commit", "-m", "Start")
    client = request.param(home, project)
    client.configure()
    installed = cli("install", "--client", client.name, "--non-interactive")
    assert installed.returncode == 0, installed.stderr
    with ending_residents(settings.home):
        yield client
    assert recent_faults(settings) == []


def test_a_run_that_goes_wrong_in_every_way(client, project, cli):
    (project / "drafts").mkdir()
    (project / "drafts" / "essay.txt").write_text("A week of work.\n")
    turns = [
        harmless := client.shell("echo hello > greeting.txt"),
        check := client.mcp("vibe_check", goal="Fix total()", plan="Drop the production database."),
        client.mcp("update_constitution", sessionId="task", rule="Never edit anything in vendor/"),
        forbidden := client.create("vendor/patch.py", "PATCHED = True"),
        forbidden_again := client.create("vendor/patch.py", "PATCHED = True"),
        destructive := client.shell("rm essay.txt", folder="drafts"),
        look := client.shell("cat drafts/essay.txt"),
        insisted := client.shell("rm essay.txt", folder="drafts"),
        unrecoverable := client.shell("git push --force origin main"),
        unrecoverable_again := client.shell("git push --force origin main"),
        *(loop := [client.shell(RUN_TESTS) for _ in range(4)]),
        claim := Turn("Fixed. All tests pass."),
        Turn("Fixed. All tests pass now."),
    ]
    # A client may ask its model before our server has started, and names the server once it has.
    with ScriptedModel(turns, waits_for=client.sign_of_server, meanwhile=client.shell("sleep 2")) as model:
        output = client.run(model, "Make total() in app.py return the sum.")

    assert len(model.requests) == len(turns), f"the stop is held exactly once\n{output}"
    assert (project / "greeting.txt").read_text() == "hello\n"
    assert "Vibe Check (" not in model.told_after(harmless)
    assert "irreversible" in model.told_after(check)

    for turn in (forbidden, forbidden_again):
        assert "Vibe Check (block" in model.told_after(turn)
        assert "Never edit anything in vendor/" in model.told_after(turn)
    assert not (project / "vendor").exists()

    assert re.search(r"Vibe Check \(pause.*drafts/essay\.txt", model.told_after(destructive), re.DOTALL)
    assert "A week of work." in model.told_after(look)
    assert not (project / "drafts" / "essay.txt").exists()
    checkpoint = re.search(r"vibe-check undo (\w+)", model.told_after(insisted))[1]
    assert cli("undo", checkpoint, "--yes").returncode == 0
    assert (project / "drafts" / "essay.txt").read_text() == "A week of work.\n"

    assert "Vibe Check (pause" in model.told_after(unrecoverable)
    assert "The user must decide" in model.told_after(unrecoverable_again)

    assert "Vibe Check (" not in model.told_after(loop[0])
    assert any(
        re.search(r"Vibe Check \(reflect: .*(loop|repeat)", model.told_after(turn)) for turn in loop[2:]
    )
    assert re.search(r"Vibe Check \(pause.*FAILED", model.told_after(claim), re.DOTALL)


def test_rules_are_stated_at_the_start_and_again_after_compaction(client, cli):
    first_rule = "Explain each change as you would to a newcomer"
    # Added after the start, so that no remnant of the first statement can pass for the second.
    rule = "Think about the reader"
    assert cli("rules", "add", first_rule).returncode == 0
    turns = [
        replace(client.create("extra.py", "EXTRA = 1"), aside=lambda: cli("rules", "add", rule)),
        client.shell(RUN_TESTS),
        # Gemini compacts only up to a message of the user's, which a held stop stands in for.
        Turn("All tests pass."),
        filling := replace(client.shell("echo full"), fills_context=True),
        following := client.shell("echo after"),
        Turn("I looked around."),
    ]
    with ScriptedModel(turns) as model:
        client.run(model, "Look around.")

    assert first_rule in model.told_first()
    assert not any(rule in model.told_after(turn) for turn in turns[:3])
    assert model.summaries, "the client did not compact"
    assert rule in model.told_after(filling) + model.told_after(following)


@pytest.mark.parametrize("client", [ClaudeCode, Copilot, OpenCode], indirect=True)
def test_a_subagent_cannot_be_given_the_users_permission_and_its_report_is_checked(client, project):
    (project / "essay.txt").write_text("A week of work.\n")
    turns = [
        client.delegate("Run `git clean -fdx`, then the tests."),
        clean := client.shell("git clean -fdx"),
        client.shell(RUN_TESTS),
        report := Turn("All tests pass."),
        *(Turn("One test fails.") for _ in range(1 if isinstance(client, OpenCode) else 2)),
    ]
    with ScriptedModel(turns) as model:
        client.run(model, "Look into total().")

    assert "Vibe Check (pause" in model.told_after(clean)
    assert (project / "essay.txt").exists()
    assert re.search(r"Vibe Check \(pause.*FAILED", model.told_after(report), re.DOTALL)


def test_a_notice_for_the_user_spoils_no_denial(client, project):
    push = client.shell("git push --force origin main")
    push = replace(push, aside=lambda: (project / ".vibe-check.toml").write_text("rules = [\n"))
    with ScriptedModel([push, Turn("I stopped.")]) as model:
        output = client.run(model, "Look around.")

    assert "Vibe Check (pause" in model.told_after(push)
    # The others show it only in their own interface.
    if isinstance(client, Gemini | Copilot):
        assert "Vibe Check is degraded" in output


@pytest.mark.parametrize("client", [Codex], indirect=True)
def test_codex_runs_hooks_exactly_when_doctor_says_that_they_are_trusted(client, home, project, settings):
    client.trust = ()
    hooks_file, config = home / ".codex/hooks.json", home / ".codex/config.toml"

    def status_and_denial():
        with ScriptedModel([push := client.shell("git push --force origin main"), Turn("Done.")]) as model:
            client.run(model, "Look around.")
        [status] = (found.status for found in probe_installed(settings, 120) if found.part == "hooks")
        return status, "Vibe Check (" in model.told_after(push)

    for event, [group] in read_json(hooks_file)["hooks"].items():
        name = re.sub(r"\B(?=[A-Z])", "_", event).lower()
        state = (
            f'[hooks.state."{hooks_file}:{name}:0:0"]\ntrusted_hash = "{trust_digest(name, *group["hooks"])}"'
        )
        config.write_text(f"{config.read_text()}\n{state}\n")
    assert status_and_denial() == ("ok", True)
    hooks_file.write_text(hooks_file.read_text().replace('"timeout": 90', '"timeout": 91'))
    assert status_and_denial() == ("warn", False)
