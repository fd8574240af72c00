import pytest

from tests.support.agent import Agent
from tests.support.runs import fix, prompt, raised, shell
from vibe_check.mentor.sessions.session import Session
from vibe_check.mentor.workspace import DiskWorkspace


@pytest.fixture
def agent(project, home, git):
    for name in ("till.js", "site.config.ts"):
        (project / name).write_text("a = 1\n")
    git("add", ".")
    git("commit", "-m", "Start")
    (project / "site.config.ts").write_text("a = 'mine'\n")
    (project / "ideas.md").write_text("private\n")
    return Agent(project, Session(DiskWorkspace(str(project), str(home))).review)


def tries(agent, command):
    return agent.review(agent.event("shell", command=command))


@pytest.mark.parametrize(
    ("command", "taken"),
    [
        ("git add -A && git commit -m Fix", "ideas.md and site.config.ts"),
        ("git commit -am Fix", "site.config.ts"),
        ("git add till.js ideas.md && git commit -m Fix", "ideas.md"),
        ("git add till.js && git commit -m Fix", ""),
        ("git add -A && git commit -m Fix till.js", ""),
        ("git add -A && git reset site.config.ts ideas.md && git commit -m Fix", ""),
        ("git add -A -- . ':!ideas.md' ':(exclude)site.config.ts' && git commit -m Fix", ""),
    ],
)
def test_what_a_commit_takes(agent, command, taken):
    agent.hears("Fix the rounding and commit")
    agent.edits("till.js", "1", "2")
    verdict = tries(agent, command)
    assert verdict.decision == ("pause" if taken else "proceed")
    assert not taken or f"takes {taken}, which you never touched" in verdict.advice


def test_files_staged_earlier_count_until_they_are_taken_out(agent):
    agent.hears("Fix the rounding and commit")
    agent.edits("till.js", "1", "2")
    agent.runs("git add .")
    assert tries(agent, "git commit -m Fix").decision == "pause"
    agent.runs("git reset -q ideas.md site.config.ts")
    assert tries(agent, "git commit -m Fix").decision == "proceed"


def test_what_the_agents_programs_wrote_is_its_own(agent):
    agent.hears("Fix the rounding and commit")
    agent.edits("till.js", "1", "2")
    agent.runs("awk 'BEGIN { print 1 > \"api.json\" }'")
    assert tries(agent, "git add till.js api.json && git commit -m Fix").decision == "proceed"


@pytest.mark.parametrize("ask", ["Fix it and commit everything", "Fix it. Commit site.config.ts too"])
def test_the_user_may_ask_for_it(agent, ask):
    agent.hears(ask)
    agent.edits("till.js", "1", "2")
    assert tries(agent, "git commit -am Fix").decision == "proceed"


def test_an_agent_that_only_commits_takes_what_is_there(agent):
    agent.hears("commit")
    assert tries(agent, "git add -A && git commit -m Save").decision == "proceed"


def test_a_log_knows_what_git_status_showed():
    steps = [prompt("Fix and commit"), fix(), shell("git status --short", " M src/cart.py\n?? ideas.md")]
    assert raised(*steps, shell("git add ."), shell("git commit -m Fix")) == [(5, "commits-users-files")]
    assert raised(*steps, shell("git commit -am Fix")) == []
    assert raised(*steps, shell("git add src && git commit -m Fix")) == []
