"""What `doctor` shows about models."""

import time
from dataclasses import dataclass

from pydantic import BaseModel

from vibe_check.models.asking import ask
from vibe_check.models.catalogue import PROVIDERS
from vibe_check.models.choice import UNCONFIGURED, choose
from vibe_check.models.credentials import Origin, find_variables
from vibe_check.models.exchange import ModelError, Prompt
from vibe_check.settings import Settings


@dataclass(frozen=True, slots=True)
class KeyStatus:
    provider: str
    variable: str
    origin: str
    """Where it was set, in words. The value is never shown."""


@dataclass(frozen=True, slots=True)
class ModelHealth:
    keys: tuple[KeyStatus, ...]
    """The keys that are set. Where a provider has several, the one that wins comes first."""
    model: str | None
    """The `provider/model` that a review would ask, or None if it would stay offline."""
    base_url: str | None
    reason: str
    ignored: tuple[str, ...]
    is_misconfigured: bool
    """A model is wanted and cannot be used. Having none is not a fault."""


@dataclass(frozen=True, slots=True)
class LiveCall:
    ok: bool
    detail: str


class _Ready(BaseModel):
    ready: bool = True


def describe(settings: Settings) -> ModelHealth:
    """Reads settings only."""
    origins: dict[Origin, str] = {
        "environment": "the environment",
        "home": str(settings.home / ".env"),
        "project": str(settings.cwd / ".env"),
        "claude-code": "Claude Code's environment",
    }
    keys = tuple(
        KeyStatus(provider.name, key.name, origins[key.origin])
        for provider in PROVIDERS.values()
        for key in find_variables(settings, *provider.key_variables)
    )
    choice = choose(settings)
    target = choice.target
    return ModelHealth(
        keys,
        model=target.name if target else None,
        base_url=target.address if target else None,
        reason=choice.reason,
        ignored=choice.ignored,
        is_misconfigured=target is None and not choice.reason.startswith(UNCONFIGURED),
    )


async def live_call(settings: Settings, provider: str | None = None, model: str | None = None) -> LiveCall:
    """One small request, by the same path as a review. It holds nothing of the user's."""
    choice = choose(settings, provider, model)
    if choice.target is None:
        return LiveCall(ok=False, detail=choice.reason)
    started = time.monotonic()
    try:
        answer = await ask(choice.target, Prompt("Reply in JSON.", 'Reply with {"ready": true}.'), _Ready)
    except ModelError as error:
        return LiveCall(ok=False, detail=str(error))
    tokens = answer.usage.input_tokens + answer.usage.output_tokens
    detail = f"{answer.source} answered in {time.monotonic() - started:.1f} s, using {tokens:,} tokens"
    return LiveCall(ok=True, detail="; ".join(filter(None, (detail, answer.note))))
