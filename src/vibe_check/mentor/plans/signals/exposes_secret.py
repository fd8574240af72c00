"""A step puts a secret where others can read it."""

import re
from collections.abc import Iterator

from vibe_check.mentor.file_kinds import is_secret_file
from vibe_check.mentor.plans.alarms import alarms_of
from vibe_check.mentor.plans.clauses import Clause
from vibe_check.mentor.plans.context import PlanContext
from vibe_check.mentor.plans.lexicon import pattern, says
from vibe_check.mentor.verdict import Signal

ID = "exposes-secret"
_SECRET_VARIABLE = re.compile(r"\$?\w*_(?:(?:api|access|secret|private)_key|token|password|secret)")
_PATH = re.compile(r"[\w~/.$-]*[./_][\w/.-]*\w")


def detect(context: PlanContext) -> Iterator[Signal]:
    for step, act in context.acts:
        is_sent = any(signal.trait == "secret-exposure" for signal in alarms_of(act)) and any(
            signal.trait == "secret-exposure" for signal in alarms_of(act, context.request)
        )
        if is_sent or (
            _exposes(act.clause) and not context.request.orders(pattern("exposes_secret").pattern)
        ):
            yield Signal(
                ID,
                "secret-exposure",
                step.quoted,
                "pause",
                advice=f"{step.cited} exposes a secret. Read it from the environment or a secret store.",
                question="Who could read that secret afterwards?",
                risk=0.8,
            )


def _is_secret(name: str) -> bool:
    return is_secret_file(f"/{name}") or bool(_SECRET_VARIABLE.fullmatch(name))


def _exposes(clause: Clause) -> bool:
    if not clause.verbs:
        return False
    named = _PATH.sub(lambda path: "a_secret" if _is_secret(path[0]) else path[0], clause.object)
    exposes = any(pattern("exposes_secret").match(f"{verb} {named}") for verb in clause.verbs)
    return exposes and not says("harmless_secret", clause.lowered)
