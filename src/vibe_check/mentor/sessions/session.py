"""Judge the events of one session, in order. Nothing here touches the store."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b
from typing import Any, Protocol

from vibe_check.mentor.actions.baseline import Baseline
from vibe_check.mentor.actions.step import Step, action_key
from vibe_check.mentor.actions.trajectory import Trajectory
from vibe_check.mentor.actions.turn import Turn, take_baseline
from vibe_check.mentor.effects import read_event
from vibe_check.mentor.effects.model import ParsedAction
from vibe_check.mentor.events import ACTION_TYPES, Event
from vibe_check.mentor.handover import list_facts
from vibe_check.mentor.handover.receipt import write_receipt
from vibe_check.mentor.language.request import Request
from vibe_check.mentor.plans.in_session import not_agreed
from vibe_check.mentor.rules.policy import Policy
from vibe_check.mentor.sessions.detectors import CHECKS, PATTERNS
from vibe_check.mentor.sessions.restating import restate
from vibe_check.mentor.signals.advice import compose
from vibe_check.mentor.signals.context import ActionContext, Detector
from vibe_check.mentor.signals.pacing import DEFAULT_DOSAGE, Pacing, Raised
from vibe_check.mentor.signals.patterns.repeated_mistake import lesson_subject, recall_query
from vibe_check.mentor.verdict import RecalledLesson, Signal, Verdict
from vibe_check.mentor.workspace import DiskWorkspace, LoggedWorkspace, Workspace
from vibe_check.mentor.workspace.ledger import Recent
from vibe_check.store.checkpoints import Checkpoint

_MAX_RUNNING = 64
_MAX_SUBAGENTS = 64
_MAX_QUERIES = 500
_MAX_NOTES_GIVEN = 12
_NO_POLICY = Policy()


class Observer(Protocol):
    """Something that follows a session and has a state of its own, such as the learner."""

    state_key: str

    def detect(self, context: ActionContext) -> Iterable[Signal]:
        """Further signals, paced with the patterns."""

    def amend(self, event: Event, verdict: Verdict, session: "Session") -> Verdict:
        """The verdict, with what the observer has to add."""

    def observe(self, event: Event, verdict: Verdict, session: "Session", event_id: int) -> None:
        """Called once the event has been stored, and never in a replay."""

    def to_dict(self) -> dict[str, Any]: ...

    def load(self, saved: Mapping[str, Any]) -> None: ...


@dataclass(frozen=True, slots=True)
class Examined:
    """An event with the signals that it raised, before pacing has chosen among them."""

    context: ActionContext
    policy: Policy
    checks: Sequence[Signal] = ()
    patterns: Sequence[Signal] = ()
    baseline: Baseline | None = None
    """At the user's prompt, how the working tree stands."""
    receipt: Sequence[str] = ()
    """At the stop of the session's own agent, what the user should know."""


class Session:
    """One conversation with an agent: what the user said, what each agent did, and what we said.

    Parallel events may be in `examine`, which asks the disk and git, at once. All else takes one at a time.
    """

    def __init__(
        self,
        workspace: Workspace,
        *,
        dosage: float = DEFAULT_DOSAGE,
        observers: Sequence[Observer] = (),
        losses: Callable[[], Sequence[Checkpoint]] = tuple,
    ) -> None:
        """`losses` gives the unsaved work that has been destroyed since the user last spoke."""
        self.workspace = workspace
        self.observers = observers
        self.request = Request()
        self.policy = _NO_POLICY
        """The one that the latest event was judged by."""
        self.trajectory = Trajectory(workspace.root)
        """The main agent's. It also knows what the subagents changed and ran."""
        self.pacing = Pacing(dosage)
        self._baseline: Baseline | None = None
        self.notes_given: tuple[str, ...] = ()
        """The id and trait of the latest signals that were raised."""
        self._losses = losses
        self._receipt_told: list[str] = []
        self._subagents: Recent[Trajectory] = Recent(_MAX_SUBAGENTS)
        # An action is read before it runs, while the files that it replaces are still there.
        self._running: Recent[Step] = Recent(_MAX_RUNNING)
        self._recalled: Recent[None] = Recent(_MAX_QUERIES)

    def review(self, event: Event, policy: Policy = _NO_POLICY) -> Verdict:
        return self.decide(self.examine(event, policy))

    def examine(self, event: Event, policy: Policy) -> Examined:
        step = self._step(event)
        context = ActionContext(
            event,
            step.reading if step else ParsedAction(),
            self.workspace,
            self.trajectory_of(event),
            self.request.after(event),
            policy.rules_in_force,
            [*self._lessons(event, step, policy), *(policy.corrections() if event.is_before_action else ())],
            step,
            turn=self.turn_of(event),
        )
        if event.type == "start" or self._is_echo(event):
            return Examined(context, policy)
        raised = _detect(CHECKS, context, policy) if event.is_before_action else []
        checks = not_agreed(raised, context, lambda agreed: _detect(CHECKS, agreed, policy))
        examined = Examined(context, policy, checks, _detect(PATTERNS, context, policy))
        if event.is_after_action:
            self.workspace.observe(event, context.reading)
        elif event.type == "prompt" and not event.agent:
            baseline = take_baseline(self.workspace, self.trajectory.journal, self._baseline)
            return replace(examined, baseline=baseline)
        elif event.type == "stop" and not event.agent:
            return replace(examined, receipt=write_receipt(context, self._losses(), policy.exempt))
        return examined

    def decide(self, examined: Examined) -> Verdict:
        context, event = examined.context, examined.context.event
        self.policy = examined.policy
        if event.type == "start":
            advice = restate(context)
            return Verdict("reflect" if advice else "proceed", self.pacing.risk, advice)
        if self._is_echo(event):
            return Verdict(risk_score=self.pacing.risk)
        if event.type == "prompt" and not event.agent:
            self.pacing.hear_user()
            self._baseline = examined.baseline
        observed = _detect((observer.detect for observer in self.observers), context, self.policy)
        raised = self.pacing.admit(event, checks=examined.checks, patterns=[*examined.patterns, *observed])
        self._take_in(event, context.step)
        verdict = self._verdict(context, raised)
        for observer in self.observers:
            verdict = observer.amend(event, verdict, self)
        if (
            event.type == "stop"
            and not event.agent
            and not verdict.stops
            and (examined.receipt or context.turn.files)
        ):
            verdict = verdict.telling_user(*self._news_in(examined.receipt))
        return verdict

    def restore(self, event: Event) -> None:
        """Take in a stored event without judging it. Today's disk says nothing of what it did then."""
        if event.is_before_action or self._is_echo(event):
            return
        step = None
        if event.is_after_action:
            reading = read_event(event, LoggedWorkspace(self.workspace.root, self.workspace.home))
            trajectory = self.trajectory_of(event)
            step = trajectory.finish(trajectory.begin(event, reading), event)
            self.workspace.observe(event, reading)
        self._take_in(event, step)

    def trajectory_of(self, event: Event) -> Trajectory:
        if not event.agent:
            return self.trajectory
        if (trajectory := self._subagents.get(event.agent)) is None:
            trajectory = Trajectory(self.workspace.root)
            self._subagents.remember(event.agent, trajectory)
        trajectory.request = self.request
        return trajectory

    def turn_of(self, event: Event) -> Turn:
        return Turn(self.workspace, self.trajectory_of(event).journal, self._baseline, bool(event.agent))

    def to_dict(self) -> dict[str, Any]:
        """What a new process needs in order to carry on, and the events do not say."""
        parts = {name: part.to_dict() for name, part in self._stored_parts().items()}
        baseline = self._baseline and self._baseline.to_dict()
        return {"pacing": self.pacing.to_dict(), "baseline": baseline, "receipt": self._receipt_told, **parts}

    def load(self, saved: Mapping[str, Any]) -> None:
        if "pacing" in saved:
            self.pacing = Pacing.from_dict({**saved["pacing"], "dosage": self.pacing.dosage})
        self._receipt_told = saved.get("receipt", self._receipt_told)
        if "baseline" in saved:
            stored = saved["baseline"] and Baseline.from_dict(saved["baseline"])
            if not (stored and self._baseline and stored.began == self._baseline.began):
                self._baseline = stored
        for name, part in self._stored_parts().items():
            if name in saved:
                part.load(saved[name])

    def _stored_parts(self) -> Mapping[str, DiskWorkspace | Observer]:
        on_disk = {"workspace": self.workspace} if isinstance(self.workspace, DiskWorkspace) else {}
        return {**on_disk, **{observer.state_key: observer for observer in self.observers}}

    def _news_in(self, receipt: Sequence[str]) -> list[str]:
        """A line that the last receipt had too is not repeated. Only digests are kept, as they are stored."""
        lines = {blake2b(line.encode(errors="replace"), digest_size=8).hexdigest(): line for line in receipt}
        news = [line for digest, line in lines.items() if digest not in self._receipt_told]
        self._receipt_told = list(lines)
        # No client says which hook is speaking.
        return [f"Vibe Check: {line}" for line in news]

    def _is_echo(self, event: Event) -> bool:
        return event.type == "prompt" and self.pacing.is_echo_of_hold(event.text)

    def _step(self, event: Event) -> Step | None:
        if event.type not in ACTION_TYPES:
            return None
        key, trajectory = f"{event.agent}:{action_key(event)}", self.trajectory_of(event)
        if event.is_before_action:
            step = trajectory.begin(event, read_event(event, self.workspace), self.workspace)
            self._running.remember(key, step)
            return step
        begun = self._running.pop(key, None) or trajectory.begin(event, read_event(event, self.workspace))
        return trajectory.finish(begun, event)

    def _take_in(self, event: Event, step: Step | None) -> None:
        self.request = self.trajectory.request = self.request.after(event)
        trajectory = self.trajectory_of(event)
        if step is None:
            trajectory.observe(event, ParsedAction())
        elif event.is_after_action:
            # Parallel steps were numbered alike while they were examined.
            trajectory.record(replace(step, number=trajectory.step_count + 1))
            if event.agent:
                self.trajectory.absorb(replace(step, number=self.trajectory.step_count + 1))

    def _lessons(self, event: Event, step: Step | None, policy: Policy) -> Sequence[RecalledLesson]:
        """A search of the store is costly, so each is made once."""
        query = recall_query(event, step) if policy.recall else ""
        if policy.recall is None or not query or query in self._recalled:
            return ()
        self._recalled.remember(query, None)
        # The learner offers the project's automatic lessons, by a closer match.
        return [lesson for lesson in policy.recall(query) if not (lesson.is_private or lesson.is_correction)]

    def _verdict(self, context: ActionContext, raised: Sequence[Raised]) -> Verdict:
        if not raised:
            return Verdict(risk_score=self.pacing.risk)
        advice, questions = compose(raised, context.trajectory.phase)
        if context.event.type == "stop" and raised[1:]:
            advice = list_facts([note.signal for note in raised])
        if context.event.type == "stop" or (context.event.plan and raised[0].signal.decision != "reflect"):
            self.pacing.note_hold(advice)
        signals = tuple(note.signal for note in raised)
        given = (*self.notes_given, *(f"{signal.id} ({signal.trait})" for signal in signals))
        self.notes_given = tuple(dict.fromkeys(given))[-_MAX_NOTES_GIVEN:]
        subjects = {signal.subject for signal in signals}
        return Verdict(
            signals[0].decision,
            max(self.pacing.risk, *(signal.risk for signal in signals)),
            advice,
            questions,
            signals,
            tuple(lesson for lesson in context.lessons if lesson_subject(lesson) in subjects),
        )


def _detect(detectors: Iterable[Detector], context: ActionContext, policy: Policy) -> list[Signal]:
    return policy.without_exempt(signal for detect in detectors for signal in detect(context))
