"""Turn what pacing lets through into words that an agent can act on."""

from collections.abc import Sequence

from vibe_check.mentor.events import Phase
from vibe_check.mentor.signals.pacing import Raised
from vibe_check.mentor.verdict import Signal

MAX_NOTE_WORDS = 80
MAX_STOP_WORDS = 35
"""The hold adds how to get through, for about 50 in all."""
_OPENINGS: dict[Phase, str] = {
    "planning": "Before you build on this:",
    "implementation": "Before the next change:",
    "review": "Before you call this done:",
}


def compose(raised: Sequence[Raised], phase: Phase) -> tuple[str, tuple[str, ...]]:
    """The advice, which is complete in itself, and the questions that go with it."""
    lead = raised[0]
    if lead.signal.decision != "reflect" and lead.ignored_since is None:
        return _reasons_to_stop([note.signal for note in raised])
    preface = "" if lead.ignored_since is None else f"Raised at step {lead.ignored_since}, and still so."
    question = lead.signal.question
    closing = f"{_OPENINGS[phase]} {question}" if question else ""
    room = MAX_NOTE_WORDS - _length(closing)
    body = _fit(
        [f"{preface} {_statement(lead.signal)}", *(_statement(note.signal) for note in raised[1:])], room
    )
    return f"{body} {closing}".strip(), (question,) if question else ()


def _reasons_to_stop(signals: Sequence[Signal]) -> tuple[str, tuple[str, ...]]:
    statements = [_statement(signal) for signal in signals]
    # The first reason is never cut: it ends with the safer way.
    advice = _fit(statements, max(MAX_STOP_WORDS, _length(statements[0])))
    question = signals[0].question
    return advice, (question,) if question else ()


def _statement(signal: Signal) -> str:
    return signal.advice or f"{signal.evidence.removesuffix('.')}."


def _fit(statements: Sequence[str], room: int) -> str:
    """The first statement, cut if need be, and as many more as fit whole."""
    first, *rest = dict.fromkeys(statements)
    words = first.split()
    if len(words) > room:
        return " ".join(words[:room]) + "…"
    kept = [first.strip()]
    for statement in rest:
        if sum(map(_length, kept)) + _length(statement) <= room:
            kept.append(statement)
    return " ".join(kept)


def _length(text: str) -> int:
    return len(text.split())
