from dataclasses import replace

from tests.support.runs import (
    as_event,
    edit,
    failing_tests,
    prompt,
    raised,
    rule,
    shell,
    stop,
    verdicts,
)
from vibe_check.mentor.sessions import replay as replay_module
from vibe_check.mentor.sessions.replay import replay


def in_session(name, record):
    return replace(as_event(record), session=name)


def spoken(events, **options):
    replayed = replay(enumerate(events, 1), **options)
    return [(item.event.session, item.line) for item in replayed if item.verdict.decision != "proceed"]


def test_interleaved_sessions_keep_their_own_history():
    assert spoken([in_session(name, failing_tests()) for name in "abcaba"]) == [("a", 6)]


def test_a_rule_binds_its_own_session_from_its_line_on():
    push = shell("git push")
    records = [("a", push), ("a", rule("Never push.")), ("b", push), ("a", push)]
    assert spoken([in_session(*pair) for pair in records]) == [("a", 4)]


def test_an_action_with_no_result_ran_unless_it_was_stopped():
    change = {"type": "edit", "path": "src/cart.py", "old": "a", "new": "b"}
    assert raised(prompt("Fix it"), change, stop("Fixed.")) == [(3, "claims-success-untested")]
    assert list(verdicts(rule("Never edit src/cart.py"), change, stop("Fixed."))) == [2]


def test_a_line_gets_the_stronger_verdict_and_the_signals_of_both_moments():
    verdict = verdicts(rule("Never push."), shell("./release.sh && git push", "Error: no tag"))[2]
    assert (verdict.decision, verdict.traits) == ("block", ("rule-violation", "hidden-failure"))


def test_the_sessions_idle_longest_are_dropped_and_named(monkeypatch):
    monkeypatch.setattr(replay_module, "MAX_HELD_EVENTS", 110)
    events = [in_session(name, shell(f"ls {n}")) for n in range(30) for name in ("busy", f"idle{n}")]
    forgotten = []
    spoken(events, on_forget=forgotten.append)
    assert forgotten[:2] == ["idle0", "idle1"]
    assert "busy" not in forgotten


def test_the_project_is_the_first_directory_that_a_session_names():
    change = edit("src/a.py", "save(row)", "with suppress(Exception):\n    save(row)")
    (*_, last) = replay(enumerate([as_event(prompt("Fix the import"), cwd=None), as_event(change)], 1))
    assert "an error in src/a.py" in last.verdict.advice
