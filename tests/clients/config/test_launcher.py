import subprocess
import sys

import pytest

from tests.support.installs import put
from vibe_check.clients.catalogue import CLIENTS, client_named
from vibe_check.clients.config.hook_lines import hook_line, is_our_hook
from vibe_check.clients.config.launcher import Launcher

HOOKED = ["claude-code", "codex", "gemini", "cursor", "vscode", "windsurf"]


def run_hook(client, settings, launcher):
    line = client_named(client, settings).hook_line(launcher)
    assert is_our_hook(line)
    return subprocess.run(["sh", "-c", line], input="payload", capture_output=True, text=True)


@pytest.mark.parametrize("client", HOOKED)
def test_a_missing_executable_locks_nobody_out(client, settings, project):
    done = run_hook(client, settings, Launcher(str(project / "gone/vibe-check")))
    assert (done.returncode, done.stdout.strip()) == (0, "{}" if client == "cursor" else "")


@pytest.mark.parametrize(("client", "exit_code"), [("claude-code", 0), ("windsurf", 2)])
def test_awkward_paths_survive_and_only_windsurf_sees_the_exit_code(client, exit_code, settings, project):
    script = put(
        project / "Owner's $tools; é/vibe-check", '#!/bin/sh\necho "$* $VIBE_CHECK_HOME $(cat)"; exit 2'
    )
    script.chmod(0o755)
    done = run_hook(client, settings, Launcher(str(script), home="/my 'state'"))
    assert (done.returncode, done.stdout) == (exit_code, f"hook {client} /my 'state' payload\n")


@pytest.mark.parametrize("windows", [False, True])
@pytest.mark.parametrize("client", HOOKED)
@pytest.mark.parametrize(
    "launcher",
    [
        Launcher(r"C:\Users\Owner's PC\vibe-check.exe", home=r"D:\my state"),
        Launcher(
            "/usr/bin/python3",
            ("-P", "-m", "vibe_check"),
            "/a b",
            ("/usr/bin/python3", "-I", "-S", "/x y/start.py"),
        ),
    ],
)
def test_every_form_that_is_written_is_recognised(launcher, client, windows):
    assert is_our_hook(hook_line(launcher, client, CLIENTS[client].hook_style, windows=windows))


def test_the_quick_start_gives_way_to_the_program_once_python_has_moved(settings, project):
    script = put(project / "vibe-check", '#!/bin/sh\necho "$* $(cat)"')
    script.chmod(0o755)
    launcher = Launcher(str(script), quick_hook=(sys.executable, "-I", "-S", "/gone/start.py"))
    assert run_hook("codex", settings, launcher).stdout == "hook codex payload\n"


@pytest.mark.parametrize(
    "line",
    [
        "lint && vibe-check hook codex",
        "vibe-check hook codex | tee log",
        "/bin/my-vibe-check hook codex",
        None,
    ],
)
def test_the_users_own_lines_are_not_ours(line):
    assert not is_our_hook(line)


@pytest.mark.parametrize(
    ("program", "is_temporary"),
    [
        ("/home/you/.cache/uv/archive-v0/x1/bin/vibe-check", True),
        ("/home/you/.cache/pipx/x1/bin/vibe-check", True),
        ("/home/you/.local/share/uv/tools/vibe-check/bin/vibe-check", False),
        ("/home/you/.local/share/pipx/venvs/vibe-check/bin/vibe-check", False),
    ],
)
def test_a_cache_is_temporary(program, is_temporary):
    assert Launcher(program).is_temporary == is_temporary
