import re

import pytest

from tests.support.dashboard import text_of

KEY = "ghp_" + "a1B2" * 9


@pytest.fixture
def preview(user, git, project, agent):
    """Of a checkpoint that holds notes.txt, taken while app.py was clean."""
    (project / "app.py").write_text("committed\n", encoding="utf-8")
    git("add", ".")
    git("commit", "-qm", "Start")
    (project / "notes.txt").write_text(f"my <b>work</b>\n{KEY}\n", encoding="utf-8")
    agent.send("prompt", text="Tidy up")
    return lambda: user.follow(user.open("/checkpoints"), "Before a prompt")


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
