"""Ask a model about a plan that the offline review has already judged."""

from collections.abc import Sequence
from dataclasses import replace

from vibe_check.errors import VibeCheckError
from vibe_check.mentor.events import Plan
from vibe_check.mentor.verdict import Verdict
from vibe_check.models.choice import choose
from vibe_check.settings import Settings

# The model's verdict is misleading if it saw only part of these.
_ESSENTIAL_SECTIONS = ("user request", "goal", "plan", "rules")


def offline_reason(settings: Settings, plan: Plan) -> str | None:
    """Why no model will be asked, or None if one will."""
    choice = choose(settings, plan.provider, plan.model)
    return None if choice.target else "; ".join((choice.reason, *choice.ignored))


async def second_opinion(
    settings: Settings,
    plan: Plan,
    offline: Verdict,
    *,
    rules: Sequence[str],
    history: Sequence[tuple[str, str]],
) -> Verdict:
    """The offline verdict with the model's judgement added, or with a note that says why it was not.

    `history` holds the session's earlier plans, each with the advice that it got, oldest first.
    """
    choice = choose(settings, plan.provider, plan.model)
    target = choice.target
    if target is None:
        return offline.noted(choice.reason, *choice.ignored)

    # A review with no model pays for none of these imports.
    import anyio.to_thread

    from vibe_check.mentor.reviewer.opinion_brief import brief
    from vibe_check.mentor.reviewer.opinion_reply import Opinion, combine
    from vibe_check.models.asking import ask
    from vibe_check.models.exchange import Prompt
    from vibe_check.models.prompting import load_instructions

    try:
        instructions = load_instructions(settings, "plan-review")
        data = await anyio.to_thread.run_sync(brief, target, plan, offline, rules, history)
        answer = await ask(target, Prompt(instructions, data.text), Opinion)
        verdict = combine(offline, answer.data, plan, target)
    except VibeCheckError as error:
        return offline.noted(str(error), *choice.ignored)
    shortened = [name for name in data.shortened if name in _ESSENTIAL_SECTIONS]
    return replace(verdict, source=answer.source).noted(
        answer.note,
        f"the model saw only part of the {' and the '.join(shortened)}" if shortened else "",
        *choice.ignored,
    )
