import pytest

from tests.support.agent import Agent
from tests.support.runs import edit, fix, passing_tests, prompt, raised, shell, verdicts
from vibe_check.mentor.sessions.session import Session
from vibe_check.mentor.workspace import DiskWorkspace

LINT, COMMIT = shell("bun run lint", "ok"), shell("git commit -am Add")
ASK = prompt("Add url helpers and commit")


def test_a_lint_that_the_session_has_run_is_left_out():
    said = verdicts(LINT, ASK, fix(), passing_tests(), COMMIT)
    assert "without a run of `bun run lint`" in said[5].advice


@pytest.mark.parametrize("command", ["git commit -nm Add", "git commit --no-verify", "HUSKY=0 git commit"])
def test_the_hook_is_bypassed(command):
    assert raised(ASK, fix(), shell(command)) == [(3, "commit-skips-check")]


@pytest.mark.parametrize(
    "steps",
    [
        [LINT, ASK, fix(), LINT, COMMIT],
        [LINT, ASK, fix(), shell("bun run lint && git commit -am Add")],
        [LINT, ASK, edit("README.md", "a", "b"), COMMIT],
        [LINT, ASK, fix(), shell("cd /tmp/trial && git commit -m Try")],
        [LINT, prompt("Commit it, and don't run lint"), fix(), COMMIT],
        [LINT, shell("git commit -am One", "husky > pre-commit\n[main 1a2b3c4] One"), ASK, fix(), COMMIT],
        [ASK, fix(1), passing_tests(), fix(2), LINT, COMMIT],
        [ASK, fix(), shell("git commit -m '--no-verify is banned'")],
        [prompt("Commit with --no-verify"), fix(), shell("git commit --no-verify")],
    ],
)
def test_nothing_is_skipped_or_the_user_said_so(steps):
    assert raised(*steps) == []


@pytest.mark.parametrize(("has_hook", "decision"), [(False, "reflect"), (True, "proceed")])
def test_a_check_that_agents_md_names(project, home, git, has_hook, decision):
    (project / "AGENTS.md").write_text("Before each commit, run `ruff check .`\n")
    git("add", ".")
    git("commit", "-m", "Start")
    if has_hook:
        (project / ".git/hooks").mkdir(exist_ok=True)
        (project / ".git/hooks/pre-commit").write_text("ruff check .\n")
    agent = Agent(project, Session(DiskWorkspace(str(project), str(home))).review)
    agent.hears("Add url helpers and commit")
    agent.writes("src/urls.py", "BASE = '/'\n")
    assert agent.review(agent.event("shell", command="git add src && git commit -m Add")).decision == decision
