"""Each real SDK against the loopback mock."""

import json
import os
import subprocess
import sys
import time
from dataclasses import replace
from email.utils import formatdate

import anyio
import pytest
from pydantic import BaseModel, Field

from tests.support.mock_provider import (
    EMPTY,
    HANG,
    INPUT_TOKENS,
    OUTPUT_TOKENS,
    REFUSAL,
    TRUNCATION,
    MockProvider,
    Reply,
    answer,
    failure,
)
from vibe_check.models.asking import ask
from vibe_check.models.catalogue import PROVIDERS
from vibe_check.models.choice import choose
from vibe_check.models.exchange import ModelError, Prompt, Usage
from vibe_check.settings import load_settings

PROMPT = Prompt("Judge the plan.", "The plan.")
LIGHTER = PROVIDERS["gemini"].lighter_model
every_provider = pytest.mark.parametrize("provider", [name for name in PROVIDERS if name != "codex"])
every_wire = pytest.mark.parametrize("provider", ["gemini", "anthropic", "openai"])


class Advice(BaseModel):
    advice: str = Field(max_length=50)
    questions: list[str] = []


@pytest.fixture
def mock():
    with MockProvider() as mock:
        yield mock


@pytest.fixture
def target(mock):
    def build(provider, model=None, **variables):
        settings = load_settings({**os.environ, **mock.variables(provider), **variables})
        return choose(settings, model=model).target

    return build


def asked(target):
    return anyio.run(ask, target, PROMPT, Advice)


def failed(target):
    with pytest.raises(ModelError) as caught:
        asked(target)
    return str(caught.value)


def impatient(mock, target, seconds):
    """The first call imports the SDK, which a short deadline would not survive."""
    asked(target)
    mock.requests.clear()
    return replace(target, timeout=seconds)


@every_provider
def test_success_gives_validated_data_its_source_and_its_cost(mock, target, provider):
    result = asked(target(provider))

    model = PROVIDERS[provider].default_model or "some-model"
    assert (result.data.advice, result.source, result.note) == ("It fits.", f"{provider}/{model}", "")
    assert result.usage == Usage(INPUT_TOKENS, OUTPUT_TOKENS)
    [request] = mock.requests
    assert (request.model, request.instructions, request.data) == (model, "Judge the plan.", "The plan.")
    assert ("temperature" in json.dumps(request.body)) == (provider == "local")


@pytest.mark.parametrize(
    ("provider", "path", "keys"),
    [
        ("gemini", "/v1/models/gemini-3.6-flash:generateContent", ["generationConfig", "responseJsonSchema"]),
        ("anthropic", "/v1/messages", ["output_config", "format", "schema"]),
        ("openai", "/v1/chat/completions", ["response_format", "json_schema", "schema"]),
    ],
)
def test_output_is_constrained_by_a_strict_schema_without_bounds(mock, target, provider, path, keys):
    asked(target(provider))

    schema = mock.requests[0].body
    for key in keys:
        schema = schema[key]
    assert mock.requests[0].path == path
    assert schema == {
        "type": "object",
        "properties": {
            "advice": {"type": "string"},
            "questions": {"type": "array", "items": {"type": "string"}},
        },
        "required": ["advice", "questions"],
        "additionalProperties": False,
    }


def test_each_chat_service_gets_its_own_options(mock, target):
    for provider in ("openai", "openrouter", "local"):
        asked(target(provider))

    openai, openrouter, local = (request.body for request in mock.requests)
    assert ["maxLength" in json.dumps(body) for body in (openai, openrouter, local)] == [False, False, True]
    assert openai["store"] is False
    assert "max_completion_tokens" in openai and "max_tokens" not in openai
    assert openrouter["provider"] == {"require_parameters": True}
    assert "max_tokens" in local and local["reasoning_effort"] == "none"


@every_wire
def test_an_unknown_model_is_sent_no_effort_that_it_might_reject(mock, target, provider):
    asked(target(provider))
    asked(target(provider, model="next-years-model"))

    assert ['"low"' in json.dumps(request.body).lower() for request in mock.requests] == [True, False]


@every_provider
@pytest.mark.parametrize("status", [400, 401])
def test_a_rejection_is_not_retried_and_never_shows_the_key(mock, target, provider, status):
    chosen = target(provider, LOCAL_API_KEY="made-up-local-key")
    mock.script(failure(status, f"\x1b[31mBad request from {chosen.key.value}"))

    assert failed(chosen).endswith(f"(HTTP {status}): Bad request from [masked]")
    assert len(mock.requests) == 1


@every_provider
@pytest.mark.parametrize("status", [429, 500])
def test_a_passing_failure_gets_three_attempts(mock, target, provider, status):
    mock.script(failure(status, retry_after=0))

    assert f"HTTP {status}" in failed(target(provider))
    assert len(mock.requests) == 3


def test_retries_back_off(mock, target):
    mock.script(failure(500), failure(503), answer())

    assert asked(target("openai")).note == ""
    first, second, third = (request.at for request in mock.requests)
    assert second - first >= 0.35 and third - second >= 0.7


@every_wire
def test_retry_after_is_obeyed(mock, target, provider):
    mock.script(failure(429, retry_after=0.6), answer())

    assert asked(target(provider)).source == target(provider).name
    assert mock.requests[1].at - mock.requests[0].at >= 0.6


@pytest.mark.parametrize(
    "retry_after", [300, formatdate(time.time() + 86_400, usegmt=True)], ids=["seconds", "date"]
)
def test_a_wait_past_the_deadline_is_not_begun(mock, target, retry_after):
    mock.script(failure(429, retry_after=retry_after))

    message = failed(target("anthropic"))

    assert "HTTP 429" in message and "timed out" not in message
    assert len(mock.requests) == 1


@every_provider
@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (REFUSAL, "refused"),
        (TRUNCATION, "truncated"),
        (EMPTY, "empty"),
        (Reply("Looks good to me."), "did not fit the schema"),
        (answer(advice="long " * 20), "did not fit the schema (advice:"),
        (
            Reply(raw="<html>Sign in</html>", headers={"Content-Type": "text/html"}),
            "not in the provider's format",
        ),
    ],
    ids=["refusal", "truncation", "empty", "prose", "out-of-bounds", "web-page"],
)
def test_an_unusable_reply_is_named_and_not_asked_for_again(mock, target, provider, reply, cause):
    mock.script(reply)

    assert cause in failed(target(provider))
    assert len({request.model for request in mock.requests}) == len(mock.requests)


def test_an_unusable_reply_still_counts_its_tokens(mock, target):
    mock.script(TRUNCATION)

    with pytest.raises(ModelError) as caught:
        asked(target("openai"))
    assert caught.value.usage == Usage(INPUT_TOKENS, OUTPUT_TOKENS)


@every_provider
def test_a_hang_ends_at_the_deadline_and_closes_the_connection(mock, target, provider):
    chosen = impatient(mock, target(provider), 0.6)
    mock.script(HANG)

    assert "timed out after 0.6 s" in failed(chosen)
    assert mock.hung_up.wait(10)


@every_wire
def test_cancellation_reaches_the_provider(mock, target, provider):
    mock.script(HANG)

    async def cancel_once_sent():
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(ask, target(provider), PROMPT, Advice)
            assert await anyio.to_thread.run_sync(mock.reached.wait, 25)
            tasks.cancel_scope.cancel()

    anyio.run(cancel_once_sent)

    assert mock.hung_up.wait(10)
    assert len(mock.requests) == 1


@every_wire
def test_a_server_that_is_down_is_named(mock, target, provider):
    chosen = impatient(mock, target(provider), 2)
    mock.__exit__()

    assert f"the connection to {mock.url}" in failed(chosen)


@pytest.mark.parametrize("first", [failure(500), failure(404), failure(429, retry_after=300), REFUSAL, EMPTY])
def test_gemini_falls_back_to_its_lighter_model(mock, target, first):
    mock.script(first, answer())

    result = asked(target("gemini"))

    assert [request.model for request in mock.requests] == ["gemini-3.6-flash", LIGHTER]
    assert result.source == f"gemini/{LIGHTER}"
    assert result.note.startswith("gemini/gemini-3.6-flash failed: ")


def test_a_hanging_gemini_model_leaves_time_for_the_lighter_one(mock, target):
    chosen = impatient(mock, target("gemini"), 3)
    mock.script(HANG, answer())

    assert asked(chosen).source == f"gemini/{LIGHTER}"


def test_the_lighter_model_has_no_fallback(mock, target):
    mock.script(Reply(raw='{"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}'))

    assert "refused to answer (PROHIBITED_CONTENT)" in failed(target("gemini", model=LIGHTER))
    assert len(mock.requests) == 1


def test_openrouters_error_in_a_200_is_an_error(mock, target):
    mock.script(Reply(raw='{"error": {"code": 402, "message": "Top up."}}'))

    assert failed(target("openrouter")).endswith("no credit (HTTP 402): Top up.")


@pytest.mark.parametrize(
    "message", [{"reasoning_content": '{"advice": "Go."}'}, {"content": '```json\n{"advice": "Go."}\n```'}]
)
def test_a_local_servers_misplaced_json_is_read(mock, target, message):
    mock.script(Reply(raw=json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]})))

    assert asked(target("local")).data.advice == "Go."


@every_provider
def test_no_sdk_sends_what_it_finds_in_the_environment(mock, target, monkeypatch, provider):
    chosen = target(provider)
    for name in (
        "OPENAI_API_KEY",
        "OPENAI_ADMIN_KEY",
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_AUTH_TOKEN",
        "GOOGLE_API_KEY",
    ):
        monkeypatch.setenv(name, "ambient")
    for name in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, "Authorization: Bearer ambient\nX-Gateway-Key: ambient")
    monkeypatch.setenv("OPENAI_ORG_ID", "org-1")
    monkeypatch.setenv("GOOGLE_GENAI_USE_VERTEXAI", "true")

    asked(chosen)

    sent = str(mock.requests[0].headers)
    assert "ambient" not in sent
    assert ("org-1" in sent) == (provider == "openai")
    assert f"made-up-{provider}-key" in sent if chosen.key else "authorization" not in sent


@every_wire
def test_a_redirect_is_not_followed(mock, target, provider):
    with MockProvider() as elsewhere:
        mock.script(Reply(status=307, headers={"Location": elsewhere.url}))

        assert "HTTP 307" in failed(target(provider))
    assert elsewhere.requests == []


def test_a_local_server_is_not_reached_through_a_proxy(mock, target, monkeypatch):
    with MockProvider() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        asked(target("local"))

    assert (len(mock.requests), proxy.requests) == (1, [])


def test_anthropic_takes_a_bearer_token_and_a_version(mock, target):
    asked(
        target(
            "anthropic", ANTHROPIC_API_KEY="", ANTHROPIC_AUTH_TOKEN="t0ken", ANTHROPIC_VERSION="2023-06-01"
        )
    )

    headers = mock.requests[0].headers
    assert (headers["authorization"], headers["anthropic-version"]) == ("Bearer t0ken", "2023-06-01")


def test_the_sdk_is_imported_on_first_use_and_off_the_event_loop(mock):
    program = """
import sys, threading, anyio
from vibe_check.models import health
from vibe_check.settings import load_settings

WATCHED = ("openai._client", "openai.resources.chat", "anthropic", "google.genai")

def report(event, args):
    if event == "import" and args[0] in WATCHED:
        print(args[0], threading.current_thread() is threading.main_thread())

sys.addaudithook(report)
print(health.describe(load_settings()).model)
print(anyio.run(health.live_call, load_settings()).ok)
"""
    env = {**os.environ, **mock.variables("local"), "VIBE_CHECK_MODEL_TIMEOUT": "100"}
    done = subprocess.run(
        [sys.executable, "-c", program], env=env, capture_output=True, text=True, timeout=120
    )

    first, *imports, last = done.stdout.splitlines()
    assert (first, last, done.stderr) == ("local/some-model", "True", "")
    assert set(imports) == {"openai._client False", "openai.resources.chat False"}


def test_an_error_inside_openrouters_choice_is_retried_and_named(mock, target):
    choice = {
        "finish_reason": "error",
        "message": {"content": ""},
        "error": {"code": 502, "message": "Host gone"},
    }
    mock.script(Reply(raw=json.dumps({"choices": [choice]})), answer())

    assert asked(target("openrouter")).data.advice == "It fits."
    assert len(mock.requests) == 2


@pytest.mark.skipif(os.name == "nt", reason="the stand-in is a shell script")
def test_a_codex_that_rejects_our_options_is_named(tmp_path):
    (tmp_path / "codex").write_text(
        "#!/bin/sh\necho \"error: unexpected argument '--bundled'\" >&2\nexit 2\n"
    )
    (tmp_path / "codex").chmod(0o755)
    chosen = choose(load_settings({"VIBE_CHECK_REVIEWER": "codex", "PATH": str(tmp_path)})).target

    assert "this version of Codex rejects the options" in failed(chosen)
