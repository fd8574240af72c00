"""This repository's plugin, installed by each client's own commands."""

import json
import os
import shutil
from pathlib import Path

import pytest

from tests.real.coding_clients import PACKAGES, ClaudeCode, Codex
from tests.real.scripted_model import ScriptedModel, Turn
from tests.support.hooks import ending_residents
from tests.support.isolation import NODE_BIN
from vibe_check.clients.config.probe import probe_installed
from vibe_check.mentor.review import Mentor
from vibe_check.settings import load_settings

pytestmark = pytest.mark.real

REPOSITORY = Path(__file__).parents[2]


@pytest.fixture(params=[ClaudeCode, Codex], ids=lambda client: client.name)
def client(request, home, project, git, settings, monkeypatch):
    monkeypatch.delenv("VIBE_CHECK_RESIDENT")
    client = request.param(home, project)
    client.configure()
    client.call("plugin", "marketplace", "add", REPOSITORY)
    client.call("plugin", "install" if client.name == "claude-code" else "add", "vibe-check@vibe-check")
    with ending_residents(settings.home):
        yield client


@pytest.mark.parametrize("is_also_installed", [False, True])
def test_hooks_and_tools_are_there_once(client, is_also_installed, cli, executable, settings, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(executable).parent}{os.pathsep}{os.environ['PATH']}")
    if is_also_installed:
        assert cli("install", "--client", client.name, "--non-interactive").returncode == 0
    assert cli("rules", "add", "Think about the reader").returncode == 0
    turns = [push := client.shell("git push --force origin main"), client.shell("sleep 5"), Turn("Done.")]
    with ScriptedModel(turns, waits_for=client.sign_of_server, meanwhile=client.shell("sleep 2")) as model:
        client.run(model, "Look around.")

    assert model.told_first().count("Think about the reader") == 1
    assert model.told_after(push).count("Vibe Check (pause") == 1
    assert json.dumps(model.requests[-1]).count(client.sign_of_server) == 1
    with Mentor(settings) as mentor:
        recorded = mentor.database.query(
            "SELECT 1 FROM events WHERE type = 'prompt' OR body LIKE '%--force%'"
        )
    assert len(recorded) == 2
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, [NODE_BIN, PACKAGES / ".bin", os.environ["PATH"]])))
    [plugin] = (found for found in probe_installed(load_settings(), 120) if found.part == "plugin")
    assert ("until you trust them" if client.name == "codex" else "its hook answers") in plugin.detail


def test_without_the_program_it_says_how_to_get_it_and_blocks_nothing(client, project, monkeypatch):
    folders = (
        folder
        for folder in os.environ["PATH"].split(os.pathsep)
        if not shutil.which("vibe-check", path=folder)
    )
    monkeypatch.setenv("PATH", os.pathsep.join(folders))
    with ScriptedModel([client.shell("touch made.txt"), Turn("Done.")]) as model:
        client.run(model, "Look around.")

    assert (project / "made.txt").exists()
    assert "pipx install" in model.told_first()
