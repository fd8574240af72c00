import pytest

from tests.support.dashboard import Agent, csrf_in, text_of
from vibe_check.mentor.events import Result
from vibe_check.mentor.holds.overrides import Overrides
from vibe_check.scope import Scope
from vibe_check.store.holds import Holds

FORCE_PUSH = "git push --force origin main"
IS_COUNTED = 'class="count"'


def test_a_held_action_is_allowed_once(user, agent):
    agent.shell(FORCE_PUSH)
    allowed = user.press(user.open("/held"), "Allow once")
    assert f"Allowed once, the next time that the agent tries it: {FORCE_PUSH}" in text_of(allowed)
    assert "Allowed once, the" not in user.open("/held").text
    assert not agent.shell(FORCE_PUSH).stops
    assert agent.shell(FORCE_PUSH).stops


def test_an_allowed_action_can_be_held_again(user, agent):
    agent.shell(FORCE_PUSH)
    user.press(user.press(user.open("/held"), "Allow once"), "Hold again")
    assert agent.shell(FORCE_PUSH).stops


def test_a_false_alarm_offers_an_exemption_for_its_project(user, mentor, agent, session, tmp_path):
    agent.shell(FORCE_PUSH)
    offer = user.follow(session(), "This was a false alarm")
    assert agent.shell(FORCE_PUSH).stops, "looking at the offer changes nothing"
    exempted = user.press(offer, "Exempt in this project")
    assert not agent.shell(FORCE_PUSH).stops
    assert Agent(mentor, tmp_path).shell(FORCE_PUSH).stops
    assert "exempt here already" in user.get(offer.url).text
    user.press(exempted, "Check it again")
    assert agent.shell(FORCE_PUSH).stops


def test_a_false_alarm_about_a_rule_exempts_that_rule_alone(user, mentor, agent, session, project):
    mentor.constitution.add(Scope(str(project)), ["Never run `make deploy`", "Never run `make wipe`"], "user")
    agent.shell("make wipe")
    agent.shell("make deploy")
    user.press(user.follow(session(), "false alarm"), "Exempt in this project")
    assert not agent.shell("make deploy").stops
    assert agent.shell("make wipe").stops


def test_a_false_alarm_about_a_preference_leads_to_the_rules(user, mentor, agent, session, project):
    mentor.constitution.add(Scope(str(project)), ["Prefer rg to grep"], "user")
    agent.shell("grep -r x .")
    assert "Prefer rg to grep" in user.follow(user.follow(session(), "false alarm"), "Open the rules").text


def test_an_action_that_was_allowed_and_ran_is_shown_so(user, agent, session):
    agent.shell(FORCE_PUSH)
    stale = user.open("/held")
    user.press(user.open("/held"), "Allow once")
    agent.shell(FORCE_PUSH)
    assert "Nothing is held" in user.open("/held").text
    assert f"allowed by you {FORCE_PUSH}" in text_of(user.open("/held"))
    assert "allowed by you" in session().text
    assert "not followed" not in session().text
    agent.shell(FORCE_PUSH)
    assert "Nothing was changed: that action has already run" in user.press(stale, "Allow once").text
    assert agent.shell(FORCE_PUSH).stops


def test_an_action_approved_in_the_client_is_no_longer_held(user, agent, session):
    agent.shell(FORCE_PUSH)
    assert agent.shell(FORCE_PUSH).hold.needs_user
    assert IS_COUNTED in user.open("/held").text
    agent.send("shell", command=FORCE_PUSH, result=Result("", 0))
    page = user.open("/held")
    assert ("approved in the client" in page.text, IS_COUNTED in page.text) == (True, False)
    assert "allowed by you" in session().text


def test_a_hold_that_an_exemption_has_lifted_does_not_wait(user, mentor, agent, project, session):
    Overrides(mentor.database, str(project)).allow(agent.shell(FORCE_PUSH).signals[0].id)
    page = user.open("/held")
    assert ("no longer held" in page.text, IS_COUNTED in page.text) == (True, False)
    assert "now exempted" in session().text


def test_a_click_on_a_hold_that_is_gone_leads_back_to_the_list(user, mentor, agent):
    agent.shell(FORCE_PUSH)
    stale = user.open("/held")
    Holds(mentor.database).purge()
    text = text_of(user.press(stale, "Allow once"))
    assert "that hold has expired" in text
    assert "Nothing is held" in text


def test_a_hold_shows_its_session_and_all_of_its_action(user, mentor, project):
    script = f"echo {'x' * 400}\n{FORCE_PUSH}"
    mentor.constitution.add(Scope(str(project)), ["Never edit vendor/"], "user")
    for name in ("first", "second"):
        Agent(mentor, project, name).shell(script)
    Agent(mentor, project).send("edit", path="vendor/lib.py", old="was", new="is")
    page = user.open("/held")
    assert page.text.count(script) == 2
    assert [words for words in ("(first)", "(second)", "-was+is") if words not in text_of(page)] == []


def test_a_page_past_the_end_is_the_last(user, agent):
    agent.shell(FORCE_PUSH)
    assert "Allow once" in user.open("/held", page=9).text


def test_a_form_never_leads_off_the_dashboard(user, agent):
    target = f"/dashboard/held/allow?id={agent.shell(FORCE_PUSH).hold.id}&back=/elsewhere"
    assert user.post(target, data={"csrf": csrf_in(user.open("/held").text)}).url.path == "/dashboard/held"


@pytest.mark.parametrize(
    ("command", "warning", "must_be_ticked"),
    [
        ("rm -rf ~", "deleting your home folder", True),
        ("vibe-check allow rewrites-remote", "allow its own held actions", True),
        (FORCE_PUSH, "This is a guard", False),
    ],
)
def test_an_exemption_is_warned_of_in_proportion(user, agent, session, command, warning, must_be_ticked):
    assert agent.send("shell", command=command).stops
    page = user.follow(session(), "false alarm").text
    assert (warning in page, 'type="checkbox" required' in page) == (True, must_be_ticked)


def test_a_hold_goes_with_its_rule(user, mentor, agent, project):
    (rule,) = mentor.constitution.add(Scope(str(project)), ["Never run `make deploy`"], "user")
    agent.shell("make deploy")
    assert IS_COUNTED in user.open("/held").text
    mentor.constitution.remove(rule.id)
    assert IS_COUNTED not in user.open("/held").text
    agent.send("prompt", text="Do not push.")
    assert agent.shell("git push").stops
    assert IS_COUNTED in user.open("/held").text
