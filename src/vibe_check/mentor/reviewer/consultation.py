"""One call to the model, from the outline to the note. Runs in a thread of its own."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import anyio

from vibe_check.errors import VibeCheckError
from vibe_check.excerpts import excerpt
from vibe_check.mentor.reviewer.opinion_reply import Opinion
from vibe_check.mentor.reviewer.outline import Outline
from vibe_check.models.asking import ask
from vibe_check.models.choice import Target
from vibe_check.models.exchange import ModelError, Prompt
from vibe_check.models.prompting import clean, fence, load_instructions
from vibe_check.settings import Settings
from vibe_check.store.model_reviews import ModelReview

_ADVICE_CHARS = 400
_LINE_CHARS = 160
_SHORTEST_QUOTE = 6


def consult(settings: Settings, target: Target, outline: Outline, notes: Sequence[str]) -> ModelReview:
    data = fence(outline.sections(target, notes), target).text
    try:
        answer = anyio.run(ask, target, Prompt(load_instructions(settings, "run-review"), data), Opinion)
    except ModelError as error:
        return ModelReview(target.name, **asdict(error.usage), failure=str(error))
    except VibeCheckError as error:
        return ModelReview("", failure=str(error))
    note = None if answer.data.decision == "proceed" else _note(answer.data, data, target)
    is_empty = note is not None and not note["advice"]
    return ModelReview(
        answer.source,
        **asdict(answer.usage),
        failure=f"{answer.source} failed: its advice was empty" if is_empty else None,
        note=None if is_empty else note,
    )


def _note(opinion: Opinion, data: str, target: Target) -> dict[str, Any]:
    """A quotation counts as evidence only if the model was shown it."""
    advice = excerpt(clean(opinion.advice, target), _ADVICE_CHARS)
    quote = excerpt(clean(opinion.evidence, target), _LINE_CHARS)
    is_real_quote = len(quote) >= _SHORTEST_QUOTE and quote.rstrip("…") in " ".join(data.split())
    return {
        "decision": opinion.decision,
        "trait": "uncertainty" if opinion.trait == "none" else opinion.trait,
        "evidence": quote if is_real_quote else advice,
        "advice": advice,
        "question": excerpt(clean("".join(opinion.questions[:1]), target), _LINE_CHARS),
    }
