"""Make what a server wrote fit to keep in a report, and fit to show."""

import hashlib
import unicodedata
from collections.abc import Mapping
from typing import Any

from vibe_check.excerpts import strip_control_codes
from vibe_check.masking import mask, mask_json

_MAX_DEPTH = 32
_MAX_ITEMS = 200
# Formatting, unassigned and separator characters hide text, and XML forbids some of them.
_UNSEEN = frozenset({"Cc", "Cf", "Cn", "Co", "Cs", "Zl", "Zp"})


def quote(text: str, limit: int = 300) -> str:
    """Masked, and cut short. A digest stands for the rest, so that a change past the cut still shows."""
    text = mask(strip_control_codes(text))
    if len(text) <= limit:
        return text
    return f"{text[:limit]}… [{hashlib.sha256(text.encode()).hexdigest()[:8]}]"


def quote_json(value: Any) -> Any:
    return mask_json(_bounded(value, _MAX_DEPTH))


def visible(text: str) -> str:
    """One line, on which the characters that a person cannot see are spelled out."""
    line = " ".join(strip_control_codes(text).split())
    return "".join(ascii(char)[1:-1] if unicodedata.category(char) in _UNSEEN else char for char in line)


def _bounded(value: Any, depth: int) -> Any:
    if isinstance(value, Mapping | list | tuple) and depth == 0:
        return "…"
    if isinstance(value, Mapping):
        return {quote(str(key)): _bounded(item, depth - 1) for key, item in list(value.items())[:_MAX_ITEMS]}
    if isinstance(value, list | tuple):
        return [_bounded(item, depth - 1) for item in value[:_MAX_ITEMS]]
    # JSON has no word for infinity or NaN, though Python reads and writes them.
    if value is None or isinstance(value, int) or (isinstance(value, float) and value - value == 0):
        return value
    return quote(str(value), 5000)
