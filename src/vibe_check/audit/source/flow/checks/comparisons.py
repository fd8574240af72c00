"""Checks that compare an argument: with a constant, a list, or the start of a path."""

import re
from collections.abc import Iterator

from vibe_check.audit.source.flow.checks.model import (
    EVERY,
    FITS_WITHOUT,
    NOTHING,
    PATH,
    Check,
    Fits,
    checks_of,
    first_word,
)
from vibe_check.audit.source.flow.checks.patterns import READ_WORD, WRITE_WORD
from vibe_check.audit.source.resolver.frames import Invocation
from vibe_check.audit.source.resolver.values import (
    List,
    Text,
    Unknown,
    Value,
    call_chain,
    is_tainted,
    outline,
)

URL: Fits = frozenset({"url"})

_HOSTS = frozenset({"hostname", "host", "netloc", "Hostname", "Host", "host_str", "getHost", "origin"})
_PIECES = frozenset({"[]", "slice", "substring", "charAt", "pop", "shift", "at", "parent"})
_FILE_NAMES = frozenset({"basename", "name", "Base", "GetFileName"})
_NAMES_HOST = re.compile(r"[a-z]+://[^/]*\w\.\w")
_SEPARATOR = re.compile(rb"""\bsep\b|Separator|[+}]\s*["'`]?/["'`]""")
_UNRESOLVED = "is made before .. is resolved"
_NO_SEPARATOR = "compares text, so a sibling folder whose name starts the same passes"


def is_host(value: Value) -> bool:
    """True for the host of an address that an argument gave."""
    links = call_chain(value)
    return any(link.name in _HOSTS and link.origin and _is_argument(link.base) for link in links)


def _is_argument(value: Value) -> bool:
    return isinstance(value, Text) or bool(
        isinstance(value, Unknown) and value.origin and value.origin.parameter
    )


def of_equality(value: Value, other: Value) -> Iterator[Check]:
    if is_host(value):
        yield from checks_of(value, URL if other else NOTHING)
    elif isinstance(other, str) and other:
        yield from _of_listed(value, [other])
    elif isinstance(other, Unknown) and other.name in _FILE_NAMES and not other.origin:
        yield from checks_of(value, PATH, True)
    elif isinstance(other, Unknown) and other.origin and other.origin.harmless:
        yield from checks_of(value, EVERY & other.origin.harmless, True)
    elif isinstance(value, Unknown) and value.name == "parent" and not is_tainted(other):
        yield from checks_of(value, PATH, True)


def of_membership(item: Value, holder: Value) -> Iterator[Check]:
    if is_host(item) or is_host(holder):
        yield from checks_of(List([item, holder]), URL)
    elif isinstance(holder, Unknown) and holder.name == "parents":
        yield from checks_of(holder, PATH)
    elif isinstance(item, str):
        fits = frozenset({"statement"}) if WRITE_WORD.search(item) else FITS_WITHOUT.get(item, NOTHING)
        yield from checks_of(holder, EVERY & fits, False)
    elif isinstance(item, Unknown) and item.name in ("sep", "Separator", "PathSeparator"):
        yield from checks_of(holder, PATH, False)
    elif not is_tainted(holder):
        yield from _of_listed(item, holder.items if isinstance(holder, List) else [])


def _of_listed(value: Value, allowed: list[Value]) -> Iterator[Check]:
    words = " ".join(each for each in allowed if isinstance(each, str))
    if ".." in allowed:
        yield from checks_of(value, PATH, False)
    elif not any(link.name in _PIECES for link in call_chain(value)):
        yield from checks_of(value, EVERY, True)
    elif READ_WORD.search(words) or WRITE_WORD.search(words):
        yield from checks_of(value, first_word(words))
    else:
        # A known first word says which program runs, and nothing of what follows it.
        for check in checks_of(value, frozenset({"program"}), True):
            yield check._replace(piece=value if isinstance(value, Unknown) else None)


def of_prefix(value: Value, prefix: Value, call: Invocation, *, is_resolved: bool) -> Iterator[Check]:
    if isinstance(prefix, List):
        for each in prefix.items:
            yield from of_prefix(value, each, call, is_resolved=is_resolved)
        return
    text = outline(prefix)
    if is_tainted(prefix) and not is_resolved:
        return
    if text.startswith("-"):
        yield from checks_of(value, frozenset({"option"}))
    elif text.startswith(".."):
        yield from checks_of(value, PATH)
    elif READ_WORD.match(text) or WRITE_WORD.match(text):
        yield from checks_of(value, first_word(text))
    elif _NAMES_HOST.match(text):
        yield from checks_of(value, URL | {"option"}, True)
    elif text.startswith("…") or (len(text) > 1 and text.startswith("/") and text != "//"):
        yield from checks_of(value, URL if text.startswith("…") else NOTHING, True)
        is_exact = (
            text.endswith(("/", "\\"))
            or is_tainted(prefix)
            or call.frame.language in ("rust", "java")
            or _adds_separator(call)
        )
        yield from of_containment(value, call, is_resolved=is_resolved, is_exact=is_exact)
    else:
        yield from checks_of(value, frozenset({"option"}), True)


def of_containment(
    path: Value, call: Invocation, *, is_resolved: bool, is_exact: bool = True, raises: bool = False
) -> Iterator[Check]:
    if is_resolved and is_exact:
        return checks_of(path, PATH, raises=raises)
    where = f"{call.place.file.path.rpartition('/')[2]}:{call.line}"
    flaw = f"the check at {where} {_NO_SEPARATOR if is_resolved else _UNRESOLVED}"
    return checks_of(path, NOTHING, raises=raises, flaw=flaw)


def _adds_separator(call: Invocation) -> bool:
    """A prefix that cannot be read may have been given its separator anywhere in the function."""
    named = (frame.closure for frame in call.frame.stack() if frame.closure and frame.closure.function.name)
    closure = next(named, call.frame.closure)
    return bool(closure and _SEPARATOR.search(closure.place.file.data, *closure.function.span))
