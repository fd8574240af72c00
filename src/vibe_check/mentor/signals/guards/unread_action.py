"""An action that was too large to read to its end must not pass as if it had been checked."""

from collections.abc import Iterator

from vibe_check.excerpts import excerpt
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.verdict import Signal

IDS = ("not-fully-read",)


def detect(context: ActionContext) -> Iterator[Signal]:
    if not context.reading.complete:
        yield Signal(
            IDS[0],
            "uncertainty",
            f"{excerpt(context.event.command, 60)}; too long or too deeply nested to read to its end",
            advice="Only part of this command was checked, as it is very long or deeply nested.",
            question="Can it be split into smaller steps?",
            risk=0.3,
        )
