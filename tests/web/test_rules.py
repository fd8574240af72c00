import re

from tests.support.dashboard import text_of
from vibe_check.limits import MAX_RULE_CHARS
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
    assert re.findall(r"thing-\d+", user.follow(user.open("/rules"), "Next").text) == ["thing-0"]
