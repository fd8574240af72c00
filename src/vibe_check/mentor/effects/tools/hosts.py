"""Which machine an address names."""

import re
from collections.abc import Iterator

from vibe_check.mentor.effects.model import Effect, Kind
from vibe_check.mentor.effects.tools.vocabulary import is_a

_ADDRESS = re.compile(r"(?:[\w+.:-]+://)?(?:[^/?#]*@)?(?:\[(?P<ipv6>[^\]]*)\]|(?P<name>[^/:?#\s]*))")


def host_of(address: str) -> str:
    """The host of a URL, of `user@host:path` or of `host:port`. An unresolved `$NAME` stays as written."""
    found = _ADDRESS.match(address)
    host = (found["ipv6"] or found["name"] or "") if found else ""
    return host if "$" in host else host.lower()


def is_loopback(host: str) -> bool:
    return is_a("loopback", host)


def is_elsewhere(host: str) -> bool:
    return bool(host) and not is_loopback(host)


def network_effects(host: str, source: str, paths: tuple[str, ...] = ()) -> Iterator[Effect]:
    if is_elsewhere(host):
        yield Effect(Kind.NETWORK, source, paths=paths, target=host, summary=f"reaches {host}")
