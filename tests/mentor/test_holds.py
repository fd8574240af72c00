from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.support.acting import Agent
from tests.support.installs import files_under, put
from vibe_check.errors import InputError
from vibe_check.mentor.holds.overrides import Overrides
from vibe_check.mentor.rendering import as_note
from vibe_check.mentor.rules.exemptions import Exemptions
from vibe_check.mentor.signals import guards, rules
from vibe_check.scope import Scope
from vibe_check.store.checkpoints import Checkpoints, model
from vibe_check.store.database import Database

GUARD_ID = min(guards.SIGNAL_IDS)
RULE_ID = min(rules.SIGNAL_IDS)
# These two are only ever reviewed.
DROP = "psql -c 'DROP TABLE users'"
RUIN = "rm -rf ~"


@pytest.fixture
def database(settings):
    with closing(Database(settings)) as database:
        yield database


@pytest.fixture
def agent(project):
    put(project / "notes", "work")
    return Agent(project)


@pytest.fixture
def allowance(database, project):
    return Overrides(database, str(project))


@pytest.fixture
def exempt(database, project):
    return lambda: Exemptions(database).ids(Scope(str(project)))


@pytest.fixture
def states(allowance):
    return lambda: [(hold.state, hold.passed_by) for hold in allowance.held(with_run=True)]


def test_a_repeat_goes_ahead_behind_a_checkpoint_and_the_next_one_is_a_first_try(
    agent, settings, project, states
):
    first = agent.tries("rm notes")
    assert (first.decision, first.hold.needs_user) == ("pause", False)
    second = agent.tries("rm notes")
    [checkpoint] = Checkpoints(settings).in_project(str(project))
    assert (second.decision, second.hold) == ("reflect", None)
    assert f"vibe-check undo {checkpoint.id}" in second.advice
    assert agent.tries("rm notes").hold.id != first.hold.id
    assert states() == [("waiting", ""), ("run", "checkpoint")]


@pytest.mark.parametrize("command", ["rm notes", DROP, RUIN, "git push --force origin main", "git push"])
def test_a_hold_is_short_and_offers_one_id(command, agent):
    agent.review("rule", text="Never push")
    verdict = agent.tries(command)
    note = as_note(verdict)
    assert len(note.split()) <= 60
    assert note.count("vibe-check allow") == note.count(f"`vibe-check allow {verdict.hold.id}`") == 1


def test_another_command_session_or_concern_is_no_repeat(agent, project):
    first = agent.tries("rm notes")
    others = [agent.tries("rm -f notes"), Agent(project, "two").tries("rm notes")]
    agent.review("rule", text="Never run rm")
    others.append(agent.tries("rm notes"))
    assert [verdict.stops and verdict.hold.id != first.hold.id for verdict in others] == [True] * 3


def test_one_subagents_try_is_not_anothers_but_an_allowance_serves_the_session(agent, allowance):
    first, second = (agent.review("shell", command="rm notes", agent=name) for name in "ab")
    assert (second.stops, second.hold) == (True, first.hold)
    allowance.allow(first.hold.id)
    assert agent.tries("rm notes").decision == "proceed"


def test_the_user_decides_when_any_signal_is_beyond_a_checkpoint(agent):
    first, second = agent.tries(f"rm notes; {DROP}"), agent.tries(f"rm notes; {DROP}")
    assert "ask the user" in first.advice
    assert (second.decision, second.hold.id, second.hold.needs_user) == ("pause", first.hold.id, True)


@pytest.mark.parametrize(
    ("also", "cause"), [("folder", "folder/huge, which is over 50 MB"), ("$OTHER", "not known")]
)
def test_undo_is_promised_only_for_a_whole_copy(also, cause, agent, project, settings):
    with put(project / "folder/huge", "").open("wb") as file:
        file.truncate(model.MAX_FILE_BYTES + 1)
    agent.tries(f"rm -r notes {also}")
    second = agent.tries(f"rm -r notes {also}")
    assert (second.hold.needs_user, cause in second.advice, "undo" in second.advice) == (True, True, False)
    # The user may approve it in the client, so what can be kept is kept, but it is no loss until it has run.
    checkpoints, scope = Checkpoints(settings), Scope(str(project), "one")
    assert checkpoints.losses(scope) == []
    (project / "notes").unlink()
    agent.reports(f"rm -r notes {also}")
    assert "notes" in checkpoints.losses(scope)[0].lost
    agent.undo()
    assert (project / "notes").read_text() == "work"


def test_with_checkpoints_off_nothing_is_copied_and_the_user_decides(agent, settings, monkeypatch):
    monkeypatch.setenv("VIBE_CHECK_CHECKPOINTS", "false")
    agent.told("Tidy up").tries("rm notes")
    assert agent.tries("rm notes").hold.needs_user
    assert not (settings.home / "checkpoints").exists()


def test_a_block_is_lifted_by_the_user_alone_and_only_once(agent, allowance, states):
    verdicts = [agent.tries(RUIN) for _ in range(3)]
    assert {(verdict.decision, verdict.hold.needs_user) for verdict in verdicts} == {("block", False)}
    hold_id = verdicts[0].hold.id
    assert [allowance.allow(hold_id).split()[0] for _ in range(2)] == ["Allowed", "Already"]
    assert states() == [("allowed", "")]
    with ThreadPoolExecutor(4) as pool:
        decisions = [verdict.decision for verdict in pool.map(agent.tries, [RUIN] * 4)]
    assert sorted(decisions) == ["block", "block", "block", "proceed"]
    with pytest.raises(InputError, match="already run"):
        allowance.allow(hold_id)
    assert states() == [("waiting", ""), ("run", "user")]


def test_an_action_that_the_user_approved_in_the_client_is_shown_as_run(agent, project, git, states):
    agent.tries(DROP)
    agent.reports(DROP, "The hook denied this.", 1)
    assert states() == [("waiting", "")]
    assert agent.tries(DROP).hold.needs_user
    (project / "moved").mkdir()
    Agent(project / "moved").reports(DROP, "ERROR: no such table", 1)
    assert states() == [("run", "client")]


def test_an_allowance_can_be_withdrawn_and_does_not_cover_a_new_concern(agent, allowance):
    hold_id = agent.tries(DROP).hold.id
    allowance.allow(hold_id)
    allowance.withdraw(hold_id)
    assert agent.tries(DROP).stops
    allowance.allow(hold_id)
    agent.review("rule", text="Never run psql")
    assert agent.tries(DROP).stops


def test_a_held_command_is_stored_whole_and_masked(agent, settings, allowance):
    key = "sk-ant-" + "a1" * 20
    agent.tries(f"export KEY={key}\n{DROP}")
    assert allowance.held()[0].detail == f"export KEY=[masked]\n{DROP}"
    assert not any(key.encode() in content for content in files_under(settings.home).values())


def test_a_signal_is_exempt_in_one_project_until_withdrawn(allowance, exempt, database):
    allowance.allow(GUARD_ID)
    assert (exempt(), Exemptions(database).ids(Scope("/elsewhere"))) == ({GUARD_ID}, set())
    allowance.withdraw(GUARD_ID)
    assert exempt() == set()
    with pytest.raises(InputError, match=f"Did you mean {GUARD_ID}"):
        allowance.allow(GUARD_ID[:-1])


def test_exempting_one_rule_lifts_no_other(agent, allowance):
    agent.review("rule", text="Never push")
    agent.review("rule", text="Never run pip")
    hold_id = agent.tries("git push").hold.id
    agent.tries("pip install x")
    [offered] = allowance.exemptions_offered(hold_id)
    with pytest.raises(InputError, match="every rule"):
        allowance.allow(offered.rpartition("-")[0])
    assert "Never push" in allowance.allow(offered)
    assert [agent.tries(command).stops for command in ("git push", "pip install x")] == [False, True]


def test_exempting_a_catastrophe_is_never_suggested(agent, allowance):
    assert allowance.exemptions_offered(agent.tries(RUIN).hold.id) == []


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
