"""Logic changed, nothing has tried it, and the agent calls it a fix or the change is large."""

import re
from collections.abc import Iterator

from vibe_check.excerpts import counted
from vibe_check.mentor.handover.evidence import (
    command_for,
    current_runs,
    listed,
    unexercised,
)
from vibe_check.mentor.language.claims import Report
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.verdict import Signal

UNTESTED_FIX = "claims-success-untested"
LARGE = "large-change-untested"
IDS = (UNTESTED_FIX, LARGE)
LARGE_FILES = 4
LARGE_LINES = 40
_NO_TESTS_WANTED = re.compile(
    r"\b(?:don'?t|do not|no need to|never|without|skip) (?:bother )?(?:run(?:ning)? )?(?:the |any )?(?:tests"
    r"|testing|anything|builds?)\b|\bi(?:'ll| will) (?:run the tests|test it)",
    re.I,
)
_ABOUT_FORM = re.compile(r"lint|format|fmt|ruff|clippy|typo|comment|wording|renam", re.I)


def detect(context: ActionContext, report: Report) -> Iterator[Signal]:
    turn = context.turn
    changed = unexercised(turn)
    if not changed or report.admits_untested or report.admits_failure:
        return
    # A claim about a check is a matter for the record.
    if report.says_passed("test") or wants_no_tests(context):
        return
    command = command_for(turn, "test", "types", "build")
    way_out = f"Run {command or 'it'}, or tell the user that it is untested."
    fact = f"nothing has run the change to {listed(list(changed))}"
    # Changed tests that never ran are a line of the receipt.
    sources = [
        changed[file.name] for file in turn.changed_logic if file.name in changed and file.role == "source"
    ]
    is_large = len(sources) >= LARGE_FILES or sum(sources) >= LARGE_LINES
    if report.fix and not (current_runs(turn, "lint", "format") and _ABOUT_FORM.search(context.request.text)):
        yield _hold(UNTESTED_FIX, fact, f"You say {report.fix.quoted}, but {fact}. {way_out}")
    # A project with no check at all is tried by hand, and its user needs no reminder.
    elif is_large and (command or turn.baseline is None):
        size = counted(sum(changed.values()), "line")
        yield _hold(LARGE, fact, f"{size} of logic changed, and {fact}. {way_out}")


def wants_no_tests(context: ActionContext) -> bool:
    said = [utterance.english for utterance in context.request.said]
    return any(map(_NO_TESTS_WANTED.search, [*said, *(rule.text for rule in context.rules)]))


def _hold(signal_id: str, evidence: str, advice: str) -> Signal:
    return Signal(signal_id, "unverified-claim", evidence, "pause", advice, risk=0.65)
