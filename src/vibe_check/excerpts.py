"""Short, safe quotations of text that somebody else wrote."""

import re

from vibe_check.masking import mask

_ESCAPE_SEQUENCE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]{0,2000}(?:\x07|\x1b\\))"
_CONTROL_CODES = re.compile(
    _ESCAPE_SEQUENCE + r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


def strip_control_codes(text: str) -> str:
    return _CONTROL_CODES.sub("", text)


def excerpt(text: str, limit: int = 120) -> str:
    """One line of at most `limit` characters, masked before it is cut so that no half of a key survives."""
    line = " ".join(strip_control_codes(mask(text[: limit * 4 + 1000])).split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def both_ends(text: str, limit: int) -> str:
    """Errors come first, and summaries last."""
    return text if len(text) <= limit else f"{text[: limit // 2]}\n…\n{text[-limit // 2 :]}"
