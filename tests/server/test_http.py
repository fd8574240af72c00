import json
import os

import anyio
import pytest
from mcp import Client

from tests.support.server import LESSON, SOUND_PLAN, request, served, started_over_http, tool_call
from vibe_check.server.access import Access
from vibe_check.settings import load_settings

pytestmark = pytest.mark.anyio
PING = request("ping")


@pytest.mark.parametrize("accept", [{}, {"accept": "*/*"}, {"accept": "application/json"}])
async def test_a_plain_curl_gets_json(accept):
    call = tool_call("vibe_check", SOUND_PLAN)
    del call["id"]
    async with served() as http:
        headers = {"content-type": "application/x-www-form-urlencoded", **accept}
        response = await http.post("/mcp", content=json.dumps(call), headers=headers)
    assert response.json()["id"].startswith("compat-")
    assert response.json()["result"]["structuredContent"]["decision"] == "proceed"
    assert "mcp-session-id" not in response.headers


@pytest.mark.parametrize("accept", ["text/event-stream", "application/json, text/event-stream"])
async def test_a_caller_that_names_event_streams_gets_one(accept):
    async with served() as http:
        response = await http.post("/mcp", json=PING, headers={"accept": accept})
    assert response.text.startswith("event: message")


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "code"),
    [
        ("GET", "/mcp", "", 405, -32000),
        ("DELETE", "/mcp", "", 405, -32000),
        ("POST", "/", "{}", 404, -32601),
        ("POST", "/mcp", "{oops", 400, -32700),
        ("POST", "/mcp", "[]", 400, -32600),
        ("POST", "/mcp", " " * 1025, 413, -32600),
    ],
)
async def test_errors_are_json_rpc(method, path, body, status, code):
    async with served(MCP_MAX_BODY_SIZE="1KB") as http:
        response = await http.request(method, path, content=body)
    assert (response.status_code, response.json()["error"]["code"], response.json()["id"]) == (
        status,
        code,
        None,
    )


async def test_a_body_of_unstated_length_is_limited_too():
    async def chunks():
        for _ in range(3):
            yield b" " * 500

    async with served(MCP_MAX_BODY_SIZE="1kb") as http:
        assert (await http.post("/mcp", content=chunks())).status_code == 413


@pytest.mark.parametrize(
    ("size", "limit", "warns"),
    [("1.5 MB", 3 << 19, False), ("2048", 2048, False), ("0", 1 << 20, True), ("lots", 1 << 20, True)],
)
def test_the_body_limit_is_a_size_or_a_warning(size, limit, warns):
    access = Access.from_settings(load_settings({**os.environ, "MCP_MAX_BODY_SIZE": size}), "127.0.0.1")
    assert (access.max_body_bytes, bool(access.warnings)) == (limit, warns)


@pytest.mark.parametrize(
    ("listed", "host", "status"),
    [
        ("", "LOCALHOST:1", 200),
        ("", "[::1]:2091", 200),
        ("", "other.example", 403),
        ("", "localhost.other.example", 403),
        ("", "localhost@other.example", 403),
        ("", "", 403),
        ("a.example, B.example:80", "b.example:8080", 200),
        ("a.example", "localhost", 403),
        ("::1", "[::1]", 200),
        ("*", "other.example", 200),
    ],
)
async def test_the_host_header_is_checked_on_every_route(listed, host, status):
    async with served(MCP_ALLOWED_HOSTS=listed) as http:
        assert (await http.get("/healthz", headers={"host": host})).status_code == status


@pytest.mark.parametrize(
    ("listed", "origin", "granted"),
    [
        ("", "http://localhost:5173", "http://localhost:5173"),
        ("", "http://localhost.other.example", None),
        ("", "null", None),
        ("https://a.example, https://b.example", "https://b.example", "https://b.example"),
        ("https://a.example", "http://localhost", None),
        ("*", "https://other.example", "*"),
    ],
)
async def test_an_origin_is_granted_or_refused(listed, origin, granted):
    async with served(CORS_ORIGIN=listed) as http:
        response = await http.post("/mcp", json=PING, headers={"origin": origin})
    assert response.status_code == (200 if granted else 403)
    assert response.headers.get("access-control-allow-origin") == granted
    assert "access-control-allow-credentials" not in response.headers


async def test_a_token_guards_the_tools_but_not_health_or_preflight():
    preflight = {"origin": "http://localhost", "access-control-request-method": "POST"}
    async with served(VIBE_CHECK_TOKEN="s3cret") as http:
        for offered, status in [
            (b"", 401),
            (b"Bearer \xe9", 401),
            (b"Basic s3cret", 401),
            (b"bearer s3cret", 200),
        ]:
            response = await http.post("/mcp", json=PING, headers={b"authorization": offered})
            assert response.status_code == status
        assert (await http.get("/healthz")).json() == {"status": "ok"}
        assert (await http.options("/mcp", headers=preflight)).status_code == 200


async def test_the_program_serves_both_revisions_and_many_callers_then_stops(executable):
    tallies = []

    async def learn(client, number):
        result = await client.call_tool("vibe_learn", LESSON | {"mistake": f"Broke module m{number}"})
        tallies.append(result.structured_content["categoryTally"])

    with started_over_http(executable) as (process, address):
        async with Client(f"{address}/mcp") as modern, Client(f"{address}/mcp", mode="legacy") as legacy:
            assert (modern.protocol_version, legacy.protocol_version) == ("2026-07-28", "2025-11-25")
            async with anyio.create_task_group() as tasks:
                for number in range(50):
                    tasks.start_soon(learn, (modern, legacy)[number % 2], number)
        process.terminate()
        assert process.wait(timeout=30) == 0 or os.name == "nt"
        assert process.stderr.read() == ""
    assert sorted(tallies) == list(range(1, 51))
