"""What a model may say about a plan, and how much of it reaches the verdict."""

from dataclasses import replace
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field

from vibe_check.excerpts import excerpt
from vibe_check.mentor.events import Plan
from vibe_check.mentor.verdict import MODEL_RISK, Signal, Trait, Verdict, severity
from vibe_check.models.choice import Target
from vibe_check.models.exchange import ModelError
from vibe_check.models.prompting import clean

_ADVICE_CHARS = 600
_LINE_CHARS = 200
_MAX_QUESTIONS = 3
_SHORTEST_QUOTE = 6

# These lengths guide the model. A longer reply is cut, not refused.
_Line = Annotated[str, Field(json_schema_extra={"maxLength": _LINE_CHARS})]


class Opinion(BaseModel):
    # Evidence comes first so that the model finds a step before it commits to a decision.
    evidence: _Line = ""
    trait: Literal["none", Trait] = "none"
    decision: Annotated[
        Literal["proceed", "reflect", "pause"],
        BeforeValidator(lambda decision: "pause" if decision == "block" else decision),
    ]
    advice: str = Field(json_schema_extra={"maxLength": _ADVICE_CHARS})
    questions: list[_Line] = Field(default=[], json_schema_extra={"maxItems": _MAX_QUESTIONS})


def combine(offline: Verdict, opinion: Opinion, plan: Plan, target: Target) -> Verdict:
    """The model can add to the offline findings. It cannot remove, soften or contradict one."""

    def line(text: str, limit: int) -> str:
        return excerpt(clean(text, target), limit)

    advice = line(opinion.advice, _LINE_CHARS if opinion.decision == "proceed" else _ADVICE_CHARS)
    questions = [
        text for question in opinion.questions[:_MAX_QUESTIONS] if (text := line(question, _LINE_CHARS))
    ]
    if not advice:
        raise ModelError(f"{target.name} failed: its advice was empty")
    if opinion.decision == "proceed":
        if offline.decision != "proceed":
            return offline
        room = max(1, len(offline.questions))
        return replace(offline, advice=advice, questions=_first(room, *questions, *offline.questions))

    quote = line(opinion.evidence, _LINE_CHARS)
    is_real_quote = len(quote) >= _SHORTEST_QUOTE and quote.rstrip("…") in " ".join(
        clean(plan.text, target).split()
    )
    concern = Signal(
        id="model-concern",
        trait="uncertainty" if opinion.trait == "none" else opinion.trait,
        evidence=quote if is_real_quote else excerpt(advice, _LINE_CHARS),
        decision=opinion.decision,
        advice=advice,
        risk=MODEL_RISK[opinion.decision],
    )
    # What the offline review says of a plan that it found sound would now be wrong.
    kept = Verdict() if offline.decision == "proceed" else offline
    return replace(
        offline,
        decision=max(offline.decision, concern.decision, key=severity),
        risk_score=max(offline.risk_score, concern.risk),
        advice=f"{kept.advice}\n{advice}".strip(),
        questions=_first(max(_MAX_QUESTIONS, len(kept.questions) + 1), *kept.questions, *questions)
        or offline.questions,
        signals=(*offline.signals, concern),
    )


def _first(count: int, *questions: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(questions))[:count]
