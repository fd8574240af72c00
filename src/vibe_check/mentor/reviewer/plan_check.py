"""Ask a model about a plan that was handed in, and that the offline review has already judged."""

from collections.abc import Sequence

from vibe_check.mentor.events import Plan
from vibe_check.mentor.verdict import Verdict
from vibe_check.models.choice import choose
from vibe_check.settings import Settings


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

    from vibe_check.mentor.reviewer.consultation import with_opinion
    from vibe_check.mentor.reviewer.plan_brief import checked_plan_brief
    from vibe_check.models.prompting import Recipient

    brief = await anyio.to_thread.run_sync(
        checked_plan_brief, Recipient.of(target), plan, offline, rules, history
    )
    return (await with_opinion(settings, target, brief, offline)).noted(*choice.ignored)
