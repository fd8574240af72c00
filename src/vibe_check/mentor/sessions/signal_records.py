"""How each signal has fared with this user and their agents."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

from vibe_check.mentor.events import ACTION_TYPES
from vibe_check.mentor.signals.patterns import REVIEW_REQUESTED
from vibe_check.store.browsing import Browser
from vibe_check.store.database import Database
from vibe_check.store.rulings import Outcome, Rulings

MAX_INTERRUPTS = 2_000
OVERRULINGS_TO_OFFER = 3
Fate = Literal["unknown", "followed", "ignored", "allowed", "false alarm"]
"""Where the tries of one action fared differently, the later in this list counts."""


@dataclass(slots=True)
class SignalRecord:
    id: str
    fates: Counter[Fate] = field(default_factory=Counter)

    @property
    def raised(self) -> int:
        return self.fates.total()

    @property
    def overruled(self) -> int:
        return self.fates["allowed"] + self.fates["false alarm"]

    @property
    def is_kept_overruled(self) -> bool:
        return self.overruled >= OVERRULINGS_TO_OFFER and 2 * self.overruled > self.raised


class Records(NamedTuple):
    signals: list[SignalRecord]
    """The most often raised first."""
    overruled: list[tuple[str, SignalRecord]]
    """Those worth offering for exemption, each with its project."""
    holds: int
    is_partial: bool
    """Only the latest MAX_INTERRUPTS were read."""


def signal_records(database: Database, projects: Sequence[str] | None, since: float) -> Records:
    """The tries of one held action count once, and so does a note that is repeated in a session."""
    interrupts = Browser(database).interrupts_since(projects, since, MAX_INTERRUPTS)[::-1]
    outcomes = Rulings(database).outcomes([event.id for _, event in interrupts])
    matters: dict[tuple[object, ...], str] = {}
    fates: dict[tuple[str, str, str], Fate] = {}
    never_offered, holds = set(), set()
    for scope, event in interrupts:
        outcome, verdict = outcomes.get(event.id, Outcome()), event.verdict or {}
        if event.type in ACTION_TYPES and verdict["decision"] != "reflect" and verdict.get("signals"):
            # An earlier release stored no hold's id with its event.
            holds.add(outcome.hold_id or str(event.id))
        for signal in verdict.get("signals", ()):
            if signal["id"] == REVIEW_REQUESTED:
                continue
            same = (scope, signal["id"], signal["evidence"])
            matters[same] = outcome.hold_id or matters.get(same, str(event.id))
            key = (scope.project, signal["id"], matters[same])
            fates[key] = max(
                fates.get(key, "unknown"), _fate(signal["id"], outcome), key=get_args(Fate).index
            )
            # A rule is the user's to reword, and what is blocked is too grave for us to suggest it.
            if signal["trait"] == "rule-violation" or verdict["decision"] == "block":
                never_offered.add(signal["id"])
    totals: dict[str, SignalRecord] = {}
    by_project: dict[tuple[str, str], SignalRecord] = {}
    for (project, signal_id, _), fate in fates.items():
        totals.setdefault(signal_id, SignalRecord(signal_id)).fates[fate] += 1
        by_project.setdefault((project, signal_id), SignalRecord(signal_id)).fates[fate] += 1
    return Records(
        sorted(totals.values(), key=lambda record: (-record.raised, record.id)),
        [
            (project, record)
            for (project, signal_id), record in by_project.items()
            if record.is_kept_overruled and signal_id not in never_offered
        ],
        len(holds),
        len(interrupts) == MAX_INTERRUPTS,
    )


def _fate(signal_id: str, outcome: Outcome) -> Fate:
    if signal_id in outcome.false_alarms:
        return "false alarm"
    if outcome.is_allowed:
        return "allowed"
    return "unknown" if outcome.followed is None else "followed" if outcome.followed else "ignored"
