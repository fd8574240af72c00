"""The one table of providers. Any model id is accepted; these are only defaults and suggestions."""

from dataclasses import dataclass
from typing import Literal

REVIEWER = "VIBE_CHECK_REVIEWER"
"""The setting by which the user accepts a provider as the reviewer of their sessions."""
ProviderName = Literal["gemini", "anthropic", "openai", "openrouter", "local", "codex"]


@dataclass(frozen=True, slots=True)
class Provider:
    name: ProviderName
    wire: Literal["generate_content", "messages", "chat_completions", "codex_exec"]
    """The module in `wires` that speaks to it."""
    key_variables: tuple[str, ...]
    """In order of preference."""
    url_variable: str
    default_url: str
    default_model: str | None = None
    suggested_models: tuple[str, ...] = ()
    newer_models: tuple[str, ...] = ()
    """Successors of the default. Like it, they are asked to think with low effort."""
    lighter_model: str | None = None
    """Tried when the chosen model fails."""
    needs_key: bool = True

    def takes_low_effort(self, model: str) -> bool:
        """A model that we don't know may reject the setting."""
        return model in (self.default_model, *self.newer_models)


# With no provider named, the first one that is configured is used.
PROVIDERS: dict[str, Provider] = {
    provider.name: provider
    for provider in (
        Provider(
            name="gemini",
            wire="generate_content",
            key_variables=("GEMINI_API_KEY", "GOOGLE_API_KEY"),
            url_variable="GOOGLE_GEMINI_BASE_URL",
            default_url="https://generativelanguage.googleapis.com",
            default_model="gemini-3.6-flash",
            suggested_models=(
                "gemini-3.5-flash",
                "gemini-3.5-flash-lite",
                "gemini-2.5-pro",
                "gemini-2.5-flash",
            ),
            newer_models=("gemini-3.8-flash",),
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
            newer_models=("claude-sonnet-5-6", "claude-opus-5-6"),
        ),
        Provider(
            name="openai",
            wire="chat_completions",
            key_variables=("OPENAI_API_KEY",),
            url_variable="OPENAI_BASE_URL",
            default_url="https://api.openai.com/v1",
            default_model="gpt-5.6-terra",
            suggested_models=("gpt-5.6-sol", "gpt-5.6-luna"),
            newer_models=("gpt-6.1-terra", "gpt-6-luna"),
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
        Provider(
            name="codex",
            wire="codex_exec",
            key_variables=(),
            url_variable="VIBE_CHECK_CODEX_BASE_URL",
            default_url="",
            default_model="gpt-6-luna",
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
    return ", ".join(
        (f"{provider.default_model} (default)", *provider.newer_models, *provider.suggested_models)
    )
