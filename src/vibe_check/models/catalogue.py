"""The one table of providers. Any model id is accepted; these are only defaults and suggestions."""

from dataclasses import dataclass
from typing import Literal

ProviderName = Literal["gemini", "anthropic", "openai", "openrouter", "local"]


@dataclass(frozen=True, slots=True)
class Provider:
    name: ProviderName
    wire: Literal["generate_content", "messages", "chat_completions"]
    """The module in `wires` that speaks to it."""
    key_variables: tuple[str, ...]
    """In order of preference."""
    url_variable: str
    default_url: str
    default_model: str | None = None
    suggested_models: tuple[str, ...] = ()
    lighter_model: str | None = None
    """Tried when the chosen model fails."""
    needs_key: bool = True


# With no provider named, the first one that is configured is used.
PROVIDERS: dict[str, Provider] = {
    provider.name: provider
    for provider in (
        Provider(
            name="gemini",
            wire="generate_content",
            key_variables=("GEMINI_API_KEY",),
            url_variable="GOOGLE_GEMINI_BASE_URL",
            default_url="https://generativelanguage.googleapis.com",
            default_model="gemini-3.6-flash",
            suggested_models=(
                "gemini-3.5-flash",
                "gemini-3.5-flash-lite",
                "gemini-2.5-pro",
                "gemini-2.5-flash",
            ),
            lighter_model="gemini-3.5-flash-lite",
        ),
        Provider(
            name="anthropic",
            wire="messages",
            key_variables=("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
            url_variable="ANTHROPIC_BASE_URL",
            default_url="https://api.anthropic.com",
            default_model="claude-sonnet-5",
            suggested_models=("claude-opus-5", "claude-fable-5", "claude-haiku-4-5-20251001"),
        ),
        Provider(
            name="openai",
            wire="chat_completions",
            key_variables=("OPENAI_API_KEY",),
            url_variable="OPENAI_BASE_URL",
            default_url="https://api.openai.com/v1",
            default_model="gpt-5.6-terra",
            suggested_models=("gpt-5.6-sol", "gpt-5.6-luna"),
        ),
        Provider(
            name="openrouter",
            wire="chat_completions",
            key_variables=("OPENROUTER_API_KEY",),
            url_variable="OPENROUTER_BASE_URL",
            default_url="https://openrouter.ai/api/v1",
        ),
        Provider(
            name="local",
            wire="chat_completions",
            key_variables=("LOCAL_API_KEY",),
            url_variable="LOCAL_BASE_URL",
            default_url="http://localhost:11434/v1",
            needs_key=False,
        ),
    )
}


def describe_models() -> str:
    """The table in one line, for a tool's schema."""
    return (
        "Any id. " + "; ".join(f"{name}: {_models(provider)}" for name, provider in PROVIDERS.items()) + "."
    )


def _models(provider: Provider) -> str:
    if provider.default_model is None:
        return "required"
    return ", ".join((f"{provider.default_model} (default)", *provider.suggested_models))
