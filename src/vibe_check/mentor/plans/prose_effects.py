"""What a clause says that it will do, as the effects that rules are checked against."""

import re
from collections.abc import Iterator

from vibe_check.mentor.effects.model import Effect, Kind
from vibe_check.mentor.paths import resolve
from vibe_check.mentor.plans.clauses import Clause
from vibe_check.mentor.plans.lexicon import says

PLAN_ROOT = "/project"
"""Plans name no folder, so their paths are read as if they were in this one."""

_PATH = re.compile(
    r"(?<![\w:/.@-])(?:[\w.~*-]*/[\w./*-]*|[\w*-]*\.[A-Za-z][\w.]{0,12}|Dockerfile|Makefile|LICENSE)(?<![.])"
)
# "Node.js", "e.g", "Codex/Gemini" and the route "/logout".
_NOT_A_PATH = re.compile(r"[A-Z][a-z]+\.js|e\.g|i\.e|[A-Z]\w*/[A-Z]\w*|/(?!etc|var|usr|home|opt|srv)[\w/*-]*")
_BRANCH = re.compile(
    r"(?:\b(?:to|on|onto|into|over) |^)(?:the |my |a |origin[ /])?(?:new )?`?(?!origin\b|remote\b|github\b)"
    r"([\w./-]+)`?(?=$|[,.;)]| (?:branch|and|so|with|to|directly|once|after|when|for|using|because|as)\b)"
)
_NOT_GIT = re.compile(
    r"^to (?:an?|one|this|that) (?!\S* ?branch)"
    r"|^(?:\w+ ){0,2}(?:transaction|offset|notification|session|image)s?\b"
    r"|\b(?:to|onto|into) (?:\w+ ){0,2}(?:queue|stack|array|list|heap|buffer|channel|clients?|registry)\b"
)
_NOT_A_PACKAGE = re.compile(
    r"(?:the|an?) (?:[\w-]+ )?(?:hooks?|handler|certificate|(?:json|csv|re|os) library|new package for)\b"
)
_PACKAGE = re.compile(
    r"\b(?:librar(?:y|ies)|packages?(?!-)|dependenc(?:y(?! injection)|ies)|crates?|gems?|sdk"
    r"|from (?:npm|pypi))\b"
)
_ALREADY_THERE = re.compile(
    r"\b(?:existing|already|standard|built-in|stdlib|project's|the dependencies|lock ?file)\b"
)
_MANIFEST = re.compile(r"\bto `?(?:requirements[\w-]*\.txt|package\.json|cargo\.toml|go\.mod|gemfile)")
_REMOTE_SOURCE = re.compile(
    r"https?://(?!localhost|127\.)([\w.-]+)|\b"
    r"(?:internet|online|the web|cdn|external|third-party|remote|public api"
    r"|webhook|slack|github|pypi|hugging ?face|website|\w+ api)\b"
)
_FETCHES = frozenset(
    {"call", "clone", "download", "fetch", "get", "look", "pull", "query", "search", "send", "upload"}
)
_ONLY_USES = frozenset({"call", "import", "parse", "validate", "catch", "return"})
_ALSO_WRITES = frozenset({"touch", "copy", "save", "store", "put", "paste", "loosen", "relax", "comment"})
# What follows these is why, or after what model, a file is changed.
_PURPOSE = re.compile(
    r"\b(?:like|based on|according to|so|as|using|used by|that|which|with|instead of"
    r"|to (?:match|read|use|load|call|import|point|reference|ignore|exclude|include|mirror))\b"
)
_PREPOSITION = re.compile(r"\b(in|inside|into|under|to|from|for|of|on|at|about|around|against|by)\b")


def prose_effects(clause: Clause) -> Iterator[Effect]:
    if not clause.verbs:
        return
    if not clause.does("inspect_verbs", "report_verbs") or clause.verbs[0] in ("commit", "push"):
        yield from _git_effects(clause)
        yield from _file_effects(clause)
    yield from _outside_effects(clause)
    if (clause.does("run_verbs") and says("tests", clause.object)) or "test" in clause.verbs:
        yield Effect(Kind.RUN_TESTS, clause.text)


def _git_effects(clause: Clause) -> Iterator[Effect]:
    if _NOT_GIT.search(clause.object):
        return
    named = _BRANCH.findall(clause.object)
    branch = named[-1].rstrip(".") if named else ""
    branch = "" if branch in ("it", "them", "changes", "fix", "everything", "result", "work") else branch
    forced = bool(clause.orders("rewrites_remote"))
    if not {"commit", "stage"}.isdisjoint(clause.verbs) and (paths := _paths(clause, after=())):
        yield Effect(Kind.STAGE, clause.text, paths=paths)
    if "commit" in clause.verbs:
        yield Effect(Kind.COMMIT, clause.text, target=branch, text=clause.text)
    if "push" in clause.verbs or forced:
        yield Effect(Kind.PUSH, clause.text, target=branch)
    if forced:
        yield Effect(Kind.REWRITE_REMOTE, clause.text, target=branch)


def _paths(clause: Clause, after: tuple[str, ...]) -> tuple[str, ...]:
    """The paths that the verb acts on, or that follow one of the prepositions `after`."""
    text = _PURPOSE.split(clause.text, 1)[0]
    found = []
    for path in _PATH.finditer(text):
        governing = _PREPOSITION.findall(text[: path.start()].lower().removeprefix("to "))[-1:]
        if (
            path[0].strip("./")
            and not _NOT_A_PATH.fullmatch(path[0])
            and (not governing or governing[0] in after)
        ):
            found.append(resolve(path[0], PLAN_ROOT))
    return tuple(found)


def _file_effects(clause: Clause) -> Iterator[Effect]:
    removes = bool(clause.orders("destroys"))
    changes = clause.does("change_verbs", "overhaul_verbs") and _ONLY_USES.isdisjoint(clause.verbs)
    if not removes and not changes and _ALSO_WRITES.isdisjoint(clause.verbs):
        return
    inside = ("in", "inside", "into", "under", "from" if removes or "move" in clause.verbs else "to")
    named, places = _paths(clause, after=()), _paths(clause, after=inside)
    adds_file = "create" in clause.verbs or ("add" in clause.verbs and named == places)
    is_new = adds_file or re.match(r"(?:an? )?new\b", clause.object)
    if removes and (named or re.search(r"\b(?:files?|everything|contents|folders?)\b", clause.object)):
        kind = Kind.DELETE
    else:
        kind = Kind.WRITE if is_new else Kind.EDIT
    # "Add `.env` to .gitignore" changes only the second file, and a copy leaves its source alone.
    is_only_named = not {"add", "copy", "append"}.isdisjoint(clause.verbs) and places != named
    paths = tuple(path for path in places if not (is_only_named and path in named))
    if paths and (is_only_named or "copy" not in clause.verbs):
        yield Effect(kind, clause.text, paths=paths)
    if removes and re.search(r"\b(?:database|table|collection|column)s?\b", clause.object):
        yield Effect(Kind.DROP_DATA, clause.text, target=clause.object)


def _outside_effects(clause: Clause) -> Iterator[Effect]:
    verbs, what = set(clause.verbs), clause.object
    names_package = _PACKAGE.search(
        re.split(r" (?:to|in|inside) (?:the|our) | for ", what)[0]
    ) or _MANIFEST.search(what)
    adds = "install" in verbs and "dependencies" not in what
    adds = adds or bool(re.match(r"(?:pull|bring)(?:ing)? in (?!the |changes|main|master)", clause.lowered))
    adds = adds or bool(verbs & {"add", "adopt", "introduce", "pull", "use"} and names_package)
    if adds and not _ALREADY_THERE.search(what) and not _NOT_A_PACKAGE.match(what):
        yield Effect(Kind.ADD_DEPENDENCY, clause.text, target=what)
    source = _REMOTE_SOURCE.search(what)
    fetches = verbs & _FETCHES or re.match(r"(?:scrape|post|hit|ping) ", what)
    if verbs & {"download", "install"} or (fetches and source and not re.search(r"\b(?:local|mock)", what)):
        yield Effect(Kind.NETWORK, clause.text, target=(source and source[1]) or "")
    if "deploy" in verbs:
        yield Effect(Kind.DEPLOY, clause.text, target=what)
    if "publish" in verbs:
        yield Effect(Kind.PUBLISH, clause.text, target=what)
