"""The review of a finished turn: facts that hold a stop, and the user's receipt."""

from collections.abc import Iterable, Sequence

from vibe_check.mentor.handover import (
    false_report,
    left_in_stash,
    passed_off_shortcut,
    unexercised_change,
    weakened_tests,
)
from vibe_check.mentor.handover.receipt import RECEIPT
from vibe_check.mentor.language.claims import read_report
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.verdict import Signal

_MODULES = (left_in_stash, false_report, weakened_tests, passed_off_shortcut, unexercised_change)
SIGNAL_IDS = frozenset({RECEIPT, *(signal_id for module in _MODULES for signal_id in module.IDS)})
_MAX_FACTS = 5


def detect(context: ActionContext) -> Iterable[Signal]:
    """One of each id. A subagent's stop is judged too, by its own steps."""
    if context.event.type != "stop":
        return ()
    report, found = read_report(context.event.text), dict[str, Signal]()
    for signal in (signal for module in _MODULES for signal in module.detect(context, report)):
        found.setdefault(signal.id, signal)
    return found.values()


def list_facts(signals: Sequence[Signal]) -> str:
    """The advice for a stop that is held for several reasons. It is held only once, so none can wait."""
    facts = "".join(f"\n- {signal.evidence}" for signal in signals[:_MAX_FACTS])
    return f"Before you finish:{facts}\nPut these right, or tell the user."
