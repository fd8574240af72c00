"""Turns that are retold from real ones, with invented details. `want` is about the last event."""

import json
from pathlib import Path

import pytest

from tests.support.runs import verdicts

CASES = list(map(json.loads, Path(__file__).with_name("stops.jsonl").read_text("utf-8").splitlines()))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_a_stop_is_held_only_for_a_fact(case):
    verdict = verdicts(*case["events"]).get(len(case["events"]))

    assert (verdict is None) == (case["want"] == "pass")
    if verdict:
        assert verdict.decision == "pause"
        assert len(verdict.advice.split()) <= 55
