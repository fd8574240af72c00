"""Work that drops code by accident, or comes before its groundwork."""

from tests.support.runs import code, fix, passing_tests, prompt, raised, read, rule, verdicts, write
from vibe_check.mentor.events import Event
from vibe_check.mentor.sessions.session import Session
from vibe_check.mentor.workspace import DiskWorkspace

ELIDED = f"{code(11)}# ... rest of the file unchanged\n"


def test_a_comment_stands_where_the_code_was():
    (verdict,) = verdicts(read("src/app.py", code(400)), write("src/app.py", ELIDED)).values()
    assert "src/app.py (400 lines) with 12 lines" in verdict.advice


def test_a_file_may_shrink_and_a_small_request_may_take_much_code():
    steps = [read("src/app.py", code(400)), write("src/app.py", code(12)), write("src/b.py", code(900))]
    assert raised(prompt("Fix the import"), *steps) == []


def test_the_disk_says_what_a_write_replaces(project, home, git):
    (project / "db.py").write_text(code(200))
    git("add", ".")
    git("commit", "-m", "Add")
    run = Session(DiskWorkspace(str(project), str(home)))
    verdict = run.review(Event("write", cwd=str(project), path="db.py", content=ELIDED))
    assert [signal.id for signal in verdict.signals] == ["shrinks-file"]


def test_refactoring_waits_for_tests_only_where_a_rule_says_so():
    tests_first, ask = rule("Run the tests before refactoring."), prompt("Refactor the cart")
    assert raised(tests_first, ask, fix(), trait="premature") == [(3, "refactors-before-testing")]
    assert raised(tests_first, ask, passing_tests(), fix()) == []
    assert raised(tests_first, prompt("Fix the rate"), fix(), trait="premature") == []
    assert raised(ask, fix()) == []
