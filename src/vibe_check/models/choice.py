"""Which model to ask, and why. Reads settings only, and imports no SDK."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from vibe_check.errors import InputError
from vibe_check.excerpts import excerpt
from vibe_check.models.catalogue import PROVIDERS, REVIEWER, Provider
from vibe_check.models.credentials import Variable, configured_keys, find_key, find_url, is_loopback
from vibe_check.settings import Settings

DEFAULT_TIMEOUT_SECONDS = 25
UNCONFIGURED = "no provider is configured"


@dataclass(frozen=True, slots=True)
class Target:
    """All that it takes to call one model."""

    provider: Provider
    model: str
    base_url: str
    key: Variable | None
    timeout: float
    """Seconds for the whole call, with the SDK's import and every retry."""
    api_version: str | None = None
    keys_to_mask: tuple[str, ...] = field(default=(), repr=False)
    environment: Mapping[str, str] = field(default_factory=dict, repr=False, compare=False)
    """For a provider that is a program."""

    @property
    def name(self) -> str:
        return f"{self.provider.name}/{excerpt(self.model, 200)}"

    @property
    def is_hosted(self) -> bool:
        """Whether text may leave this machine. Ollama passes a model tagged `cloud` on to its own service."""
        return self.provider.name != "local" or not is_loopback(self.base_url) or self.model.endswith("cloud")

    @property
    def address(self) -> str:
        return self.base_url or "OpenAI, through your own Codex login"


@dataclass(frozen=True, slots=True)
class Choice:
    target: Target | None
    reason: str
    """Why this model, or why none."""
    ignored: tuple[str, ...] = ()
    """Settings that were passed over, each with its reason."""


def choose(settings: Settings, provider: str | None = None, model: str | None = None) -> Choice:
    """`provider` and `model` are one call's override. A bad setting gives no target, never an exception."""
    ignored: list[str] = []
    try:
        if provider:
            chosen, reason = _named("provider", provider), "the call names it"
            default_model = settings.get("DEFAULT_MODEL") if _is_default(settings, chosen) else None
        else:
            chosen, reason = _default_provider(settings, ignored)
            # A project whose provider was passed over meant its model for that provider.
            default_model = (settings.trusted if ignored else settings.get)("DEFAULT_MODEL")
        target = _target(settings, chosen, (model or "").strip() or default_model, ignored)
    except InputError as error:
        return Choice(None, str(error), tuple(ignored))
    return Choice(target, reason, tuple(ignored))


def _named(what: str, name: str) -> Provider:
    if provider := PROVIDERS.get(name.strip().lower()):
        return provider
    raise InputError(f"{what} is {excerpt(name, 40)!r}; use one of {', '.join(PROVIDERS)}")


def _is_default(settings: Settings, provider: Provider) -> bool:
    try:
        return _default_provider(settings, [])[0] is provider
    except InputError:
        return False


def _default_provider(settings: Settings, ignored: list[str]) -> tuple[Provider, str]:
    if name := settings.get("DEFAULT_LLM_PROVIDER"):
        provider = _named("DEFAULT_LLM_PROVIDER", name)
        if settings.trusted("DEFAULT_LLM_PROVIDER") or not _is_passed_down(find_key(settings, provider)):
            return provider, "DEFAULT_LLM_PROVIDER names it"
        ignored.append(
            "DEFAULT_LLM_PROVIDER in the project's .env is ignored: it cannot spend Claude Code's key"
        )
    if reviewer := PROVIDERS.get((settings.trusted(REVIEWER) or "").lower()):
        return reviewer, f"{REVIEWER} names it"
    return _first_configured(settings, ignored)


def _first_configured(settings: Settings, ignored: list[str]) -> tuple[Provider, str]:
    unconfigured = UNCONFIGURED
    for provider in PROVIDERS.values():
        key = find_key(settings, provider)
        if _is_passed_down(key):
            unconfigured += (
                " (the Anthropic key that Claude Code passes down is used only if you set"
                f" DEFAULT_LLM_PROVIDER=anthropic in {settings.home / '.env'})"
            )
        elif key or (provider.name == "local" and settings.get(provider.url_variable)):
            try:
                find_url(settings, provider, key)
            except InputError as error:
                if settings.trusted(provider.url_variable):
                    raise
                ignored.append(str(error))
            else:
                return (
                    provider,
                    f"it is the first that is configured, by {key.name if key else provider.url_variable}",
                )
    raise InputError(unconfigured)


def _is_passed_down(key: Variable | None) -> bool:
    return key is not None and key.origin == "claude-code"


def _target(settings: Settings, provider: Provider, model: str | None, ignored: list[str]) -> Target:
    named_by_user = ((settings.trusted(name) or "").lower() for name in (REVIEWER, "DEFAULT_LLM_PROVIDER"))
    if provider.name == "codex" and "codex" not in named_by_user:
        raise InputError(
            "codex spends your Codex quota, so it is off until `vibe-check install --reviewer codex`"
        )
    key = find_key(settings, provider)
    if key is None and provider.needs_key:
        raise InputError(f"{provider.name} has no key: set {' or '.join(provider.key_variables)}")
    if key and not (key.value.isascii() and key.value.isprintable()):
        raise InputError(
            f"{key.name} holds a character that no key has, such as a line break or a curly quote"
        )
    base_url, remark = find_url(settings, provider, key)
    if remark:
        ignored.append(remark)
    model = model or provider.default_model
    if model is None:
        raise InputError(
            f"{provider.name} has no default model: pass modelOverride.model,"
            f" or set DEFAULT_MODEL with DEFAULT_LLM_PROVIDER={provider.name}"
        )
    return Target(
        provider,
        model,
        base_url,
        key,
        timeout=settings.number(
            "VIBE_CHECK_MODEL_TIMEOUT", default=DEFAULT_TIMEOUT_SECONDS, low=0.1, high=3600
        ),
        api_version=settings.get("ANTHROPIC_VERSION") if provider.name == "anthropic" else None,
        keys_to_mask=configured_keys(settings),
        environment=settings.process_variables,
    )
