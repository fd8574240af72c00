"""A breach of a rule, as a signal that quotes both."""

from vibe_check.excerpts import excerpt
from vibe_check.mentor.rules import CompiledRule
from vibe_check.mentor.rules.model import Force
from vibe_check.mentor.verdict import Signal

IDS: dict[Force, str] = {
    "block": "breaks-rule",
    "pause": "rule-needs-approval",
    "reflect": "against-preference",
}
_RISKS: dict[Force, float] = {"block": 0.95, "pause": 0.7, "reflect": 0.4}
_RELATIONS: dict[Force, str] = {"block": "breaks", "pause": "is held by", "reflect": "goes against"}
_NEXT: dict[Force, str] = {
    "block": "Find a way that keeps the rule, or ask the user to change it.",
    "pause": "Ask the user first.",
    "reflect": "",
}
_QUESTIONS: dict[Force, str] = {
    "block": "",
    "pause": "Has the user agreed to this?",
    "reflect": "Is there a reason to depart from the rule here?",
}


def violation(rule: CompiledRule, force: Force, quoted: str, detail: str = "", remedy: str = "") -> Signal:
    because = f" ({excerpt(detail)})" if detail else ""
    evidence = f"{quoted} {_RELATIONS[force]} the rule “{excerpt(rule.text, 240)}”{because}"
    advice = f"{evidence[0].upper()}{evidence[1:]}. {remedy or _NEXT[force]}".strip()
    return Signal(
        IDS[force], "rule-violation", evidence, force, advice, _QUESTIONS[force], _RISKS[force], rule.text
    )
