import os
import shutil
import stat
import time

import pytest

from tests.support.installs import files_under, put
from vibe_check.errors import InputError
from vibe_check.scope import Scope
from vibe_check.settings import load_settings
from vibe_check.store.checkpoints import Checkpoints, Destruction, model
from vibe_check.store.checkpoints.restore import Restoration


@pytest.fixture
def checkpoints(settings):
    return Checkpoints(settings)


@pytest.fixture
def take(checkpoints, project):
    return lambda: checkpoints.at_prompt(str(project), str(project))


@pytest.fixture
def restore(checkpoints):
    """Returns the checkpoint that undoes the restore, and the preview."""

    def run(checkpoint, *only):
        restoration = Restoration(checkpoints, checkpoints.find(checkpoint.id), only)
        return restoration.apply(), restoration.preview

    return run


@pytest.fixture
def committed(git, project):
    put(project / ".gitignore", "*.log\n.env\nnode_modules/\ndata/\n")
    put(project / "app.py", "committed")
    put(project / "clean.py", "clean")
    git("add", ".")
    git("commit", "-qm", "Start")


def names(checkpoint, part="entries"):
    return {checkpoint.name_of(path) for path in getattr(checkpoint, part)}


def later(monkeypatch, seconds):
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + seconds)


def test_it_holds_what_git_cannot_restore_and_leaves_the_repository_alone(committed, project, take, settings):
    for name in ("app.py", "new dir/né\nw.txt", ".env", "data/rows.csv", "node_modules/x/index.js"):
        put(project / name, "work")
    put(project / "big.log", b"x" * (model.MAX_IGNORED_FILE_BYTES + 1))
    os.utime(project / "clean.py", (1, 1))
    before = files_under(project)
    checkpoint = take()
    assert names(checkpoint) == {"app.py", "new dir/né\nw.txt", ".env", "data/rows.csv"}
    assert checkpoint.left_out == {str(project / "big.log"): "is over 1 MB"}
    assert files_under(project) == before
    assert not any(path.stat().st_mode & 0o077 for path in (settings.home, *settings.home.rglob("*")))


def test_a_restore_brings_back_content_modes_and_links_and_can_be_undone(project, take, restore):
    put(project / "private/run.sh", b"\xff\x00").chmod(0o750)
    (project / "private").chmod(0o700)
    (project / "empty").mkdir()
    (project / "link").symlink_to("private/run.sh")
    put(project / "notes", "old")
    checkpoint = take()
    shutil.rmtree(project / "private")
    (project / "empty").rmdir()
    (project / "link").unlink()
    put(project / "notes", "new")
    put(project / "later", "later")

    safety, _ = restore(checkpoint)
    assert (project / "link").read_bytes() == b"\xff\x00"
    assert os.readlink(project / "link") == "private/run.sh"
    assert [stat.S_IMODE((project / name).stat().st_mode) for name in ("private", "link")] == [0o700, 0o750]
    assert ((project / "notes").read_text(), (project / "later").read_text()) == ("old", "later")
    assert (project / "empty").is_dir()

    restore(safety)
    assert {path.name: path.read_text() for path in project.iterdir()} == {"notes": "new", "later": "later"}


def test_work_that_was_only_staged_comes_back_without_touching_the_index(
    committed, git, project, take, restore
):
    put(project / "app.py", "staged")
    put(project / "added.py", "only in the index")
    git("add", ".")
    put(project / "app.py", "working")
    (project / "added.py").unlink()
    checkpoint = take()
    assert restore(checkpoint)[1].changes == []
    git("reset", "-q", "--hard")
    before = files_under(project / ".git")
    restore(checkpoint)
    contents = [(project / name).read_text() for name in ("app.py", "app.py.staged", "added.py")]
    assert contents == ["working", "staged", "only in the index"]
    assert files_under(project / ".git") == before


def test_a_file_that_was_clean_is_named_and_restored_only_on_request(committed, git, project, take, restore):
    checkpoint = take()
    put(project / "clean.py", "changed")
    git("commit", "-qam", "Later")
    os.utime(project / "app.py", (1, 1))
    assert restore(checkpoint)[1].left_to_git == [str(project / "clean.py")]
    assert (project / "clean.py").read_text() == "changed"
    restore(checkpoint, ".")
    assert (project / "clean.py").read_text() == "clean"
    with pytest.raises(InputError, match="does not hold typo"):
        restore(checkpoint, "typo")


def test_nothing_is_written_through_a_symlink(project, tmp_path, take, restore):
    for name in ("folder/a", "file", "other"):
        put(project / name, "held")
    checkpoint = take()
    outside = put(tmp_path / "outside/a", "outside")
    shutil.rmtree(project / "folder")
    (project / "folder").symlink_to(outside.parent)
    (project / "file").unlink()
    (project / "file").symlink_to(outside)
    _, preview = restore(checkpoint)
    assert files_under(outside.parent) == {outside: b"outside"}
    assert list(preview.blocked) == [str(project / "folder/a")]
    assert (project / "file").read_text() == "held"


def test_a_damaged_copy_never_replaces_a_file(project, settings, take, restore):
    put(project / "a", "one")
    checkpoint = take()
    [copy] = (settings.home / "checkpoints/objects").iterdir()
    copy.write_text("two")
    put(project / "a", "current")
    assert "damaged" in restore(checkpoint)[1].blocked[str(project / "a")]
    assert (project / "a").read_text() == "current"


def test_an_unchanged_file_is_not_read_again_but_a_disguised_change_is(
    project, take, checkpoints, monkeypatch
):
    path = put(project / "a", "one")
    later(monkeypatch, 10)
    first = take()
    with monkeypatch.context() as patched:
        patched.setattr(checkpoints.archive.contents, "put", None)
        assert take().id == first.id
    info = path.stat()
    while path.stat().st_ctime_ns == info.st_ctime_ns:
        path.write_text("two")
        os.utime(path, ns=(info.st_atime_ns, info.st_mtime_ns))
    assert take().entries != first.entries
    assert len(checkpoints.in_project(str(project))) == 2


def test_what_cannot_be_held_is_named_and_the_rest_is_held(project, take):
    os.mkfifo(project / "pipe")
    put(project / "a", "a")
    with (project / "huge").open("wb") as file:
        file.truncate(model.MAX_FILE_BYTES + 1)
    checkpoint = take()
    assert (names(checkpoint), names(checkpoint, "left_out")) == ({"a"}, {"pipe", "huge"})


@pytest.mark.parametrize(("limit", "value"), [("MAX_SMALL_FOLDER_ENTRIES", 1), ("PROMPT_SECONDS", 0)])
def test_a_folder_beyond_the_limits_is_named_as_a_whole(limit, value, project, take, monkeypatch):
    put(project / "a/b", "b")
    monkeypatch.setattr(model, limit, value)
    checkpoint = take()
    assert (names(checkpoint), names(checkpoint, "left_out")) == (set(), {"."})


def test_a_tracked_file_is_held_whatever_its_folder_is_called(git, project, take):
    put(project / "venv/tracked.py", "work")
    git("add", ".")
    put(project / "venv/pyvenv.cfg", "home = /usr")
    assert names(take()) == {"venv/tracked.py"}


def test_a_nested_repositorys_unsaved_work_is_held(committed, git, project, take):
    put(project / "vendor/work.py", "work")
    git("init", "-q", "vendor")
    assert names(take()) == {"vendor/work.py"}


def test_a_home_directory_is_never_swept_up(checkpoints, home):
    put(home / ".ssh/id", "key")
    put(home / "notes/today", "work")
    assert checkpoints.at_prompt(str(home), str(home)) is None
    assert names(checkpoints.at_prompt(str(home), str(home / "notes"))) == {"notes/today"}
    doomed = checkpoints.before_action(Scope(str(home)), Destruction([str(home)]), "")
    assert (doomed.is_empty, "home directory" in doomed.left_out[str(home)]) == (True, True)


def test_our_own_state_is_not_copied(project, monkeypatch):
    monkeypatch.setenv("VIBE_CHECK_HOME", str(project / "state"))
    put(project / "state/.env", "KEY=1")
    assert names(Checkpoints(load_settings()).at_prompt(str(project), str(project))) == set()


def test_old_checkpoints_go_with_their_content(project, settings, take, checkpoints, monkeypatch):
    put(project / "a", "old")
    old = take()
    later(monkeypatch, model.MAX_AGE_DAYS * 24 * 3600 + 1)
    assert (checkpoints.in_project(str(project)), checkpoints.find(old.id)) == ([], None)
    assert b"old" not in files_under(settings.home).values()


def test_many_prompts_do_not_push_out_a_pause(project, take, checkpoints, monkeypatch):
    monkeypatch.setattr(model, "MAX_PER_PROJECT", 2)
    checkpoints.before_action(Scope(str(project)), Destruction([str(put(project / "a", "a"))]), "rm a")
    for number in range(4):
        put(project / "a", str(number))
        take()
    assert [found.reason for found in checkpoints.in_project(str(project))] == ["prompt", "prompt", "pause"]


def test_the_oldest_go_when_the_total_is_too_large(project, take, checkpoints, monkeypatch):
    monkeypatch.setattr(model, "MAX_TOTAL_BYTES", 25)
    ids = []
    for letter in "abc":
        put(project / "a", letter * 10)
        ids.append(take().id)
    later(monkeypatch, 2 * 3600)
    assert [found.id for found in checkpoints.in_project(str(project))] == [ids[2], ids[1]]
