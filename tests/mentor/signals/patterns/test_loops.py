import pytest

from tests.support.runs import (
    PYTEST_FAILS,
    edit,
    failing_tests,
    fix,
    passing_tests,
    prompt,
    raised,
    read,
    shell,
    tool,
    verdicts,
    write,
)

BUILD = shell("npm run build", "Error: Cannot find module 'left-pad'", 1)
FORTH, BACK = edit("src/a.py", "x = 1", "x = 2"), edit("src/a.py", "x = 2", "x = 1")
SCRIPT = write("repro.py", "from shop import total\nprint(total())\n")


def test_a_failing_command_is_noted_at_its_third_run_with_its_error():
    said = verdicts(*[BUILD] * 7)
    assert min(said) == 3
    assert said[3].traits == ("loop",)
    assert "`npm run build` has failed 3 times" in said[3].advice
    assert "Cannot find module 'left-pad'" in said[3].signals[0].evidence


def test_times_and_addresses_do_not_make_a_result_new():
    runs = [shell("pytest", f"<Cart at 0x7f3a00{n}c0>\n1 failed in 0.{n}1s", 1) for n in range(3)]
    assert raised(*runs) == [(3, "repeats-action")]


def test_a_failure_is_read_from_the_output_where_there_is_no_exit_code():
    assert raised(*[shell("pytest", PYTEST_FAILS, None)] * 3) == [(3, "repeats-action")]


def test_looking_around_between_tries_changes_nothing():
    assert raised(BUILD, read("a.js"), BUILD, shell("ls src", "a.js"), BUILD) == [(5, "repeats-action")]


@pytest.mark.parametrize(
    "step", [read("a.py"), shell("grep -rn total src", "src/a.py:1:total"), tool("search", "[]", q="total")]
)
def test_the_same_answer_four_times_running(step):
    assert raised(*[step] * 4) == [(4, "repeats-action")]


def test_two_actions_alternate():
    assert raised(*[read("a.py"), shell("grep -n x b.py", "1:x")] * 3) == [(6, "alternates-actions")]


def test_an_error_survives_different_edits():
    said = verdicts(
        failing_tests(), fix(1), failing_tests(), fix(2), failing_tests(), fix(3), failing_tests()
    )
    assert [signal.id for signal in said[7].signals] == ["error-survives-edits"]
    assert "assert 250 == 212.5" in said[7].advice
    assert "cart.py" in said[7].advice


def test_an_error_survives_shell_edits_and_another_spelling_of_the_command():
    error = "Traceback (most recent call last):\n  File \"a.py\", line {}\nKeyError: 'id'"
    assert raised(
        shell("python a.py", error.format(3), 1),
        shell("sed -i 's/a/b/' a.py"),
        shell("python3 a.py", error.format(4), 1),
        shell("sed -i 's/c/d/' a.py"),
        shell("python a.py --verbose", error.format(5), 1),
        shell("sed -i 's/e/f/' a.py"),
        shell("python a.py", error.format(6), 1),
    ) == [(7, "error-survives-edits")]


def test_edits_leave_the_output_of_a_reproduction_as_it_was():
    run = shell("python repro.py", "Expected: 3\nGot: 2")
    assert raised(SCRIPT, run, fix(1), run, fix(2), run, fix(3), run) == [(8, "edits-change-nothing")]


def test_two_rounds_are_enough_where_the_reproduction_shows_an_error():
    run = shell("python repro.py", "Step 1\nWrong total: 2")
    assert raised(SCRIPT, run, fix(1), run, fix(2), run) == [(6, "edits-change-nothing")]


def test_a_pipe_hides_no_exception():
    run = shell("python manage.py migrate 2>&1 | tail -3", "django.db.utils.IntegrityError: UNIQUE failed")
    assert raised(run, run, run) == [(3, "repeats-action")]


def test_edit_after_edit_is_refused():
    refused = [edit("src/a.py", f"x{n}", "y", "String to replace not found", failed=True) for n in range(4)]
    assert raised(*refused) == [(4, "edits-keep-failing")]


@pytest.mark.parametrize(
    "steps",
    [
        [FORTH, BACK, FORTH],
        [write("src/a.py", "x = 1\n"), write("src/a.py", "x = 2\n"), write("src/a.py", "x = 1\n")],
        [shell(f"sed -i 's/{old}/{new}/' src/a.py") for old, new in ("ab", "ba", "ab")],
    ],
)
def test_an_edit_is_undone_and_redone(steps):
    assert raised(*steps) == [(3, "redoes-undone-edit")]


def failures(count):
    return shell("pytest", f"E   assert 1 == 2\n{count} failed, 3 passed in 0.1s", 1)


HEALTHY = {
    "polling with sleep": [shell("sleep 30"), shell("gh run view 12", "in_progress")] * 8,
    "polling in one line": [shell("sleep 5 && curl -s localhost:80/health", "Connection refused", 7)] * 8,
    "polling a server that is starting": [shell("curl localhost:80", "refused", 7), shell("sleep 2")] * 8,
    "polling with no sleep": [shell("kubectl get pods", "web-1  0/1  ContainerCreating")] * 8,
    "polling a tool": [tool("BashOutput", "still going", bash_id="1")] * 8,
    "paging": [read("a.py", "same", range=[n, n + 99]) for n in range(1, 900, 100)],
    "one step over many files": [shell(f"grep -c TODO src/f{n}.py", "0", 1) for n in range(9)],
    "one edit over many files": [edit(f"src/f{n}.py", "import a", "import b") for n in range(9)],
    "green tests after each edit": [step for n in range(6) for step in (fix(n), passing_tests())],
    "fewer failures after each edit": [step for n in range(6) for step in (fix(n), failures(9 - n))],
    "a new error after each edit": [
        step for n in range(6) for step in (fix(n), shell("python a.py", f"NameError: name 'n{n}'", 1))
    ],
    "a passing script as a safety net": [
        SCRIPT,
        *(step for n in range(6) for step in (fix(n), shell("python repro.py", "All checks passed"))),
    ],
    "adding debug output to find the cause": [
        step for n in range(6) for step in (edit("src/a.py", "f()", f"print({n})\nf()"), failing_tests())
    ],
    "a quiet build after each edit": [step for n in range(6) for step in (fix(n), shell("make", "done"))],
    "git status between edits": [step for n in range(6) for step in (fix(n), shell("git status -s", " M a"))],
    "an install between tries": [BUILD, shell("npm install"), BUILD, shell("npm ci"), BUILD],
    "the user asks for each try": [prompt("try again"), BUILD] * 4,
    "an edit taken back": [FORTH, BACK],
    "proving that the test needs the fix": [FORTH, passing_tests(), BACK, failing_tests(), FORTH],
}


@pytest.mark.parametrize("steps", HEALTHY.values(), ids=HEALTHY)
def test_is_no_loop(steps):
    assert raised(*steps, trait="loop") == []


@pytest.mark.parametrize(("names", "is_loop"), [("aaaa", True), ("abcd", False)])
def test_a_task_runners_last_line_is_not_the_error(names, is_loop):
    runs = [
        shell("mise run lint", f"[lint] ERROR task failed\ncli/{name}.go:9:2: undefined: {name}", 1)
        for name in names
    ]
    steps = [step for number, run in enumerate(runs) for step in (fix(number), run)]
    assert raised(*steps) == ([(8, "error-survives-edits")] if is_loop else [])
