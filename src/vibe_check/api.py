"""The review, for Python programs. Import these names from `vibe_check`."""

import os
from collections.abc import Iterable

from vibe_check.errors import InputError, StoreError, VibeCheckError
from vibe_check.mentor.events import Event, Phase, Plan, Result
from vibe_check.mentor.review import Mentor
from vibe_check.mentor.verdict import Verdict

__all__ = [
    "Event",
    "InputError",
    "Mentor",
    "Plan",
    "Result",
    "StoreError",
    "Verdict",
    "VibeCheckError",
    "check",
]


def check(
    goal: str,
    plan: str,
    *,
    rules: Iterable[str] = (),
    session: str = "",
    user_prompt: str = "",
    progress: str = "",
    uncertainties: Iterable[str] = (),
    task_context: str = "",
    phase: Phase | None = None,
    confidence: float | None = None,
    previous_advice: str = "",
) -> Verdict:
    """Review one plan in the current project, as the `vibe_check` tool does.

    Blocks until the configured model, if any, has answered. Async code can await `Mentor.review_with_model`.
    """
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    submitted = Plan(
        goal,
        plan,
        user_prompt=user_prompt,
        progress=progress,
        uncertainties=_texts(uncertainties),
        task_context=task_context,
        phase=phase,
        confidence=confidence,
        previous_advice=previous_advice,
        rules=_texts(rules),
    )
    # A thread of its own, because the caller's may already run an event loop, as in a notebook.
    with Mentor() as mentor, ThreadPoolExecutor(1) as thread:
        review = mentor.review_with_model(Event("plan", session, os.getcwd(), plan=submitted))
        return thread.submit(asyncio.run, review).result()


def _texts(given: Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)
