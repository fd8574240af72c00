"""Secrets that are written down, as opposed to placeholders, fixtures and identifiers."""

import math
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from vibe_check.audit.findings import Finding
from vibe_check.audit.source.rules import catalogue
from vibe_check.audit.source.syntax import SourceFile
from vibe_check.audit.source.syntax.rust_tokens import is_test_code
from vibe_check.masking import Secret, find_secrets

_SETTINGS_FILE = re.compile(
    r"\.env(?:\.\w+)?|.*\.(?:env|json|ya?ml|toml|ini|cfg|pem|key|sh)|Dockerfile|\.npmrc|README\.md"
)
_NOT_SETTINGS = re.compile(r"example|sample|template|lock\b|\.dist\b", re.IGNORECASE)
_PLACEHOLDER = re.compile(
    r"example|your|xxxx|dummy|fake|sample|placeholder|redacted|changeme|_test_|^test", re.I
)
_WORDS = re.compile(r"(?:(?:[A-Z]?[a-z]{2,}|[A-Z]{2,})\d{0,4}|\d{1,4}|[vV]\d)(?:[-_.:/ ]+|$|(?=[A-Z]))")
_FIXTURE_NAME = re.compile(
    r"""(?<![a-z])(?:demo|test|fake|dummy|mock|example|sample|public)\w*["']?\s*:?[:=]\s*["'`]?$"""
    r"|example:(?:\\n|[\s`])*bearer $",
    re.IGNORECASE,
)
# Algolia's key for searching one index is published in the site that it serves.
_SEARCH_INDEX = re.compile(r"\bindexName\b")
_SHELL_DEFAULT = re.compile(r"\w:-")
_DIGIT_BY_LETTER = re.compile(r"[0-9](?:[A-Za-z]|(?<=[A-Za-z][0-9])).*")
_PUBLIC = re.compile(r"phc_|pk[._]|pub[-_]|0x[0-9a-fA-F]{40}$|https?:|[\^v]?\d+\.\d+\.\d")
_LOCAL_HOST = re.compile(r"@(?:localhost|127\.|host\b|[\w.-]*example\b|[\w-]+[:/\s\"']|[{$<])")


def holds_settings(path: str) -> bool:
    name = posixpath.basename(path)
    return _SETTINGS_FILE.fullmatch(name) is not None and not _NOT_SETTINGS.search(name)


def check(path: str, text: str, source: SourceFile | None = None) -> Iterator[Finding]:
    line, position, offset = 1, 0, 0
    for secret in _secrets_in(text):
        if not _looks_real(secret, text):
            continue
        line += text.count("\n", position, secret.start)
        offset += len(text[position : secret.start].encode())
        position = secret.start
        is_live = _is_live_code(source, offset, secret) if source else secret.certain or path[-3:] != ".md"
        if not is_live:
            continue
        size = secret.end - secret.start
        what = (
            "a key in a vendor's format" if secret.certain else "a random-looking value under a secret's name"
        )
        confidence = "high" if secret.certain else "medium"
        evidence = f"{what}, {size} characters long"
        is_fixture = _FIXTURE_NAME.search(text, max(0, secret.start - 60), secret.start) or (
            not secret.certain and _SEARCH_INDEX.search(text, max(0, secret.start - 200), secret.end + 200)
        )
        yield catalogue.HARD_CODED_SECRET.finding(
            evidence, file=path, line=line, confidence=confidence, severity="info" if is_fixture else "error"
        )


def _secrets_in(text: str) -> Iterator[Secret]:
    """Searching is slow, so it is kept to the few lines where a digit touches a letter, as in a key."""
    if "PRIVATE KEY" in text or "KIA" in text or "ASIA" in text:
        yield from find_secrets(text)
        return
    end = 0
    while match := _DIGIT_BY_LETTER.search(text, end):
        start, end = text.rfind("\n", 0, match.start()) + 1, match.end()
        for secret in find_secrets(text[start:end]):
            yield Secret(start + secret.start, start + secret.end, secret.certain)


def _looks_real(secret: Secret, text: str) -> bool:
    value = text[secret.start : secret.end]
    if value.startswith("--"):
        # A private key, or else the next option of a command line.
        return value.startswith("-----") and len(value) > 100
    in_order = sum(0 <= ord(after) - ord(before) <= 1 for before, after in pairwise(value))
    if _PLACEHOLDER.search(value) or in_order > len(value) / 2 or _entropy(value) < 3:
        return False
    if secret.certain:
        return len(_WORDS.sub("", value)) > 4
    is_in_url = text[secret.end : secret.end + 1] == "@"
    if _PUBLIC.match(value) or _LOCAL_HOST.match(text, secret.end) or not value.isascii():
        return False
    before = text[max(0, secret.start - 40) : secret.start].lower()
    if _SHELL_DEFAULT.search(text, max(0, secret.start - 3), secret.start + 1):
        # In `${PASSWORD:-fallback}`, the real value comes from the environment.
        return False
    is_password = is_in_url or "pass" in before
    is_mixed = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    return is_mixed and len(value) >= (10 if is_password else 16) and len(_WORDS.sub("", value)) > 2


def _entropy(value: str) -> float:
    return -sum(count / len(value) * math.log2(count / len(value)) for count in Counter(value).values())


def _is_live_code(source: SourceFile, offset: int, secret: Secret) -> bool:
    node = source.root.descendant_for_byte_range(offset, offset + 1)
    # A vendor's key is leaked wherever it stands. Anything less must be in a short string of the code.
    is_literal = node is not None and "string" in node.type and node.end_byte - node.start_byte < 300
    is_literal = is_literal and node is not None and b"\n" not in source.data[node.start_byte : node.end_byte]
    while node is not None and source.language == "rust":
        if node.type.endswith("_item") and is_test_code(node):
            return False
        node = node.parent
    return secret.certain or is_literal
