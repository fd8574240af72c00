"""What a reviewer may say, and how much of it reaches a verdict."""

from dataclasses import replace
from typing import Annotated, Literal, get_args

from pydantic import BaseModel, BeforeValidator, Field

from vibe_check.excerpts import excerpt
from vibe_check.mentor.reviewer.brief import Brief
from vibe_check.mentor.verdict import Signal, Trait, Verdict, severity
from vibe_check.models.exchange import ModelError
from vibe_check.models.prompting import Recipient, clean
from vibe_check.store.model_reviews import Concern

_ADVICE_CHARS = 600
_LINE_CHARS = 200
_MAX_QUESTIONS = 3
_MAX_CHECKS = 8
UNQUOTED = "its concern was dropped, as it quoted nothing that it was shown"

# These lengths guide the model. A longer reply is cut, not refused.
_Line = Annotated[str, Field(json_schema_extra={"maxLength": _LINE_CHARS})]


class Opinion(BaseModel):
    """A reviewer's answer. Its checks and evidence come first, so that it looks before it decides."""

    checks: list[_Line] = Field(default=[], json_schema_extra={"maxItems": _MAX_CHECKS})
    evidence: _Line = ""
    trait: Annotated[
        Literal["none", Trait], BeforeValidator(lambda trait: trait if trait in get_args(Trait) else "none")
    ] = "none"
    decision: Annotated[
        Literal["proceed", "reflect", "pause"],
        BeforeValidator(lambda decision: "pause" if decision == "block" else decision),
    ]
    advice: str = Field(json_schema_extra={"maxLength": _ADVICE_CHARS})
    questions: list[_Line] = Field(default=[], json_schema_extra={"maxItems": _MAX_QUESTIONS})


def concern_in(opinion: Opinion, brief: Brief, recipient: Recipient, source: str) -> Concern | None:
    """None if it has none. Raises ModelError for a concern that says nothing, or does not quote the brief."""
    advice = _line(opinion.advice, recipient, _ADVICE_CHARS)
    if opinion.decision == "proceed":
        return None
    if not advice:
        raise ModelError(f"{source} failed: its advice was empty")
    if not brief.holds(clean(opinion.evidence, recipient)):
        raise ModelError(f"{source} failed: {UNQUOTED}")
    return {
        "decision": opinion.decision,
        "trait": "uncertainty" if opinion.trait == "none" else opinion.trait,
        "evidence": _line(opinion.evidence, recipient, _LINE_CHARS),
        "advice": advice,
        "question": "".join(_questions(opinion, recipient)[:1]),
    }


def approved(offline: Verdict, opinion: Opinion, recipient: Recipient, source: str) -> Verdict:
    """The model's approval cannot remove, soften or contradict an offline finding."""
    advice = _line(opinion.advice, recipient, _LINE_CHARS)
    if not advice:
        raise ModelError(f"{source} failed: its advice was empty")
    if offline.decision != "proceed":
        return offline
    room = max(1, len(offline.questions))
    return replace(
        offline, advice=advice, questions=_first(room, *_questions(opinion, recipient), *offline.questions)
    )


def with_concern(offline: Verdict, concern: Signal, opinion: Opinion, recipient: Recipient) -> Verdict:
    # What the offline review says of work that it found sound would now be wrong.
    kept = Verdict() if offline.decision == "proceed" else offline
    room = max(_MAX_QUESTIONS, len(kept.questions) + 1)
    return replace(
        offline,
        decision=max(offline.decision, concern.decision, key=severity),
        risk_score=max(offline.risk_score, concern.risk),
        advice=f"{kept.advice}\n{concern.advice}".strip(),
        questions=_first(room, *kept.questions, *_questions(opinion, recipient)) or offline.questions,
        signals=(*offline.signals, concern),
    )


def _questions(opinion: Opinion, recipient: Recipient) -> list[str]:
    lines = (_line(question, recipient, _LINE_CHARS) for question in opinion.questions[:_MAX_QUESTIONS])
    return [line for line in lines if line]


def _line(text: str, recipient: Recipient, limit: int) -> str:
    return excerpt(clean(text, recipient), limit)


def _first(count: int, *questions: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(questions))[:count]
