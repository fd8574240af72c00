import json
import os
import socket
from contextlib import closing

import pytest

from tests.support.hooks import permission, shell_call, wait_for
from tests.support.server import new_token, started_over_http
from vibe_check import Mentor, check
from vibe_check.errors import InputError, VibeCheckError
from vibe_check.mentor.team import cache
from vibe_check.mentor.team.client import TeamClient, membership_from
from vibe_check.mentor.team.health import describe_team
from vibe_check.mentor.team.membership import Membership, SyncStatus
from vibe_check.mentor.team.refresh import STATUS_FILE
from vibe_check.scope import Scope
from vibe_check.settings import MEMBERSHIP_FILE
from vibe_check.store.lessons import Lesson

LESSON = Lesson("mistake", "Other", "Deployed the billing webhook without its signature check", "Verify it")


def recalled():
    verdict = check("Ship the billing webhook", "Deploy the billing webhook and its signature check.")
    return [(lesson.solution, lesson.origin) for lesson in verdict.lessons if lesson.origin != "starter"]


def test_a_member_from_joining_through_an_outage_to_leaving(cli, executable, settings, project, tmp_path):
    def hook(command):
        return permission(cli("hook", "claude-code", stdin=json.dumps(shell_call(command, project))).stdout)

    on_server = {"VIBE_CHECK_HOME": str(tmp_path / "server")}
    token = cli("tokens", "create", "bob", env=on_server).stdout
    with started_over_http(executable, on_server) as (_, address):
        admin = TeamClient(Membership(address, new_token("ann", is_admin=True, env=on_server)))
        (first,) = admin.add_rules(["Never run terraform"])
        published = admin.publish(LESSON)
        with pytest.raises(VibeCheckError, match="401"):
            cache.join(settings, Membership(address, "vct_wrong"))
        assert Membership.load(settings.home) is None

        assert "as bob; 1 rule and 1 lesson" in cli("team", "join", f"{address}/mcp", stdin=token).stdout
        assert os.name == "nt" or (settings.home / MEMBERSHIP_FILE).stat().st_mode & 0o077 == 0
        assert recalled() == [("Verify it", "team")]
        assert "only an admin" in cli("team", "rules", "remove", first.id).stderr
        assert "terraform" in cli("rules", "explain", f"team-{first.id}").stdout
        with Mentor() as mentor, pytest.raises(InputError, match="is the team's"):
            assert mentor.lessons.search(Scope(), "webhook", 5) == []
            mentor.constitution.remove(f"team-{first.id}")

        admin.add_rules(["Never run helm"])
        admin.withdraw(published.id)
        os.utime(settings.home / STATUS_FILE, (0, 0))
        assert hook("terraform plan") == "deny"
        wait_for(lambda: SyncStatus.load(settings.home).rules == 2)
        assert recalled() == []

        with Mentor() as mentor:
            own = mentor.lessons.learn(Scope(str(project)), mistake="Forgot the index").lesson
        assert cli("team", "publish", own.id).returncode == 0
        assert [(lesson.author, lesson.mistake) for lesson in admin.snapshot().lessons] == [
            ("bob", own.mistake)
        ]

    with pytest.raises(VibeCheckError, match="cannot be reached"):
        cache.sync(settings)
    ((state, detail),) = describe_team(settings)
    assert (state, "2 rules" in detail, token.strip() in detail) == ("warn", True, False)
    assert hook("helm list") == "deny"

    assert cache.leave(settings)
    with Mentor() as mentor:
        assert (mentor.constitution.rules(Scope(str(project))), mentor.lessons.all()) == ([], [own])


def test_a_server_that_never_answers_delays_no_review(settings):
    with closing(socket.create_server(("127.0.0.1", 0))) as silent:
        silent.settimeout(60)
        Membership(f"http://127.0.0.1:{silent.getsockname()[1]}", "vct_any").save(settings.home)
        assert check("Fix the typo", "Correct the word and read it back.").decision == "proceed"
        with silent.accept()[0]:
            assert not SyncStatus.load(settings.home).problem
    assert "cannot be reached" in wait_for(lambda: SyncStatus.load(settings.home).problem)


@pytest.mark.parametrize(
    ("url", "token"),
    [
        ("zebra", "http://localhost"),
        ("http://me:zebra@localhost", "t"),
        ("http://localhost/?token=zebra", "t"),
        ("http://localhost:zebra", "t"),
        ("http://localhost", "zebra\nzebra"),
        ("http://localhost", " "),
    ],
)
def test_a_bad_address_or_token_is_refused_without_being_quoted(url, token):
    with pytest.raises(InputError) as raised:
        membership_from(url, token)
    assert "zebra" not in str(raised.value)
