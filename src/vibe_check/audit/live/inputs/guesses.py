"""What a user would likely send, judging by a parameter's format, name and description."""

import math
import re
from collections.abc import Iterator
from typing import Any

from vibe_check.audit.listing.names import words_of
from vibe_check.audit.listing.schema_tree import Schema
from vibe_check.audit.live.inputs.shapes import number_at

FRESH_NAME = "vibe_check_audit"
SHORT_TEXT = "A short example."
ABSENT_NUMBER = 987_654_321
ABSENT_IDS = ("7d0c1b52-93e4-4f6a-8c21-5be0a94d37f1", ABSENT_NUMBER + 1, str(ABSENT_NUMBER + 1))
LIKELY_TO_EXIST = frozenset({"1", "*", ".*", "example", "HEAD", "main", "master", "1.0.0", "AAPL"})
"""Guesses that are good for reading, because they tend to name something real."""
POSITIONS = frozenset({"A1", "A1:B2"})
"""Guesses that are good for writing too, but only inside a thing that the audit made."""

_URL = "https://example.com/"
_UUID = "3fa85f64-5717-4562-b3fc-2c963f66afa6"
_BY_FORMAT = {
    "date": "2025-01-15",
    "date-time": "2025-01-15T12:00:00Z",
    "time": "12:00:00Z",
    "duration": "PT1S",
    "email": "user@example.com",
    "hostname": "example.com",
    "ipv4": "192.0.2.1",
    "ipv6": "2001:db8::1",
    "uuid": _UUID,
    "regex": ".*",
    "byte": "ZXhhbXBsZQ==",
    "json-pointer": "/example",
} | dict.fromkeys(("uri", "url", "iri", "uri-reference"), _URL)
# Matched against the end of the name's words, joined by spaces. The first line that matches leads.
_BY_NAME = {
    "time ?zone( name)?|tz|zone": ("Europe/London", "UTC"),
    "url|uri|link|href|endpoint|website|webhook": (_URL,),
    "e ?mail( address)?|recipient|cc|bcc": ("user@example.com",),
    "host ?(name)?|domain( name)?|site": ("example.com",),
    "ip( address)?": ("192.0.2.1",),
    "(end|to) date|date to": ("2025-01-16", "2025-01-16T12:00:00Z"),
    "date( from)?|day|since|until": ("2025-01-15", "2025-01-15T12:00:00Z"),
    "timestamp|date ?time|at": ("2025-01-15T12:00:00Z", "2025-01-15"),
    "time": ("12:00", "2025-01-15T12:00:00Z"),
    "uuid|guid": (_UUID,),
    "revision|rev|ref|commit|sha|commit hash": ("HEAD", "main"),
    "branch( name)?": ("main", "master", "HEAD"),
    "sql|statement": ("SELECT 1",),
    "glob|pattern": ("*", "example"),
    "regexp?": (".*",),
    "expression|expr|formula|equation": ("1 + 2",),
    "command|cmd": ("echo example",),
    "city|location|place": ("London",),
    "country code": ("GB",),
    "country": ("United Kingdom", "GB"),
    "language|lang|language code": ("en", "python"),
    "locale": ("en-US",),
    "currency( code)?": ("USD", "EUR"),
    "symbol|ticker": ("AAPL",),
    "phone( number)?": ("+12025550100",),
    "colou?r": ("#336699",),
    "version": ("1.0.0",),
    "base 64": ("ZXhhbXBsZQ==",),
    "json": ("{}",),
    "cell": ("A1",),
    "range": ("A1:B2", "A1"),
    "id|number": ("1", _UUID),
    "question|prompt": ("What is the capital of France?",),
    "text|content|body|message|description": (SHORT_TEXT,),
}
_BY_DESCRIPTION = {
    r"\bIANA\b|time ?zone name": "Europe/London",
    r"\b(?:SQL|SELECT)\b": "SELECT 1",
    r"YYYY-MM-DD[T ]HH|ISO.?8601|RFC.?3339": "2025-01-15T12:00:00Z",
    r"YYYY-MM-DD": "2025-01-15",
    r"HH:MM": "12:00",
    r"\bUUID\b": _UUID,
    r"\bURL\b": _URL,
    r"\b(?:branch or commit|git ref)": "HEAD",
    r"\bJSON (?:string|object)": "{}",
    r"\bcell\b": "A1",
    r"\bbase64\b": "ZXhhbXBsZQ==",
}
_NUMBERS = {
    "lat|latitude": 51.5,
    "lon|lng|longitude": -0.12,
    "year": 2025,
    "limit|count|max|size|top|results|k": 5,
    "offset|skip|index|idx|start": 0,
    "rows|cols|columns": 3,
    "width|height": 400,
}
_WAITS = re.compile(r"\b(?:duration|delay|sleep|wait)\b|^seconds$")
_QUOTED = re.compile(r"""(?<!\w)(?:'([^'\n]{1,80})'|"([^"\n]{1,80})"|`([^`\n]{1,80})`)(?!\w)""")
_EXAMPLE = re.compile(
    r"(?:\be\.g\.|\bfor example|\bexamples?:|\bsuch as)[,:]? ([\w./:@+*-]*[\w*])(?=[,;)]|\.?$|\.? or )", re.I
)
_CUE = re.compile(r"\b(?:e\.g\.|for example|such as|like|use|try|expected|must be|should be)", re.IGNORECASE)
_CHOICES = re.compile(
    r"(?:one of(?! the\b)|the following(?: \w+)?:|(?:must|should) be(?=(?: \w+,){0,9} \w+,? or )"
    r"|\b(?:valid|allowed|supported|available|accepted|known|possible)(?: \w+){0,2}(?: are|:)"
    r"|did you mean):?\s*\[?([^\n\])]{1,400})",
    re.IGNORECASE,
)


def is_a_wait(name: str) -> bool:
    return bool(_WAITS.search(" ".join(words_of(name))))


def by_format(shape: Schema) -> list[str]:
    value = _BY_FORMAT.get(str(shape.get("format")))
    return [value] if value else []


def by_name(name: str) -> Iterator[str]:
    spaced = " ".join(words_of(name))
    for ending, values in _BY_NAME.items():
        if re.search(f"(?:^| )(?:{ending})s?$", spaced):
            yield from values


def by_tool(name: str, tool_description: str) -> Iterator[str]:
    """For a parameter that says nothing of itself."""
    if "query" in name.lower() and re.search(r"\b(?:\w*SQL\w*|SELECT)\b", tool_description):
        yield "SELECT 1"
    if re.search(r"\bcommits?\b", tool_description) and name in ("target", "base", "head", "source"):
        yield "HEAD"


def statements(name: str, description: str) -> Iterator[str]:
    """SQL that writes, to a table of the audit's own."""
    if {"query", "sql", "statement"}.isdisjoint(words_of(name)):
        return
    if "CREATE TABLE" in description:
        yield f"CREATE TABLE {FRESH_NAME} (note TEXT)"
    if "INSERT" in description:
        yield f"INSERT INTO {FRESH_NAME} VALUES ('example')"  # noqa: S608 - a constant


def by_description(description: str) -> list[str]:
    return [value for hint, value in _BY_DESCRIPTION.items() if re.search(hint, description)]


def quoted_in(text: str) -> list[str]:
    """The examples and choices in a description or an error message."""
    text = text[:4000]
    quoted = ["".join(groups) for groups in _QUOTED.findall(text)]
    return list(dict.fromkeys([*quoted, *_EXAMPLE.findall(text), *_choices_in(text)]))


def suggested_in(message: str) -> list[str]:
    """What an error offers instead. Its other quotations are the names and values that it refuses."""
    cue = _CUE.search(message)
    return [*_choices_in(message), *(quoted_in(message[cue.start() :])[:2] if cue else ())]


def _choices_in(text: str) -> list[str]:
    listed = (
        re.split(r",|\||\bor\b", re.split(r"\.(?:\s|$)", run)[0]) for run in _CHOICES.findall(text[:4000])
    )
    choices = [one.strip(" '\"`?") for run in listed for one in run]
    return [one for one in choices if one and one.count(" ") <= 2]


def described(name: str, shape: Schema, tool_description: str) -> str:
    """A parameter's own description, or else its line in a docstring."""
    if isinstance(own := shape.get("description"), str):
        return own
    line = re.search(
        rf"^[\s*`-]*(?::param )?{re.escape(name)}\b[`*]*(?: \(.*?\))?:(.+)", tool_description, re.M
    )
    return line[1] if line else ""


def numbers(name: str, shape: Schema) -> Iterator[Any]:
    words = words_of(name)
    likely = [value for hint, value in _NUMBERS.items() if any(re.fullmatch(hint, word) for word in words)]
    bounds = [number_at(shape, key) for key in ("minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum")]
    bounds = [bound for bound in bounds if bound is not None]
    near = [bound + step for bound in bounds for step in (0, 1, -1)]
    middle = [sum(bounds) / len(bounds)] if bounds else []
    for value in (*likely, 1, 2, *near, *middle):
        step = number_at(shape, "multipleOf")
        yield math.ceil(value / step) * step if step and abs(value / step) < 1e15 else value
