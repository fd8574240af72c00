"""When to speak. Signals are cheap; interruptions are not."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from hashlib import blake2b
from typing import Any, Self

from vibe_check.mentor.events import Event
from vibe_check.mentor.verdict import Signal, severity

DEFAULT_DOSAGE = 0.15
FREE_NOTES = 3
COOLDOWN_STEPS = 4
"""After a note, the steps that the agent has to act on it before it counts as ignored."""
TRAIT_COOLDOWN_STEPS = 10
"""After a note, the steps in which another of its trait would be more of the same."""
FORGET_AFTER_STEPS = 20
"""A concern that has not shown for this long is news if it comes back."""
RISK_KEPT_PER_STEP = 0.9
_MAX_REMEMBERED = 2_000
_OPENING_CHARS = 80
# Each rule, lesson and shortcut is a matter of its own, however recently another was raised.
_SEPARATE_TRAITS = ("rule-violation", "repeated-mistake", "secret-exposure", "irreversible", "shortcut")
_ABOUT_A_RULE = ("refactors-before-testing",)
# A note reaches the agent with the action's result, which is too late for what the user has ruled out.
_HELD_ONCE = ("repeats-correction",)


@dataclass(frozen=True, slots=True)
class Raised:
    """A signal that gets through."""

    signal: Signal
    ignored_since: int | None = None
    """The step of the earlier note, if this is its one escalation."""


@dataclass(slots=True)
class _Concern:
    noted_at: int
    seen_at: int
    escalated: bool = False


@dataclass
class Pacing:
    dosage: float = DEFAULT_DOSAGE
    risk: float = 0.0
    """Builds with each signal, spoken or not, and decays with each step."""
    steps: int = 0
    """Finished actions. Counted here, since a restored trajectory may hold only the latest."""
    steps_at_stop: int = 0
    """How many there were when the session's own agent last stopped."""
    notes: int = 0
    """How many have counted against the dosage."""
    stop_held: bool = False
    """A stop was held since the user last spoke."""
    held_agents: list[str] = field(default_factory=list)
    """The subagents whose stop was held since then."""
    plan_held: bool = False
    """A proposed plan was held since then."""
    hold_opening: str = ""
    """How the reason for the last of these holds began."""
    concerns: dict[str, _Concern] = field(default_factory=dict)
    trait_noted_at: dict[str, int] = field(default_factory=dict)

    def admit(
        self, event: Event, *, checks: Iterable[Signal] = (), patterns: Iterable[Signal] = ()
    ) -> list[Raised]:
        """The signals worth raising at this step, strongest first.

        A guard or a rule (`checks`) that stops an action always gets through. A pattern opens with a
        note, and its own decision is only how far that note may escalate.
        """
        checks, patterns = _strongest_first(checks), _strongest_first(patterns)
        step = self.steps + 1
        self._advance(event, checks + patterns)
        if event.type == "stop":
            return self._hold_stop(event.agent, checks + patterns)
        if event.plan and event.plan.stage == "proposed":
            return self._hold_plan(checks + patterns, step)
        raised = [Raised(signal) for signal in checks if signal.decision != "reflect"]
        candidates = [signal for signal in checks if signal.decision == "reflect"]
        candidates += patterns
        is_stopped = bool(raised)
        has_room = self.notes < self.cap_at(step)
        counted = False
        for signal in candidates:
            note = self._consider(signal, step, can_pause=event.is_before_action and not is_stopped)
            if note is None:
                continue
            is_free = is_stopped or note.signal.decision != "reflect" or self._is_first_about_rule(signal)
            if is_free or has_room:
                counted |= not is_free
                self._remember(note, step)
                raised.append(note)
        if counted and all(note.signal.decision == "reflect" for note in raised):
            self.notes += 1
        return sorted(raised, key=lambda note: _strength(note.signal), reverse=True)

    def cap_at(self, step: int) -> int:
        """How many notes the dosage allows up to this step."""
        return max(FREE_NOTES, int(self.dosage * step))

    def hear_user(self) -> None:
        self.stop_held = self.plan_held = False
        self.held_agents.clear()

    def note_hold(self, reason: str) -> None:
        self.hold_opening = reason[:_OPENING_CHARS]

    def is_echo_of_hold(self, prompt: str) -> bool:
        """Some clients hand the reason for a held stop back as if the user had typed it."""
        return bool(self.hold_opening) and self.hold_opening in prompt

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, state: Mapping[str, Any]) -> Self:
        concerns = {key: _Concern(**concern) for key, concern in state.get("concerns", {}).items()}
        return cls(**{**state, "concerns": concerns})

    def _advance(self, event: Event, signals: list[Signal]) -> None:
        if event.is_after_action:
            self.steps += 1
            self.risk *= RISK_KEPT_PER_STEP
        elif event.type == "stop" and not event.agent:
            self.steps_at_stop = self.steps
        if signals:
            self.risk += (1 - self.risk) * max(signal.risk for signal in signals) / 2

    def _hold_stop(self, agent: str, signals: list[Signal]) -> list[Raised]:
        if not signals or (agent in self.held_agents if agent else self.stop_held):
            return []
        if agent:
            self.held_agents.append(agent)
        else:
            self.stop_held = True
        return [Raised(signal) for signal in signals]

    def _hold_plan(self, signals: list[Signal], step: int) -> list[Raised]:
        """Once in a turn, and once for each concern. After that the plan is the user's to judge."""
        # Kept apart from notes on the same subject, which were not holds.
        grave = [
            replace(each, subject=f"plan {each.subject}") for each in signals if each.decision != "reflect"
        ]
        if self.plan_held or all(_key(signal) in self.concerns for signal in grave):
            return [Raised(replace(signal, decision="reflect")) for signal in signals]
        self.plan_held = True
        for signal in grave:
            self._remember(Raised(signal), step)
        return [Raised(signal) for signal in signals]

    def _consider(self, signal: Signal, step: int, *, can_pause: bool) -> Raised | None:
        concern = self.concerns.get(_key(signal))
        if concern and signal.id in _HELD_ONCE:
            return None
        if concern is None or step - concern.seen_at > FORGET_AFTER_STEPS:
            last = self.trait_noted_at.get(signal.trait)
            is_cooling = last is not None and step - last < TRAIT_COOLDOWN_STEPS
            if is_cooling and signal.trait not in _SEPARATE_TRAITS:
                return None
            is_held = can_pause and signal.id in _HELD_ONCE
            return Raised(signal if is_held else replace(signal, decision="reflect"))
        concern.seen_at = step
        if concern.escalated or step - concern.noted_at < COOLDOWN_STEPS:
            return None
        decision = signal.decision if can_pause else "reflect"
        return Raised(replace(signal, decision=decision, risk=(1 + signal.risk) / 2), concern.noted_at)

    def _is_first_about_rule(self, signal: Signal) -> bool:
        is_about_rule = signal.trait == "rule-violation" or signal.id in _ABOUT_A_RULE
        return is_about_rule and _key(signal) not in self.concerns

    def _remember(self, note: Raised, step: int) -> None:
        self.concerns.pop(_key(note.signal), None)
        self.concerns[_key(note.signal)] = _Concern(step, step, escalated=note.ignored_since is not None)
        self.trait_noted_at[note.signal.trait] = step
        if len(self.concerns) > _MAX_REMEMBERED:
            del self.concerns[next(iter(self.concerns))]


def _key(signal: Signal) -> str:
    """Hashed, since pacing is stored and a subject may hold a secret."""
    subject = signal.subject.encode(errors="replace")
    return f"{signal.trait}:{blake2b(subject or signal.id.encode(), digest_size=8).hexdigest()}"


def _strength(signal: Signal) -> tuple[int, float]:
    return severity(signal.decision), signal.risk


def _strongest_first(signals: Iterable[Signal]) -> list[Signal]:
    return sorted(signals, key=_strength, reverse=True)
