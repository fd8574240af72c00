import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings

from vibe_check import Mentor
from vibe_check.settings import load_settings

hypothesis_settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("quick")

KEPT_VARIABLES = ("PATH", "SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP", "TMP", "TMPDIR", "LANG", "CI")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A throwaway HOME and VIBE_CHECK_HOME, and none of the developer's keys."""
    for name in list(os.environ):
        if name not in KEPT_VARIABLES and not name.startswith("PYTEST"):
            monkeypatch.delenv(name)
    home = tmp_path / "home"
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    monkeypatch.setenv("VIBE_CHECK_HOME", str(home / ".vibe-check"))
    monkeypatch.setenv("VIBE_CHECK_RESIDENT", "false")
    return home


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """An empty working directory."""
    project = tmp_path / "project"
    project.mkdir()
    monkeypatch.chdir(project)
    return project.resolve()


@pytest.fixture
def git(project):
    """Makes the project a repository on `main`, and runs git in it."""

    def run(*args):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        done = subprocess.run(
            ["git", *identity, *args], cwd=project, check=True, capture_output=True, text=True
        )
        return done.stdout

    run("init", "-q", "-b", "main")
    return run


@pytest.fixture
def settings(home, project):
    return load_settings()


@pytest.fixture
def mentor(settings):
    with Mentor(settings) as opened:
        yield opened


@pytest.fixture(scope="session")
def executable():
    """The installed program, as users start it."""
    return str(Path(sys.executable).with_name("vibe-check.exe" if os.name == "nt" else "vibe-check"))


@pytest.fixture
def cli(executable):
    def run(*args, stdin=None, env=None, cwd=None):
        return subprocess.run(
            [executable, *map(str, args)],
            input=stdin or "",
            env={**os.environ, **(env or {})},
            cwd=cwd,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )

    return run
