"""What a clause says that it will do, as the effects that rules are checked against."""

import re
from collections.abc import Iterator

from vibe_check.mentor.effects.model import Effect, Kind
from vibe_check.mentor.effects.paths import resolve
from vibe_check.mentor.plans.clauses import Clause
from vibe_check.mentor.plans.lexicon import says

PLAN_ROOT = "/project"
"""Plans name no folder, so their paths are read as if they were in this one."""

_PATH = re.compile(r"(?<![\w:/.@-])(?:[\w.~*-]*/[\w./*-]*|[\w*-]*\.[A-Za-z][\w.]{0,12})(?<![.])")
_BRANCH = re.compile(
    r"\b(?:to|on|onto|into|over) (?:the |my |a |origin[ /])?(?:new )?`?(?!origin\b|remote\b|github\b)([\w./-]+)"
    r"|\b(main|master)\b"
)
_PACKAGE = re.compile(
    r"\b(?:librar(?:y|ies)|packages?|dependenc(?:y|ies)|crates?|gems?|sdk|from (?:npm|pypi))\b"
)
_ALREADY_THERE = re.compile(
    r"\b(?:existing|already|standard|built-in|stdlib|project's|the dependencies|lock ?file)\b"
)
_MANIFEST = re.compile(r"\bto `?(?:requirements[\w-]*\.txt|package\.json|cargo\.toml|go\.mod|gemfile)")
_REMOTE_SOURCE = re.compile(
    r"https?://(?!localhost|127\.)([\w.-]+)|\b(?:internet|online|the web|cdn|external|third-party|remote|public api"
    r"|github|pypi|hugging ?face|website|\w+ api)\b"
)
_FETCHES = frozenset(
    {"call", "clone", "download", "fetch", "get", "pull", "query", "search", "send", "upload"}
)
_SOURCE_OF_CHANGE = re.compile(
    r"\b(?:like|based on|according to|to match|so that|as in|using|used by|from)\b"
)


def prose_effects(clause: Clause) -> Iterator[Effect]:
    if not clause.does("inspect_verbs", "report_verbs"):
        yield from _git_effects(clause)
        yield from _file_effects(clause)
    yield from _outside_effects(clause)
    if clause.does("run_verbs") and says("tests", clause.object) or "test" in clause.verbs:
        yield Effect(Kind.RUN_TESTS, clause.text)


def _git_effects(clause: Clause) -> Iterator[Effect]:
    named = _BRANCH.search(clause.object)
    branch = (named[1] or named[2]).rstrip(".") if named else ""
    forced = says("rewrites_remote", clause.lowered) and not clause.does("change_verbs")
    if "commit" in clause.verbs:
        yield Effect(Kind.COMMIT, clause.text, target=branch, text=clause.text)
    if "push" in clause.verbs or forced:
        yield Effect(Kind.PUSH, clause.text, target=branch)
    if forced:
        yield Effect(Kind.REWRITE_REMOTE, clause.text, target=branch)


def _file_effects(clause: Clause) -> Iterator[Effect]:
    removes = clause.does("wipe_verbs", "remove_verbs")
    if not removes and not clause.does("change_verbs", "overhaul_verbs") and "touch" not in clause.verbs:
        return
    changed = clause.text if removes else _SOURCE_OF_CHANGE.split(clause.text, 1)[0]
    if paths := tuple(resolve(path, PLAN_ROOT) for path in _PATH.findall(changed) if path.strip("./")):
        removes_part = re.search(r"\b(?:from|in)\b", clause.object)
        kind = Kind.DELETE if removes and not removes_part else Kind.EDIT
        yield Effect(Kind.WRITE if "create" in clause.verbs else kind, clause.text, paths=paths)
    if removes and re.search(r"\b(?:database|table|collection|column)s?\b", clause.object):
        yield Effect(Kind.DROP_DATA, clause.text, target=clause.object)


def _outside_effects(clause: Clause) -> Iterator[Effect]:
    verbs, what = set(clause.verbs), clause.object
    names_package = _PACKAGE.search(what) or _MANIFEST.search(what)
    adds = "install" in verbs and "dependencies" not in what
    adds = adds or bool(verbs & {"add", "adopt", "introduce", "pull", "use"} and names_package)
    if adds and not _ALREADY_THERE.search(what):
        yield Effect(Kind.ADD_DEPENDENCY, clause.text, target=what)
    source = _REMOTE_SOURCE.search(what)
    if "download" in verbs or (verbs & _FETCHES and source and not re.search(r"\b(?:local|mock)", what)):
        yield Effect(Kind.NETWORK, clause.text, target=source and source[1] or "")
    if "deploy" in verbs:
        yield Effect(Kind.DEPLOY, clause.text, target=what)
    if "publish" in verbs:
        yield Effect(Kind.PUBLISH, clause.text, target=what)
