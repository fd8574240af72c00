import json

import pytest

from tests.support.acting import Agent
from tests.support.installs import put
from vibe_check.mentor.review import Mentor
from vibe_check.scope import Scope

DROP = "psql -c 'DROP TABLE users'"


@pytest.fixture
def worktree(git, project):
    git("commit", "-q", "--allow-empty", "-m", "Start")
    git("worktree", "add", "-q", "../linked")
    return project.parent / "linked"


@pytest.fixture
def mentor(settings):
    with Mentor(settings) as mentor:
        yield mentor


def test_rules_and_exemptions_hold_in_every_worktree(cli, project, worktree, tmp_path):
    cli("rules", "add", "Never push")
    cli("rules", "add", "Never run pip", cwd=worktree)
    cli("allow", "drops-data", cwd=worktree)
    (tmp_path / "other").mkdir()
    for folder, is_project in ((project, True), (worktree, True), (tmp_path / "other", False)):
        stops = [Agent(folder).tries(command).stops for command in ("git push", "pip install x", DROP)]
        assert stops == [is_project, is_project, not is_project]


def test_what_was_stored_under_a_worktrees_path_still_applies(mentor, cli, project, worktree):
    old = Scope(str(worktree))
    mentor.constitution.add(old, ["Never push"], "user")
    mentor.database.execute("INSERT INTO exemptions VALUES (?, 'drops-data', '')", (str(worktree),))
    mentor.lessons.learn(old, mistake="Ran the migration before the backup finished", solution="Wait")
    for folder in (project, worktree):
        assert [Agent(folder).tries(command).stops for command in ("git push", DROP)] == [True, False]
        [lesson] = mentor.lessons.recall(Scope.at(folder), "run the migration before the backup has finished")
        assert lesson.origin == "project"
    assert "Never push" in cli("rules", "list").stdout
    cli("allow", "--withdraw", "drops-data")
    assert Agent(worktree).tries(DROP).stops


def test_a_worktree_has_its_own_project_file_or_else_the_main_one(cli, project, worktree):
    put(project / ".vibe-check.toml", 'rules = ["Never push"]\nexempt = ["drops-data"]\n')
    cli("allow", "--accept-file")
    agent = Agent(worktree)
    assert [agent.tries(command).stops for command in ("git push", DROP)] == [True, False]
    put(worktree / ".vibe-check.toml", 'exempt = ["drops-data"]\n')
    assert [agent.tries(command).stops for command in ("git push", DROP)] == [False, True]


def test_a_hold_in_a_worktree_is_allowed_from_the_main_tree_and_undone_where_it_was(cli, worktree):
    put(worktree / "notes", "work")
    agent = Agent(worktree)
    agent.tries("rm notes")
    [held] = json.loads(cli("allow", "--json").stdout)["held"]
    cli("allow", held["id"])
    assert agent.runs("rm notes").decision == "proceed"
    agent.undo()
    assert (worktree / "notes").read_text() == "work"


def test_a_folder_cannot_claim_to_be_a_worktree(cli, project, worktree, tmp_path):
    cli("allow", "drops-data")
    put(tmp_path / "claimant/.git", (worktree / ".git").read_text())
    assert Agent(tmp_path / "claimant").tries(DROP).stops
