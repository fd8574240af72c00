"""What must hold for every client, so that a new one cannot miss it."""

import json
from pathlib import Path

import pytest

import vibe_check
from tests.support.guards import GuardTrial
from tests.support.installs import install, put
from vibe_check.clients.base.dialect import CLIENT_TIMEOUT_SECONDS
from vibe_check.clients.catalogue import CLIENTS, DIALECTS
from vibe_check.mentor.events import Event
from vibe_check.mentor.workspace import DiskWorkspace

PLUGIN = Path(__file__).parents[2] / "plugin"


@pytest.mark.parametrize("name", CLIENTS)
def test_each_file_that_install_writes_is_guarded(name, settings, project, home):
    put(CLIENTS[name](settings).server_files()[-1], "")
    written = [file.path for file in install(name, hooks=True).parts]
    assert written
    for path in written:
        session = GuardTrial(DiskWorkspace(project, home, settings.home))
        assert "loosens-oversight" in session.ids(Event("write", path=str(path), content="{}")), path


@pytest.mark.parametrize(("name", "folder"), [("claude-code", ".claude-plugin"), ("codex", ".codex-plugin")])
def test_the_plugin_registers_what_install_does(name, folder):
    manifest = json.loads((PLUGIN / folder / "plugin.json").read_text())
    hooks = json.loads((PLUGIN / manifest["hooks"]).read_text())["hooks"]
    assert manifest["version"] == vibe_check.__version__
    assert list(hooks) == [registration.event for registration in DIALECTS[name].registrations]
    assert {group["hooks"][0]["timeout"] for [group] in hooks.values()} == {CLIENT_TIMEOUT_SECONDS}
