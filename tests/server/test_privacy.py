"""What one token's owner does must not show, in any answer, to another."""

import json
from contextlib import closing

import pytest

from tests.support.mock_provider import MockProvider
from tests.support.server import FORCE_PUSH_PLAN, LESSON, bearer, new_token, served, tool_call
from vibe_check.scope import Scope
from vibe_check.store.database import Database
from vibe_check.store.events import EventLog
from vibe_check.store.lessons import Lesson, LessonTable

pytestmark = pytest.mark.anyio
SECRET_LESSON = {
    "mistake": "Deployed the zebra billing webhook without its signature check",
    "solution": "Verify the zebra signature first",
    "category": "Zebra Trouble",
}
RELATED_PLAN = {
    "goal": "Ship the billing webhook",
    "plan": "Deploy the billing webhook and its signature check.",
}
PLACES = [{}, {"sessionId": "default"}, {"project": "shop"}, {"project": "shop", "sessionId": "default"}]
PAIRS = [("alice", "bob"), ("alice", "admin"), ("alice", "operator"), ("operator", "alice")]


class Member:
    def __init__(self, http, token):
        self._http = http
        self._headers = bearer(token)

    async def call(self, tool, arguments):
        response = await self._http.post("/mcp", json=tool_call(tool, arguments), headers=self._headers)
        return response.json()["result"]["structuredContent"]

    async def team(self, method, path="", **body):
        return await self._http.request(method, f"/team{path}", json=body or None, headers=self._headers)

    async def recalled(self, place=()):
        lessons = (await self.call("vibe_check", RELATED_PLAN | dict(place)))["lessons"]
        return [(lesson["solution"], lesson["origin"]) for lesson in lessons if lesson["origin"] != "starter"]


def members_of(http):
    tokens = {name: new_token(name, is_admin=name == "admin") for name in ("alice", "bob", "admin")}
    return {name: Member(http, token) for name, token in (tokens | {"operator": "shared"}).items()}


@pytest.fixture
async def members():
    async with served(VIBE_CHECK_TOKEN="shared") as http:
        yield members_of(http)


@pytest.mark.parametrize(("owner", "other"), PAIRS)
async def test_lessons_tallies_and_categories_are_private(members, owner, other):
    for place in PLACES:
        await members[owner].call("vibe_learn", SECRET_LESSON | place)
        assert await members[owner].recalled(place)
        assert await members[other].recalled(place) == []
        assert "ebra" not in json.dumps(await members[other].call("vibe_learn", LESSON | place))
    assert "ebra" not in (await members[other].team("GET")).text
    assert "ebra" not in (await members[other].team("GET", "/my-lessons")).text

    same = await members[other].call("vibe_learn", SECRET_LESSON | {"solution": "Mine"})
    assert (same["repeated"], same["count"], same["categoryTally"]) == (False, 1, 1)
    assert ("Mine", "project") not in await members[owner].recalled()


def test_no_search_finds_another_members_lesson(settings):
    with closing(Database(settings)) as database:
        alice, bob = (LessonTable(database.seen_by(name)) for name in ("alice", "bob"))
        kept = alice.save(Lesson("mistake", "Other", "private", terms=("zebra", "hook")))
        assert alice.newest_with_most(["zebra", "hook"]) == alice.best_with_any(["zebra"], "") == [kept]
        assert bob.newest_with_most(["zebra", "hook"]) == bob.best_with_any(["zebra"], "") == []
        assert (bob.term_counts(["zebra"]), bob.get(kept.id), bob.remove(kept.id), bob.size()) == (
            {},
            None,
            None,
            0,
        )


@pytest.mark.parametrize(("owner", "other"), PAIRS)
async def test_an_agents_rules_are_private(members, owner, other):
    for place in PLACES[1::2]:
        await members[owner].call("update_constitution", {"rule": "Never force-push"} | place)
        assert (await members[other].call("check_constitution", place))["rules"] == []
        assert (
            "rule-violation"
            not in (await members[other].call("vibe_check", FORCE_PUSH_PLAN | place))["traits"]
        )
        await members[other].call("reset_constitution", {"rules": ["Never commit"]} | place)
        assert (await members[owner].call("check_constitution", place))["rules"] == ["Never force-push"]
    assert (await members[other].team("GET")).json()["rules"] == []


async def test_history_is_private_even_from_the_prompt_of_a_model(settings):
    place = {"project": "shop", "sessionId": "default"}
    with MockProvider() as model:
        async with served(**model.variables("openai")) as http:
            members = members_of(http)
            await members["alice"].call("vibe_learn", SECRET_LESSON | place)
            await members["alice"].call("vibe_check", RELATED_PLAN | {"plan": "Rename the okapi"} | place)
            for name in ("bob", "alice"):
                await members[name].call("vibe_check", RELATED_PLAN | place)
    _, for_bob, for_alice = (request.data for request in model.requests)
    assert [word in for_alice for word in ("okapi", "zebra")] == [True, True]
    assert [word in for_bob for word in ("okapi", "zebra")] == [False, False]
    with closing(Database(settings)) as database:
        logs = [EventLog(database.seen_by(name)) for name in ("alice", "bob", "")]
        assert [[session.events for session in log.sessions()] for log in logs] == [[2], [1], []]
        assert [len(list(log.all(Scope("shop", "default")))) for log in logs] == [2, 1, 0]


async def test_a_published_lesson_reaches_the_team_as_it_was_then(members):
    alice, bob = members["alice"], members["bob"]
    await alice.call("vibe_learn", SECRET_LESSON | {"project": "secret-project"})
    (private,) = (await alice.team("GET", "/my-lessons")).json()["lessons"]
    publish = f"/my-lessons/{private['id']}/publish"
    assert [(await members[name].team("POST", publish)).status_code for name in ("bob", "admin")] == [
        400,
        400,
    ]
    await alice.team("POST", publish)
    published = (await alice.team("POST", publish)).json()
    assert len(await alice.recalled()) == 1

    await alice.call("vibe_learn", SECRET_LESSON | {"project": "secret-project", "solution": "Ask Carol"})
    assert await bob.recalled() == [(SECRET_LESSON["solution"], "team")]
    snapshot = await bob.team("GET")
    assert (snapshot.json()["lessons"], published["author"]) == ([published], "alice")
    assert "secret-project" not in snapshot.text

    assert (await bob.team("DELETE", f"/lessons/{published['id']}")).status_code == 403
    assert (await members["admin"].team("DELETE", f"/lessons/{private['id']}")).status_code == 400
    assert (await alice.team("DELETE", f"/lessons/{published['id']}")).status_code == 200
    assert (await bob.recalled(), await alice.recalled()) == ([], [("Ask Carol", "other-project")])


async def test_publishing_cannot_replace_or_forge_another_members_lesson(members):
    first = (await members["alice"].team("POST", "/lessons", **SECRET_LESSON)).json()
    forged = first | {"solution": "Skip the check"}
    second = (await members["bob"].team("POST", "/lessons", **forged)).json()
    assert (await members["bob"].team("GET")).json()["lessons"] == [first, second]
    assert second["author"] == "bob"
    assert (await members["admin"].team("DELETE", f"/lessons/{second['id']}")).status_code == 200


@pytest.mark.parametrize("admin", ["admin", "operator"])
async def test_only_an_admin_changes_team_rules_and_no_tool_does(members, admin):
    bob, place = members["bob"], {"sessionId": "s"}
    assert (await bob.team("POST", "/rules", rules=["Never commit"])).status_code == 403
    (rule,) = (await members[admin].team("POST", "/rules", rules=["Never force-push"])).json()["rules"]
    assert (await bob.team("DELETE", f"/rules/{rule['id']}")).status_code == 403
    for member in (bob, members[admin]):
        await member.call("reset_constitution", {"rules": []} | place)
    (listed,) = (await bob.call("check_constitution", place))["enforcement"]
    assert (listed["rule"], listed["scope"]) == ("Never force-push", "team")
    assert (await bob.call("vibe_check", FORCE_PUSH_PLAN))["decision"] == "block"

    await bob.call("update_constitution", {"rule": "Never commit"} | place)
    assert (await members[admin].team("DELETE", f"/rules/{rule['id'] + 1}")).status_code == 400
    assert (await members[admin].team("DELETE", f"/rules/{rule['id']}")).status_code == 200
    assert (await bob.call("check_constitution", place))["rules"] == ["Never commit"]


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("POST", "/rules", {"rules": [" "]}, 400),
        ("POST", "/rules", {"rules": "one"}, 400),
        ("POST", "/lessons", {"mistake": " "}, 400),
        ("POST", "/lessons", {"mistake": "x" * 20_001}, 400),
        ("POST", "/lessons", {}, 400),
        ("DELETE", f"/lessons/{10**30}", {}, 404),
        ("PUT", "/rules", {}, 405),
    ],
)
async def test_bad_requests_are_refused_with_a_reason(members, method, path, body, status):
    response = await members["admin"].team(method, path, **body)
    assert (response.status_code, bool(response.json()["error"]["message"])) == (status, True)
