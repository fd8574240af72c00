"""One call to a model, from a brief to what it adds to a verdict."""

from dataclasses import asdict, replace

import anyio

from vibe_check.errors import VibeCheckError
from vibe_check.mentor.reviewer.brief import Brief
from vibe_check.mentor.reviewer.concerns import as_signal
from vibe_check.mentor.reviewer.reply import Opinion, approved, concern_in, with_concern
from vibe_check.mentor.verdict import Verdict
from vibe_check.models.asking import Answer, ask
from vibe_check.models.choice import Target
from vibe_check.models.exchange import ModelError, Prompt, Usage
from vibe_check.models.prompting import Recipient, load_instructions
from vibe_check.settings import Settings
from vibe_check.store.model_reviews import ModelReview

# The model's verdict is misleading if it saw only part of these.
_ESSENTIAL_SECTIONS = ("user request", "goal", "plan", "rules", "user's request", "changes")


def consult(settings: Settings, target: Target, brief: Brief) -> ModelReview:
    """Blocks until the model has answered. A failure is part of the result."""
    usage = Usage()
    try:
        answer = anyio.run(_asked, settings, target, brief)
        usage = answer.usage
        concern = concern_in(answer.data, brief, Recipient.of(target), answer.source)
    except ModelError as error:
        return ModelReview(target.name, **asdict(usage + error.usage), failure=str(error))
    except VibeCheckError as error:
        return ModelReview("", failure=str(error))
    return ModelReview(answer.source, **asdict(usage), note=concern)


async def with_opinion(settings: Settings, target: Target, brief: Brief, offline: Verdict) -> Verdict:
    """The offline verdict with the model's judgement added, or with a note that says why it was not."""
    recipient = Recipient.of(target)
    try:
        answer = await _asked(settings, target, brief)
        if concern := concern_in(answer.data, brief, recipient, answer.source):
            verdict = with_concern(offline, as_signal(concern), answer.data, recipient)
        else:
            verdict = approved(offline, answer.data, recipient, answer.source)
    except VibeCheckError as error:
        return offline.noted(str(error))
    cut = " and the ".join(name for name in brief.shortened if name in _ESSENTIAL_SECTIONS)
    return replace(verdict, source=answer.source).noted(
        answer.note, cut and f"the model saw only part of the {cut}"
    )


async def _asked(settings: Settings, target: Target, brief: Brief) -> Answer[Opinion]:
    return await ask(target, Prompt(load_instructions(settings, f"{brief.kind}-review"), brief.text), Opinion)
