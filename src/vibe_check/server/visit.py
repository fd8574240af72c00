"""One HTTP request, as the routes, the tools and the log share it."""

from dataclasses import dataclass, field

VISIT_KEY = "vibe_check.visit"
"""Where it is in the ASGI scope."""


@dataclass(frozen=True, slots=True)
class Caller:
    member: str = ""
    """Empty for the operator."""
    is_admin: bool = False
    has_token: bool = False


@dataclass(slots=True)
class RequestLog:
    route: str = "other"
    """One of a few fixed names. A path could hold a secret, and would make metrics grow without bound."""
    status: int = 499
    """Until an answer starts, the number by which proxies log a caller that hung up."""
    caller: Caller | None = None
    tool: str = ""
    outcome: str = ""
    """A check's decision, `ok` or `error`."""
    problem: str = ""
    """What went wrong on our side."""


@dataclass
class RefusalError(Exception):
    status: int
    message: str
    headers: dict[str, str] = field(default_factory=dict)
