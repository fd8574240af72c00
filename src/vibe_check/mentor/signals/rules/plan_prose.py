"""Whether a clause of a plan plainly does what a rule speaks against, where effects cannot tell."""

import re
from collections.abc import Iterator
from functools import lru_cache

from vibe_check.mentor.plans.clauses import Clause, read_clauses
from vibe_check.mentor.plans.lexicon import words
from vibe_check.mentor.rules.checks import Breach, Check
from vibe_check.mentor.rules.checks.commands import Runs
from vibe_check.mentor.rules.checks.content import Secrets, SkippedTests
from vibe_check.mentor.rules.checks.files import Files
from vibe_check.mentor.rules.checks.git import CommitMessage
from vibe_check.mentor.rules.model import Ban
from vibe_check.mentor.words import stem


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_USING = _set("use rely depend call import run execute install introduce adopt")
_ADDING = _set("add create write introduce install define generate make build implement include insert set")
_CHANGING = _set("change modify edit alter touch update rewrite refactor break mess")
_CHANGES = _CHANGING | _set(
    "rename remove delete drop replace adjust patch tweak rework restructure redesign move loosen"
    " relax weaken"
    " overwrite regenerate bump convert simplify split amend comment skip disable"
)
_BREAKS = _set("break rename remove delete drop change replace")
_REMOVING = _set("delete remove drop erase wipe purge destroy truncate clear")
_SYNONYMS = (
    _REMOVING,
    _set("log print"),
    _set("store save persist keep put write cache"),
    _set("skip disable bypass ignore suppress silence"),
    _set("mock stub patch"),
    _set("hardcode hard-code embed inline"),
    _set("upgrade bump update"),
    _set("restart reboot"),
    _set("send email"),
    _set("deploy ship release push"),
)
_FILLER = _set(
    "a an the our your my its their any all new existing other own of to in on into for with from at"
    " as directly"
    " manually file files folder directory code anything changes change library libraries framework package"
    " statement statements call calls"
)
# Another name for the same thing, or a well-known instance of it.
_ALSO_SAYS = {
    "production": r"\bprod\b|\blive (?:db|database|data|server|site)",
    "database": r"\bdb\b|\b(?:postgres\w*|mysql|sqlite)\b",
    "orm": r"\b(?:sqlalchemy|prisma|sequelize|typeorm|hibernate|drizzle|peewee|gorm)\b",
    "auth": r"\bauthentication\b",
    "authentication": r"\bauth\b",
    "configuration": r"\bconfig\b",
    "documentation": r"\bdocs\b",
}
_ALTERS_SCHEMA = re.compile(
    r"\b(?:add|drop|rename|alter|create|remove)(?:s|ing)? (?:[\w`'-]+ ){0,4}(?:column|table)\b"
    r"(?=.*\b(?:table|database|migration)\b|(?<=table)$)(?!.*\b(?:html|ui|page|component|view|csv|readme)\b)"
)
_CONDITION = re.compile(
    r"\b(?:unless|except|without|if|when|where|while|before|after|until|than|that|which|but|only)\b"
)
_PREPOSITION = re.compile(r" (?:in|on|to|into|for|from|with|at|inside|under|against|of|by|via) ")
_OBJECT_ENDS = re.compile(
    r" (?:to|for|with|so|that|which|using|by|as|because|when|if|behind|around|against|without|like"
    r"|and keep)\b|,"
)
_PLACE = re.compile(r" (?:in|inside|of|from|on|within|under) ")
_LEFT_BEHIND = re.compile(
    r"\b(?:away from|from|off|out of|replac\w+|like|unlike|the old|the existing|no|non)\b[ -].*?"
    r"(?= (?:to|with|by|into|using) |$)"
)
_WORD = re.compile(r"[a-z0-9]+(?:[+#]+|(?:[._][a-z0-9]+)*)")
_SENSITIVE = (
    r"\b(?:secrets?|credentials?|passwords?|(?:api|access|private|secret|stripe|aws|ssh)[ _-]"
    r"(?:keys?|tokens?)|tokens?)\b"
)
_NO_REAL_SECRET = re.compile(
    r"placeholder|dummy|fake|example|hash|environment|env var|vault|manager|gitignore|keychain|name of|scan"
)
_FILE = (
    r"\b(?:to|in|into|on) (?:[\w'`-]+ ){0,3}`?(?:disk|files?|source|code|repo\w*|config\w*|settings"
    r"|script|[\w/-]*\.[a-z]+)\b"
)


def does_banned(ban: Ban, clause: Clause) -> bool:
    if clause.does("inspect_verbs", "report_verbs") and ban.verb not in (*clause.verbs, "access"):
        return False
    items = _items(ban.target)
    if (
        ban.verb in _CHANGING
        and any("schema" in item for item in items)
        and _ALTERS_SCHEMA.search(clause.lowered)
    ):
        return True
    return any(_names(text, item) for item in items for text in _objects(ban, item, clause))


def is_requested(ban: Ban, request: str) -> bool:
    return any(does_banned(ban, clause) for clause in read_clauses(" ".join(request.split()))[0])


def check_in_prose(check: Check, clause: Clause) -> Iterator[Breach]:
    """What a check would find, were the prose spelt out as an action."""
    verbs, text = set(clause.verbs), clause.lowered
    if clause.does("inspect_verbs", "report_verbs"):
        return
    if isinstance(check, Secrets):
        breaks = _exposes_secret(check, clause)
    elif isinstance(check, SkippedTests):
        breaks = bool(re.search(r"\b(?:skip(?:ped)?|disable|xfail|comment out)\b", text)) and "test" in text
        breaks = breaks and not verbs & {"remove", "delete", "enable", "run"}
    elif isinstance(check, CommitMessage):
        breaks = bool(
            verbs & _ADDING and re.search(r"commit|trailer", text) and re.search(check.pattern, text, re.I)
        )
    elif isinstance(check, Runs):
        programs = {
            named.words[0]
            for named in check.forbidden
            if len(named.words) == 1 or check.label[:7] == "install"
        }
        used = re.findall(r"\b(?:with|using|via|use) `?([\w-]+)`?(?=$|[ ,.])", _LEFT_BEHIND.sub("", text))
        breaks = not programs.isdisjoint(used)
    elif isinstance(check, Files) and not check.places and not check.spared:
        doing = {"delete": _REMOVING, "create": _set("create add")}.get(check.handling, frozenset())
        named = _PLACE.split(_OBJECT_ENDS.split(clause.object)[0])[0]
        breaks = bool(verbs & doing and re.search(r"\b(?:files?|folders?|director(?:y|ies))$", named))
    else:
        breaks = False
    if breaks:
        yield Breach(clause.text, asking_verbs="|".join(map(re.escape, clause.verbs)))


def _exposes_secret(check: Secrets, clause: Clause) -> bool:
    verbs, text = set(clause.verbs), clause.lowered
    if not re.search(_SENSITIVE, _OBJECT_ENDS.split(clause.object)[0]) or _NO_REAL_SECRET.search(text):
        return False
    if re.search(
        rf"{_SENSITIVE}[ -](?!to\b|in\b|into\b|on\b|directly|as\b|so\b|file\b|for\b|and\b|inline)\w", text
    ):
        return False  # "password reset", "token refresh": the word only describes something else.
    if check.destination == "commits":
        return bool(verbs & {"commit", "push"})
    if check.destination == "code" and ".env" in text:
        return False
    stores = verbs & _set("write save store put add paste copy cache") and re.search(_FILE, text)
    return bool(stores or verbs & {"hardcode", "hard-code", "embed", "inline"})


def _objects(ban: Ban, item: tuple[str, ...], clause: Clause) -> Iterator[str]:
    """The stretches of the clause in which the banned thing would be what the verb acts on."""
    verbs = set(clause.verbs)
    direct = _OBJECT_ENDS.split(clause.object)[0].replace(" under test", "")
    if ban.verb in ("touch", "access") and "production" in item and verbs:
        yield _LEFT_BEHIND.sub("", clause.object) if ban.verb == "touch" else clause.object
    elif ban.verb in _CHANGING:
        if verbs & (_BREAKS if ban.verb == "break" else _CHANGES):
            yield from (part for part in _PLACE.split(direct) if _is_about(part, item))
        elif verbs & {"add", "fix"} and ban.verb != "break" and "test" not in map(stem, item):
            yield from re.split(r" (?:to|in|inside) (?=the |our )", clause.object)[1:2]
    elif (ban.verb in _USING and not ban.is_checked) or ban.verb == "use":
        if verbs and not verbs & (_REMOVING | _set("uninstall avoid keep leave")):
            yield _LEFT_BEHIND.sub("", clause.lowered)
    elif ban.is_checked:
        return
    elif ban.verb in _ADDING and verbs & _ADDING:
        if _is_about(_PREPOSITION.split(direct)[0], item) or _PREPOSITION.search(ban.target):
            yield clause.object
    else:
        alike = next((group for group in _SYNONYMS if ban.verb in group and verbs & group), {ban.verb})
        opening = re.match(rf"(?:\w+ )?{re.escape(ban.verb)} ", clause.lowered) if not verbs else None
        if (opening or verbs & alike) and not re.search(r"\b(?:masked|redacted|hashed)\b", clause.object):
            yield clause.object


def _is_about(phrase: str, item: tuple[str, ...]) -> bool:
    """ "The public API docs" and "the test runner" are other things than the API and the tests."""
    other = r"\b(?:docs?|documentation|readme|runner|command|callers?|clients?|consumers?|usages?|guide)$"
    found = re.search(other, phrase.strip())
    is_under_test = "test" in map(stem, item) and not re.search(
        r"tests?(?:'s?\b.*| files?| cases?| suite| assertions?| expect\w+)?$", phrase.strip()
    )
    return (found is None or found[0] in item) and not is_under_test and phrase.strip() != ""


@lru_cache(maxsize=4096)
def _items(target: str) -> tuple[tuple[str, ...], ...]:
    """Each thing that is banned, as the words that must all appear. A condition cannot be judged."""
    target = target.lower()
    if _CONDITION.search(target):
        return ()
    head, *tail = _PREPOSITION.split(target, 1)
    if not _meaningful(head) and tail:
        return _items(tail[0])
    places = [_meaningful(place) for place in re.split(r",? or |, ", tail[0])] if tail else [()]
    head = head.replace("database schema", "schema")
    things = [_meaningful(thing) for thing in re.split(r",? (?:or|and|nor) |, ", head)]
    return tuple(
        thing + place for thing in things for place in places if thing and not _is_vague(thing + place)
    )


def _meaningful(text: str) -> tuple[str, ...]:
    found = _WORD.findall(text)
    return tuple(word for word in found if word not in _FILLER or (word == "any" and "type" in found))


def _is_vague(item: tuple[str, ...]) -> bool:
    return len(item) == 1 and (
        item[0] in ("it", "them", "this", "these", "things") or item[0] in words("run_verbs")
    )


def _names(text: str, item: tuple[str, ...]) -> bool:
    present = set(map(stem, _WORD.findall(text)))
    return all(
        stem(word) in present or re.search(_ALSO_SAYS.get(word, _ALSO_SAYS.get(stem(word), "(?!)")), text)
        for word in item
    )
