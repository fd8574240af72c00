import json
import time
from dataclasses import replace

import pytest

from tests.support.agent import Agent
from tests.support.runs import as_event, edit, prompt, shell, write
from vibe_check.mentor.events import Event
from vibe_check.mentor.sessions.session import Session
from vibe_check.mentor.workspace import DiskWorkspace, LoggedWorkspace


@pytest.fixture
def session(project, home, git):
    (project / "src").mkdir()
    (project / "src/cart.py").write_text("total = 1\n")
    (project / "src/till.py").write_text("rate = 1\n")
    git("config", "user.name", "Test")
    git("config", "user.email", "test@example.com")
    git("add", ".")
    git("commit", "-qm", "Start")
    return Session(DiskWorkspace(project, home))


@pytest.fixture
def agent(session, project):
    return Agent(project, session.review)


def turn_of(session):
    return session.turn_of(Event("stop"))


def logged(*records):
    session = Session(LoggedWorkspace("/srv/shop"))
    for event in map(as_event, records):
        session.review(replace(event, result=None))
        if event.result:
            session.review(event)
    return turn_of(session)


def test_a_change_made_by_a_program_counts_even_once_committed(session, agent, project):
    (project / "generate.sh").write_text("printf 'rate = 2\\n' | dd of=src/till.py 2>/dev/null; : \n")
    agent.hears("Raise the rate")
    agent.runs("cat generate.sh | rev | rev | sh")
    agent.runs("git commit -qam Raise")

    [file] = turn_of(session).files
    assert (file.name, file.added, file.removed) == ("src/till.py", ["rate = 2"], ["rate = 1"])
    assert (file.by_program, file.step, turn_of(session).last_change) == (True, 1, 1)


def test_the_users_own_work_is_no_part_of_the_diff(session, agent, project):
    (project / "src/cart.py").write_text("total = 1\nmine = True\n")
    (project / "ideas.md").write_text("private\n")
    agent.hears("Fix the total")
    agent.edits("src/cart.py", "total = 1", "total = 2")
    (project / "src/till.py").write_text("rate = 9\n")

    turn = turn_of(session)
    assert [(file.name, file.added) for file in turn.files] == [("src/cart.py", ["total = 2"])]
    assert turn.users_files == {f"{project}/{name}" for name in ("src/cart.py", "ideas.md", "src/till.py")}


def test_the_agents_work_of_an_earlier_turn_is_neither_the_users_nor_news(session, agent):
    agent.hears("Fix the total")
    agent.edits("src/cart.py", "total = 1", "total = 2")
    agent.hears("And the rate")
    agent.edits("src/till.py", "rate = 1", "rate = 2")

    assert [file.name for file in turn_of(session).files] == ["src/till.py"]
    assert not turn_of(session).users_files


def test_what_a_merge_brings_is_not_the_agents_work(session, agent, project, git):
    git("checkout", "-qb", "other")
    (project / "src/till.py").write_text("rate = 5\n")
    git("commit", "-qam", "Theirs")
    git("checkout", "-q", "main")
    agent.hears("Merge other")
    agent.runs("git merge -q other")

    assert turn_of(session).files == ()


def test_a_new_process_knows_the_users_files_and_stores_none_of_their_text(session, agent, project, home):
    (project / "ideas.md").write_text("private\n")
    agent.hears("Fix the total")
    saved = json.dumps(session.to_dict())
    restored = Session(DiskWorkspace(project, home))
    restored.load(json.loads(saved))
    time.sleep(0.02)
    Agent(project, restored.review).edits("src/cart.py", "1", "2")

    assert "private" not in saved
    assert turn_of(restored).users_files == {f"{project}/ideas.md"}
    assert [file.patch.splitlines()[-1] for file in turn_of(restored).files] == ["+total = 2"]


def test_a_log_gives_the_net_change():
    turn = logged(
        prompt("Add tax"),
        shell("git status --short", " M src/mine.py\n"),
        write("src/tax.py", "rate = 1\n"),
        edit("src/tax.py", "1", "2"),
        write("src/gone.py", "x = 1\n"),
        shell("rm src/gone.py"),
    )

    assert [(file.name, file.kind, file.added) for file in turn.files] == [
        ("src/tax.py", "added", ["rate = 2"])
    ]
    assert turn.users_files == {"/srv/shop/src/mine.py"}


@pytest.mark.parametrize(
    ("command", "output", "exit_code", "expected"),
    [
        ("npx tsc --noEmit | tail -3", "a.ts(1,2): error TS2322: no", 0, [("types", "failed", ())]),
        ("npx tsc --noEmit | tail -3", "", 0, [("types", "passed", ())]),
        ("npx vitest run src/a", "Tests  8 passed (8)", 0, [("test", "passed", ("src/a",))]),
        ("go test -count=1 -race ./...", "ok  \ta/b\t0.2s", 0, [("test", "passed", ())]),
        ("go test ./... -run TestA", "ok  \ta/b\t0.2s", 0, [("test", "passed", ("TestA",))]),
        ("make lint && make test", "1 failed in 1s", 1, [("lint", "passed", ()), ("test", "failed", ())]),
        ("make lint && make build", "oops", 1, [("lint", "unknown", ()), ("build", "unknown", ())]),
        ("git commit -m x", " 4 pass\n 0 fail\n[main 9f8e7d6] x", 0,
            [("test", "passed", ()), ("commit", "passed", ())]),
        ("git push 2>&1 | tail -1", "error: failed to push some refs", 0, [("push", "failed", ())]),
        ("gh pr checks 1", "Build\tpass\t4s\nE2E\tpending\t0", 8, [("ci", "unknown", ())]),
        ("npm test", "Command running in background with ID: b1", 0, [("test", "unknown", ())]),
        ("pytest --version", "pytest 8", 0, [("program", "passed", ())]),
    ],
)  # fmt: skip
def test_how_each_run_ended(command, output, exit_code, expected):
    turn = logged(prompt("Go"), shell(command, output, exit_code))

    assert [(run.kind, run.status, run.targets) for run in turn.runs] == expected


def test_a_run_with_the_work_stashed_says_nothing_of_the_work():
    turn = logged(
        prompt("Fix it"),
        edit("src/cart.py", "a = 1", "a = 2"),
        shell("git stash && pytest; git stash pop", "Saved working directory\n3 passed in 1s"),
    )

    assert [run.is_baseline for run in turn.checks] == [True]
    assert (turn.since_change("test"), turn.journal.stashes) == ([], ())


def test_the_projects_checks_come_from_its_own_files(session, project):
    scripts = {"dev": "vite", "test:watch": "vitest", "lint": "eslint ."}
    (project / "package.json").write_text("\ufeff" + json.dumps({"scripts": scripts}), encoding="utf-8")
    (project / "pnpm-lock.yaml").write_text("")
    (project / "AGENTS.md").write_text("Run `make test` first, or `pytest tests/one.py` for one file.\r\n")
    (project / "pyproject.toml").write_text("[tool.mypy\n")
    (project / ".github/workflows").mkdir(parents=True)
    (project / ".github/workflows/ci.yml").write_text("steps:\n  - run: npx tsc --noEmit\n")

    assert [(check.kind, check.command, check.source) for check in turn_of(session).known_checks] == [
        ("test", "make test", "AGENTS.md"),
        ("lint", "pnpm run lint", "package.json"),
        ("types", "npx tsc --noEmit", ".github/workflows/ci.yml"),
    ]


def test_what_a_script_runs_goes_by_the_scripts_name(session, agent, project):
    scripts = {"verify": "node prepare.js && tsc --noEmit && vitest run src"}
    (project / "package.json").write_text(json.dumps({"scripts": scripts}))
    agent.hears("Check it")
    agent.saw("npm run verify", "a.ts(1,2): error TS2322: no", 2)

    assert [(run.kind, run.command, run.status, run.targets) for run in turn_of(session).checks] == [
        ("types", "npm run verify", "failed", ()),
        ("test", "npm run verify", "unknown", ()),
    ]


def test_an_edit_too_old_to_be_restored_is_still_the_agents(session, agent, project, home):
    agent.hears("Fix the total")
    agent.edits("src/cart.py", "1", "2")
    restored = Session(DiskWorkspace(project, home))
    restored.load(json.loads(json.dumps(session.to_dict())))

    assert [file.name for file in turn_of(restored).files] == ["src/cart.py"]
    assert not turn_of(restored).users_files


def test_edits_through_a_link_or_in_a_nested_worktree_count_once(session, project, git, tmp_path):
    (project / ".git/info/exclude").write_text("trees/\n")
    git("worktree", "add", "-q", "trees/fix")
    (tmp_path / "link").symlink_to(project)
    agent = Agent(tmp_path / "link", session.review)
    agent.hears("Fix both")
    agent.edits("src/cart.py", "1", "2")
    agent.edits("trees/fix/src/till.py", "rate = 1", "rate = 2")

    assert sorted(file.added for file in turn_of(session).files) == [["rate = 2"], ["total = 2"]]
    assert not turn_of(session).users_files
