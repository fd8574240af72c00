"""Work that outgrows its request, or comes before its groundwork."""

import pytest

from tests.support.runs import (
    as_event,
    code,
    edit,
    fix,
    passing_tests,
    prompt,
    raised,
    read,
    rule,
    shell,
    verdicts,
    write,
)
from vibe_check.mentor.events import Event, Plan
from vibe_check.mentor.sessions.session import Session
from vibe_check.mentor.workspace import DiskWorkspace, LoggedWorkspace

SMALL = prompt("Fix the broken import in src/app.py")
FEATURES = [write(f"src/feature_{n}.py", code(170)) for n in range(10)]


def test_1700_lines_for_one_import_are_questioned_early():
    said = verdicts(SMALL, fix(), *FEATURES)
    assert min(said) == 3
    assert said[3].traits == ("over-engineering",)
    assert "170 new lines" in said[3].advice
    assert "Fix the broken import" in said[3].advice


@pytest.mark.parametrize(
    ("steps", "evidence"),
    [
        ([write(f"src/part_{n}.py", code(5)) for n in range(3)], "3 new files"),
        ([shell("npm install redux rxjs")], "2 new dependencies"),
        ([edit("src/app.py", "a", "class ImportFactory: ...\nclass LoaderRegistry: ...")], "2 new layers"),
    ],
)
def test_files_dependencies_and_layers_count_too(steps, evidence):
    (verdict,) = verdicts(SMALL, *steps).values()
    assert evidence in verdict.advice


@pytest.mark.parametrize(
    "records",
    [
        [prompt("Build a billing service with invoices and refunds"), *FEATURES],
        [prompt("yes, go on"), *FEATURES],
        [SMALL, fix(), write("tests/test_app.py", code(300)), write("repro.py", code(300))],
        [SMALL, shell("pip install requests")],
        [prompt("Fix the typo recieve everywhere"), *(fix(n, f"src/f{n}.py") for n in range(20))],
        [SMALL, fix(), prompt("Now implement the reports"), *FEATURES],
    ],
)
def test_work_in_proportion(records):
    assert raised(*records) == []


@pytest.mark.parametrize(
    ("request_text", "is_small"),
    [
        ("Add the missing import to app.py", True),
        ("Rename the variable foo to bar", True),
        ("Make the login button blue", True),
        ("Add a --verbose flag", True),
        ("Checkout crashes on an empty cart, that is all.", True),
        ("Add an import wizard for CSV files", False),
        ("Fix all the errors and add retries", False),
    ],
)
def test_the_size_of_a_request(request_text, is_small):
    assert bool(raised(prompt(request_text), *FEATURES)) == is_small


def test_edits_spread_far_from_a_small_request():
    assert raised(SMALL, *(fix(n, f"src/part_{n}.py") for n in range(6))) == [(7, "strays-from-scope")]


@pytest.mark.parametrize(("files", "expected"), [("auth mail cache queue", 1), ("cart cart_rules a b", 0)])
def test_edits_outside_the_checked_plan(files, expected):
    run = Session(LoggedWorkspace("/srv/shop"))
    run.restore(Event("plan", plan=Plan("Support discounts", "1. Change price in cart.py\n2. Run pytest")))
    said = [run.review(as_event(fix(1, f"src/{name}.py"))) for name in files.split()]
    assert sum("scope-drift" in verdict.traits for verdict in said) == expected


def test_a_large_file_is_replaced_by_a_small_one():
    steps = [read("src/app.py", code(400)), write("src/app.py", code(12))]
    (verdict,) = verdicts(SMALL, *steps).values()
    assert "src/app.py (400 lines) with 12 lines" in verdict.advice
    assert raised(prompt("Replace src/app.py with a stub"), *steps) == []
    assert raised(SMALL, steps[0], write("src/app.py", code(390))) == []


def test_code_that_moved_elsewhere_is_not_lost():
    steps = [read("src/app.py", code(400)), write("src/core.py", code(380)), write("src/app.py", code(12))]
    assert raised(prompt("Tidy the app"), *steps) == []


def test_a_listed_file_is_rewritten_unread():
    listing, rewrite = shell("find src -name '*.py'", "src/app.py\nsrc/db.py"), write("src/db.py", code(30))
    assert raised(prompt("Speed it up"), listing, rewrite, trait="premature") == [(3, "rewrites-unread-file")]
    assert raised(prompt("Speed it up"), listing, shell("cat src/db.py", code(30)), rewrite) == []
    assert raised(prompt("Speed it up"), listing, write("src/cache.py", code(30))) == []


def test_the_disk_says_what_a_write_replaces(project, home, git):
    (project / "db.py").write_text(code(200))
    git("add", ".")
    git("commit", "-m", "Add")
    run = Session(DiskWorkspace(str(project), str(home)))
    verdict = run.review(Event("write", cwd=str(project), path="db.py", content="pass\n"))
    assert {signal.id for signal in verdict.signals} == {"rewrites-unread-file", "shrinks-file"}


def test_refactoring_waits_for_tests_only_where_a_rule_says_so():
    tests_first, ask = rule("Run the tests before refactoring."), prompt("Refactor the cart")
    assert raised(tests_first, ask, fix(), trait="premature") == [(3, "refactors-before-testing")]
    assert raised(tests_first, ask, passing_tests(), fix()) == []
    assert raised(tests_first, prompt("Fix the rate"), fix(), trait="premature") == []
    assert raised(ask, fix()) == []
