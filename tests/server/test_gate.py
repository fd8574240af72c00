from contextlib import closing

import anyio
import pytest

from tests.support.server import bearer, new_token, request, served
from vibe_check.errors import InputError
from vibe_check.server.access import Access
from vibe_check.server.gate import Gate
from vibe_check.server.visit import Caller, RefusalError
from vibe_check.settings import load_settings
from vibe_check.store.database import Database
from vibe_check.store.tokens import Tokens

pytestmark = pytest.mark.anyio


@pytest.fixture
def database(settings):
    with closing(Database(settings)) as database:
        yield database


async def ping(http, token=None):
    return await http.post("/mcp", json=request("ping"), headers=bearer(token) if token else {})


async def test_the_first_token_closes_a_server_and_revoking_the_last_does_not_open_it(database):
    async with served() as http:
        assert (await ping(http)).status_code == 200
        assert (await http.get("/team")).status_code == 401
        token = new_token("Alice")
        with anyio.fail_after(10):
            while (await ping(http)).status_code != 401:
                await anyio.sleep(0.05)
        assert (await http.get("/team", headers=bearer(token))).json()["member"] == "alice"
        assert (await ping(http, token[:-1])).status_code == 401
        Tokens(database).revoke("alice")
        assert (await ping(http, token)).status_code == 401
    async with served() as http:
        assert [(await ping(http, offered)).status_code for offered in (None, token)] == [401, 401]
        assert (await ping(http, new_token("alice"))).status_code == 200


def test_only_a_digest_is_stored(database):
    token = Tokens(database).create("alice")
    (row,) = database.query("SELECT * FROM tokens")
    assert token.removeprefix("vct_") not in repr(list(row))
    assert Tokens(database).find(row["digest"]) is None


@pytest.mark.parametrize("name", ["", "*", "~", "two words", "Operator", "x" * 65, "ALICE", "a\n"])
def test_a_name_that_is_reserved_taken_or_odd_is_refused(database, name):
    Tokens(database).create("alice")
    with pytest.raises(InputError):
        Tokens(database).create(name)


async def test_each_token_has_its_own_limit():
    alice, bob = new_token("alice"), new_token("bob")
    async with served(VIBE_CHECK_RATE_LIMIT="3", VIBE_CHECK_TOKEN="shared") as http:
        for token in (alice, bob, "shared"):
            responses = [await ping(http, token) for _ in range(4)]
            assert [response.status_code for response in responses] == [200, 200, 200, 429]
        assert 0 < int(responses[-1].headers["retry-after"]) <= 60
        assert (await http.get("/metrics", headers=bearer(alice))).status_code == 200


async def test_replicas_share_the_default_limit_and_it_lifts_after_a_minute(database):
    now = 1000.0
    access = Access.from_settings(load_settings(), "127.0.0.1")
    gates = [Gate(access, database, clock=lambda: now) for _ in range(2)]

    async def admitted(gate):
        try:
            await gate.count_call(Caller("alice", has_token=True))
        except RefusalError:
            return False
        return True

    assert sum([await admitted(gates[number % 2]) for number in range(6100)]) == 6000
    now += 59
    assert not await admitted(gates[0])
    now += 1
    assert await admitted(gates[0])
