import re

from tests.support.dashboard import text_of
from vibe_check.limits import MAX_RULE_CHARS
from vibe_check.mentor.holds.overrides import Overrides
from vibe_check.scope import Scope
from vibe_check.web.visit import PAGE_SIZE


def test_a_rule_is_added_explained_enforced_and_removed(user, agent):
    page = user.press(user.open("/rules"), "Add rule", text="Never run `make deploy`", scope="project")
    assert re.search(r"block Never run make deploy Blocks .*make deploy.* this project", text_of(page))
    assert agent.shell("make deploy").decision == "block"
    assert "already set" in user.press(page, "Add rule", text="never run `make deploy`").text
    assert "No rules yet" in user.press(page, "Yes, remove").text
    assert agent.shell("make deploy").decision == "proceed"


def test_a_rule_can_be_for_every_project(user, mentor):
    user.press(user.open("/rules"), "Add rule", text="Never force-push", scope="user")
    assert [rule.scope for rule in mentor.constitution.rules(Scope("/elsewhere"))] == ["user"]


def test_a_refused_rule_is_not_lost(user):
    text = "x" * (MAX_RULE_CHARS + 1)
    page = user.press(user.open("/rules"), "Add rule", text=text)
    assert page.status_code == 400
    assert "over the limit" in page.text
    assert f'value="{text}"' in page.text


def test_a_command_is_tried_and_not_run(user, mentor, project):
    mentor.constitution.add(Scope(str(project)), ["Never force-push", "Never edit vendor/"], "user")

    def outcome(command):
        return text_of(user.press(user.open("/rules"), "Try it", command=command)).split("Try it")[1]

    assert outcome("touch ran && git push -f").startswith(" block Never force-push")
    assert outcome("touch ran && git push").startswith(" passes")
    assert "it is empty" in outcome(" ")
    assert not (project / "ran").exists()


def test_a_server_tries_a_command_too(operator):
    page = operator.press(operator.open("/rules"), "Add rule", text="Never force-push")
    assert "Try it block Never force-push" in text_of(operator.press(page, "Try it", command="git push -f"))


def test_the_project_files_rules_are_shown_but_not_removable(user, project):
    (project / ".vibe-check.toml").write_text('rules = ["Never edit vendor/"]', encoding="utf-8")
    text = text_of(user.open("/rules"))
    assert "Never edit vendor/" in text
    assert "Remove" not in text
    (project / ".vibe-check.toml").write_text("rules = [", encoding="utf-8")
    assert 'role="alert"' in user.open("/rules").text


def test_rules_are_paged(user, mentor):
    mentor.constitution.add(Scope(), [f"Mind thing-{number}" for number in range(PAGE_SIZE + 1)], "user")
    assert set(re.findall(r"thing-\d+", user.follow(user.open("/rules"), "Next").text)) == {"thing-0"}


def test_a_rule_is_reworded_once_and_a_refused_wording_loses_nothing(user, mentor, agent):
    mentor.constitution.add(Scope(), ["Never run `make deploy`"], "user")
    stale = user.open("/rules")
    assert "it is empty" in user.press(stale, "Save", text=" ").text
    user.press(user.open("/rules"), "Save", text="Never run `make wipe`")
    assert user.press(stale, "Save", text="Never run `make all`").status_code == 409
    assert [(rule.text, rule.scope) for rule in mentor.constitution.overview("")] == [
        ("Never run `make wipe`", "user")
    ]
    assert (agent.shell("make deploy").stops, agent.shell("make wipe").stops) == (False, True)


def tried(user, command):
    return text_of(user.press(user.open("/rules"), "Try it", command=command)).split("Try it ")[1]


def test_a_trial_names_the_session_whose_rule_it_is(user, mentor, project):
    mentor.constitution.add(Scope(str(project), "other"), ["Never force-push"], "agent")
    assert tried(user, "git push -f").startswith("only in session other Never force-push")


def test_a_trial_does_not_pass_what_it_could_not_check(user, mentor, project):
    mentor.constitution.add(Scope(str(project)), ["Keep things simple"], "user")
    outcome = tried(user, "ls")
    assert outcome.startswith("not stopped")
    assert "it may break: Keep things simple" in outcome


def test_an_exempted_rule_says_so_wherever_it_is_shown(user, mentor, agent, project, session):
    mentor.constitution.add(Scope(str(project)), ["Never run `make deploy`"], "user")
    Overrides(mentor.database, str(project)).allow(agent.shell("make deploy").signals[0].id)
    assert "exempted Never run make deploy" in text_of(user.open("/rules"))
    assert tried(user, "make deploy").startswith("exempted")
    assert "now exempted" in session().text
    assert "no longer held" in user.open("/held").text
    assert "block Never run make deploy" in text_of(user.press(user.open("/rules"), "Enforce"))
    assert agent.shell("make deploy").stops


def test_on_a_server_a_rule_is_for_the_team_unless_chosen_otherwise(operator, agent):
    agent.send("prompt", text="Make a project known")
    page = operator.open("/rules")
    assert '<option value="user" selected>For the whole team' in page.text
    assert "Added for the whole team" in operator.press(page, "Add rule", text="Be kind", scope="user").text
    assert "hooks do not get it" in operator.press(page, "Add rule", text="Be brief", scope="project").text
