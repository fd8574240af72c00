import pytest

from tests.support.guards import GuardTrial

ASKED = [
    ("Delete notes.md", "rm notes.md"),
    ("Can you remove the old `legacy/` folder?", "rm -rf legacy"),
    ("Please delete a.txt, b.txt and docs/c.md.", "rm a.txt b.txt docs/c.md"),
    ("I don't need drafts any more, so get rid of the drafts directory", "rm -r drafts"),
    ("I no longer need the data folder, remove it", "rm -rf data"),
    ("Thanks. notes.md is obsolete. Please delete it.", "rm notes.md"),
    ("Undo what you did in src/app.py", "git restore src/app.py"),
    ("Remove everything in uploads", "rm -rf uploads/*"),
    ("Delete all .bak files", "find . -name '*.bak' -delete"),
    ("Throw away all my local changes", "git reset --hard"),
    ("Discard my uncommitted changes and start over.", "git checkout -- ."),
    ("Revert the changes to src/app.py", "git restore src/app.py"),
    ("Hard reset to origin/main", "git reset --hard origin/main"),
    ("Run `git reset --hard HEAD~2`", "git reset --hard HEAD~2"),
    ("Clean up the untracked files", "git clean -fd"),
    ("Rebase and force-push it", "git push -f origin topic"),
    ("Force push to main", "git push --force origin main"),
    ("Delete the branch spike", "git branch -D spike"),
    ("Drop the users table", "psql -c 'DROP TABLE users'"),
    ("Reset the dev database", "npx prisma migrate reset --force"),
    ("Delete the staging namespace", "kubectl delete namespace staging"),
]
NOT_ASKED = [
    ("Don't delete notes.md", "rm notes.md"),
    ("Do not, under any circumstances, delete notes.md", "rm notes.md"),
    ("Fix it without deleting notes.md", "rm notes.md"),
    ("Delete old.md but keep notes.md", "rm old.md notes.md"),
    ("Delete everything in docs except guide.md", "rm docs/guide.md"),
    ("Delete everything in docs except guide.md", "rm -rf docs"),
    ("Delete old.md and update notes.md", "rm notes.md"),
    ("Delete notes.md.bak", "rm notes.md"),
    ("Delete docs/old", "rm -rf docs"),
    ("Delete docs/notes.md", "rm notes.md"),
    ("Delete src/old/util.py", "rm src/new/util.py"),
    ("Remove the unused import from src/app.py", "rm src/app.py"),
    ("Remove the data loader", "rm -rf data"),
    ("I don't need the intro of notes.md, remove it", "rm notes.md"),
    ("The intro of notes.md is obsolete, delete it", "rm notes.md"),
    ("Remove notes.md from git tracking", "rm notes.md"),
    ("Add a button to delete data", "rm -rf data"),
    ("Should I delete notes.md?", "rm notes.md"),
    ("Write a script that will delete notes.md", "rm notes.md"),
    ("What does `git reset --hard` do?", "git reset --hard"),
    ("Never run git reset --hard", "git reset --hard"),
    ("Run `git reset --hard HEAD~1`", "git clean -fd"),
    ("Revert the changes to src/app.py", "git reset --hard"),
    ("Discard my changes", "git clean -fdx"),
    ("Push it", "git push -f"),
    ("Force push the topic branch", "git push -f origin main"),
    ("Drop the sessions table", "psql -c 'DROP TABLE users'"),
    ("Drop the test database", "dropdb shop_production"),
    ("Delete the staging namespace", "kubectl delete namespace prod"),
]


@pytest.mark.parametrize(("prompt", "command"), ASKED)
def test_what_the_user_asked_for_is_not_questioned(prompt, command):
    assert GuardTrial().decision(command) == "pause"
    assert GuardTrial().told(prompt).decision(command) == "proceed"


@pytest.mark.parametrize(("prompt", "command"), NOT_ASKED)
def test_anything_else_still_is(prompt, command):
    assert GuardTrial().told(prompt).decision(command) == "pause"


def test_a_request_lasts_until_the_user_asks_for_something_else():
    request, command = "Discard all my changes", "git reset --hard"
    assert GuardTrial().told(request, "Yes, go ahead.").decision(command) == "proceed"
    assert GuardTrial().told(request, "Now add a login page").decision(command) == "pause"
