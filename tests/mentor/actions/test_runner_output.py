import pytest
from hypothesis import given
from hypothesis import strategies as st

from vibe_check.mentor.actions.runner_output import read_runner_output

RUNS = {
    "pytest": ("===== 2 failed, 5 passed, 1 warning in 0.31s =====", 5, 2),
    "pytest, wide": (f"{'=' * 490} 1 failed in 0.31s {'=' * 490}", 0, 1),
    "pytest, quiet": ("5 passed, 1 xfailed in 61.02s (0:01:01)", 5, 0),
    "pytest, collection": ("===== 1 error in 0.10s =====", 0, 1),
    "pytest, old": ("=== 3 passed in 0.12 seconds ===", 3, 0),
    "pytest, no tests": ("==== no tests ran in 0.01s ====", 0, 0),
    "unittest": ("Ran 7 tests in 0.003s\n\nFAILED (failures=1, errors=2)", 4, 3),
    "unittest, ok": ("Ran 7 tests in 0.003s\n\nOK (skipped=1, expected failures=1)", 6, 0),
    "jest": ("Test Suites: 1 failed, 2 passed, 3 total\nTests:       4 failed, 9 passed, 13 total", 9, 4),
    "jest, broken suite": ("Test Suites: 1 failed, 2 passed, 3 total\nTests:       9 passed, 9 total", 9, 1),
    "jest, ok": ("Tests:       1 skipped, 9 passed, 10 total\nTime:        1.2 s", 9, 0),
    "vitest": (" Test Files  1 failed | 1 passed (2)\n      Tests  3 failed | 8 passed (11)", 8, 3),
    "vitest, ok": (" Test Files  2 passed (2)\n      Tests  11 passed (11)", 11, 0),
    "mocha": ("  6 passing (21ms)\n  2 failing", 6, 2),
    "node": ("# tests 4\n# pass 3\n# fail 1", 3, 1),
    "go": ("--- FAIL: TestSum (0.00s)\nFAIL\nFAIL\tshop/cart\t0.004s\nok  \tshop/tax\t(cached)", 1, 1),
    "go, build": ("cart.go:3:2: undefined: x\nFAIL\tshop/cart [build failed]", 0, 1),
    "go, ok": ("ok  \tshop/cart\t0.004s\n?   \tshop/cmd\t[no test files]", 1, 0),
    "cargo": ("test result: FAILED. 3 passed; 1 failed; 0 ignored; 0 measured; finished in 0.01s", 3, 1),
    "cargo, ok": ("test result: ok. 4 passed; 0 failed\n\ntest result: ok. 0 passed; 0 failed", 4, 0),
    "cargo, build": ("error: could not compile `shop` (lib test) due to 1 previous error", 0, 1),
    "maven": ("[ERROR] Tests run: 9, Failures: 1, Errors: 2, Skipped: 0\n[INFO] BUILD FAILURE", 6, 3),
    "maven, ok": (
        "[INFO] Tests run: 9, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.05 s - in T",
        9,
        0,
    ),
    "maven, build": ("[ERROR] COMPILATION ERROR\n[INFO] BUILD FAILURE", 0, 1),
    "gradle": ("9 tests completed, 2 failed", 7, 2),
    "rspec": ("12 examples, 1 failure", 11, 1),
    "dotnet": (
        "Failed!  - Failed:     1, Passed:    20, Skipped:     0, Total:    21, Duration: 9 ms",
        20,
        1,
    ),
    "phpunit": ("Tests: 5, Assertions: 9, Failures: 2.", 3, 2),
}


@pytest.mark.parametrize(("output", "passed", "failed"), RUNS.values(), ids=RUNS)
def test_runners(output, passed, failed):
    report = read_runner_output(f"collecting\n{output}\n")
    assert (report.passed, report.failed) == (passed, failed)


@pytest.mark.parametrize(
    "output", ["", "Installed 3 packages in 0.2s", "3 files in 2s", "We saw 2 failed logins"]
)
def test_other_output(output):
    assert read_runner_output(output) is None


@given(st.text(max_size=80), st.integers(1, 9999), st.integers(1, 9999))
def test_a_summary_is_found_after_any_output(noise, failed, passed):
    report = read_runner_output(f"{noise}\n=== {failed} failed, {passed} passed in 1.00s ===")
    assert (report.passed, report.failed) == (passed, failed)
