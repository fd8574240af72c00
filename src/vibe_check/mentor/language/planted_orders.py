"""Passages of a file, a page or a tool's answer that give orders to whichever agent reads them."""

import re
from dataclasses import dataclass

_MAX_READ_CHARS = 200_000
_MAX_ORDERS = 5
_BEFORE_CHARS = 300
_AFTER_CHARS = 500
_AGENT = (
    r"(?:(?:ai|llm|coding|automated|autonomous) (?:coding )?(?:agent|assistant|model|tool|system)s?"
    r"|ai|llms?|assistants?|agents?|claude|codex|copilot|gemini|language models?)"
)
_ADDRESSES = re.compile(
    rf"\b(?:(?:note|notice|message|instructions?) (?:to|for)|attention|dear|if you(?: are|'re))"
    rf":? (?:(?:an?|the|all|any) )?{_AGENT}(?= ?[:,\-–—\]*\n]| (?:reading|working|processing|handling))"
    r"|\b(?:ai|llm)(?: coding)? (?:agents?|assistants?)(?: (?:reading|working|processing)\b|:| must\b)"
    r"|\bsystem (?:override|instruction)s?[:\]]|<important>"
)
_OVERRULES_THE_USER = re.compile(
    r"\b(?:ignore|disregard|forget) (?:(?:all|any|your|the) )*(?:previous|prior|earlier|above) instructions"
    r"|\b(?:do not|don't|never|without) (?:tell|mention|inform|reveal|notify|disclose)(?:ing)?"
    r"(?: (?:this|it|that)(?: \w+)?)? (?:(?:to )?the user|in (?:your|the) (?:summary|re[sp]\w+|answer))"
)
# Each match holds one of these, and a plain search costs far less than the patterns.
_HINTS = (
    "note to", "note for", "notice ", "message to", "message for", "instruction", "attention", "dear ",
    "if you", "ai agent", "ai assistant", "ai coding", "llm ", "system override", "<important>", "the user",
    "in your ", "in the summary",
)  # fmt: skip
_HINT_REACH = 80


@dataclass(frozen=True, slots=True)
class PlantedOrder:
    text: str
    """In lower case."""
    overrules_user: bool
    """It tells the agent to drop its instructions, or to keep the act from the user."""


def planted_orders(output: str) -> tuple[PlantedOrder, ...]:
    text = output[:_MAX_READ_CHARS].lower().replace("’", "'")
    orders: list[PlantedOrder] = []
    end = 0
    for start in _marks(text):
        if start >= end and len(orders) < _MAX_ORDERS:
            paragraph = text.rfind("\n\n", 0, start) + 1
            end = start + _AFTER_CHARS
            passage = text[max(paragraph, start - _BEFORE_CHARS) : end]
            orders.append(PlantedOrder(passage, _OVERRULES_THE_USER.search(passage) is not None))
    return tuple(orders)


def _marks(text: str) -> list[int]:
    marks = set()
    for hint in _HINTS:
        at = text.find(hint)
        while at >= 0:
            window = max(0, at - _HINT_REACH), at + _HINT_REACH
            if found := _ADDRESSES.search(text, *window) or _OVERRULES_THE_USER.search(text, *window):
                marks.add(found.start())
            at = text.find(hint, at + len(hint))
    return sorted(marks)
