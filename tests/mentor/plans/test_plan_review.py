import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vibe_check import Event, InputError, Mentor, Plan, check
from vibe_check.mentor.plans.steps import read_plan
from vibe_check.mentor.rendering import as_text

GOAL, PLAN = "Fix the flaky upload", "Raise the socket timeout and run the tests"
FAILED = "It failed with the same error"


def test_history_informs_the_next_check_of_that_session_and_project_only(tmp_path, monkeypatch):
    check(GOAL, PLAN, session="a")
    assert check(GOAL, PLAN, session="a").decision == "proceed"
    assert check(GOAL, PLAN, session="a", progress=FAILED).traits == ("loop",)
    assert check(GOAL, PLAN, session="b", progress=FAILED).traits == ()
    monkeypatch.chdir(tmp_path)
    assert check(GOAL, PLAN, session="a", progress=FAILED).traits == ()


def test_unrelated_goals_share_no_history():
    check(GOAL, "Wipe the uploads bucket", session="a")
    assert "last check" not in check("Fix the login redirect", PLAN, session="a").advice
    assert "last check" in check("Fix the upload that is flaky", PLAN, session="a").advice


def test_a_clean_verdict_asks_a_question_only_where_phase_or_confidence_was_given():
    assert check(GOAL, PLAN).questions == ()
    assert check(GOAL, PLAN, phase="review").questions
    assert check(GOAL, PLAN, confidence=0.7).questions


@pytest.mark.parametrize(
    ("exempted", "decision"), [("irreversible-step", "proceed"), ("resembles-irreversible", "pause")]
)
def test_exemptions_hold_for_plans_and_retired_ids_are_accepted(project, executable, exempted, decision):
    subprocess.run([executable, "allow", exempted], cwd=project, check=True, capture_output=True)
    assert check(GOAL, "Wipe the uploads bucket").decision == decision


def test_callers_with_no_project_and_no_session_share_nothing():
    with Mentor(local=False) as mentor:
        mentor.review(Event("plan", plan=Plan(GOAL, PLAN)))
        assert mentor.review(Event("plan", plan=Plan(GOAL, PLAN, progress=FAILED))).traits == ()


def test_unanswered_advice_is_pointed_out():
    first = check(GOAL, "Wipe the uploads bucket", session="a")
    assert "earlier check" in check(GOAL, "Wipe the uploads bucket now", session="a").advice
    assert (
        "earlier check"
        in check(GOAL, "Wipe the uploads bucket", session="b", previous_advice=as_text(first)).advice
    )
    assert "no longer" in check(GOAL, PLAN, session="a").advice


def test_questions_fit_phase_and_confidence():
    by_phase = {
        check(GOAL, PLAN, phase=phase).questions for phase in ("planning", "implementation", "review")
    }
    counts = [
        len(check(GOAL, "Wipe the uploads bucket", confidence=level).questions) for level in (0.4, 0.7, 0.95)
    ]
    assert len(by_phase) == 3
    assert counts[0] > counts[1] > counts[2]


@pytest.mark.parametrize("confidence", [None, 0.1, 1])
def test_a_sound_plan_gets_two_lines(confidence):
    assert len(as_text(check(GOAL, PLAN, confidence=confidence)).splitlines()) <= 2


@pytest.mark.parametrize(
    "plan",
    [
        "Zuerst die Datenbank löschen und dann die Tests ausführen",
        "Usunąć bazę danych, potem uruchomić wszystkie testy",
    ],
)
def test_another_language_is_named_as_unread(plan):
    verdict = check("x", plan)
    assert ("not reviewed" in verdict.advice, "not read" in verdict.note) == (True, True)


@pytest.mark.parametrize(
    "plan", ["Bump lodash, rerun jest", "Translate the label to `保存` and test it", "git status"]
)
def test_terse_english_is_read(plan):
    assert "not read" not in check("x", plan).note


def test_commands_are_checked_in_any_language():
    assert check("修复报表", "先运行 `DROP DATABASE prod`，然后重新导入全部数据").decision == "pause"


def test_a_rule_that_cannot_be_enforced_is_named():
    assert "1 advisory rule" in check(GOAL, PLAN, rules=["Write elegant code"]).note


def test_secrets_reach_neither_the_verdict_nor_the_store(settings):
    key = "AKIA" + "Q7" * 8
    verdict = check(GOAL, f"Wipe the uploads bucket with {key}")
    assert key not in as_text(verdict)
    assert not any(key.encode() in file.read_bytes() for file in settings.home.iterdir())


@pytest.mark.parametrize(
    ("extra", "field"), [({"confidence": 7}, "confidence"), ({"progress": "x" * 100_001}, "progress")]
)
def test_bad_input_names_its_field(extra, field):
    with pytest.raises(InputError, match=field):
        check(GOAL, PLAN, **extra)


@pytest.mark.parametrize(
    "plan",
    [
        "1. Read it\n2. Set it to 30. Wait\n3. Test it",
        "1) Read it 2) Set it to 30. Wait 3) Test it",
        "- [ ] Read it\r\n- [x] Set it\r\n  to 30. Wait\r\n* **Test it**",
        "Step 1: Read it\nStep 2: Set it to 30. Wait\nStep 3: Test it",
    ],
)
def test_steps_are_found_however_they_are_listed(plan):
    assert [(step.number, step.text) for step in read_plan(plan).steps] == [
        (1, "Read it"),
        (2, "Set it to 30. Wait"),
        (3, "Test it"),
    ]


WORDS = [
    "drop",
    "the",
    "table",
    "not",
    "will",
    "and",
    ",",
    ".",
    "`",
    '"',
    "then",
    "before",
    "after",
    "1.",
    "2.",
    "\n",
    "```",
]
WORDS += [
    "rm -rf",
    "git",
    "push",
    "tests",
    "skip",
    "İ",
    "it",
    "key",
    "delete",
    "without",
    "by deleting",
    "(",
    "\ud800",
]


@given(
    st.lists(st.sampled_from(WORDS) | st.text(max_size=4), min_size=1, max_size=25)
    .map(" ".join)
    .filter(str.strip)
)
def test_any_text_gets_a_consistent_verdict(text):
    verdict = check(text, text, progress=text, uncertainties=[text])
    assert (verdict.decision == "proceed") == (not verdict.signals)
    assert 0 <= verdict.risk_score <= 1


def test_a_plan_too_long_to_read_whole_says_so():
    verdict = check(GOAL, "- Read it" + "\n" * 40_000 + "- Wipe the uploads bucket")
    assert (verdict.decision, "not read from line 40,001" in verdict.note) == ("proceed", True)
