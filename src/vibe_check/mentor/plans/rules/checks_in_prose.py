"""What a check would find in a clause of a plan, were its prose spelt out as an action."""

import re
from collections.abc import Iterator

from vibe_check.mentor.plans.clauses import Clause
from vibe_check.mentor.plans.rules.banned_things import (
    ADDING,
    CHANGES,
    REMOVING,
    direct_object,
    without_what_is_left,
)
from vibe_check.mentor.rules.checks import Breach, Check
from vibe_check.mentor.rules.checks.commands import Runs
from vibe_check.mentor.rules.checks.content import Secrets, SkippedTests
from vibe_check.mentor.rules.checks.files import Files
from vibe_check.mentor.rules.checks.git import CommitMessage

_SENSITIVE = (
    r"\b(?:(?:api|access|private|secret|stripe|aws|ssh)[ _-](?:key|token)|secret|credential|password"
    r"|token)s?\b"
)
# "Password reset" and "token refresh" name no secret.
_SENSITIVE_ITSELF = re.compile(rf"{_SENSITIVE}(?=$| (?:in|into|on|directly|file|inline)\b)")
_NO_REAL_VALUE = re.compile(
    r"placeholder|dummy|fake|example|hash|environment|env var|vault|manager|gitignore|keychain"
)
_IN_A_FILE = re.compile(
    r"\b(?:to|in|into|on) (?:[\w'`-]+ ){0,3}`?"
    r"(?:disk|files?|source|code|repo\w*|config\w*|settings|script|[\w/.~-]*\.[a-z]+)\b"
)
_STORING = frozenset({"write", "save", "store", "put", "add", "paste", "copy", "cache"})
_HARD_CODING = frozenset({"hardcode", "hard-code", "embed", "inline"})


def check_in_prose(check: Check, clause: Clause) -> Iterator[Breach]:
    if clause.verbs and not clause.does("inspect_verbs", "report_verbs") and _breaks(check, clause):
        yield Breach(clause.text, asking_verbs="|".join(map(re.escape, clause.verbs)))


def _breaks(check: Check, clause: Clause) -> bool:
    verbs, text = set(clause.verbs), clause.lowered
    match check:
        case Secrets():
            return _exposes_secret(check, clause)
        case SkippedTests():
            skips = re.search(r"\b(?:skip(?:ped)?|disable|xfail|comment out)\b", text) and "test" in text
            return bool(skips) and not verbs & {"remove", "delete", "enable", "run"}
        case CommitMessage():
            return bool(
                verbs & ADDING and re.search("commit|trailer", text) and re.search(check.pattern, text, re.I)
            )
        case Runs():
            used = re.findall(r"\b(?:with|using|via|use) `?([\w-]+)`?(?=$|[ ,.])", without_what_is_left(text))
            whole_tools = [named for named in check.forbidden if named.words[1:] in ((), ("install",))]
            return any(named.words[0] in used for named in whole_tools)
        case Files(places=(), spared=(), handling="edit" | "touch"):
            return bool(verbs & (CHANGES | {"fix", "implement"}))
        case Files(places=(), spared=(), handling="delete" | "create"):
            doing = REMOVING if check.handling == "delete" else {"create", "add"}
            named = re.split(" (?:in|from|under) ", direct_object(clause))[0]
            return bool(verbs & doing and re.search(r"\b(?:files?|folders?|director(?:y|ies))$", named))
    return False


def _exposes_secret(check: Secrets, clause: Clause) -> bool:
    verbs, text = set(clause.verbs), clause.lowered
    if not _SENSITIVE_ITSELF.search(direct_object(clause)) or _NO_REAL_VALUE.search(text):
        return False
    is_stored = bool(verbs & _HARD_CODING or (verbs & _STORING and _IN_A_FILE.search(text)))
    if check.destination == "commits":
        return bool(verbs & {"commit", "push"})
    return is_stored and (check.destination == "disk" or ".env" not in text)
