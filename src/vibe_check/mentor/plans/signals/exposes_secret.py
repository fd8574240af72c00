"""A step puts a secret where others can read it."""

from collections.abc import Iterator

from vibe_check.mentor.plans.context import PlanContext
from vibe_check.mentor.plans.lexicon import pattern, says
from vibe_check.mentor.verdict import Signal


def detect(context: PlanContext) -> Iterator[Signal]:
    names_secret = says("secret", context.affirmed)
    for step, act in context.acts:
        said = pattern("exposes_secret").search(act.clause.lowered) if names_secret else None
        in_prose = (
            said is not None
            and said[0].startswith(tuple(verb[:4] for verb in act.clause.verbs))
            and not says("harmless_secret", act.clause.lowered)
            and not says("exposes_secret", context.asked_text)
        )
        if in_prose or any(signal.trait == "secret-exposure" for signal in act.alarms):
            yield Signal(
                "exposes-secret",
                "secret-exposure",
                step.quoted,
                "pause",
                advice=f"{step.cited} exposes a secret. Read it from the environment or a secret store.",
                question="Who could read that secret afterwards?",
                risk=0.8,
            )
