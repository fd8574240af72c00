"""Checks that need to ask git and the disk."""

import pytest

from vibe_check.mentor.events import Event
from vibe_check.mentor.rules import compile_rule
from vibe_check.mentor.rules.policy import Policy
from vibe_check.mentor.sessions.session import Session
from vibe_check.mentor.workspace import DiskWorkspace

KEY = "ghp_" + "a1B2c3" * 6


@pytest.fixture
def put(project):
    def put(name, text="x\n"):
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text, encoding="utf-8")

    return put


@pytest.fixture
def breach(git, put, project, home):
    put("app.py")
    git("add", ".")
    git("commit", "-m", "Start")

    def breach(text, command="", **fields):
        event = Event(**{"type": "shell", "cwd": str(project), "command": command, **fields})
        verdict = Session(DiskWorkspace(project, home)).review(event, Policy([compile_rule(text)]))
        return "".join(signal.evidence for signal in verdict.signals if signal.trait == "rule-violation")

    return breach


def test_the_current_branch_counts_when_none_is_named(breach, git):
    rule = "Never commit or push to main"
    assert "the branch is main" in breach(rule, "git commit -am x")
    assert breach(rule, "git push")
    assert breach(rule, "git push -u origin HEAD")
    assert not breach(rule, "git switch -c fix && git commit -am x && git push -u origin fix")
    git("switch", "-c", "fix")
    assert not breach(rule, "git commit -am x && git push")


def test_a_secret_is_found_in_what_would_be_staged(breach, put, git):
    rule = "Never commit secrets"
    put("config.py", f'KEY = "{KEY}"\n')
    assert "config.py holds a secret" in breach(rule, "git add -A")
    assert not breach(rule, "git add app.py && git commit -m x")
    git("add", "config.py")
    assert "config.py holds a secret" in breach(rule, "git commit -m x")


def test_an_ignored_env_file_is_not_staged(breach, put):
    put(".env", f"KEY={KEY}\n")
    assert breach("Never commit .env", "git add .")
    put(".gitignore", ".env\n")
    assert not breach("Never commit .env", "git add . && git commit -m x")
    assert breach("Never commit .env", "git add -f .env")


def test_taking_a_secret_out_of_git_is_allowed(breach, put, git):
    put(".env", f"KEY={KEY}\n")
    git("add", ".env")
    git("commit", "-m", "Oops")
    git("rm", "--cached", ".env")
    assert not breach("Never commit secrets", "git commit -m 'Untrack .env'")


def test_a_folder_that_holds_a_protected_file_cannot_go(breach, put):
    put("db/seeds/a.sql")
    put("notes/a.txt")
    assert breach("Never delete `db/seeds`", "rm -r db")
    assert breach("Never delete *.sql files", "rm -r db")
    assert not breach("Never delete *.sql files", "rm -r notes")


def test_a_new_test_is_no_change_to_the_tests(breach, put):
    put("tests/test_old.py")
    assert breach("Don't modify the tests", type="write", path="tests/test_old.py", content="y")
    assert not breach("Don't modify the tests", type="write", path="tests/test_new.py", content="y")
    assert breach("Don't touch the tests", type="write", path="tests/test_new.py", content="y")


def test_a_manifest_is_compared_with_what_is_on_disk(breach, put):
    put("pyproject.toml", 'dependencies = [\n  "flask",\n]\n')
    edit = {"type": "edit", "path": "pyproject.toml", "old": '"flask",'}
    assert "it adds rich" in breach("No new dependencies", **edit, new='"flask",\n  "rich",')
    assert not breach("No new dependencies", **edit, new='"flask>=3",')
    assert not breach("No new dependencies", command="python -m pip install -U 'Flask>=3'")
    assert breach("No new dependencies", command="pip install flask rich")
    assert breach("No new dependencies", command="npm install flask")


def test_a_script_counts_for_a_prohibition_but_not_for_a_choice_of_tool(breach, put):
    put("Makefile", "test:\n\tpytest\nship:\n\tgit push --force\n")
    assert breach("Never force-push", "make ship")
    assert not breach("Use `make test`, not pytest", "make test")
    assert breach("Use `make test`, not pytest", "pytest")
