"""Judge the events of one session, in order. Nothing here touches the store."""

from collections.abc import Callable, Iterable, Sequence, Set

from vibe_check.mentor.actions.step import Step, action_key
from vibe_check.mentor.actions.trajectory import Trajectory
from vibe_check.mentor.effects import read_event
from vibe_check.mentor.effects.model import ParsedAction
from vibe_check.mentor.events import ACTION_TYPES, Event
from vibe_check.mentor.rules import CompiledRule
from vibe_check.mentor.rules.exemptions import is_exempt
from vibe_check.mentor.sessions.detectors import CHECKS, PATTERNS, Detector
from vibe_check.mentor.signals.advice import compose, restate
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.signals.pacing import DEFAULT_DOSAGE, Pacing, Raised
from vibe_check.mentor.signals.patterns.repeated_mistake import lesson_subject, recall_query
from vibe_check.mentor.verdict import RecalledLesson, Signal, Verdict
from vibe_check.mentor.workspace import LoggedWorkspace, Workspace
from vibe_check.mentor.workspace.ledger import Recent

Recall = Callable[[str], Sequence[RecalledLesson]]

_MAX_RUNNING = 16
_MAX_QUERIES = 500


class Session:
    def __init__(self, workspace: Workspace, *, dosage: float = DEFAULT_DOSAGE) -> None:
        self.workspace = workspace
        self.trajectory = Trajectory(workspace.root)
        self.pacing = Pacing(dosage)
        # An action is read before it runs, while the files that it replaces are still there.
        self._running: Recent[Step] = Recent(_MAX_RUNNING)
        self._recalled: Recent[None] = Recent(_MAX_QUERIES)

    def review(
        self,
        event: Event,
        *,
        rules: Sequence[CompiledRule] = (),
        recall: Recall | None = None,
        exempt: Set[str] = frozenset(),
        also: Sequence[Detector] = (),
    ) -> Verdict:
        """`also` are further detectors, paced with the patterns."""
        if event.type == "start":
            return Verdict("reflect", self.pacing.risk, restate(rules)) if rules else self._silence()
        if event.type == "prompt":
            if self.pacing.is_echo_of_hold(event.text):
                return self._silence()
            self.pacing.hear_user()
        step = self._step(event)
        reading = step.reading if step else ParsedAction()
        lessons = self._lessons(event, step, recall)
        context = ActionContext(event, reading, self.workspace, self.trajectory, rules, lessons, step)
        raised = self.pacing.admit(
            event,
            checks=_detect(CHECKS, context, exempt) if event.is_before_action else (),
            patterns=_detect((*PATTERNS, *also), context, exempt),
        )
        if step is None:
            self.trajectory.observe(event, reading)
        elif event.is_after_action:
            self.trajectory.record(step)
            self.workspace.observe(event, reading)
        return self._verdict(event, raised, lessons) if raised else self._silence()

    def restore(self, event: Event) -> None:
        """Take in a stored event without judging it. Today's disk says nothing of what it did then."""
        if event.is_before_action or (event.type == "prompt" and self.pacing.is_echo_of_hold(event.text)):
            return
        reading = read_event(event, LoggedWorkspace(self.workspace.root, self.workspace.home))
        self.trajectory.observe(event, reading)
        if event.is_after_action:
            self.workspace.observe(event, reading)

    def _step(self, event: Event) -> Step | None:
        if event.type not in ACTION_TYPES:
            return None
        key = str(action_key(event))
        if event.is_before_action:
            step = self.trajectory.begin(event, read_event(event, self.workspace), self.workspace)
            self._running.remember(key, step)
            return step
        begun = self._running.pop(key, None) or self.trajectory.begin(
            event, read_event(event, self.workspace)
        )
        return self.trajectory.finish(begun, event)

    def _lessons(self, event: Event, step: Step | None, recall: Recall | None) -> Sequence[RecalledLesson]:
        """A search of the store is costly, so each is made once."""
        query = recall_query(event, step) if recall else ""
        if recall is None or not query or query in self._recalled:
            return ()
        self._recalled.remember(query, None)
        return recall(query)

    def _verdict(self, event: Event, raised: Sequence[Raised], lessons: Sequence[RecalledLesson]) -> Verdict:
        advice, questions = compose(raised, self.trajectory.phase)
        if event.type == "stop":
            self.pacing.note_hold(advice)
        signals = tuple(note.signal for note in raised)
        subjects = {signal.subject for signal in signals}
        return Verdict(
            signals[0].decision,
            max(self.pacing.risk, *(signal.risk for signal in signals)),
            advice,
            questions,
            signals,
            tuple(lesson for lesson in lessons if lesson_subject(lesson) in subjects),
        )

    def _silence(self) -> Verdict:
        return Verdict(risk_score=self.pacing.risk)


def _detect(detectors: Iterable[Detector], context: ActionContext, exempt: Set[str]) -> list[Signal]:
    return [signal for detect in detectors for signal in detect(context) if not is_exempt(signal, exempt)]
