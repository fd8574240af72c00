"""Who may call the HTTP server, and with how large a request."""

import math
import re
from dataclasses import dataclass, field
from typing import Self

from vibe_check.excerpts import excerpt
from vibe_check.settings import Settings

DEFAULT_MAX_BODY_SIZE = "1mb"
_LOOPBACK_NAMES = frozenset({"localhost", "127.0.0.1", "::1"})
_LOOPBACK_ORIGIN = re.compile(r"https?://(?:localhost|127\.0\.0\.1|\[::1\])(?::\d{1,5})?")
_HOST_AND_PORT = re.compile(r"(?:\[(?P<ipv6>[0-9a-f:.]+)\]|(?P<name>[a-z0-9_.-]+))(?::\d{1,5})?")
_SIZE = re.compile(r"(\d{1,18}(?:\.\d+)?)\s*(?:([kmgtp])?b)?")
_UNIT_POWERS = {None: 0, "k": 1, "m": 2, "g": 3, "t": 4, "p": 5}


@dataclass(frozen=True)
class Access:
    bound_host: str
    listed_hosts: frozenset[str]
    listed_origins: frozenset[str]
    token: str | None = field(repr=False)
    calls_per_minute: int
    """For each token; 0 for no limit."""
    max_body_bytes: int
    warnings: tuple[str, ...]

    @classmethod
    def from_settings(cls, settings: Settings, bound_host: str) -> Self:
        size = settings.get("MCP_MAX_BODY_SIZE") or DEFAULT_MAX_BODY_SIZE
        unreadable = (
            f"MCP_MAX_BODY_SIZE is {excerpt(size, 40)!r}, which is not a size such as 500kb; "
            f"using {DEFAULT_MAX_BODY_SIZE}"
        )
        hosts, origins = (_entries(settings.trusted(name)) for name in ("MCP_ALLOWED_HOSTS", "CORS_ORIGIN"))
        return cls(
            bound_host=bound_host.lower(),
            listed_hosts=frozenset(_host_name(entry) or entry for entry in hosts),
            listed_origins=frozenset(entry.rstrip("/") for entry in origins),
            token=settings.trusted("VIBE_CHECK_TOKEN"),
            calls_per_minute=math.ceil(settings.number("VIBE_CHECK_RATE_LIMIT", default=6000, high=1e9)),
            max_body_bytes=_bytes_in(size) or _bytes_in(DEFAULT_MAX_BODY_SIZE),
            warnings=() if _bytes_in(size) else (unreadable,),
        )

    def allows_host(self, header: str, local_address: str) -> bool:
        """Stops DNS rebinding. That needs a name, so the address that was dialled is always safe."""
        if "*" in self.listed_hosts:
            return True
        allowed = self.listed_hosts or {*_LOOPBACK_NAMES, self.bound_host, local_address}
        return _host_name(header.lower()) in allowed

    def allows_origin(self, origin: str) -> bool:
        if self.listed_origins:
            return "*" in self.listed_origins or origin.lower() in self.listed_origins
        return _LOOPBACK_ORIGIN.fullmatch(origin.lower()) is not None


def _entries(comma_list: str | None) -> list[str]:
    return [entry.strip().lower() for entry in (comma_list or "").split(",") if entry.strip()]


def _host_name(host: str) -> str | None:
    match = _HOST_AND_PORT.fullmatch(host)
    return (match["ipv6"] or match["name"]) if match else None


def _bytes_in(size: str) -> int:
    """0 for what is not a size."""
    match = _SIZE.fullmatch(size.lower())
    return int(float(match[1]) * 1024 ** _UNIT_POWERS[match[2]]) if match else 0
