"""Which server to audit, and how far to go."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from vibe_check.audit.findings import Check
from vibe_check.errors import InputError

LIVE_CHECKS: tuple[Check, ...] = ("protocol", "fuzz", "reality")
_MAX_TIMEOUT = 86_400


@dataclass(frozen=True, slots=True)
class StdioTarget:
    command: Sequence[str]
    env: Mapping[str, str] = field(default_factory=dict)
    """Added to a minimal environment; nothing else of the user's is passed on."""
    cwd: str | None = None


@dataclass(frozen=True, slots=True)
class HttpTarget:
    url: str
    headers: Mapping[str, str] = field(default_factory=dict)


Target = StdioTarget | HttpTarget


@dataclass(frozen=True, slots=True)
class LiveOptions:
    checks: Sequence[Check] = LIVE_CHECKS
    timeout: float = 15.0
    """Seconds to wait for each reply."""
    tools: Sequence[str] = ()
    """Names or globs. If any are given only these are called, read-only or not."""
    skip_tools: Sequence[str] = ()
    include_destructive: bool = False
    dry_run: bool = False
    seed: int = 0
    arguments: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """The user's own values, by tool name. Those under `*` go to any tool with such a parameter."""
    slow_seconds: float = 5.0
    large_tokens: int = 25_000
    concurrency: int = 0
    """How many calls to send at once, in search of races. None are at 0."""
    sequential: bool = False
    """Also follow a parent and its child through the parent's deletion."""
    name: str | None = None
    """The server's key in a client's config, which clients put before each tool's name."""


def check_timeout(seconds: float) -> None:
    if not 0 < seconds <= _MAX_TIMEOUT:
        raise InputError(f"--timeout must be above 0, and at most {_MAX_TIMEOUT:,} seconds")
