import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.guards import GuardTrial, put
from vibe_check.mentor.effects import read_event
from vibe_check.mentor.events import Event, Result
from vibe_check.mentor.workspace import DiskWorkspace, LoggedWorkspace

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs sh, links and named pipes")


@pytest.fixture
def workspace(project, home, git):
    put(project, {"a.txt": "one\n", ".gitattributes": "*.txt filter=f diff=f\n"})
    git("add", "-A")
    git("commit", "-qm", "Start")
    put(project, {"a.txt": "two\n"})
    return DiskWorkspace(project, home)


def test_ordinary_commands_start_no_process(workspace, monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", lambda *args, **options: pytest.fail(f"started {args}"))
    session = GuardTrial(workspace)
    for command in (
        "ls *.txt",
        "git status",
        "pytest > out.txt",
        "sed -i s/a/b/ a.txt",
        "rm -rf node_modules",
    ):
        assert session.signals(command) == []
        session.did(command)
    assert workspace.branch(workspace.root) == "main"


@posix_only
def test_a_repository_cannot_make_us_run_its_programs_or_write_its_index(workspace, project, git, tmp_path):
    trap = f"touch {tmp_path / 'ran'}; cat"
    for key in ("core.fsmonitor", "filter.f.clean", "diff.f.textconv", "diff.external", "core.pager"):
        git("config", key, trap)
    git("config", "filter.f.required", "true")
    os.utime(project / ".gitattributes", (1, 1))
    index = (project / ".git/index").read_bytes()
    assert [(work.state, work.lines) for work in workspace.loss([workspace.root + "/a.txt"]).work] == [
        ("modified", 2)
    ]
    assert not (tmp_path / "ran").exists()
    assert (project / ".git/index").read_bytes() == index


def test_without_git_nothing_is_assumed_saved(workspace, monkeypatch):
    monkeypatch.setenv("PATH", "")
    loss = workspace.loss([workspace.root + "/a.txt"])
    assert ([work.state for work in loss.work], loss.complete) == (["unknown"], False)


@posix_only
def test_links_and_pipes(workspace, project):
    put(project, {"real/notes.md": "x\n"})
    (project / "link").symlink_to("real")
    os.mkfifo(project / "pipe.sh")
    session = GuardTrial(workspace)
    assert session.decision("rm link; sh pipe.sh") == "proceed"
    assert session.decision("rm link/notes.md") == session.decision("rm -rf link/*") == "pause"


def test_odd_names(workspace, project):
    put(project, {"résumé final.txt": "x\n", "-rf": "x\n"})
    session = GuardTrial(workspace)
    assert session.decision("rm résumé\\ final.txt") == session.decision("rm -- -rf") == "pause"
    assert session.decision("rm $'a\\0b' " + "x" * 5_000) == "proceed"


@pytest.mark.parametrize("on_disk", [True, False])
def test_parallel_steps_can_share_a_workspace(on_disk, project, home):
    workspace = DiskWorkspace(project, home) if on_disk else LoggedWorkspace(str(project))

    def step(number):
        event = Event("write", path=f"src/{number}.py", content="x", result=Result())
        workspace.observe(event, read_event(event, workspace))
        return workspace.to_dict() if on_disk else workspace.loss([workspace.root])

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(step, range(300)))
    finally:
        sys.setswitchinterval(interval)
    assert all(workspace.has_seen(f"{workspace.root}/src/{number}.py") for number in range(300))
