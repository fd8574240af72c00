from contextlib import closing
from dataclasses import replace

import pytest

from tests.support.installs import files_under, put
from vibe_check.errors import InputError
from vibe_check.mentor.events import Event
from vibe_check.mentor.holds.keeper import HoldKeeper
from vibe_check.mentor.holds.overrides import Overrides
from vibe_check.mentor.rules.exemptions import Exemptions, exemption_id
from vibe_check.mentor.rules.policy import Policy
from vibe_check.mentor.signals import guards, rules
from vibe_check.mentor.verdict import Signal, Verdict
from vibe_check.scope import Scope
from vibe_check.settings import load_settings
from vibe_check.store.checkpoints import Checkpoints, model
from vibe_check.store.database import Database

GUARD_ID = min(guards.SIGNAL_IDS)
RULE_ID = min(rules.SIGNAL_IDS)
DROPS_DATA = Signal("drops-data", "irreversible", "DROP TABLE users", "pause")


@pytest.fixture
def database(settings):
    with closing(Database(settings)) as database:
        yield database


@pytest.fixture
def attempt(project):
    """Each try has a connection of its own, as a new process would."""

    def run(*signals, command="rm notes", session="one"):
        settings = load_settings()
        verdict = Verdict(signals[0].decision, 0.8, "Think again.", signals=signals)
        with closing(Database(settings)) as database:
            event = Event("shell", session, str(project), command=command)
            return HoldKeeper(settings, database).apply(Scope(str(project), session), event, verdict)

    return run


@pytest.fixture
def deletes(project):
    notes = put(project / "notes", "work")
    return Signal(GUARD_ID, "irreversible", "notes is untracked", "pause", files_at_stake=(str(notes),))


@pytest.fixture
def allowance(database, project):
    return Overrides(database, str(project))


@pytest.fixture
def exempt(database, project):
    return lambda: Exemptions(database).ids(Scope(str(project)))


def breaks(rule):
    return Signal(RULE_ID, "rule-violation", rule, "block", subject=rule)


def test_a_repeat_goes_ahead_behind_a_checkpoint_and_the_next_one_is_a_first_try(
    attempt, deletes, settings, project
):
    first = attempt(deletes)
    assert (first.decision, first.hold.needs_user) == ("pause", False)
    assert all(part in first.advice for part in ("Think again.", "repeat it", first.hold.id, GUARD_ID))
    second = attempt(deletes)
    [checkpoint] = Checkpoints(settings).in_project(str(project))
    assert (second.decision, second.hold) == ("reflect", None)
    assert f"vibe-check undo {checkpoint.id}" in second.advice
    assert attempt(deletes).stops


def test_another_command_session_or_concern_is_no_repeat(attempt, deletes):
    attempt(deletes)
    others = [
        attempt(deletes, command="rm -f notes"),
        attempt(deletes, session="two"),
        attempt(deletes, replace(deletes, id="another")),
    ]
    assert [verdict.hold.needs_user for verdict in others] == [False] * 3


def test_the_user_decides_when_any_signal_is_beyond_a_checkpoint(attempt, deletes):
    first, second = attempt(deletes, DROPS_DATA), attempt(deletes, DROPS_DATA)
    assert "put it to the user" in first.advice
    assert (second.decision, second.hold.id, second.hold.needs_user) == ("pause", first.hold.id, True)
    assert f"vibe-check allow {first.hold.id}" in second.advice


@pytest.mark.parametrize(
    ("at_stake", "cause"), [("folder", "folder/huge, which is over 50 MB"), ("*.csv", "not known")]
)
def test_a_checkpoint_must_really_hold_everything(at_stake, cause, attempt, deletes, project):
    with put(project / "folder/huge", "").open("wb") as file:
        file.truncate(model.MAX_FILE_BYTES + 1)
    signal = replace(deletes, files_at_stake=(*deletes.files_at_stake, str(project / at_stake)))
    attempt(signal)
    second = attempt(signal)
    assert (second.hold.needs_user, cause in second.advice) == (True, True)


def test_with_checkpoints_off_nothing_is_copied_and_the_user_decides(
    attempt, deletes, database, project, monkeypatch
):
    monkeypatch.setenv("VIBE_CHECK_CHECKPOINTS", "false")
    settings = load_settings()
    HoldKeeper(settings, database).on_prompt(Scope(str(project)), str(project))
    attempt(deletes)
    assert attempt(deletes).hold.needs_user
    assert not (settings.home / "checkpoints").exists()


def test_a_block_is_lifted_by_the_user_alone_and_only_once(attempt, deletes, allowance):
    block = replace(deletes, decision="block")
    verdicts = [attempt(block) for _ in range(3)]
    assert {(verdict.decision, verdict.hold.needs_user) for verdict in verdicts} == {("block", False)}
    allowance.allow(verdicts[0].hold.id)
    assert [attempt(block).decision, attempt(block).decision] == ["proceed", "block"]


def test_an_allowance_can_be_withdrawn_and_does_not_cover_a_new_concern(attempt, allowance):
    hold_id = attempt(DROPS_DATA).hold.id
    allowance.allow(hold_id)
    allowance.withdraw(hold_id)
    assert attempt(DROPS_DATA).stops
    allowance.allow(hold_id)
    assert attempt(DROPS_DATA, replace(DROPS_DATA, id="another")).stops


def test_a_held_command_is_stored_masked(attempt, settings):
    key = "sk-ant-" + "a1" * 20
    attempt(replace(DROPS_DATA, evidence=key), command=f"KEY={key} psql")
    assert not any(key.encode() in content for content in files_under(settings.home).values())


def test_a_signal_is_exempt_in_one_project_until_withdrawn(allowance, exempt, database):
    allowance.allow(GUARD_ID)
    assert (exempt(), Exemptions(database).ids(Scope("/elsewhere"))) == ({GUARD_ID}, set())
    allowance.withdraw(GUARD_ID)
    assert exempt() == set()
    with pytest.raises(InputError, match=f"Did you mean {GUARD_ID}"):
        allowance.allow(GUARD_ID[:-1])


def test_exempting_one_rule_lifts_no_other(attempt, allowance, exempt):
    push, pip = breaks("Never push"), breaks("Never run pip")
    assert exemption_id(push) in attempt(push, command="git push").advice
    attempt(pip, command="pip install x")
    with pytest.raises(InputError, match="every rule"):
        allowance.allow(RULE_ID)
    assert "Never push" in allowance.allow(exemption_id(push))
    assert Policy(exempt=exempt()).without_exempt([push, pip]) == [pip]


def test_a_project_files_exemptions_count_only_as_accepted(allowance, exempt, project):
    put(project / ".vibe-check.toml", f'exempt = ["{GUARD_ID}"]\n')
    assert (exempt(), allowance.waiting_in_file()) == (set(), [GUARD_ID])
    allowance.accept_file()
    assert exempt() == {GUARD_ID}
    put(project / ".vibe-check.toml", f'exempt = ["{GUARD_ID}"] # changed\n')
    assert exempt() == set()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("exempt = [", "not valid TOML"),
        ('exempt = ["typo"]', "'typo'"),
        (f'exempt = ["{RULE_ID}"]', "every rule"),
    ],
)
def test_a_faulty_project_file_is_not_accepted(content, cause, allowance, project):
    put(project / ".vibe-check.toml", content)
    with pytest.raises(InputError, match=cause):
        allowance.accept_file()
