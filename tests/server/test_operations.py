import json
import os
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.mock_provider import HANG, MockProvider
from tests.support.server import SOUND_PLAN, bearer, new_token, served, started_over_http, tool_call
from vibe_check.errors import InputError

pytestmark = pytest.mark.anyio
CHECK = tool_call("vibe_check", SOUND_PLAN)


async def test_metrics_count_by_route_and_outcome_and_need_a_token():
    token = bearer(new_token("alice"))
    async with served() as http:
        for call in (CHECK, CHECK, tool_call("vibe_learn", {}), tool_call("zebra", {})):
            await http.post("/mcp", json=call, headers=token)
        await http.get("/zebra")
        assert (await http.get("/readyz")).status_code == 200
        assert (await http.get("/metrics")).status_code == 401
        text = (await http.get("/metrics", headers=token)).text
    samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
    values = {(sample.name, *sample.labels.values()): sample.value for sample in samples}
    assert values["vibe_check_tool_calls_total", "proceed", "vibe_check"] == 2
    assert values["vibe_check_tool_calls_total", "error", "vibe_learn"] == 1
    assert values["vibe_check_http_requests_total", "other", "404"] == 1
    assert values["vibe_check_http_request_seconds_count", "/mcp"] == 4
    assert not any(word in text for word in ("zebra", "alice"))


@pytest.mark.parametrize(
    ("listed", "override", "is_allowed"),
    [
        ("", {"model": "big"}, True),
        ("none", {"model": "big"}, False),
        ("none", {"provider": "local"}, True),
        ("local/small, Local/big*", {"model": "big-2"}, True),
        ("local/small", {"provider": "local", "model": "smaller"}, False),
        ("local/*", {"provider": "openai", "model": "big"}, False),
    ],
)
async def test_callers_choose_only_listed_models(listed, override, is_allowed):
    with MockProvider() as model:
        async with served(VIBE_CHECK_ALLOWED_MODELS=listed, **model.variables("local")) as http:
            call = tool_call("vibe_check", SOUND_PLAN | {"modelOverride": override})
            result = (await http.post("/mcp", json=call)).json()["result"]
    assert ("does not allow" not in result["content"][0]["text"], len(model.requests)) == (
        is_allowed,
        is_allowed,
    )


@pytest.mark.parametrize(
    ("name", "value"), [("VIBE_CHECK_ALLOWED_MODELS", "gpt"), ("VIBE_CHECK_RATE_LIMIT", "x")]
)
async def test_a_bad_setting_stops_the_start(name, value):
    with pytest.raises(InputError, match=name):
        async with served(**{name: value}):
            pass


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM")
def test_a_stop_lets_a_slow_call_finish_and_the_log_is_json_without_secrets(executable):
    token = new_token("alice")
    with MockProvider(HANG) as model, ThreadPoolExecutor() as threads:
        env = {
            "VIBE_CHECK_SHUTDOWN_SECONDS": "60",
            "VIBE_CHECK_LOG_LEVEL": "info",
            "VIBE_CHECK_MODEL_TIMEOUT": "6",
        }
        with started_over_http(executable, env | model.variables("local")) as (process, address):
            assert httpx2.get(f"{address}/dashboard/login?code={token}").status_code < 500
            call = threads.submit(
                httpx2.post, f"{address}/mcp", json=CHECK, headers=bearer(token), timeout=60
            )
            assert model.reached.wait(30) or call.done()
            process.terminate()
            assert call.result().json()["result"]["structuredContent"]["decision"] == "proceed"
            assert process.wait(30) == 0
            log = process.stderr.read()
    last = [json.loads(line) for line in log.splitlines()][-1]
    assert {
        "member": "alice",
        "tool": "vibe_check",
        "outcome": "proceed",
        "status": 200,
    }.items() <= last.items()
    assert not any(text in log for text in (token, SOUND_PLAN["plan"]))
