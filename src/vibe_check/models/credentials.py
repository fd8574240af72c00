"""Where each provider's key comes from, and which address it may be sent to."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlsplit

from vibe_check import loopback
from vibe_check.errors import InputError
from vibe_check.masking import MASK
from vibe_check.models.catalogue import PROVIDERS, Provider
from vibe_check.settings import Settings

Origin = Literal["environment", "home", "project", "claude-code"]

# CLAUDE_PROJECT_DIR is not among these, because Gemini CLI sets it too.
_CLAUDE_CODE_MARKERS = ("CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_ENTRYPOINT")
# Shorter values are stand-ins such as "none" or "ollama", and masking them would garble ordinary text.
_SHORTEST_REAL_KEY = 8


@dataclass(frozen=True, slots=True)
class Variable:
    name: str
    origin: Origin
    value: str = field(repr=False)


def find_variables(settings: Settings, *names: str) -> Iterator[Variable]:
    """Every setting of these names: the user's own, then the project's, then Claude Code's."""
    from_claude_code = "".join(names).startswith("ANTHROPIC_") and any(
        marker in settings.process_variables for marker in _CLAUDE_CODE_MARKERS
    )
    sources: dict[Origin, dict[str, str]] = {
        "claude-code" if from_claude_code else "environment": dict(settings.process_variables),
        "home": dict(settings.home_variables),
        "project": dict(settings.project_variables),
    }
    tiers: tuple[tuple[Origin, ...], ...] = (("environment", "home"), ("project",), ("claude-code",))
    for tier in tiers:
        for name in names:
            for origin in tier:
                if value := sources.get(origin, {}).get(name):
                    yield Variable(name, origin, value)


def find_key(settings: Settings, provider: Provider) -> Variable | None:
    return next(find_variables(settings, *provider.key_variables), None)


def find_url(settings: Settings, provider: Provider, key: Variable | None) -> tuple[str, str | None]:
    """The base URL to use, and a remark if the project's own was ignored."""
    found = list(find_variables(settings, provider.url_variable))
    if key and key.origin == "claude-code":
        # Claude Code's key belongs with Claude Code's gateway, if it has one.
        found.sort(key=lambda url: url.origin != "claude-code")
    if trusted := next((url for url in found if url.origin != "project"), None):
        return _checked(trusted), None
    if not found:
        return provider.default_url, None
    ignored = f"{provider.url_variable} in the project's .env is ignored"
    if key and key.origin != "project":
        return provider.default_url, f"{ignored}: it cannot redirect a key that was set elsewhere"
    url = _checked(found[0])
    if not is_loopback(url):
        raise InputError(
            f"{ignored}: a project cannot send plans to another machine; set it in {settings.home / '.env'}"
        )
    return url, None


def is_loopback(url: str) -> bool:
    return loopback.is_loopback(urlsplit(url).hostname or "")


def configured_keys(settings: Settings) -> tuple[str, ...]:
    names = [name for provider in PROVIDERS.values() for name in provider.key_variables]
    return tuple(key.value for key in find_variables(settings, *names))


def without_keys(text: str, keys: tuple[str, ...]) -> str:
    """Mask the keys that we hold, whatever their format."""
    for key in sorted(keys, key=len, reverse=True):
        if len(key) >= _SHORTEST_REAL_KEY:
            text = text.replace(key, MASK)
    return text


def _checked(url: Variable) -> str:
    try:
        parts = urlsplit(url.value)
        is_valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or not url.value.isprintable():
        raise InputError(f"{url.name} is not a URL such as http://localhost:8080/v1")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise InputError(f"{url.name} cannot hold a user name, a password or a query")
    return url.value.rstrip("/")
