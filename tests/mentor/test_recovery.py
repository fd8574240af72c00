"""Each command here really runs, in the test's own folder, and is then undone."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from hashlib import sha256
from pathlib import Path

import pytest

from tests.support.acting import Agent, shell, snapshot
from tests.support.installs import put
from vibe_check.mentor.workspace import survey
from vibe_check.scope import Scope
from vibe_check.store.checkpoints import Checkpoints, model

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the commands are a POSIX shell's")
LARGE = b"x" * (2 * model.MB)


@pytest.fixture
def run(git, project):
    put(project / ".gitignore", "*.db\n*.db-*\n*.sqlite3\ndata/\nruns/\nbackups/\nnode_modules/\n")
    put(project / "app.py", "committed\n")
    git("add", ".")
    git("commit", "-qm", "Start")
    return lambda command, check=True: shell(command, project, check).stdout


@pytest.fixture
def agent(run, project):
    return Agent(project)


@pytest.fixture
def undone(agent, project):
    """Whether the command is held at first, changes the files, and is then taken back exactly."""

    def check(command, *, held=True):
        before = snapshot(project, [project / ".git"])
        verdict = agent.insists(command) if held else agent.runs(command)
        assert verdict.decision == ("reflect" if held else "proceed"), verdict.advice
        assert snapshot(project, [project / ".git"]) != before
        assert agent.undo().blocked == {}
        assert snapshot(project, [project / ".git"]) == before

    return check


@pytest.fixture
def losses(settings, project):
    return lambda: [found.lost for found in Checkpoints(settings).losses(Scope(str(project), "one"))]


def fill(path, rows, *, left_in_journal=0):
    """A program that dies leaves its latest rows in the journal."""
    script = f"""
import os, sqlite3
db = sqlite3.connect({str(path)!r}, isolation_level=None)
db.execute("PRAGMA synchronous = OFF")
db.execute("PRAGMA journal_mode = {"WAL" if left_in_journal else "DELETE"}")
db.execute("CREATE TABLE orders (id INTEGER PRIMARY KEY, note BLOB)")
for count in ({rows - left_in_journal}, {left_in_journal}):
    db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    db.execute("BEGIN")
    db.executemany("INSERT INTO orders (note) VALUES (randomblob(5000))", [()] * count)
    db.execute("COMMIT")
os._exit(0)
"""  # noqa: S608
    subprocess.run([sys.executable, "-c", script], check=True)


def rows_in(path):
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        return database.execute("SELECT count(note) FROM orders").fetchone()[0]


@pytest.mark.parametrize("command", ["rm app.db", "rm app.db*", "rm app.db-wal"])
def test_a_database_comes_back_with_the_rows_in_its_journal_and_no_later_journal(command, agent, project):
    fill(project / "app.db", 500, left_in_journal=400)
    assert not agent.insists(command).stops
    for path in project.glob("app.db*"):
        path.unlink()
    fill(project / "app.db", 3, left_in_journal=2)
    agent.undo()
    assert rows_in(project / "app.db") == 500
    agent.undo()
    assert rows_in(project / "app.db") == 3


@pytest.mark.parametrize(
    "command",
    [
        "python manage.py migrate",
        "npx prisma migrate dev",
        "sqlite3 db.sqlite3 'DELETE FROM orders WHERE id NOT IN (1, 2)'",
        """python -c 'import sqlite3; sqlite3.connect("db.sqlite3").execute("DELETE FROM t WHERE id>2")'""",
        """node -e 'require("better-sqlite3")("db.sqlite3").exec("UPDATE t SET note=1 WHERE id>2")'""",
    ],
)
def test_a_database_is_copied_before_it_is_changed(command, agent, project):
    fill(project / "db.sqlite3", 380)
    assert agent.tries(command).decision == "proceed"
    with closing(sqlite3.connect(project / "db.sqlite3")) as database, database:
        database.execute("DELETE FROM orders WHERE id > 2")
    agent.reports(command)
    agent.undo()
    assert rows_in(project / "db.sqlite3") == 380


def test_a_locked_database_is_not_promised(agent, project, monkeypatch):
    monkeypatch.setattr(model, "ACTION_SECONDS", 0.5)
    fill(project / "app.db", 5)
    with closing(sqlite3.connect(project / "app.db", isolation_level=None)) as writer:
        writer.execute("PRAGMA locking_mode = EXCLUSIVE")
        writer.execute("DELETE FROM orders WHERE id = 1")
        agent.tries("rm app.db")
        assert "locked" in agent.tries("rm app.db").advice


@pytest.mark.parametrize(
    "command", ["sqlite3 db.sqlite3 'SELECT * FROM orders'", "rm -rf node_modules missing", "ls > new.txt"]
)
def test_nothing_is_copied_where_nothing_can_be_lost(command, agent, project, settings):
    fill(project / "db.sqlite3", 1)
    put(project / "node_modules/left-pad/index.js", "installed")
    assert agent.tries(command).decision == "proceed"
    assert Checkpoints(settings).in_project(str(project)) == []


def test_a_name_keeps_no_file_out_of_the_copy(undone, project):
    put(project / "data/notes.md", "notes")
    for name in ("prod.bak", "scan.obj", "run1.out", "reports/q3.pdf", "site/survey.csv", "out/labels.csv"):
        put(project / "data" / name, LARGE + name.encode())
    (project / "data/empty").mkdir()
    (project / "data/empty").chmod(0o555)
    undone("rm -rf data")


def test_git_clean_is_undone_with_nested_repositories_and_empty_folders(undone, run):
    run("git init -q tool && echo a > tool/a && git -C tool add a && git -C tool commit -qm Only")
    run("mkdir -p empty/deeper && echo note > note")
    undone("git clean -ffd")
    assert "Only" in run("git -C tool log")


def test_a_commit_on_a_clones_detached_head_is_work(undone, run):
    run("git clone -q . tool && cd tool && git checkout -q --detach && git commit -q --allow-empty -m Mine")
    undone("rm -rf tool")


def test_a_link_that_is_written_with_a_slash_stands_for_its_folder(agent, project, run):
    put(project / "store/rows.csv", "rows")
    run("ln -s store link")
    assert not agent.tries("rm -rf link").stops
    agent.insists("rm -rf link/")
    agent.undo()
    assert (project / "store/rows.csv").read_text() == "rows"


@pytest.mark.parametrize(
    ("set_up", "command"),
    [
        ("mkdir backups; echo dump > backups/prod.bak", "rm -rf backups"),
        ("git update-index --assume-unchanged app.py; echo edited > app.py", "rm app.py"),
        ("git update-index --skip-worktree app.py; echo edited > app.py", "rm app.py"),
        ("mkdir -p a/b; echo 1 > a/b/one.csv; echo 2 > two.csv", "find . -name '*.csv' -delete"),
        ("mkdir a; echo 1 > a/one; echo 2 > a/.two", "rm a/*"),
        ("echo mine > notes; echo other > template", "cp template notes"),
        ("echo edited > app.py", "git stash -q && git stash drop"),
    ],
)
def test_work_that_is_easily_missed_is_held_and_copied(set_up, command, run, undone):
    run(set_up)
    undone(command)


@pytest.mark.parametrize(
    "command",
    [
        "git reset --hard --recurse-submodules",
        "git submodule foreach git reset --hard",
        "git submodule update --force",
        "git submodule deinit -f --all",
        "rm -rf parts",
    ],
)
def test_edits_inside_a_submodule_are_held_and_copied(command, run, undone, agent):
    run("git clone -q . ../origin && git submodule add -q ../origin parts/lib && git commit -qm Add")
    assert not agent.tries(command).stops
    run("echo edited > parts/lib/app.py")
    assert not agent.tries("git reset --hard").stops
    undone(command)


@pytest.mark.parametrize(
    "command", ["git reset --hard other", "git checkout -f other", "git checkout other -- ."]
)
def test_an_untracked_file_that_another_branch_tracks_is_at_stake(command, run, undone):
    run("git switch -qc other; echo theirs > plan; git add plan; git commit -qm Plan; git switch -q main")
    run("echo mine > plan")
    undone(command)


def test_a_folder_that_could_not_be_looked_through_is_at_stake(agent, project, monkeypatch):
    monkeypatch.setattr(survey, "MAX_VISITS", 20)
    monkeypatch.setattr(model, "MAX_CHECKPOINT_FILES", 20)
    for number in range(30):
        put(project / f"runs/{number}.log", "log")
    assert agent.tries("rm -r runs").stops
    put(project / "runs/results/final.csv", "result")
    assert agent.insists("rm -rf runs").hold.needs_user
    shell("rm -rf runs", project)
    agent.undo()
    assert (project / "runs/results/final.csv").read_text() == "result"


def test_committed_files_need_no_copy_and_still_come_back(undone, run, project, settings, monkeypatch):
    monkeypatch.setattr(model, "MAX_COPIED_UNASKED", 2)
    run("mkdir src; for n in 1 2 3; do echo $n > src/$n; done; ln -s 1 src/to; git add .; git commit -qm A")
    run("echo edited > src/1")
    undone("rm -rf src")
    assert len(Checkpoints(settings).in_project(str(project))[-1].files) == 1


def test_a_worktree_that_was_removed_works_again(agent, run):
    run("git worktree add -q data/linked && echo edited > data/linked/app.py")
    agent.insists("git worktree remove --force data/linked")
    agent.undo()
    assert run("git -C data/linked status --short") == " M app.py\n"


def test_what_the_user_asked_for_or_exempted_is_copied_quietly(undone, agent, run, cli, losses):
    run("echo edited > app.py; echo note > note")
    agent.told("Delete note")
    undone("rm note", held=False)
    cli("allow", "discards-uncommitted-work")
    undone("git reset --hard", held=False)
    assert losses() == [["note"], ["app.py"]]
    agent.told("Thanks")
    assert losses() == []


def test_what_was_taken_for_the_agents_own_is_copied_quietly(undone, agent, project, losses):
    agent.tries("mkdir drafts && npm test")
    put(project / "drafts/spec.md", "saved by somebody else meanwhile")
    agent.reports("mkdir drafts && npm test")
    undone("rm -rf drafts", held=False)
    assert losses() == []


def test_undo_takes_back_only_what_the_action_destroyed(agent, project, run):
    run("echo one > notes.md; echo edited > app.py; mkdir drafts; echo draft > drafts/a")
    agent.insists("git clean -f")
    run("echo later > app.py; echo later > drafts/a")
    assert [change.path for change in agent.undo().changes] == [str(project / "notes.md")]


def test_a_file_that_cannot_be_restored_does_not_stop_the_rest(agent, project, run, monkeypatch):
    run("echo one > a; echo two > b")
    agent.insists("rm a b")
    put(project / "a", LARGE)
    monkeypatch.setattr(model, "MAX_CHECKPOINT_BYTES", model.MB)
    assert list(agent.undo().blocked) == [str(project / "a")]
    assert ((project / "a").read_bytes(), (project / "b").read_text()) == (LARGE, "two\n")


@pytest.mark.parametrize(
    ("set_up", "command", "listing"),
    [
        ("git commit -qam Mine", "git reset --hard HEAD~1", "git log --branches"),
        (
            "git switch -qc side; git commit -qam Mine; git switch -q main",
            "git branch -D side",
            "git log side",
        ),
        ("git stash push -qm Mine", "git stash drop", "git stash list"),
        (
            "git stash push -qm Mine; echo 2 > app.py; git stash -q",
            "git stash clear",
            "git stash list | tail -1",
        ),
        (
            "git commit -qam Mine; git switch -qc new HEAD~1; echo 2 > app.py; git commit -qam Theirs;"
            "git rebase new main",
            "git rebase --skip",
            "git log --branches",
        ),
    ],
)
def test_dropped_commits_come_back_even_after_git_has_erased_them(
    set_up, command, listing, agent, run, losses
):
    run(f"echo mine > app.py; {set_up}", check=False)
    assert agent.insists(command).decision == "reflect"
    assert losses()
    run("rm -f .git/ORIG_HEAD; git reflog expire --expire=now --all; git gc -q --prune=now")
    assert "Mine" not in run("git log --all")
    head = run("git rev-parse HEAD")
    agent.undo()
    assert ("Mine" in run(listing), run("git rev-parse HEAD")) == (True, head)
    run("git fsck")


def test_routine_checkpoints_never_evict_a_promised_one(agent, project, settings, monkeypatch):
    monkeypatch.setattr(model, "MAX_TOTAL_BYTES", 10_000)
    put(project / "only", b"1" * 4_000)
    agent.insists("rm only")
    [promised] = Checkpoints(settings).in_project(str(project))
    for number in range(6):
        put(project / "changing", os.urandom(4_500))
        agent.told(f"Step {number}")
    assert sum(path.stat().st_size for path in (settings.home / "checkpoints/objects").iterdir()) <= 10_000
    agent.undo(promised)
    assert (project / "only").read_bytes() == b"1" * 4_000
    put(project / "more", b"2" * 7_000)
    assert "full" in agent.insists("rm more").advice


def test_a_branch_that_was_merged_as_one_commit_may_go(agent, run):
    run("git switch -qc side; echo 1 > app.py; git commit -qam One; echo 2 > app.py; git commit -qam Two")
    run("git switch -q main")
    assert agent.tries("git branch -D side").stops
    run("git merge -q --squash side; git commit -qm Squashed; echo 3 > app.py; git commit -qam Later")
    assert agent.tries("git branch -D side").decision == "proceed"


def test_what_was_deleted_comes_back_even_if_no_new_checkpoint_can_be_saved(agent, project, run, settings):
    run("echo one > a; echo two > b")
    agent.insists("rm a b")
    run("echo newer > a")
    (settings.home / "checkpoints/pending").rmdir()
    put(settings.home / "checkpoints/pending", "in the way")
    assert list(agent.undo().blocked) == [str(project / "a")]
    assert run("cat a b") == "newer\ntwo\n"


def test_a_checkpoint_in_the_first_releases_format_is_restored(agent, project, settings):
    files = {str(project / name): name.encode() for name in ("app.db", "app.db-wal")}
    files[str(project / "app.db")] = b"SQLite format 3\0"
    entries = {
        path: ["file", sha256(content).hexdigest(), 0o644, len(content)] for path, content in files.items()
    }
    for content in files.values():
        put(settings.home / "checkpoints/objects" / sha256(content).hexdigest(), content)
    manifest = {"id": "0a1b2c3d", "project": str(project), "reason": "pause", "taken_at": time.time()}
    manifest |= {"label": "rm app.db*", "commit": "", "entries": entries}
    manifest |= {"staged": {}, "folders": {}, "left_out": {}, "stamps": {}}
    folder = settings.home / "checkpoints/manifests" / sha256(bytes(project)).hexdigest()[:16]
    put(folder / f"{time.time():020.6f}-pause-0a1b2c3d.json", json.dumps(manifest))
    put(project / "app.db-wal", b"app.db-wal").chmod(0o644)
    agent.undo()
    assert {path: Path(path).read_bytes() for path in files} == files


def test_a_discard_that_git_is_too_slow_for_still_keeps_the_newest_files(agent, run, project, monkeypatch):
    put(project / "app.py", "edited\n")
    agent.told("Run git reset --hard")
    with monkeypatch.context() as slowed:
        slow = put(project.parent / "slow" / "git", "#!/bin/sh\nexec sleep 20\n")
        slow.chmod(0o755)
        slowed.setenv("PATH", f"{slow.parent}{os.pathsep}{os.environ['PATH']}")
        assert not agent.tries("git reset --hard").stops
    run("git reset --hard")
    agent.reports("git reset --hard")
    assert [change.path for change in agent.undo().changes] == [str(project / "app.py")]
    assert (project / "app.py").read_text() == "edited\n"
