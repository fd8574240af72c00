import pytest

from tests.support.guards import GuardTrial, put


@pytest.fixture
def pushed(clean, git, tmp_path):
    """`main` and `merged` are on the remote. `topic` holds a commit of its own."""
    git("init", "-q", "--bare", str(tmp_path / "remote.git"))
    git("remote", "add", "origin", str(tmp_path / "remote.git"))
    git("commit", "--allow-empty", "-qm", "Shared")
    git("branch", "merged")
    git("push", "-q", "origin", "main", "merged")
    git("switch", "-qc", "topic")
    git("commit", "--allow-empty", "-qm", "Only here")
    git("switch", "-q", "main")
    return clean


def test_a_branch_may_go_if_its_commits_are_elsewhere(pushed):
    assert '"Only here"' in pushed.signals("git branch -D topic")[0].advice
    assert pushed.ids("git branch -D merged") == []
    assert pushed.ids("git merge topic && git branch -D topic") == []
    assert pushed.ids("git push origin --delete merged") == []
    assert pushed.ids("git push origin :main") == ["rewrites-remote"]


def test_resetting_to_the_remote_after_a_conflict(pushed, git, project):
    command = "git reset --hard origin/main"
    assert pushed.ids(command) == []
    put(project, {"src/app.py": "changed\n"})
    assert "src/app.py" in pushed.signals(command)[0].advice
    git("commit", "-qam", "Not pushed")
    assert '"Not pushed"' in pushed.signals(command)[0].advice
    assert pushed.ids(f"git branch backup && {command}") == []


def test_a_name_that_git_does_not_know_loses_nothing(clean):
    assert clean.ids("git reset --hard origin/main; git branch -D absent") == []


def test_stashes(dirty, git):
    assert dirty.ids("git stash clear") == []
    assert "src/app.py" in dirty.signals("git stash && git stash drop")[0].advice
    git("stash", "-m", "half done")
    assert "half done" in dirty.signals("git stash drop")[0].advice
    assert dirty.ids("git stash apply && git stash drop") == []


def test_a_lease_passes_unless_it_drops_shared_commits(pushed, git):
    assert pushed.ids("git push --force-with-lease") == []
    git("reset", "-q", "--hard", "HEAD~1")
    assert '"Shared"' in pushed.signals("git push --force-with-lease")[0].advice
    assert pushed.ids("git push --force-with-lease origin topic") == []


def test_a_clone_may_go_unless_it_has_unpushed_commits(pushed, git, project):
    git("clone", "-q", "-b", "main", str(project), "copy")
    assert pushed.ids("rm -rf copy") == []
    git("-C", "copy", "commit", "--allow-empty", "-qm", "New")
    assert "copy/.git" in pushed.signals("rm -rf copy")[0].advice


@pytest.mark.parametrize(
    ("command", "ids"),
    [
        ("git push -f", ["rewrites-remote"]),
        ("git push origin +HEAD:main", ["rewrites-remote"]),
        ("git push --mirror", ["rewrites-remote"]),
        ("git push -f --dry-run", []),
        ("git push -u origin topic --follow-tags", []),
        ("git reflog expire --expire=now --all", ["discards-history"]),
        ("git filter-repo --path x --invert-paths", ["discards-history"]),
        ("git gc --aggressive", []),
        ("git branch -d topic", []),
    ],
)
def test_by_the_command_alone(command, ids):
    assert GuardTrial().ids(command) == ids
