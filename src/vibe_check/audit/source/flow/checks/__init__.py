"""Read a call as a check of an argument, or as a replacement of what is dangerous in it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from vibe_check.audit.source.flow.checks import comparisons, patterns
from vibe_check.audit.source.flow.checks.model import (
    EVERY,
    FITS_WITHOUT,
    NOTHING,
    PATH,
    Check,
    Fits,
    checks_of,
)
from vibe_check.audit.source.resolver.frames import Invocation
from vibe_check.audit.source.resolver.values import (
    List,
    Record,
    Text,
    Unknown,
    Value,
    call_chain,
    is_tainted,
    origins,
)
from vibe_check.audit.source.tools.schemas import read_schema, takes_free_text

_PREFIX = frozenset({"startswith", "startsWith", "starts_with", "StartsWith", "HasPrefix"})
_MEMBERSHIP = frozenset(
    {"includes", "has", "contains", "Contains", "contains_key", "containsKey", "ContainsKey"}
)
_MATCHES = frozenset({"match", "search", "test", "exec", "MatchString", "is_match", "IsMatch", "findall"})
_MATCHES_WHOLE = frozenset({"fullmatch", "matches", "matcher"})
_REPLACES = frozenset({"replace", "replaceAll", "Replace", "ReplaceAll"})
_SUBSTITUTES = frozenset({"sub", "ReplaceAllString", "replace_all"})
_OF_CHARACTERS = re.compile(
    r"is_?(?:ascii_)?(?:alnum|alpha\w*|digit|decimal|numeric|identifier)|Is(?:Letter|Digit)\w*"
)
_CONVERTS = frozenset({"int", "float", "UUID", "Atoi", "ip_address", "strptime", "fromisoformat"})
_RESOLVES = re.compile(
    r"resolve|realpath(?:Sync)?|abspath|normpath|normalize|canonicalize|Abs|Clean|EvalSymlinks|GetFullPath"
    r"|toRealPath|getCanonical\w+"
)
_FINDS_ROW = re.compile(r"(?is)(?!.*\b(?:like|count)\b)\s*select\b.*=\s*(?:\?|%s|\$1|:\w)")
_PARSES_SQL = ("sqlglot", "sqlparse", "pglast", "node-sql-parser", "sqlparser")
_NAMED = re.compile(
    r"valid(?:ate|_|[A-Z]|$)|[sS]aniti[sz]e|Valid|^(?:check|ensure|assert|verify|guard|confine)(?:_|[A-Z])"
    r"|[sS]afe_?(?!_?(?:[pP]arse|load|json|Json|get|Get|str|Str))|[aA]llowed|[wW]ithin|[iI]nside|^IsLocal$"
)
_NOT_NAMED = re.compile(
    r"model_validate|check_(?:output|call)|[uU]nsafe|[iI]nvalidate|[eE]xists|[_a-z][dD]ir$"
)
# A path that is inside its folder may still hold `; rm`.
_OF_PLACES = re.compile(r"path|url|uri|file|within|inside|local", re.IGNORECASE)


class Reader:
    """One for each tool. It remembers which arguments have had their `..` resolved."""

    def __init__(self) -> None:
        self._resolved: set[str | None] = set()

    def checks_in(self, call: Invocation) -> Iterator[Check]:
        """The call is one into a library, and an argument is among its operands."""
        name, given = call.name, List([call.receiver, *call.args])
        subject, other = _operands(call)
        is_resolved = any(origin.parameter in self._resolved for origin in origins(subject))
        if any(map(comparisons.is_host, given.items)):
            yield from checks_of(given, comparisons.URL)
        elif _RESOLVES.fullmatch(name) or (
            name.lower() == "join" and call.frame.language in ("javascript", "go")
        ):
            self._resolved.update(origin.parameter for origin in origins(given))
        elif name in _PREFIX:
            yield from comparisons.of_prefix(subject, other, call, is_resolved=is_resolved)
        elif name in ("is_relative_to", "relative_to", "commonpath", "strip_prefix"):
            raises = name == "relative_to"
            yield from comparisons.of_containment(subject, call, is_resolved=is_resolved, raises=raises)
        elif name in _MEMBERSHIP or (name == "get" and isinstance(call.receiver, Record)):
            yield from comparisons.of_membership(other, subject)
        elif name == "indexOf":
            yield from (check.turned(None) for check in comparisons.of_membership(other, subject))
        elif name == "ContainsAny" and isinstance(other, str):
            yield from checks_of(subject, patterns.removed_by(f"[{re.escape(other)}]"), False)
        else:
            yield from _of_form(call, given)


def _of_form(call: Invocation, given: List) -> Iterator[Check]:
    """Checks that a value fits a pattern, a type or a grammar."""
    name = call.name
    if name in _MATCHES or name in _MATCHES_WHOLE:
        yield from _of_pattern(call, given)
    elif _OF_CHARACTERS.fullmatch(name):
        yield from checks_of(given, EVERY, True)
    elif name in _CONVERTS and not isinstance(call.argument(0), Text):
        yield from checks_of(call.argument(0), EVERY, raises=name != "ip_address")
    elif isinstance(query := call.argument(0), str) and _FINDS_ROW.match(query):
        # A value for which a row was found is one that the database already had.
        yield from checks_of(call.argument(1), EVERY, True)
    elif call.path in ("URL", "url.URL") and not call.args[1:]:
        # It throws unless the text starts with a scheme.
        yield from checks_of(call.argument(0), frozenset({"option"}), raises=True)
    elif call.path.startswith(_PARSES_SQL) or call.path == "ast.parse":
        # Code that is parsed first is taken to be inspected.
        yield from checks_of(given, frozenset({"statement", "eval"}), raises=True)
    elif name in ("parse", "safeParse", "parseAsync") and call.path.startswith("zod"):
        yield from _of_schema(read_schema(call.receiver), call.argument(0))
    else:
        yield from by_name(call)


def by_name(call: Invocation, *, is_read: bool = False) -> Iterator[Check]:
    """A function that cannot be read is taken at its name. One that can is judged by its body."""
    if fits := _named_for(call.name):
        raises = not is_read and not call.name.lower().startswith(("is", "has"))
        for value in (*call.args, *call.keywords.values()):
            if isinstance(value, Unknown | Text):
                yield from checks_of(value, frozenset({"named"}) if is_read else fits, raises=raises)


def replaced(call: Invocation) -> Value:
    """The result of replacing text in an argument, which is harmless where the right text went. Else None."""
    if call.path in ("json.dumps", "JSON.stringify") and isinstance(text := call.argument(0), Unknown):
        # A shell still expands `$(…)` between the double quotes.
        return harmless(text, EVERY - {"shell"}) if text.origin and text.origin.parameter else None
    if call.name not in _REPLACES and call.name not in _SUBSTITUTES:
        return None
    subject = next(filter(is_tainted, (call.receiver, *call.args)), None)
    is_replacement = subject is not call.receiver and isinstance(call.receiver, str | Text)
    if not isinstance(subject, Unknown | Text) or is_replacement:
        return None
    old = call.argument(int(subject is not call.receiver))
    is_literal = call.name in _REPLACES and isinstance(old, str) and "Regex" not in call.path
    if is_literal and not (call.name == "replaceAll" and call.frame.language == "java"):
        return harmless(subject, FITS_WITHOUT.get(str(old), NOTHING))
    pattern = _pattern_of(call)
    return harmless(subject, EVERY if pattern is None else patterns.removed_by(pattern))


def harmless(value: Unknown | Text, fits: Fits) -> Unknown | Text:
    def marked(part: Unknown) -> Unknown:
        origin = part.origin and part.origin._replace(harmless=part.origin.harmless | fits)
        return replace(part, origin=origin)

    if isinstance(value, Unknown):
        return marked(value)
    return Text([part if isinstance(part, str) else marked(part) for part in value.parts])


def _operands(call: Invocation) -> tuple[Value, Value]:
    """`a.f(b)` and `strings.F(a, b)` both give a and b."""
    if call.path.startswith(("strings.", "slices.", "os.path.")):
        return call.argument(0), call.argument(1)
    return call.receiver, call.argument(0)


def _pattern_of(call: Invocation) -> str | None:
    first = call.args[: 1 + ("Regex." in call.path)]
    holders = [
        link for value in (call.receiver, *first) if not is_tainted(value) for link in call_chain(value)
    ]
    candidates = (*(link.args[0] for link in holders if link.args), *first)
    is_compiled = (
        call.name in _SUBSTITUTES and call.path != "re.sub" and not any(link.args for link in holders)
    )
    return None if is_compiled else next((each for each in candidates if isinstance(each, str)), None)


def _of_pattern(call: Invocation, given: List) -> Iterator[Check]:
    pattern = _pattern_of(call)
    if pattern is not None:
        from_start = call.name == "match" and call.frame.language == "python"
        fits, passes_when = patterns.tested_by(
            pattern, from_start=from_start, whole=call.name in _MATCHES_WHOLE
        )
        yield from checks_of(given, fits, passes_when)
    elif call.name not in ("search", "exec") or call.path.startswith(("re.", "RegExp")):
        yield from checks_of(given, EVERY)


def _of_schema(schema: dict[str, object] | None, value: Value) -> Iterator[Check]:
    properties = (schema or {}).get("properties")
    if isinstance(properties, dict):
        closed = (name for name, each in properties.items() if not takes_free_text(each))
        yield from (Check(name, EVERY, raises=True) for name in closed)
    elif not takes_free_text(schema):
        yield from checks_of(value, EVERY, raises=True)


@lru_cache(maxsize=4096)
def _named_for(name: str) -> Fits:
    if not _NAMED.search(name) or _NOT_NAMED.search(name):
        return NOTHING
    return PATH | comparisons.URL if _OF_PLACES.search(name) else EVERY
