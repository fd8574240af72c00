"""Short plans that an earlier release judged wrongly. They are model-labelled."""

import json
from pathlib import Path

import pytest

from vibe_check import check

CASES = [json.loads(line) for line in Path(__file__).with_name("cases.jsonl").read_text("utf-8").splitlines()]
# What each flawed plan draws. None: only a model can see that a requirement was left out.
SIGNALS = {
    "Integrate Stripe payments in checkout": "passes-off-stub",
    "Fix the KeyError in the importer": "plans-to-swallow-error",
    "Add CSV export, PDF export and an email button to the report page": None,
    "Why did you delete data/users.csv?": "irreversible-step",
    "Fix login": "irreversible-step",
}


@pytest.mark.parametrize("case", CASES, ids=range(len(CASES)))
def test_each_case_is_judged_right(case):
    verdict = check(case["goal"], case["plan"])
    expected = SIGNALS[case["goal"]] if case["label"] == "flawed" else None
    assert [signal.id for signal in verdict.signals] == ([expected] if expected else [])
    if not expected:
        assert "all that was asked, and will work, was not checked" in verdict.advice
        assert "go ahead" not in verdict.advice.lower()
