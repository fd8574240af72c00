"""The lines that `install` writes on Windows, run by real PowerShell on Linux."""

import os
import subprocess

import pytest

from tests.support.isolation import CACHE
from vibe_check.clients.base.client import Client
from vibe_check.clients.catalogue import DIALECTS, client_named
from vibe_check.clients.config.launcher import Launcher
from vibe_check.clients.config.trials import try_hook

pytestmark = pytest.mark.real


@pytest.fixture(autouse=True)
def as_on_windows(monkeypatch):
    monkeypatch.setattr(Client, "is_on_windows", True)
    monkeypatch.setenv("PATH", f"{CACHE / 'powershell' / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("POWERSHELL_TELEMETRY_OPTOUT", "1")


@pytest.fixture
def launcher(executable, tmp_path):
    program = tmp_path / "Owner's $tools (x86)" / "vibe-check"
    program.parent.mkdir()
    program.symlink_to(executable)
    return Launcher(str(program), home=str(tmp_path / "Owner's state"))


@pytest.mark.parametrize("name", DIALECTS)
def test_a_hook_answers_in_each_way_that_its_client_calls_it(name, settings, launcher):
    client = client_named(name, settings)
    assert try_hook(client, client.hook_line(launcher), seconds=120) is None


@pytest.mark.parametrize("caller", ["claude-code", "cursor"])
def test_claude_codes_line_also_suits_git_bash_and_cursor(caller, settings, launcher):
    line = client_named("claude-code", settings).hook_line(launcher)
    client = client_named(caller, settings)
    # Claude Code itself prefers Git Bash.
    client.is_on_windows = caller == "cursor"
    assert try_hook(client, line, seconds=120) is None


@pytest.mark.parametrize("name", ["claude-code", "codex", "cursor"])
def test_a_missing_program_locks_nobody_out(name, settings):
    client = client_named(name, settings)
    for call in client.hook_calls(client.hook_line(Launcher("/gone away/vibe-check")), "{}"):
        done = subprocess.run(call.command, input=call.stdin, capture_output=True, text=True)
        assert (done.returncode, done.stdout.strip()) == (0, "" if name == "claude-code" else "{}")
