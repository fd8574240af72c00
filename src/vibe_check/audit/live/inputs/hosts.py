"""Keep a server from being pointed at anybody's real host."""

import re
from typing import Any

from vibe_check.audit.listing.names import words_of

_HOST_WORDS = frozenset(
    {
        "host",
        "hostname",
        "domain",
        "ip",
        "server",
        "endpoint",
        "site",
        "website",
        "url",
        "uri",
        "link",
        "href",
    }
    | {"address", "addr", "target", "proxy", "webhook", "remote"}
)
_ONLY_A_HOST = frozenset({"host", "hostname", "domain"})
_ADDRESSED = re.compile(
    r"(?:\b(?:https?|wss?|s?ftps?|ssh|git|postgres\w*|mysql|rediss?|mongodb\S*?|amqps?|smtps?|ldaps?|grpc|tcp)://"
    r"(?:[^\s/@]{0,200}@)?|\w@(?=[\w-]+\.[a-z]))([^\s/?#,;'\"<>)]+)",
    re.IGNORECASE,
)
_BARE = re.compile(r"(localhost|\d+(?:\.\d+){3}|(?:[\w-]+\.)+[a-z]{2,}|::1)(?::\d+)?(?:/.*)?", re.IGNORECASE)
_SURELY_A_HOST = re.compile(r"localhost|\d+(?:\.\d+){3}|.*\.(?:com|org|net|io|dev|gov|edu)", re.IGNORECASE)
_RESERVED = re.compile(
    r"(?:(?:.*\.)?example\.(?:com|org|net)|.*\.(?:example|invalid|test)|192\.0\.2\.\d+)\.?(?::.*)?",
    re.IGNORECASE,
)


def names_a_real_host(value: Any, name: str) -> bool:
    """Anything but the example names of RFC 2606 and RFC 5737 counts as real, loopback too."""
    if isinstance(value, dict):
        return any(names_a_real_host(item, key) for key, item in value.items())
    if isinstance(value, list):
        return any(names_a_real_host(item, name) for item in value)
    if not isinstance(value, str):
        return False
    hosts, words = _ADDRESSED.findall(value), [word.removesuffix("s") for word in words_of(name)]
    bare = _BARE.fullmatch(value)
    if bare and (not _HOST_WORDS.isdisjoint(words) or _SURELY_A_HOST.fullmatch(bare[1])):
        hosts.append(bare[1])
    elif not hosts and words and words[-1] in _ONLY_A_HOST:
        hosts.append(value)
    return not all(map(_RESERVED.fullmatch, hosts))
