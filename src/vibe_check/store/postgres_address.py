"""VIBE_CHECK_DATABASE_URL. No message quotes it, since it may hold a password."""

import re
from dataclasses import dataclass, field
from typing import Any, Self

import psycopg
from psycopg.conninfo import conninfo_to_dict

from vibe_check.errors import InputError

# With a bare @ or / in a password, libpq would take a part of it for the host, and print that.
_UNAMBIGUOUS_URL = re.compile(r"postgres(?:ql)?://(?:[^@/]*@)?[^@]*")
_PORTS = re.compile(r"[\d,]*")
# A server that has vanished must be noticed in seconds, where TCP by itself takes many minutes.
_DEFAULTS = {
    "application_name": "vibe-check",
    "connect_timeout": 3,
    "tcp_user_timeout": 10_000,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 3,
}


@dataclass(frozen=True)
class Address:
    name: str
    options: dict[str, Any] = field(repr=False)

    @classmethod
    def from_url(cls, url: str) -> Self:
        try:
            given = conninfo_to_dict(url) if _UNAMBIGUOUS_URL.fullmatch(url) else None
        except (psycopg.Error, UnicodeError):
            given = None
        if given is None or not _PORTS.fullmatch(str(given.get("port", ""))):
            raise InputError(
                "VIBE_CHECK_DATABASE_URL is not a URL such as postgresql://USER:PASSWORD@HOST:5432/DATABASE. "
                "In a password, write @ as %40, / as %2F and % as %25."
            )
        place = ":".join(str(given[part]) for part in ("host", "port") if part in given)
        name = f"postgresql://{place}/{given.get('dbname', '')}"
        return cls(name, _DEFAULTS | given | {"client_encoding": "UTF8"})
