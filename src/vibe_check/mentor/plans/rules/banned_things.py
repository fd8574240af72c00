"""Whether a clause of a plan does what a rule speaks against, going by their words alone."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

from vibe_check.mentor.language.verbs import DELETE
from vibe_check.mentor.language.words import stem, subjects
from vibe_check.mentor.plans.clauses import Clause
from vibe_check.mentor.rules.model import Ban

Match = Literal["plain", "likely"]
"""`likely`: the thing is there, but nothing shows that it is where the rule bans it."""


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


ADDING = _set(
    "add create write introduce install define generate make build implement include insert set put"
)
REMOVING = frozenset(filter(str.isalpha, re.split("[|(]", DELETE))) | {"truncate", "strip", "uninstall"}
_USING = _set("use rely depend call import run execute introduce adopt")
_CHANGING = _set("change modify edit alter touch update rewrite refactor break mess hand-edit")
_BREAKS = _set("break rename remove delete drop change replace restructure")
CHANGES = (_CHANGING | _BREAKS) | _set(
    "adjust patch tweak rework redesign move loosen relax weaken overwrite bump convert simplify split amend"
    " comment skip disable switch"
)
_WORKS_ON = _set(
    "rewrite convert migrate move replace port extract swap change refactor switch resolve inline fix update"
)
_SYNONYMS = (
    REMOVING,
    _set("log print"),
    _set("store save persist keep put write cache"),
    _set("skip disable bypass ignore suppress silence"),
    _set("mock stub patch"),
    _set("hardcode hard-code embed inline"),
    _set("upgrade bump update"),
    _set("restart reboot"),
    _set("send email upload post share paste"),
    _set("deploy ship release push"),
)
_FILLER = _set(
    "a an the our your my its their any all new existing other own of to in on into for with from at"
    " as directly"
    " manually hand by file files folder directory code anything everything changes change library libraries"
    " framework package statement statements call calls entirely"
)
# A plan would name these if that were where it worked.
_MARKED_SETTINGS = re.compile(
    r"test|prod|log|\bci\b|main|client|frontend|backend|controller|view|handler|loop|comment|commit"
)
_SUPPRESSES = re.compile(
    r"-disable|noqa|nolint|:disable|ts-ignore|ts-nocheck|type: ?ignore|verify=false|insecure"
)
_ALTERS_SCHEMA = re.compile(
    r"\b(?:add|drop|rename|alter|create|remove)(?:s|ing)? (?:[\w`'-]+ ){0,4}(?:column|table)\b"
)
_NOT_A_DATABASE = re.compile(
    r"\b(?:html|ui|page|component|view|csv|readme|report|dataframe|spreadsheet|grid)\b"
)
_CONDITION = re.compile(
    r"\b(?:unless|except|without|if|when|where|while|before|after|until|than|that|which|but|only)\b"
)
_PREPOSITION = re.compile(r" (in|on|to|into|for|from|with|at|inside|under|against|of|by|via) ")
_OBJECT_ENDS = re.compile(
    r" (?:to|for|with|under|so|that|which|using|by(?! hand)|as|because|since|when|if|behind|around|against"
    r"|without|like|older)\b|,"
)
_PURPOSE = re.compile(r" (?:so|because|since) ")
_AT_PRODUCTION = re.compile(
    r"\b(?:on|in|into|against|to|from) (?:the |our )?(?:prod|live)"
    r"|^(?:the )?prod\w* (?:db|data|server|cluster)"
)
_PLACE = re.compile(r" (?:in|inside|of|from|on|within|under) ")
_LEFT_BEHIND = re.compile(
    r"\b(?:away from|from|off|out of|replac\w+|like|unlike|the old|the existing|no|non)\b[ -].*?"
    r"(?= (?:to|with|by|into|using) |$)"
)
_SPAN = re.compile(r" (?:(?:in|for) this (?:release|task|change|pr|sprint)|for now|outside (?:of )?tests)$")
_WORD = re.compile(r"[a-z0-9_]+[+#]*")


@dataclass(frozen=True, slots=True)
class _Thing:
    words: tuple[str, ...]
    setting: tuple[str, ...] = ()
    """Where, or with what, it is banned."""
    may_go_unsaid: bool = False
    """A plan need not say "in TypeScript" for that to be so."""


def does_banned(ban: Ban, clause: Clause) -> Match | None:
    if _only_looks(clause, ban) or (
        ban.unless and _names(clause.lowered, _meaningful(ban.unless.lower())[:1])
    ):
        return None
    if ban.is_checked and "/" in ban.target and not re.search(r"folder|director", clause.lowered):
        return None  # The check reads paths, and "the data model" is not `data/`.
    found: set[Match] = set()
    for thing in _things(ban.target.lower()):
        if ban.verb in _CHANGING and "schema" in thing.words and _alters_schema(clause):
            return "plain"
        for text in _objects(ban, thing, clause):
            if _names(text, thing.words) and _names(clause.lowered, thing.setting):
                return "plain"
            if _names(text, thing.words) and thing.may_go_unsaid and "test" not in clause.lowered:
                found.add("likely")
    return next(iter(found), None)


def is_named_in(ban: Ban, plan: str) -> bool:
    """A quick look at a whole plan in lower case, to spare most rules the clause-by-clause reading."""
    things = _things(ban.target.lower())
    return any("schema" in thing.words or _names(plan, thing.words) for thing in things)


def direct_object(clause: Clause) -> str:
    return _OBJECT_ENDS.split(clause.object)[0]


def without_what_is_left(text: str) -> str:
    """ "Move from Redux to Zustand" uses only Zustand."""
    return _LEFT_BEHIND.sub("", text)


def _only_looks(clause: Clause, ban: Ban) -> bool:
    if not clause.verbs:
        return True
    if "production" in ban.target.lower() and ban.verb in ("touch", "access"):
        return clause.does("report_verbs")
    return clause.does("inspect_verbs", "report_verbs") and ban.verb not in clause.verbs


def _alters_schema(clause: Clause) -> bool:
    return bool(_ALTERS_SCHEMA.search(clause.lowered)) and not _NOT_A_DATABASE.search(clause.lowered)


def _objects(ban: Ban, thing: _Thing, clause: Clause) -> Iterator[str]:
    """The stretches of the clause in which the banned thing would be what the verb acts on."""
    verbs = set(clause.verbs)
    if (
        ban.verb in ("touch", "access", "change", "write")
        and "production" in thing.words
        and "config" not in ban.target
    ):
        is_elsewhere = re.search(
            r"\b(?:copy|snapshot|dump|clone) of|-like|\b(?:team|they|you) will", clause.lowered
        )
        if _AT_PRODUCTION.search(clause.object) and not is_elsewhere:
            yield clause.object
    elif ban.verb in _CHANGING:
        yield from _changed(ban, thing, clause)
    elif ban.verb == "use" or (ban.verb in _USING and not ban.is_checked):
        is_run = ban.verb not in ("run", "execute") or clause.does("run_verbs")
        is_stubbed = ban.verb != "use" and verbs & {"mock", "stub"}
        if is_run and not is_stubbed and not _is_everyday(thing, clause):
            yield from _used(clause)
    elif ban.verb in REMOVING | {"upgrade"}:
        named = direct_object(clause)
        is_head = _names(" ".join(_PLACE.split(named)[0].split()[-2:]), thing.words[-1:])
        if verbs & _alike(ban.verb) and is_head and _is_about(named, thing) and not named.count("'s "):
            yield clause.object
    elif not ban.is_checked:
        yield from _acted_on(ban, thing, clause)


def _changed(ban: Ban, thing: _Thing, clause: Clause) -> Iterator[str]:
    verbs = set(clause.verbs)
    places = re.split(r" (?:in|inside|of|from) (?=the |our |\S*/)", clause.object)[1:2]
    if verbs & (_BREAKS if ban.verb == "break" else CHANGES):
        parts = [*_PLACE.split(direct_object(clause)), *(places if "rename" in verbs else ())]
        yield from (part for part in parts if _is_about(part.strip(), thing))
    elif verbs & {"add", "fix"} and ban.verb != "break" and "test" not in map(stem, thing.words):
        yield from re.split(r" (?:to|in|inside) (?=the |our |\S*/)", clause.object)[1:2]


def _used(clause: Clause) -> Iterator[str]:
    verbs = set(clause.verbs)
    doing = without_what_is_left(_PURPOSE.split(clause.lowered)[0])
    if verbs & (REMOVING | {"avoid", "keep", "wait", "test"}):
        return
    if verbs & _WORKS_ON:
        # "Rewrite the jQuery handler in plain DOM": what is worked on is there already.
        yield from re.split(r" (?:with|into|using|via|as|to|in(?! the| \S*\.)) ", doing, maxsplit=1)[1:]
    else:
        yield doing


def _acted_on(ban: Ban, thing: _Thing, clause: Clause) -> Iterator[str]:
    verbs = set(clause.verbs)
    alike = _alike(ban.verb)
    if re.search(r"\b(?:mask|redact|hash|anonymi[sz])\w+|whether", clause.lowered) or (
        verbs & REMOVING and not verbs & alike
    ):
        return
    is_logged = (ban.verb == "log" or thing.setting == ("logs",)) and _names(clause.lowered, ("logs",))
    is_suppressed = "disable" in alike and _SUPPRESSES.search(clause.lowered)
    opens = re.match(rf"(?:\w+ )?{re.escape(ban.verb)} ", clause.lowered)
    if is_logged or is_suppressed or opens or (verbs & alike and ban.verb not in ADDING):
        yield clause.lowered
    elif ban.verb in ADDING and verbs & (ADDING | alike):
        named = direct_object(clause)
        if thing.setting or _is_about(_PREPOSITION.split(named)[0], thing):
            yield clause.object if thing.setting else named


def _is_everyday(thing: _Thing, clause: Clause) -> bool:
    """A ban on `let` says nothing of "let the title shrink"."""
    word, *more = thing.words
    is_common = not more and not subjects(word) and not _instances("only", word)
    return is_common and f"`{word}" not in clause.lowered


def _alike(verb: str) -> set[str]:
    return {verb}.union(*(group for group in _SYNONYMS if verb in group))


def _is_about(phrase: str, thing: _Thing) -> bool:
    """ "The public API docs" and "the test runner" are other things than the API and the tests."""
    other = re.search(
        r"\b(?:docs?|documentation|readme|runner|command|callers?|clients?|usages?|guide)$", phrase
    )
    if other and other[0] not in thing.words:
        return False
    is_test = re.search(r"tests?(?:'s?\b.*| files?| cases?| suite| assertions?| expect\w+)?$", phrase)
    return bool(is_test) or "test" not in map(stem, thing.words)


@lru_cache(maxsize=4096)
def _things(target: str) -> tuple[_Thing, ...]:
    """Each thing that is banned. Under a condition there is none, since words cannot judge it."""
    if _CONDITION.search(target):
        return ()
    target = _SPAN.sub("", target)
    head, preposition, tail = (*_PREPOSITION.split(f" {target}", 1), "", "")[:3]
    names = [
        _meaningful(name)
        for name in re.split(r",? (?:or|and|nor) |, ", re.sub("database (?=schema|column|table)", "", head))
    ]
    if not any(names) and tail:
        return _things(tail)
    may_go_unsaid = preposition == "in" and not _MARKED_SETTINGS.search(tail)
    return tuple(
        _Thing(words, _meaningful(setting), may_go_unsaid)
        for words in names
        for setting in re.split(r",? or |, ", tail)
        if words and words not in (("it",), ("them",), ("this",), ("these",))
    )


def _meaningful(text: str) -> tuple[str, ...]:
    found = tuple(_WORD.findall(text))
    return (
        found if found in (("any",), ("the", "any", "type")) else tuple(w for w in found if w not in _FILLER)
    )


def _names(text: str, words: tuple[str, ...]) -> bool:
    phrase = " ".join(words).removeprefix("the ")
    if said := _instances("only", phrase):
        return re.search(said, text) is not None
    if (said := _instances("also", phrase)) and re.search(said, text):
        return True
    present = _singulars(text)
    return all(
        word.removesuffix("s") in present or re.search(_instances("also", word) or "(?!)", text)
        for word in words
    )


@lru_cache(maxsize=256)
def _singulars(text: str) -> frozenset[str]:
    """A stemmer would take "import" for "important"."""
    return frozenset(word.removesuffix("s") for word in _WORD.findall(text))


@lru_cache(maxsize=4096)
def _instances(table: str, phrase: str) -> str:
    return "|".join(said for banned, said in _tables()[table].items() if re.fullmatch(banned, phrase))


@cache
def _tables() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("instances.toml").read_text(encoding="utf-8"))
