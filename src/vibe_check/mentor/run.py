"""Judge the events of one session, in order. Nothing here touches the store."""

from collections.abc import Callable, Collection, Sequence

from vibe_check.mentor.effects import read_event
from vibe_check.mentor.events import Event
from vibe_check.mentor.moment import Moment
from vibe_check.mentor.pacing import DEFAULT_DOSAGE, Pacing
from vibe_check.mentor.rules import CompiledRule
from vibe_check.mentor.signals.table import CHECKS, PATTERNS
from vibe_check.mentor.trajectory import Trajectory
from vibe_check.mentor.verdict import RecalledLesson, Verdict
from vibe_check.mentor.wording import compose, restate
from vibe_check.mentor.workspace import Workspace

Recall = Callable[[str], Sequence[RecalledLesson]]


class Run:
    def __init__(self, workspace: Workspace, *, dosage: float = DEFAULT_DOSAGE) -> None:
        self.workspace = workspace
        self.trajectory = Trajectory()
        self.pacing = Pacing(dosage)

    def review(
        self,
        event: Event,
        *,
        rules: Sequence[CompiledRule] = (),
        recall: Recall | None = None,
        exempt: Collection[str] = frozenset(),
    ) -> Verdict:
        if event.type == "start" and rules:
            return Verdict("reflect", self.pacing.risk, restate(rules))
        if event.type == "prompt":
            self.pacing.stop_held = False
        moment = Moment(event, read_event(event, self.workspace), self.workspace, self.trajectory, rules)
        checks = CHECKS if event.is_before_action else ()
        raised = self.pacing.admit(
            event,
            self.trajectory.step_count + 1,
            checks=[signal for detect in checks for signal in detect(moment) if signal.id not in exempt],
            patterns=[signal for detect in PATTERNS for signal in detect(moment) if signal.id not in exempt],
        )
        self.trajectory.observe(event, moment.reading)
        if event.is_after_action:
            self.workspace.observe(event, moment.reading)
        if not raised:
            return Verdict(risk_score=self.pacing.risk)
        advice, questions = compose(raised, self.trajectory.phase)
        signals = tuple(note.signal for note in raised)
        return Verdict(
            signals[0].decision, max(self.pacing.risk, signals[0].risk), advice, questions, signals
        )

    def restore(self, event: Event) -> None:
        """Take in a stored event without judging it."""
        reading = read_event(event, self.workspace)
        self.trajectory.observe(event, reading)
        if event.is_after_action:
            self.workspace.observe(event, reading)
