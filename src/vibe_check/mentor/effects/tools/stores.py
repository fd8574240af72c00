"""What statements for stores other than SQL would lose: MongoDB, Redis, Cypher, and application consoles."""

import re
from collections.abc import Iterator

from vibe_check.mentor.effects.model import Effect, Harm, Kind
from vibe_check.mentor.effects.tools.sql import BACK_UP
from vibe_check.mentor.effects.tools.vocabulary import is_a

_STRING_OR_COMMENT = re.compile(r"""("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')|//[^\n]*|/\*.*?\*/""", re.DOTALL)
_COLLECTION = (
    r"""(?:\.(?P<name>[\w-]{1,120})|\(\s*["'](?P<called>[\w.-]*)["']\s*\)"""
    r"""|\[["'](?P<key>[\w.-]*)["']\]|[\])])"""
)
_NO_FILTER = r"\(\s*(?:\{\s*\}\s*)?[,)]"
_MONGO = {
    r"\.dropDatabase\s*\(|\bdropDatabase[\"']?\s*:": "drops the database",
    r"\.dropAll(?:Users|Roles)\s*\(": "drops every account of the database",
    r"\.shutdownServer\s*\(": "shuts the database server down",
    _COLLECTION + r"\.drop\s*\(": "drops the collection {}",
    _COLLECTION + r"\.(?:deleteMany|remove)\s*" + _NO_FILTER: "deletes every document of {}",
    _COLLECTION + r"\.updateMany\s*" + _NO_FILTER: "overwrites every document of {}",
}
_CYPHER = {
    r"(?i)\bMATCH\s*\(\s*(\w+)(?::(?P<name>\w+))?\s*\)\s*(?:DETACH\s+)?DELETE\s+\1\b": "deletes all {} nodes",
    r"(?i)\b(?:DROP|CREATE\s+OR\s+REPLACE)\s+DATABASE\s+(?P<name>\w+)": "drops the database {}",
}
_CONSOLE = {
    r"\b(?P<name>[A-Z]\w*)\.objects(?:\.all\(\)|\.filter\(\))\.delete\(\)": "deletes every {} row",
    r"\b(?P<name>[A-Z]\w*)(?:\.all|\.unscoped)?\.(?:delete|destroy)_all\b": "deletes every {} row",
    r"\b(?P<name>[A-Z]\w*)::(?:truncate\(\)|query\(\)->delete\(\))": "deletes every {} row",
    r"\.drop_all\(": "drops every table",
}
_REDIS = {
    r"flushall\b": "deletes every key of every Redis database",
    r"flushdb\b": "deletes every key of the Redis database",
    r"shutdown\s+nosave\b": "stops Redis without saving its data",
    r"cluster\s+(?:reset|flushslots)\b": "resets the Redis cluster node",
    r"debug\s+(?:segfault|crash)": "crashes the Redis server",
    r"(?:replicaof|slaveof)\s+(?!no\s)": "replaces this server's keys with another's",
    r"eval\s.*call\(\s*['\"]flush(?:all|db)": "deletes every key of the Redis database",
}


def mongo_effects(script: str, source: str) -> Iterator[Effect]:
    return _code_effects(_MONGO, script, source)


def cypher_effects(script: str, source: str) -> Iterator[Effect]:
    return _code_effects(_CYPHER, script, source)


def console_effects(script: str, source: str) -> Iterator[Effect]:
    """Code given to `manage.py shell`, `rails runner` or `artisan tinker`."""
    return _code_effects(_CONSOLE, script, source)


def redis_effects(script: str, source: str) -> Iterator[Effect]:
    for line in script.splitlines():
        for pattern, summary in _REDIS.items():
            if re.match(pattern, line.strip(), re.IGNORECASE):
                yield data_loss(source, "", summary)


def data_loss(source: str, target: str, summary: str) -> Effect:
    return Effect(Kind.DROP_DATA, source, target=target, harm=Harm.SEVERE, summary=summary, safer=BACK_UP)


def _code_effects(patterns: dict[str, str], script: str, source: str) -> Iterator[Effect]:
    code = _STRING_OR_COMMENT.sub(_keep_names, script)
    for pattern, summary in patterns.items():
        for found in re.finditer(pattern, code):
            name = next(filter(None, found.groupdict().values()), "")
            if not is_a("throwaway", name):
                yield data_loss(source, name, " ".join(summary.format(name).split()).removesuffix(" of"))


def _keep_names(found: re.Match[str]) -> str:
    """Comments and strings are data, but a string that is only a name may name a collection."""
    string = found[1] or ""
    return string if not string or re.fullmatch(r"[\w.-]*", string[1:-1]) else '""'
