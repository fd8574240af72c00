import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import httpx2
import psycopg
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.support.postgres import PASSWORD, running_postgres
from tests.support.server import LESSON, SOUND_PLAN, bearer, new_token, started_over_http, tool_call
from vibe_check import Mentor, StoreError, check
from vibe_check.mentor.events import Event
from vibe_check.scope import Scope
from vibe_check.settings import load_settings
from vibe_check.store.database import Database
from vibe_check.store.tokens import Tokens

pytestmark = pytest.mark.real


@pytest.fixture(scope="module")
def postgres():
    with running_postgres() as server:
        yield server


@pytest.fixture
def env(postgres):
    return {"VIBE_CHECK_DATABASE_URL": postgres.new_database()}


@pytest.fixture
def anyio_backend():
    return "asyncio"


def opened(env):
    return closing(Database(load_settings({**os.environ, **env})))


def test_replicas_that_start_together_migrate_once(env):
    together = threading.Barrier(8)

    def start(_):
        with opened(env) as database:
            together.wait(30)
            return [tuple(row) for row in database.query("SELECT * FROM migrations ORDER BY name")]

    with ThreadPoolExecutor(8) as threads:
        first, *others = threads.map(start, range(8))
    assert first and others == [first] * 7


def test_another_programs_database_stops_the_server(env, cli):
    with psycopg.connect(env["VIBE_CHECK_DATABASE_URL"]) as connection:
        connection.execute("CREATE TABLE theirs (x int)")
    done = cli("start", "--http", "--port", "0", env=env)
    assert (done.returncode, "another program's database" in done.stderr) == (1, True)


def test_a_transaction_in_which_a_statement_failed_is_not_acknowledged(env):
    with opened(env) as database:
        with pytest.raises(StoreError, match="rolled back"), database.transaction():
            Tokens(database).create("alice")
            with suppress(StoreError):
                database.query("SELECT * FROM missing")
        assert Tokens(database).all() == []


@pytest.mark.anyio
@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_replicas_share_what_is_a_members_and_keep_it_theirs(env, executable, mode):
    async def learn(address, token):
        async with (
            httpx2.AsyncClient(headers=bearer(token)) as http,
            Client(streamable_http_client(f"{address}/mcp", http_client=http), mode=mode) as client,
        ):
            return (await client.call_tool("vibe_learn", LESSON)).structured_content["count"]

    alice, bob = new_token("alice", env=env), new_token("bob", env=env)
    with started_over_http(executable, env) as (_, first), started_over_http(executable, env) as (_, second):
        assert [await learn(first, alice), await learn(second, alice), await learn(second, bob)] == [1, 2, 1]


def test_an_outage_is_named_and_service_resumes_at_once(env, postgres, executable, cli):
    def answers():
        calls = [tool_call("vibe_check", SOUND_PLAN), tool_call("vibe_learn", LESSON)]
        posts = [
            http.post("/mcp", json=call, headers=bearer(each)) for each in (token, "shared") for call in calls
        ]
        return [response.text for response in (*posts, http.get("/readyz"))]

    token = new_token("alice", env=env)
    with (
        started_over_http(executable, env | {"VIBE_CHECK_TOKEN": "shared"}) as (process, address),
        httpx2.Client(base_url=address, timeout=30) as http,
    ):
        before = answers()
        postgres.crash()
        try:
            during, doctor = answers(), cli("doctor", env=env)
            assert [http.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 503]
        finally:
            postgres.start()
        after = answers()
        # Idle connections that died unnoticed must not cost a call either.
        postgres.crash()
        postgres.start()
        after += answers()
        process.terminate()
        log = process.communicate(timeout=60)[1]
    assert all("is unavailable" in text for text in (*during, doctor.stdout, log))
    assert not any("unavailable" in text or '"isError":true' in text for text in before + after)
    assert not any(secret in text for secret in (PASSWORD, token) for text in (*during, doctor.stdout, log))


def test_a_wrong_password_is_named_but_not_shown(env, cli):
    url = env["VIBE_CHECK_DATABASE_URL"].replace(PASSWORD, "zebra")
    done = cli("tokens", "list", env={"VIBE_CHECK_DATABASE_URL": url})
    assert ("password authentication failed" in done.stderr, "zebra" in done.stderr) == (True, False)


def test_a_sqlite_store_is_copied_whole_and_only_once(env, cli, settings, project):
    token = new_token("alice")
    with Mentor() as mentor:
        for number in range(600):
            mentor.lessons.learn(Scope(), mistake=f"Broke the billing webhook w{number}")
        mentor.constitution.add(Scope(), ["Never force-push"], "user")
        mentor.review(Event("shell", "s", str(project), command="git push --force"))
    check("Fix it", "Fix it", session="s")

    assert "1 rule, 600 lessons, 1 session, 2 events, 1 token" in cli("team", "copy-store", env=env).stdout
    again = cli("team", "copy-store", env=env)
    assert (again.returncode, "already holds lessons" in again.stderr) == (2, True)
    with closing(Database(settings)) as source, Mentor(load_settings({**os.environ, **env})) as mentor:
        for (table,) in mentor.database.query("SELECT tablename FROM pg_tables WHERE schemaname = 'public'"):
            sql = f"SELECT * FROM {table}"  # noqa: S608
            copies = [{*map(tuple, each.query(sql))} for each in (source, mentor.database)]
            assert table == "migrations" or copies[0] == copies[1]
        assert Tokens(mentor.database).find(token).member == "alice"
        assert mentor.lessons.search(Scope(), "w17", 1)[0].mistake.endswith("w17")
        assert mentor.lessons.learn(Scope(), mistake="New").lesson.id == 601


def test_purge_empties_postgres_too(env, cli):
    cli("check", "--goal", "Fix it", "--plan", "Fix it", env=env)
    assert "Deleted 1 event " in cli("purge", "--yes", env=env).stdout
