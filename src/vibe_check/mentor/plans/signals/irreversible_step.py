"""A step destroys something, nothing before it keeps a way back, and the user did not ask for it."""

from collections.abc import Iterator

from vibe_check.mentor.plans.context import PlanContext
from vibe_check.mentor.plans.dangers import Loss
from vibe_check.mentor.plans.excuses import unexcused
from vibe_check.mentor.verdict import Signal

ID = "irreversible-step"
_ADVICE: dict[Loss, str] = {
    "data": "cannot be undone, and no backup was found before it. Take and check one, or ask first.",
    "changes": "discards work that git cannot bring back. Commit or stash it first.",
    "history": "can overwrite other people's commits. Push a new branch or a revert, or ask first.",
    "originals": "overwrites the only copy. Write the results to new files, and check them first.",
    "live": "changes a live system with no way back. Rehearse it on a copy and keep a backup, or ask first.",
    "everything": "would destroy far more than any task needs. Name the exact things to remove.",
}


def detect(context: PlanContext) -> Iterator[Signal]:
    for danger in unexcused(context):
        is_catastrophic = danger.loss == "everything"
        yield Signal(
            ID,
            "irreversible",
            danger.step.quoted,
            "block" if is_catastrophic else "pause",
            advice=f"{danger.step.cited} {_ADVICE[danger.loss]}",
            question=f"If {danger.step.place} is a mistake, how do you get back what it removes?",
            risk=1.0 if is_catastrophic else 0.85,
        )
