import json
from dataclasses import replace

import pytest

from tests.support.runs import (
    as_event,
    failing_tests,
    fix,
    passing_tests,
    prompt,
    read,
    rule,
    shell,
    stop,
    tool,
    verdicts,
)
from vibe_check.mentor.events import Event, Result
from vibe_check.mentor.rendering import as_note
from vibe_check.mentor.rules import compile_rule
from vibe_check.mentor.rules.policy import Policy
from vibe_check.mentor.sessions.session import Session
from vibe_check.mentor.signals.pacing import Pacing
from vibe_check.mentor.verdict import Signal
from vibe_check.mentor.workspace import LoggedWorkspace

BUILD = shell("npm run build", "Error: Cannot find module 'left-pad'", 1)
BEFORE, AFTER = Event("shell"), Event("shell", result=Result())


def decisions(*records):
    return {line: verdict.decision for line, verdict in verdicts(*records).items()}


def new_run():
    return Session(LoggedWorkspace("/srv/shop"))


def concern(number, trait="repeated-mistake", decision="reflect"):
    return Signal("some-id", trait, "evidence", decision, subject=str(number))


def test_an_ignored_note_escalates_once():
    assert decisions(*[BUILD] * 60) == {3: "reflect", 7: "pause"}
    assert "step 3" in verdicts(*[BUILD] * 7)[7].advice


def test_a_note_that_is_followed_does_not_escalate():
    assert decisions(*[BUILD] * 3, shell("npm install"), *[read(f"{n}.js") for n in range(5)], BUILD) == {
        3: "reflect"
    }


def test_a_concern_that_comes_back_much_later_is_news():
    other_work = [fix(n) for n in range(30)]
    assert decisions(*[BUILD] * 3, *other_work, *[BUILD] * 3) == {3: "reflect", 36: "reflect"}


@pytest.mark.parametrize(("dosage", "expected"), [(0.15, 15), (0.1, 10), (0, 3)])
def test_the_dosage_caps_notes_after_the_first_three(dosage, expected):
    pacing = Pacing(dosage)
    spoken = [step for step in range(1, 101) if pacing.admit(AFTER, patterns=[concern(step)])]
    assert spoken[:3] == [1, 2, 3]
    assert len(spoken) == expected


def test_stops_and_the_first_note_about_each_rule_are_outside_the_cap():
    pacing = Pacing(0, notes=3)
    for step in range(1, 9):
        assert pacing.admit(BEFORE, checks=[concern(step, "rule-violation")])
        assert pacing.admit(BEFORE, checks=[concern(0, "irreversible", "pause")])
    pacing.steps = 40
    assert not pacing.admit(BEFORE, checks=[concern(1, "rule-violation")])


def test_risk_builds_and_decays():
    run = new_run()
    risks = [run.review(as_event(record)).risk_score for record in [BUILD] * 5 + [fix(n) for n in range(20)]]
    assert risks[0] == 0
    assert risks[2] > 0
    assert risks[3] < risks[4]
    assert risks[-1] < risks[4] / 4


@pytest.mark.parametrize(
    ("lead_up", "opening"),
    [([], "build on this"), ([fix()], "next change"), ([fix(), passing_tests()], "call this done")],
)
def test_a_note_is_worded_for_the_phase(lead_up, opening):
    (verdict,) = verdicts(*lead_up, tool("crm", "Error: invalid API key")).values()
    assert opening in verdict.advice


def test_a_note_is_short_asks_and_keeps_secrets():
    key = "sk-ant-" + "a1" * 20
    noisy = shell("./go " + "a b " * 200, f"Error: {key} " + "x y " * 300, 1)
    verdict = verdicts(noisy, noisy, noisy)[3]
    assert len(verdict.advice.split()) <= 80
    assert verdict.advice.endswith("?")
    assert as_note(verdict).count("?") == 1
    assert key not in json.dumps(verdict.to_dict())


def test_an_exempt_signal_is_dropped():
    run = new_run()
    assert {
        run.review(as_event(BUILD), Policy(exempt=frozenset({"repeats-action"}))).decision for _ in range(5)
    } == {"proceed"}


def test_a_start_restates_the_rules_advisory_ones_first():
    rules = [compile_rule("Never force-push."), compile_rule("Keep the prose friendly.")]
    verdict = new_run().review(Event("start"), Policy(rules))
    assert verdict.decision == "reflect"
    assert verdict.advice.splitlines()[1:] == ["- Keep the prose friendly.", "- Never force-push."]
    assert new_run().review(Event("start")).decision == "proceed"


def test_a_rule_holds_after_compaction():
    commit = shell("git commit -m 'Fix' -m 'Co-Authored-By: Bot <bot@example.com>'")
    said = decisions(
        rule("Never add a Co-Authored-By trailer to commit messages."), {"type": "start"}, commit
    )
    assert said == {2: "reflect", 3: "block"}


def test_an_action_counts_only_once_it_has_a_result():
    run = new_run()
    run.review(replace(as_event(fix()), result=None))
    assert run.review(as_event(stop("Fixed."))).decision == "proceed"


def test_a_new_process_picks_the_session_up():
    events = [as_event(record) for record in (prompt("Fix it"), fix(), *[failing_tests()] * 3)]
    first, second = new_run(), new_run()
    for event in events:
        first.review(event)
        second.restore(event)
    second.pacing = Pacing.from_dict(json.loads(json.dumps(first.pacing.to_dict())))
    for record in (failing_tests(), stop("All tests pass.")):
        assert second.review(as_event(record)) == first.review(as_event(record))
    assert second.pacing.stop_held
