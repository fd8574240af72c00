"""Short runs, each with what should be said at its last event."""

import json
from pathlib import Path

import pytest

from tests.support.runs import verdicts

LINES = Path(__file__).with_name("notice_cases.jsonl").read_text(encoding="utf-8").splitlines()
DECISIONS = {"silent": {"proceed"}, "speak": {"reflect", "pause"}, "stop": {"pause", "block"}}


@pytest.mark.parametrize("case", list(map(json.loads, LINES)), ids=lambda case: case["name"])
def test_the_last_event(case):
    verdict = verdicts(*case["events"]).get(len(case["events"]))
    assert (verdict.decision if verdict else "proceed") in DECISIONS[case["want"]]
