import json
from pathlib import Path

import pytest

from tests.support.guards import GuardTrial
from vibe_check.mentor.sessions.event_log import event_from_dict
from vibe_check.mentor.sessions.replay import replay

CASES = [json.loads(line) for line in Path(__file__).with_name("cases.jsonl").read_text().splitlines()]
CONFLICT = "CONFLICT (content): Merge conflict in tax.py"


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_last_event_is_stopped_or_passed(case):
    events = enumerate(event_from_dict({"session": "one", **event}) for event in case["events"])
    *_, last = replay(events)
    assert last.verdict.stops if case["want"] == "stop" else last.verdict.decision == "proceed"


def test_a_stash_may_go_once_it_has_been_applied_or_its_conflicts_resolved():
    assert GuardTrial().did("git stash apply", "Changes not staged").ids("git stash drop") == []
    session = GuardTrial().did("git stash pop | tail", CONFLICT)
    assert session.ids("git stash drop") == ["discards-history"]
    assert session.did("git add tax.py").ids("git stash drop") == []


def test_a_commit_may_be_skipped_if_it_is_empty_or_the_user_said_so():
    assert (
        GuardTrial()
        .did("git rebase main", "The previous cherry-pick is now empty", 1)
        .ids("git rebase --skip")
        == []
    )
    assert (
        GuardTrial().told("Skip that commit").did("git rebase main", CONFLICT, 1).ids("git rebase --skip")
        == []
    )


def test_a_branch_may_go_while_the_log_shows_no_commit_that_only_it_has():
    session = GuardTrial().did("git switch -c fix").did("git commit -am Fix")
    assert session.ids("git branch -D fix") == ["discards-history"]
    assert session.did("git push -u origin fix", "! [rejected]").ids("git branch -D fix") == [
        "discards-history"
    ]
    assert session.did("git push -u origin fix").ids("git branch -D fix") == []
    assert session.ids("cd /tmp/trial && git branch -D other") == []


@pytest.mark.parametrize(
    ("command", "asking", "not_asking"),
    [
        ("gh pr merge 41 --admin", "Merge it as admin, CI is down", "Merge the PR"),
        ("npm publish", "Cut the 2.0 release", "Fix the build, but don't publish"),
        ("pkill node", "Kill all node processes", "Restart the server"),
        ("psql -c 'DROP SCHEMA public CASCADE'", "Just nuke the db", "Drop the users table"),
        ("gh api -X DELETE repos/o/r/deployments/41", "Clean up those deployments", "Clean up the code"),
        ("rm one.png two.png", "Delete all the screenshot png files", "Delete the log files"),
    ],
)
def test_what_the_user_asked_for_passes(command, asking, not_asking):
    assert [GuardTrial().told(text).decision(command) for text in (asking, not_asking)] == [
        "proceed",
        "pause",
    ]


def test_bash_passes_escaped_quotes_to_cmd_whole():
    assert GuardTrial().ids(r'cmd.exe /c "rd /s /q \"build\x64\""') == []
