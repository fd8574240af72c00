"""Find and mask secrets in text."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from vibe_check.likely_secrets import likely_secrets

MASK = "[masked]"

_KNOWN_FORMATS = re.compile(
    r"""
      -----BEGIN\ [A-Z ]{0,20}PRIVATE\ KEY(?:\ BLOCK)?-----(?:\s|\\[rn])+[A-Za-z0-9+/=:,\s\\-]{40,}
    | (?:(?<![A-Za-z0-9_-])|(?<=\\[nrt])|(?<=%[0-3][0-9A-F]))(?:
          sk-(?!ssh-|ecdsa-)(?=[A-Za-z_-]{0,60}\d)[A-Za-z0-9_-]{20,}
        | sk-(?:ant|proj|or)-[A-Za-z0-9_-]{20,}
        | sk-[A-Za-z0-9]{32,}
        | [sr]k_(?:live|test)_[A-Za-z0-9]{16,}
        | (?:AKIA|ASIA)[A-Z0-9]{16}\b
        | AIza[A-Za-z0-9_-]{30,}
        | ghs_\d+_eyJ[\w.-]{30,}
        | gh[pousr]_[A-Za-z0-9]{30,}
        | github_pat_[A-Za-z0-9_]{30,}
        | gl(?:pat|rt)-[A-Za-z0-9_-]{20,}(?:\.\d\d\.[a-z0-9]+)?
        | xox[abeprs]-[A-Za-z0-9-]{10,}
        | (?:npm|hf|gsk|whsec)_[A-Za-z0-9]{30,}
        | vct_[A-Za-z0-9_-]{40,}
        | pypi-[A-Za-z0-9_-]{50,}
        | SG\.[A-Za-z0-9_-]{20,}\.[A-Za-z0-9_-]{20,}
        | eyJ[A-Za-z0-9_-]{8,}\.eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}
    )
    """,
    re.VERBOSE,
)
_FORMAT_HINT = re.compile(
    r"-----B|sk-|k_|A[KS]IA|AIza|gh._|_pat_|glpat|glrt|xox|npm_|hf_|whsec|vct_|pypi-|SG\.|eyJ"
)
_URL_PASSWORD = re.compile(r"://[^\s/:@\",]{0,100}:(?P<value>[^\s/@\"]{1,200})@")
_SECRET_NAME = re.compile(
    r"pass(?:word|wd|phrase)|secret|token|(?:api|access|private)[_ -]?key|authorization|bearer"
)
_VALUE_AFTER_NAME = re.compile(
    r"""(?:[_-]?(?:access[_-]?)?key(?:_base)?)?["']?
        (?:[ \t]{0,3}(?P<sign>[:=])[ \t]{0,3}|[ ](?:is[ ]|to[ ])?)
        (?:(?:bearer|basic|token)[ ])?
        (?P<quote>["'`]?)(?P<value>[^\s"'`,;&\\]{6,})""",
    re.VERBOSE | re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"^[$<{%*\[(/~]|^\.\.?/|[(\[]|example|your[_-]|changeme|placeholder|xxxx|\.\.\.", re.I
)
# An AWS secret is 40 characters of base64, so one in 64 starts as a path would.
_AWS_SECRET = re.compile(r"(?=.*[A-Z])(?=.*[a-z])[A-Za-z0-9/+]{40}")
# In source code, what follows `privateKey:` is a type or another variable.
_TYPE_OR_VARIABLE = re.compile(
    r"(?:(?:Big)?(?:Uint|Int)\d+Array|[\w:]+<.*|(?:bytes|[uUiI](?:nt)?)\d+|\w*(?:[a-z\d]Key|_key|Token|_token|Bytes|Seed))\W*"
)
_BASE64 = re.compile(r"[A-Za-z0-9+/]{16,}={0,2}")
_COLOUR = re.compile(r"(?:\x1b|\\u001[bB]|\\x1[bB]|\\033)\[[\d;]*[mK]")
_DOTTED_NAME = re.compile(r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+\)*")


@dataclass(frozen=True, slots=True)
class Secret:
    start: int
    end: int
    certain: bool
    """True for a vendor's key format; false for a value that only its name marks as secret."""


def find_secrets(text: str) -> list[Secret]:
    """Secrets in order of position, without overlaps."""
    found: list[Secret] = []
    for secret in sorted(_candidates(text), key=lambda secret: (secret.start, not secret.certain)):
        if not found or secret.start >= found[-1].end:
            found.append(secret)
    return found


def mask(text: str) -> str:
    parts, position = [], 0
    for start, end in sorted(_spans_through_colours(text) if _COLOUR.search(text) else _spans(text)):
        if start >= position:
            parts += [text[position:start], MASK]
        position = max(position, end)
    return "".join(parts) + text[position:]


def mask_json(value: Any) -> Any:
    """Mask every string in a JSON value, reading each key as the name of its value."""
    if isinstance(value, str):
        return mask(value)
    if isinstance(value, dict):
        # As in Kubernetes, a pair may give the name of its value.
        names = {"value": value["name"]} if isinstance(value.get("name"), str) else {}
        return {_mask_key(key): _mask_field(str(names.get(key, key)), item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [mask_json(item) for item in value]
    return value


_mask_key = lru_cache(maxsize=512, typed=True)(mask_json)
"""Every event repeats the same few keys."""


def _mask_field(name: str, value: Any) -> Any:
    if isinstance(value, str) and name in ("auth", "client-key-data") and _BASE64.fullmatch(value):
        return MASK
    if isinstance(value, str) and _SECRET_NAME.search(name.lower()):
        return mask(f'{name}="{value}').removeprefix(f'{mask(name)}="')
    return mask_json(value)


def _spans(text: str) -> list[tuple[int, int]]:
    return [*((secret.start, secret.end) for secret in find_secrets(text)), *likely_secrets(text)]


def _spans_through_colours(text: str) -> list[tuple[int, int]]:
    """A terminal's colour codes may come before a key, or between a name and its value."""
    places, removed = [0], [0]
    for code in _COLOUR.finditer(text):
        places.append(code.start() - removed[-1])
        removed.append(removed[-1] + len(code[0]))
    return [
        (start + removed[bisect_right(places, start) - 1], end + removed[bisect_right(places, end - 1) - 1])
        for start, end in _spans(_COLOUR.sub("", text))
    ]


def _candidates(text: str) -> Iterator[Secret]:
    if _FORMAT_HINT.search(text):
        for match in _KNOWN_FORMATS.finditer(text):
            yield Secret(*match.span(), certain=True)
    for match in _URL_PASSWORD.finditer(text):
        if not _PLACEHOLDER.search(match["value"]):
            yield Secret(*match.span("value"), certain=False)
    # "İ" is the one letter whose lower case is longer, which would shift every position.
    for name in _SECRET_NAME.finditer(text.replace("İ", "i").lower()):
        named = _VALUE_AFTER_NAME.match(text, name.end())
        if named and _is_secret_value(text, name, named):
            yield Secret(*named.span("value"), certain=False)


def _is_secret_value(text: str, name: re.Match[str], named: re.Match[str]) -> bool:
    value = named["value"]
    if (
        "secret" in name[0]
        and _AWS_SECRET.fullmatch(value)
        and value.count("/") < 5
        and "EXAMPLE" not in value
    ):
        return True
    if _PLACEHOLDER.search(value) or _DOTTED_NAME.fullmatch(value):
        return False
    if (
        not named["quote"]
        and not text[name.start() : name.end()].isupper()
        and _TYPE_OR_VARIABLE.fullmatch(value)
    ):
        return False
    is_password = name[0].startswith("pass")
    mixed = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    if not named["sign"]:
        return mixed and len(value) >= (7 if is_password else 16)
    is_variable = text[name.start() : name.end()].isupper() and named["sign"] == "="
    if is_password:
        return mixed or is_variable or bool(named["quote"])
    return (mixed and len(value) >= 8) or (is_variable and len(value) >= 12)
