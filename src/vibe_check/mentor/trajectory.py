"""The session so far, in bounded memory."""

from collections import deque

from vibe_check.mentor.actions.step import Step
from vibe_check.mentor.effects.model import Reading
from vibe_check.mentor.events import Event, Phase, Plan

WINDOW = 60


class Trajectory:
    def __init__(self) -> None:
        self.prompts: deque[str] = deque(maxlen=10)
        """The user's recent prompts, oldest first."""
        self.steps: deque[Step] = deque(maxlen=WINDOW)
        """The latest finished actions, oldest first."""
        self.step_count = 0
        self.plan: Plan | None = None
        self.phase: Phase = "planning"
        self.last_test_run: Step | None = None
        self.last_code_change: Step | None = None
        self.since_code_change: dict[str, Step] = {}
        """The latest run of each shell command since code last changed, oldest first."""

    def observe(self, event: Event, reading: Reading) -> None:
        """An action counts once it has a result."""
        if event.type == "prompt":
            self.prompts.append(event.text)
        elif event.type == "plan":
            self.plan = event.plan
        elif event.is_after_action:
            self.step_count += 1
            step = Step(self.step_count, event, reading)
            self.steps.append(step)
            if step.changed_code:
                self.last_code_change = step
                self.since_code_change.clear()
            if event.type == "shell":
                self.since_code_change[event.command] = step
            if step.ran_tests:
                self.last_test_run = step
