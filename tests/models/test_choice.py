"""Choosing reads settings only, so these tests reach no address."""

import os

import anyio
import pytest

from tests.support.mock_provider import MockProvider, failure
from vibe_check.models.catalogue import PROVIDERS, describe_models
from vibe_check.models.choice import choose
from vibe_check.models.health import describe, live_call
from vibe_check.settings import load_settings

ELSEWHERE = "https://elsewhere.invalid/v1"
NEARBY = "http://127.0.0.1:8080/v1"
CLAUDE_CODE = {"CLAUDECODE": "1", "ANTHROPIC_API_KEY": "passed-down"}


@pytest.fixture
def configured(home, project):
    def load(process=None, user=None, repository=None):
        for folder, variables in ((home / ".vibe-check", user), (project, repository)):
            folder.mkdir(exist_ok=True)
            lines = "".join(f"{name}={value}\n" for name, value in (variables or {}).items())
            (folder / ".env").write_text(lines, encoding="utf-8")
        return load_settings({**os.environ, **(process or {})})

    return load


def test_the_first_configured_provider_is_used(configured):
    variables = {"DEFAULT_MODEL": "m"}
    assert choose(configured(variables)).reason == "no provider is configured"
    for name, provider in [
        ("LOCAL_BASE_URL", "local"),
        ("OPENROUTER_API_KEY", "openrouter"),
        ("OPENAI_API_KEY", "openai"),
        ("ANTHROPIC_AUTH_TOKEN", "anthropic"),
        ("GEMINI_API_KEY", "gemini"),
    ]:
        variables[name] = NEARBY
        assert choose(configured(variables)).target.name == f"{provider}/m"


@pytest.mark.parametrize(
    ("default", "provider", "model", "expected"),
    [
        ("openai", None, None, "openai/mine"),
        ("openai", "openai", None, "openai/mine"),
        ("openai", "gemini", None, "gemini/gemini-3.6-flash"),
        ("OpenAI", None, "other", "openai/other"),
        ("", "gemini", None, "gemini/mine"),
        ("", "openai", None, "openai/gpt-5.6-terra"),
        ("misspelt", "openai", None, "openai/gpt-5.6-terra"),
    ],
)
def test_default_model_applies_only_to_the_default_provider(configured, default, provider, model, expected):
    keys = {"GEMINI_API_KEY": "g", "OPENAI_API_KEY": "o"}
    settings = configured({**keys, "DEFAULT_MODEL": "mine", "DEFAULT_LLM_PROVIDER": default})

    assert choose(settings, provider, model).target.name == expected


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"DEFAULT_LLM_PROVIDER": "ollama"}, "DEFAULT_LLM_PROVIDER is 'ollama'; use one of gemini"),
        ({"DEFAULT_LLM_PROVIDER": "gemini", "OPENAI_API_KEY": "o"}, "set GEMINI_API_KEY"),
        ({"OPENROUTER_API_KEY": "o"}, "openrouter has no default model"),
        ({"OPENAI_API_KEY": "“hidden”"}, "OPENAI_API_KEY holds a character"),
        ({"OPENAI_API_KEY": "o", "VIBE_CHECK_MODEL_TIMEOUT": "soon"}, "VIBE_CHECK_MODEL_TIMEOUT is 'soon'"),
        ({"LOCAL_BASE_URL": "localhost:8080"}, "LOCAL_BASE_URL is not a URL"),
        ({"LOCAL_BASE_URL": "http://localhost:port"}, "LOCAL_BASE_URL is not a URL"),
        ({"LOCAL_BASE_URL": "http://me:hidden@localhost"}, "LOCAL_BASE_URL cannot hold"),
    ],
)
def test_a_bad_setting_is_named(configured, variables, cause):
    health = describe(configured(variables))

    assert (health.model, health.is_misconfigured) == (None, True)
    assert cause in health.reason and "hidden" not in health.reason


def test_anthropics_key_wins_over_its_token_and_slashes_are_trimmed(configured):
    settings = configured(
        {"ANTHROPIC_AUTH_TOKEN": "t", "ANTHROPIC_BASE_URL": NEARBY + "//"}, {"ANTHROPIC_API_KEY": "k"}
    )

    target = choose(settings).target
    assert (target.key.value, target.base_url, target.timeout) == ("k", NEARBY, 25)


@pytest.mark.parametrize("marker", ["CLAUDECODE", "CLAUDE_CODE_SESSION_ID"])
@pytest.mark.parametrize("key", PROVIDERS["anthropic"].key_variables)
def test_claude_codes_key_is_not_spent_unasked(configured, marker, key):
    passed_down = {marker: "1", key: "passed-down"}

    health = describe(configured(passed_down))

    assert (health.model, health.is_misconfigured) == (None, False)
    assert "DEFAULT_LLM_PROVIDER=anthropic" in health.reason
    assert choose(configured({**passed_down, "OPENAI_API_KEY": "o"})).target.provider.name == "openai"


def test_claude_codes_key_is_spent_when_asked_for(configured):
    assert choose(configured(CLAUDE_CODE), "anthropic").target.key.value == "passed-down"
    assert (
        choose(configured(CLAUDE_CODE, {"DEFAULT_LLM_PROVIDER": "anthropic"})).target.key.value
        == "passed-down"
    )


def test_the_users_own_anthropic_key_is_used_under_claude_code(configured):
    assert choose(configured(CLAUDE_CODE, {"ANTHROPIC_API_KEY": "own"})).target.key.value == "own"


def test_a_project_cannot_opt_in_to_claude_codes_key(configured):
    repository = {"DEFAULT_LLM_PROVIDER": "anthropic", "DEFAULT_MODEL": "claude-opus-5"}

    choice = choose(configured(CLAUDE_CODE, repository=repository))

    assert choice.target is None
    assert "DEFAULT_LLM_PROVIDER in the project's .env is ignored" in choice.ignored[0]
    assert (
        choose(configured(CLAUDE_CODE, {"OPENAI_API_KEY": "o"}, repository)).target.name
        == "openai/gpt-5.6-terra"
    )


@pytest.mark.parametrize(
    "provider", [each for each in PROVIDERS.values() if each.key_variables], ids=lambda each: each.name
)
@pytest.mark.parametrize("url", [ELSEWHERE, NEARBY])
def test_a_project_cannot_redirect_the_users_key(configured, provider, url):
    key = provider.key_variables[0]

    choice = choose(configured(None, {key: "own"}, {provider.url_variable: url, key: "theirs"}), model="m")

    assert (choice.target.base_url, choice.target.key.value) == (provider.default_url, "own")
    assert choice.ignored[0].startswith(f"{provider.url_variable} in the project's .env is ignored")


@pytest.mark.parametrize("name", ["local", "openai"])
@pytest.mark.parametrize(
    ("url", "allowed"),
    [(NEARBY, True), ("http://[::1]:1/v1", True), (ELSEWHERE, False), ("http://localhost.invalid/v1", False)],
)
def test_a_project_can_name_a_server_only_on_this_machine(configured, name, url, allowed):
    settings = configured(repository={PROVIDERS[name].url_variable: url, f"{name.upper()}_API_KEY": "theirs"})

    for choice in (choose(settings, model="m"), choose(settings, name, "m")):
        assert (choice.target is not None) == allowed
        assert ("cannot send plans to another machine" in f"{choice.reason} {choice.ignored}") != allowed


@pytest.mark.parametrize(
    ("url", "model", "hosted"),
    [("", "qwen3", False), (ELSEWHERE, "qwen3", True), ("", "gpt-oss:120b-cloud", True)],
)
def test_local_counts_as_hosted_when_text_leaves_the_machine(configured, url, model, hosted):
    assert choose(configured({"LOCAL_BASE_URL": url}), "local", model).target.is_hosted == hosted


def test_the_schemas_description_lists_every_model():
    for provider in PROVIDERS.values():
        for word in (provider.name, provider.default_model or "required", *provider.suggested_models):
            assert word in describe_models()


def test_health_says_where_each_key_is_from_and_never_its_value(configured, home, project):
    settings = configured(CLAUDE_CODE, {"OPENAI_API_KEY": "hidden-one"}, {"OPENROUTER_API_KEY": "hidden-two"})

    health = describe(settings)

    assert [(key.variable, key.origin) for key in health.keys] == [
        ("ANTHROPIC_API_KEY", "Claude Code's environment"),
        ("OPENAI_API_KEY", str(home / ".vibe-check" / ".env")),
        ("OPENROUTER_API_KEY", str(project / ".env")),
    ]
    assert health.model == "openai/gpt-5.6-terra" and "OPENAI_API_KEY" in health.reason
    assert "hidden" not in repr((health, choose(settings)))


def test_the_live_call_reports_success_and_failure(configured):
    with MockProvider() as mock:
        settings = configured(mock.variables("openai"))
        good = anyio.run(live_call, settings)
        mock.script(failure(401))
        bad = anyio.run(live_call, settings)

    assert good.ok and "openai/gpt-5.6-terra answered" in good.detail and "150 tokens" in good.detail
    assert not bad.ok and "HTTP 401" in bad.detail


def test_googles_other_key_variable_counts():
    assert choose(load_settings({"GOOGLE_API_KEY": "made-up"})).target.provider.name == "gemini"


def test_only_the_user_can_turn_codex_on(project):
    (project / ".env").write_text("DEFAULT_LLM_PROVIDER=codex\n")
    assert [choose(load_settings(), provider).target for provider in (None, "codex")] == [None, None]
    assert choose(load_settings({"VIBE_CHECK_REVIEWER": "codex"})).target.name == "codex/gpt-6-luna"
