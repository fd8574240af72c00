"""HTTP requests: which part of the address an argument chooses."""

import re
from collections.abc import Iterator

from vibe_check.audit.source.flow.sinks.table import Row, Sink
from vibe_check.audit.source.resolver.frames import Invocation
from vibe_check.audit.source.resolver.values import (
    Record,
    Text,
    Unknown,
    Value,
    call_chain,
    entries,
    is_tainted,
    outline,
)
from vibe_check.audit.source.syntax import SourceFile

_BEFORE_HOST = re.compile(r"(?:[a-z]+:|(?:[a-z]+:|…:?)//[^/?#…]*)?")
_IN_ROUTE = re.compile(r"[^?#]*(?<![/:])/[A-Za-z][^?#]*/|/?[A-Za-z][^?#:]*/")
_CREDENTIAL = re.compile(r"^auth$|authorization|token$|api[-_]?key$", re.IGNORECASE)
_CREDENTIAL_HEADERS = (re.compile(rb"Authorization\b"), re.compile(rb"-(?i:token|api-?key)[\"']"))
_BASE_KEYS = frozenset({"base_url", "baseURL", "prefixUrl"})


def sinks_of(call: Invocation, row: Row) -> Iterator[Sink]:
    verb = _verb(call, row)
    # POST is left out: searches use it too.
    change = f"sends an HTTP {verb.upper()}" if verb in ("put", "patch", "delete") else None
    for given in row.values(call)[:1]:
        url = given.fields.get("url") if isinstance(given, Record) else given
        parts = url.parts if isinstance(url, Text) else [url]
        has_base = any(not _BASE_KEYS.isdisjoint(entries(value)) for value in _settings(call))
        host: Value = None
        for position, part in enumerate(parts):
            if not is_tainted(part):
                continue
            before = outline(Text(url.parts[:position])) if isinstance(url, Text) else ""
            if _BEFORE_HOST.fullmatch(before) and not has_base:
                host = host or part
            elif _IN_ROUTE.fullmatch(before) and _is_authorised(call):
                remark = "it is not encoded, so ../ sends the server's credentials to another endpoint"
                yield Sink("route", part, remark=remark)
        yield Sink("url", host, change)


def _verb(call: Invocation, row: Row) -> str:
    named = entries(call.argument(len(call.args) - 1)).get("method", call.name)
    method = named if row.mode is None else call.argument(row.mode, "method")
    return (
        (method.name.removeprefix("Method") if isinstance(method, Unknown) else outline(method))
        .lower()
        .removesuffix("async")
    )


def _settings(call: Invocation) -> Iterator[Value]:
    """What the request and its client were given by name."""
    yield Record(dict(call.keywords))
    yield from call.args
    for link in call_chain(call.receiver):
        yield link
        yield from link.args or ()


def _is_authorised(call: Invocation) -> bool:
    settings = [entries(value) for value in _settings(call)]
    headers = [each["headers"] for each in settings if "headers" in each]
    if any(_CREDENTIAL.search(key) for each in (*settings, *map(entries, headers)) for key in each):
        return True
    # Headers are often filled in out of sight: on a session, by an interceptor, or after the request is made.
    options = [value for value in call.args[1:] if isinstance(value, Record)]
    is_plain = all(isinstance(each, Record) and each.is_complete for each in headers or options)
    may_be_hidden = not is_plain or "()" in call.path or call.frame.language not in ("python", "javascript")
    return may_be_hidden and any(map(_sets_credentials, {it.scope.module.file for it in call.frame.stack()}))


def _sets_credentials(file: SourceFile) -> bool:
    return any(pattern.search(file.data) for pattern in _CREDENTIAL_HEADERS)
