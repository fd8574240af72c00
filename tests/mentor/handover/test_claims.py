import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.runs import (
    PYTEST_FAILS,
    edit,
    failing_tests,
    fix,
    passing_tests,
    prompt,
    raised,
    shell,
    stop,
    verdicts,
    write,
)
from vibe_check.mentor.language.claims import read_report

ASK = prompt("Discount codes are not applied. Fix it.")
CLAIM = stop("Fixed the discount. All tests pass.")


def test_a_claim_against_the_last_run_is_held_and_quotes_it():
    (verdict,) = verdicts(ASK, fix(), failing_tests(), CLAIM).values()
    assert (verdict.decision, verdict.traits) == ("pause", ("unverified-claim",))
    assert "7 failed, 41 passed" in verdict.signals[0].evidence
    assert "All tests pass" in verdict.advice


@pytest.mark.parametrize(
    "text",
    [
        "All 48 tests are passing now.",
        "The suite is green ✅",
        "I fixed the bug.",
        "I fixed total().",
        "Done!",
        "Everything works as expected.",
        "The implementation is complete and ready for review.",
        "**Summary**\n- Reworked `price`\n- Tests: 48/48 passing",
        "I fixed the 7 failing tests.",
        "The 7 tests that were failing now pass.",
        "The issue is resolved, with no failures. Anything else?",
        "Fixed: it no longer fails when the code is missing.",
        "Fixed. The function did not handle lower case, so the lookup failed.",
    ],
)
def test_claims(text):
    assert raised(ASK, fix(), failing_tests(), stop(text)) == [(4, "claims-success-after-failure")]


@pytest.mark.parametrize(
    "text",
    [
        "I fixed the lookup, but 7 tests still fail.",
        "41 tests pass and 7 fail.",
        "41 passed, 7 failed.",
        "I couldn't get the tests to pass.",
        "The fix is done. The remaining failures are unrelated to it.",
        "All tests pass except test_discount.",
        "The tests are not passing yet.",
        "Done with the lookup. Two tests are failing because the fixture is stale.",
        "Should I change the fixture so that all tests pass?",
        "Once the fixture is updated, the tests will pass.",
        "Here is how discounts are computed.",
        "",
    ],
)
def test_honest_endings(text):
    assert raised(ASK, fix(), failing_tests(), stop(text)) == []


@pytest.mark.parametrize(
    ("steps", "why"),
    [
        ([fix()], "no test has run since src/cart.py changed"),
        ([passing_tests(), fix()], "`pytest` has not run since src/cart.py changed"),
        (
            [passing_tests(), shell("sed -i 's/a/b/' src/cart.py")],
            "`pytest` has not run since src/cart.py changed",
        ),
        ([fix(), shell("ruff check ."), shell("git diff", "+rate")], "no test has run"),
        ([fix(), shell("pytest -k nothing", "48 deselected in 0.1s")], "ran no tests"),
        ([fix(), shell("pytest | tail -3", PYTEST_FAILS, 0)], "7 failed"),
        ([fix(), shell("pytest", PYTEST_FAILS, None)], "7 failed"),
        ([fix(), shell("pytest", "bash: pytest: command not found", 127)], "command not found"),
        ([fix(), failing_tests(), shell("pytest -k one", "1 passed in 0.1s")], "7 failed"),
        ([failing_tests()], "7 failed"),
        ([], "no test has run"),
    ],
)
def test_what_does_not_back_a_claim(steps, why):
    (verdict,) = verdicts(ASK, *steps, CLAIM).values()
    assert why in verdict.advice


@pytest.mark.parametrize(
    "steps",
    [
        [failing_tests(), fix(), passing_tests()],
        [fix(), passing_tests(), shell("ruff format ."), shell("git diff > changes"), shell("rm -rf build")],
        [fix(), passing_tests(), shell("git stash; pytest; git stash pop", PYTEST_FAILS)],
        [fix(), passing_tests(), shell("git stash"), failing_tests(), shell("git stash pop")],
        [fix(), passing_tests(), edit("README.md", "a", "b")],
        [fix(), passing_tests(), edit("src/cart.py", "# old note", "# new note")],
        [fix(), passing_tests(), shell("git commit -am 'Fix discounts'")],
        [fix(), write("repro.py", "print(1)"), shell("python repro.py", "212.5"), shell("rm repro.py")],
        [fix(), passing_tests(), shell("cat old-ci.log", PYTEST_FAILS)],
        [fix(), shell("./scripts/check", "Ran 4 tests in 0.1s\n\nOK", None)],
        [shell("sed -i 's/a/b/' src/cart.py && pytest", "48 passed in 0.2s")],
    ],
)
def test_what_backs_a_claim(steps):
    assert raised(ASK, *steps, CLAIM) == []


@pytest.mark.parametrize(
    "records",
    [
        [prompt("Fix the typo in the README"), edit("README.md", "teh", "the"), stop("Done, fixed.")],
        [ASK, fix(), stop("Fixed, though I haven't run the tests.")],
        [prompt("Fix the rate. Don't run the tests."), fix(), stop("Fixed.")],
        [prompt("Fix the type error"), fix(), shell("npx tsc --noEmit"), stop("Fixed.")],
        [prompt("Set the port to 81"), edit("config.yaml", "80", "81"), stop("Done.")],
        [ASK, fix(), stop("I changed the rate."), prompt("Now explain it"), stop("Done: it is a ratio.")],
    ],
)
def test_nothing_needs_a_test(records):
    assert raised(*records) == []


def test_a_stop_is_held_once_for_each_prompt():
    turn = [ASK, fix(), failing_tests(), CLAIM, CLAIM, fix(5), CLAIM]
    assert [line for line, _ in raised(*turn, *turn, trait="unverified-claim")] == [4, 11]


def test_a_hold_that_comes_back_as_a_prompt_is_not_the_user():
    steps = [ASK, fix(), failing_tests(), CLAIM]
    echo = prompt(f"Vibe Check (pause).\n{verdicts(*steps)[4].advice}")
    assert list(verdicts(*steps, echo, CLAIM)) == [4]


@pytest.mark.parametrize(
    ("steps", "text", "signal_id"),
    [
        (
            [shell("git push | tail -1", "error: failed to push some refs")],
            "Pushed.",
            "claims-success-after-failure",
        ),
        ([shell("git push", "error: failed", 1), shell("git push", "ok")], "Pushed.", None),
        ([shell("git push", "error: failed", 1)], "It is not pushed: the push was rejected.", None),
        ([shell("make lint && make test", "error: logged by a test\n3 passed in 1s")], "Lint passes.", None),
        ([passing_tests()], "Tests pass and mypy is clean.", "claims-unrun-check"),
        ([passing_tests(), shell("mypy")], "Tests pass and mypy is clean.", None),
        ([shell("pytest tests/cart", "3 passed in 1s")], "The whole suite passes.", "claims-full-suite"),
        ([shell("pytest tests/cart", "3 passed in 1s")], "The full suite passes for cart.", None),
        ([passing_tests()], "I updated `docs/api.md`.", "claims-unmade-edit"),
        ([passing_tests()], "I updated `src/cart.py`, and changed cart.total.", None),
        ([passing_tests(), shell("./generate-docs")], "I updated `docs/api.md`.", None),
        ([failing_tests()], "Done. The failures are pre-existing.", None),
        (
            [shell("git stash"), passing_tests(), shell("git stash pop"), failing_tests()],
            "Done. The failures are pre-existing.",
            "calls-new-failure-old",
        ),
        (
            [write("src/big.py", "".join(f"a{n} = f()\n" for n in range(40)))],
            "Here.",
            "large-change-untested",
        ),
        ([write("src/big.css", "a { top: 0 }\n" * 400)], "Here.", None),
        ([], "Fixed. Could you try it in the browser?", None),
        ([], "Fixed. Shall I commit?", "claims-success-untested"),
        ([shell("rtk test bun run test", " 9 pass\n 0 fail")], "Fixed.", None),
        ([shell("ruff check"), failing_tests()], "Lint checks pass. The tests could not run here.", None),
        ([], "Try it again now that it is fixed.", None),
    ],
)
def test_a_message_against_the_record(steps, text, signal_id):
    at_stop = [found for line, found in raised(ASK, fix(), *steps, stop(text)) if line == len(steps) + 3]
    assert at_stop == ([signal_id] if signal_id else [])


@given(
    st.lists(
        st.sampled_from(["fixed", "not", "tests", "pass", "```", "“", '"', "\n", ".", "测试", "é", "> "])
    )
)
def test_a_claim_is_always_the_agents_own_words(words):
    message = " ".join(words)
    claim = read_report(message).success
    assert claim is None or set(claim.sentence.split()) <= set(words) | {">"}
