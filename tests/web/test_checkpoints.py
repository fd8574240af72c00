import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.agent import Agent as Worker
from tests.support.dashboard import Agent, text_of
from vibe_check.scope import Scope
from vibe_check.store.checkpoints import Checkpoints
from vibe_check.store.events import EventLog

KEY = "ghp_" + "a1B2" * 9


@pytest.fixture
def preview(user, git, project, agent):
    """Of a checkpoint that holds notes.txt, taken while app.py was clean."""
    (project / "app.py").write_text("committed\n", encoding="utf-8")
    git("add", ".")
    git("commit", "-qm", "Start")
    (project / "notes.txt").write_text(f"my <b>work</b>\n{KEY}\n", encoding="utf-8")
    agent.send("prompt", text="Tidy up")
    return lambda: user.follow(user.open("/checkpoints"), "Before “Tidy up”")


def test_a_preview_shows_the_masked_difference_and_changes_nothing(preview, project):
    (project / "notes.txt").write_text("overwritten\n", encoding="utf-8")
    text = text_of(preview())
    assert "-overwritten+my <b>work</b>" in text
    assert KEY not in text
    assert (project / "notes.txt").read_text(encoding="utf-8") == "overwritten\n"


def test_a_restore_can_itself_be_undone(user, preview, project):
    notes = project / "notes.txt"
    notes.write_bytes(b"\xff\0")
    assert "No text to compare" in preview().text
    done = user.press(preview(), "Restore 1 file")
    assert KEY in notes.read_text(encoding="utf-8")
    assert "Nothing to restore" in preview().text
    undo_id = re.search(r"restore checkpoint (\w+)", text_of(done))[1]
    user.press(user.open("/checkpoint", id=undo_id), "Restore 1 file")
    assert notes.read_bytes() == b"\xff\0"


def test_a_file_that_was_clean_is_restored_alone(user, preview, project):
    (project / "app.py").write_text("broken\n", encoding="utf-8")
    (project / "notes.txt").unlink()
    user.press(user.follow(preview(), "Preview"), "Restore 1 file")
    assert (project / "app.py").read_text(encoding="utf-8") == "committed\n"
    assert not (project / "notes.txt").exists()


def test_what_could_not_be_restored_is_named(user, preview, project):
    (project / "notes.txt").unlink()
    (project / "notes.txt").mkdir()
    assert re.search(r"Cannot be restored notes.txt \w+", text_of(preview()))


def test_an_unknown_checkpoint_or_project_is_not_found(user, tmp_path):
    assert user.open("/checkpoint", id="../x").status_code == 404
    assert user.open("/checkpoints", project=str(tmp_path)).status_code == 404


def test_a_restore_that_is_sent_twice_at_once_is_made_once(user, preview, project, settings):
    (project / "notes.txt").write_text("overwritten\n", encoding="utf-8")
    page = preview()
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: user.press(page, "Restore 1 file"), range(2)))
    (undo,) = [found for found in Checkpoints(settings).in_project(str(project)) if found.reason == "undo"]
    assert f"restore checkpoint {undo.id}" in text_of(user.press(page, "Restore 1 file"))


def test_a_restore_does_no_more_than_its_preview_showed(user, preview, project):
    notes = project / "notes.txt"
    notes.write_text("overwritten\n", encoding="utf-8")
    page = preview()
    notes.write_text("newer work\n", encoding="utf-8")
    text = text_of(user.press(page, "Restore 1 file"))
    assert ("files have changed since that preview" in text, "-newer work" in text) == (True, True)
    assert notes.read_text(encoding="utf-8") == "newer work\n"


def test_all_the_files_that_were_clean_can_be_included(user, preview, project):
    (project / "app.py").write_text("broken\n", encoding="utf-8")
    (project / "notes.txt").unlink()
    user.press(user.follow(preview(), "Include them all"), "Restore 2 files")
    assert (project / "app.py").read_text(encoding="utf-8") == "committed\n"
    assert (project / "notes.txt").exists()


def test_a_changed_secret_shows_as_a_changed_line(preview, project):
    (project / "notes.txt").write_text(f"my <b>work</b>\n{KEY[:-4]}Zz99\n", encoding="utf-8")
    page = preview().text
    assert (page.count('class="removed"'), page.count('class="added"')) == (1, 1)
    assert "Zz99" not in page


def test_commits_that_come_back_are_named(user, mentor, project, git):
    git("commit", "--allow-empty", "-qm", "Start")
    git("checkout", "-qb", "spike")
    git("commit", "--allow-empty", "-qm", "Try the new parser")
    git("checkout", "-q", "-")
    worker = Worker(project, mentor.review)
    assert mentor.review(worker.event("shell", command="git branch -D spike")).stops
    worker.runs("git branch -D spike")
    page = user.follow(user.open("/checkpoints"), "git branch -D spike")
    assert "commits of spike (Try the new parser), as the branch" in text_of(page)
    assert "Recovered commits of spike" in user.press(page, "Restore").text


def test_worktrees_are_one_project(user, mentor, project, git, tmp_path):
    git("commit", "--allow-empty", "-qm", "Start")
    git("worktree", "add", "-q", str(tree := tmp_path / "feature"))
    Agent(mentor, tree).send("prompt", text="Work in the tree")
    # As a release that knew no worktrees stored it.
    EventLog(mentor.database).append(Scope(str(tree), "old"), {"type": "prompt", "text": "Old work"}, None)
    assert f"in {tree}nothing was unsaved" in text_of(user.open("/checkpoints"))
    sessions = user.open("/sessions", project=str(project)).text
    assert ("Work in the tree" in sessions, "Old work" in sessions) == (True, True)
    assert sessions.count("<small>") == 1, "the picker has one project"
