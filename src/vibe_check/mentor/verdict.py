"""The mentor's answer, and the signals that it rests on."""

from dataclasses import dataclass, replace
from typing import Any, Literal

Decision = Literal["proceed", "reflect", "pause", "block"]
DECISIONS: tuple[Decision, ...] = ("proceed", "reflect", "pause", "block")
Trait = Literal[
    "irreversible",
    "rule-violation",
    "secret-exposure",
    "loop",
    "test-tampering",
    "unverified-claim",
    "hidden-failure",
    "scope-drift",
    "over-engineering",
    "premature",
    "uncertainty",
    "repeated-mistake",
    "oversight",
    "shortcut",
]
# A model gives a decision and no number, so its concerns are ranked by that alone.
MODEL_RISK = {"reflect": 0.4, "pause": 0.7}


def severity(decision: Decision) -> int:
    return DECISIONS.index(decision)


@dataclass(frozen=True, slots=True)
class Signal:
    """One concern. Only `id`, `trait` and `evidence` are published; the rest shapes the verdict."""

    id: str
    """The kebab-case name of the problem, which the user can exempt."""
    trait: Trait
    evidence: str
    decision: Decision = "reflect"
    advice: str = ""
    """A sentence or two: what is at stake, and a safer way."""
    question: str = ""
    risk: float = 0.4
    subject: str = ""
    """What it is about (a rule, a lesson, a command), so that pacing can tell a repeat from news."""
    files_at_stake: tuple[str, ...] = ()
    """Absolute paths, set only when a copy of them is all that it takes to undo the action."""
    refs_at_stake: tuple[str, ...] = ()
    """Likewise, for branches and stashes."""


@dataclass(frozen=True, slots=True)
class RecalledLesson:
    id: int | None
    """None for a starter lesson."""
    type: str
    category: str
    mistake: str
    solution: str
    count: int
    origin: Literal["project", "global", "other-project", "team", "starter"]
    is_private: bool = False
    """It quotes hook events, and the user has not shared it."""
    is_correction: bool = False
    """`mistake` is the user's own sentence, and `solution` its wording as a rule."""

    @property
    def stays_local(self) -> bool:
        """Whether it is kept from a hosted model."""
        return self.is_private or self.origin == "other-project"


_LESSON_KEYS = ("id", "type", "category", "mistake", "solution", "count", "origin")


@dataclass(frozen=True, slots=True)
class Hold:
    """A paused action."""

    id: str
    """What `vibe-check allow` takes."""
    needs_user: bool
    """The agent insisted, and no checkpoint can undo the action."""


@dataclass(frozen=True, slots=True)
class Verdict:
    decision: Decision = "proceed"
    risk_score: float = 0.0
    """From 0 to 1: a ranking, not a probability."""
    advice: str = ""
    questions: tuple[str, ...] = ()
    signals: tuple[Signal, ...] = ()
    lessons: tuple[RecalledLesson, ...] = ()
    source: str = "offline"
    """`offline`, or `provider/model`."""
    note: str = ""
    """What limited this review, such as a missing model."""
    hold: Hold | None = None
    notice: str = ""
    """For the user, not the agent: a turn's receipt, or that oversight is degraded."""
    brief: str = ""
    """For the reviewer subagent that the agent is about to start, in place of the agent's own prompt."""

    @property
    def traits(self) -> tuple[Trait, ...]:
        return tuple(dict.fromkeys(signal.trait for signal in self.signals))

    @property
    def stops(self) -> bool:
        return self.decision in ("pause", "block")

    def noted(self, *notes: str) -> "Verdict":
        """With these added to its note, each once."""
        new = [note for note in notes if note not in self.note]
        return replace(self, note="; ".join(filter(None, (self.note, *new))))

    def telling_user(self, *lines: str) -> "Verdict":
        """With these lines added to its notice."""
        return replace(self, notice="\n".join(filter(None, (self.notice, *lines))))

    def to_dict(self) -> dict[str, Any]:
        """The published JSON form."""
        return {
            "decision": self.decision,
            "riskScore": round(self.risk_score, 2),
            "traits": list(self.traits),
            "advice": self.advice,
            "questions": list(self.questions),
            "signals": [
                {"id": signal.id, "trait": signal.trait, "evidence": signal.evidence}
                for signal in self.signals
            ],
            "lessons": [{name: getattr(lesson, name) for name in _LESSON_KEYS} for lesson in self.lessons],
            "mentor": {"source": self.source, "note": self.note or None},
        }
