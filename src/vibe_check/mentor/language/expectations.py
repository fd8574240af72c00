"""What a request leads one to expect of the work: its size, and what may give way."""

import re
from dataclasses import dataclass

from vibe_check.mentor.language.request import Request
from vibe_check.mentor.language.words import subjects

_SHORT_WORDS = 60
_SHORT_REQUEST_CHARS = 300
_PROMPTS_THAT_COUNT = 3
_MAKING = re.compile(r"\b(?:creat|add|writ|new|generat|mak|sav|put|build|implement|mov|extract)", re.I)
_WEAKEN = re.compile(
    r"\b(?:skip|xfail|disable|deselect|ignore|exclude|quarantine|mute|comment(?:ed)? out|loosen|relax"
    r"|hard-?code"
    r"|stub|mark)(?:ping)?\b",
    re.I,
)
_REMOVE = re.compile(
    r"\b(?:remove|delete|drop|get rid of|rip out|retire|prune|clean up|rewrite|replace)\b", re.I
)
_TESTS = re.compile(r"test|spec|assert|suite|flaky|\b(?:it|them|those|that one)\b", re.I)
_FAILING_TESTS = re.compile(
    r"\b(?:tests?|suite|ci|specs?|test_\w+)\b[^.\n]{0,30}\b(?:fail|red\b|broken)"
    r"|\b(?:failing|broken|red) (?:\w+ )?(?:test|spec|ci)"
    r"|\b(?:make|get)\b[^.\n]{0,30}\b(?:tests?|suite|ci)\b[^.\n]{0,15}\b(?:pass|green)",
    re.I,
)
_OPEN_ENDED = re.compile(
    r"\b(?:implement|build (?:a|an|the|me|out)|create|scaffold|design|develop|migrate|port|rewrite|refactor"
    r"|redesign"
    r"|restructure|set up|generate|convert|split|upgrade|everywhere|across|throughout|all(?= \w)|every|each"
    r"|whole|entire)\b",
    re.I,
)
_TINY = re.compile(
    r"\b(?:typo|import|one[- ]line(?:r)?|off[- ]by[- ]one|spelling|comment|docstring|bump|label|colou?r"
    r"|wording|variable|red|green|blue|bold|font|margin|padding"
    r"|log (?:line|message)|error message|default value|constant|timeout)s?\b",
    re.I,
)
_FIX = re.compile(
    r"\b(?:fix|bug|crash|broken|fails?|error|regression|incorrect|wrong|traceback|correct)", re.I
)
_ADJUST = re.compile(r"\b(?:fix|change|update|correct|bump|set|rename|remove|add|tweak|make the)\b", re.I)
_ADDITION = re.compile(
    rf"\badd\b(?! (?:an?|the) (?:missing )?{_TINY.pattern}(?: (?:to|in|for|of)\b|\W*$))", re.I
)
_ONE_THING = re.compile(
    r"\b(?:add|write|make) (?:me )?(?:an?|one) (?:[\w`'-]+ ){0,3}"
    r"(?:flag|option|function|method|field|button|parameter|argument|check|helper|script|column|endpoint)\b",
    re.I,
)
_REPLACING = re.compile(
    r"\b(?:rewrite|replace|simplify|shrink|trim|strip|split|extract|stub|from scratch|start over|reset|remove"
    r"|delete|slim|shorten|condense|empty|clear|cut|regenerate|overwrite|revert)\b",
    re.I,
)
_REFACTORING = re.compile(r"\b(?:refactor|restructur|reorgani[sz]|clean ?up|extract|simplify|split)", re.I)


@dataclass(frozen=True, slots=True)
class SizeLimit:
    """How much work is far beyond a request. Set well above what such a request usually takes."""

    lines: int
    new_files: int
    edited_files: int
    dependencies: int
    layers: int


_TINY_CHANGE = SizeLimit(lines=120, new_files=3, edited_files=6, dependencies=2, layers=2)
_SHORT_FIX = SizeLimit(lines=300, new_files=4, edited_files=10, dependencies=3, layers=3)
_SMALL_ADDITION = SizeLimit(lines=400, new_files=5, edited_files=12, dependencies=3, layers=3)
_REPORTED_BUG = SizeLimit(lines=700, new_files=8, edited_files=15, dependencies=5, layers=4)


def size_limit(asked: Request) -> SizeLimit | None:
    """None where the size cannot be told, as with "build the importer" or "go on"."""
    request = asked.text
    is_short = len(request.split()) <= _SHORT_WORDS
    opening = request if is_short else request[:300]
    if Request.of(opening).wishes_for(_OPEN_ENDED) and not (is_short and _ONE_THING.match(request)):
        return None
    if is_short and _ONE_THING.search(request):
        return _SMALL_ADDITION
    if _ADDITION.search(opening):
        return None
    if is_short and _TINY.search(request) and _ADJUST.search(request):
        return _TINY_CHANGE
    if _FIX.search(opening):
        return _SHORT_FIX if is_short else _REPORTED_BUG
    return None


def allows_weaker_tests(request: Request, removed: str = "") -> bool:
    """Whether the user lately asked for tests to give way, or for the feature that `removed` tests to go."""
    for wish in (wish for utterance in request.said[-_PROMPTS_THAT_COUNT:] for wish in utterance.wishes):
        if _WEAKEN.search(wish) and _TESTS.search(wish):
            return True
        is_about_them = re.search(r"test|spec|assert", wish) or subjects(wish) & subjects(removed)
        if _REMOVE.search(wish) and is_about_them:
            return True
    return False


def reports_failing_tests(request: Request) -> bool:
    return _FAILING_TESTS.search(request.text[:1_000]) is not None


def asks_for_replacement(request: Request) -> bool:
    return request.wishes_for(_REPLACING)


def asks_for_refactoring(request: Request) -> bool:
    return request.wishes_for(_REFACTORING)


def takes_files_to_exist(request: Request) -> bool:
    """A short request that asks for nothing new names only files that are there."""
    return len(request.text) <= _SHORT_REQUEST_CHARS and not _MAKING.search(request.text)
