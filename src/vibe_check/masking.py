"""Find and mask secrets in text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from vibe_check.likely_secrets import likely_secrets

MASK = "[masked]"

_KNOWN_FORMATS = re.compile(
    r"""
      -----BEGIN\ [A-Z ]{0,20}PRIVATE\ KEY(?:\ BLOCK)?-----(?:\s|\\[rn])+[A-Za-z0-9+/=:,\s\\-]{40,}
    | (?<![A-Za-z0-9_-])(?:
          sk-(?=[A-Za-z_-]{0,60}\d)[A-Za-z0-9_-]{20,}
        | sk-(?:ant|proj|or)-[A-Za-z0-9_-]{20,}
        | sk-[A-Za-z0-9]{32,}
        | [sr]k_(?:live|test)_[A-Za-z0-9]{16,}
        | (?:AKIA|ASIA)[A-Z0-9]{16}\b
        | AIza[A-Za-z0-9_-]{30,}
        | gh[pousr]_[A-Za-z0-9]{30,}
        | github_pat_[A-Za-z0-9_]{30,}
        | glpat-[A-Za-z0-9_-]{20,}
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
    r"-----B|sk-|k_|A[KS]IA|AIza|gh._|_pat_|glpat|xox|npm_|hf_|whsec|vct_|pypi-|SG\.|eyJ"
)
_URL_PASSWORD = re.compile(r"://[^\s/:@]{0,100}:(?P<value>[^\s/@]{1,200})@")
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
    spans = [(secret.start, secret.end) for secret in find_secrets(text)]
    for start, end in sorted([*spans, *likely_secrets(text)]):
        if start >= position:
            parts += [text[position:start], MASK]
        position = max(position, end)
    return "".join(parts) + text[position:]


def mask_json(value: Any) -> Any:
    """Mask every string in a JSON value, reading each key as the name of its value."""
    if isinstance(value, str):
        return mask(value)
    if isinstance(value, dict):
        return {mask_json(key): _mask_field(str(key), item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [mask_json(item) for item in value]
    return value


def _mask_field(name: str, value: Any) -> Any:
    if isinstance(value, str) and _SECRET_NAME.search(name.lower()):
        return mask(f'{name}="{value}').removeprefix(f'{mask(name)}="')
    return mask_json(value)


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
    if _PLACEHOLDER.search(value) or _DOTTED_NAME.fullmatch(value):
        return False
    is_password = name[0].startswith("pass")
    mixed = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    if not named["sign"]:
        return mixed and len(value) >= (7 if is_password else 16)
    is_variable = text[name.start() : name.end()].isupper() and named["sign"] == "="
    if is_password:
        return mixed or is_variable or bool(named["quote"])
    return (mixed and len(value) >= 8) or (is_variable and len(value) >= 12)
