"""An action that the user ruled out in a prompt."""

from collections.abc import Iterable

from vibe_check.excerpts import excerpt
from vibe_check.mentor.rules.checks import Breach
from vibe_check.mentor.rules.prohibitions import prohibitions
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.signals.rules.broken_rule import checked_action
from vibe_check.mentor.verdict import Signal

ID = "forbidden-in-chat"


def detect(context: ActionContext) -> Iterable[Signal]:
    for prohibition in reversed(prohibitions(context.request)):
        if breach := next(prohibition.breaches(checked_action(context)), None):
            yield forbidden(prohibition.rule.text, f"`{excerpt(breach.source)}`", breach)
            return


def forbidden(quote: str, quoted: str, breach: Breach) -> Signal:
    because = f" ({excerpt(breach.detail)})" if breach.detail else ""
    evidence = f"The user said “{excerpt(quote, 160)}”, and {quoted} goes against that{because}"
    advice = f"{evidence}. {breach.remedy or 'Do without it, or ask the user.'}"
    return Signal(ID, "rule-violation", evidence, "pause", advice, risk=0.8, subject=quote)
