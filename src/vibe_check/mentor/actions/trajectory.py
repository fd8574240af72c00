"""What one agent has done so far, in bounded memory and at a constant cost for each event."""

import re
from collections.abc import Iterator

from vibe_check.mentor.actions.files import KnownFiles
from vibe_check.mentor.actions.journal import Journal
from vibe_check.mentor.actions.outcome import read_outcome
from vibe_check.mentor.actions.purpose import is_waiting, purpose_of
from vibe_check.mentor.actions.step import Step, action_key
from vibe_check.mentor.effects.model import Kind, ParsedAction
from vibe_check.mentor.events import Event, Phase, Plan
from vibe_check.mentor.language.request import Request
from vibe_check.mentor.paths import resolve
from vibe_check.mentor.workspace import Workspace
from vibe_check.mentor.workspace.ledger import Recent

WINDOW = 60
_KEPT_COMMANDS = 100


class Trajectory:
    """The latest steps of one agent, and what they leave changed and tested."""

    def __init__(self, root: str | None = None) -> None:
        """With no `root`, each event's own directory stands for the project."""
        self._root = root
        self.request = Request()
        """The session's, which tells it of files that the user named."""
        self.steps: tuple[Step, ...] = ()
        """The latest finished actions, oldest first, with their long texts cut. Any thread may read it."""
        self.step_count = 0
        self.plan: Plan | None = None
        """The last plan that was checked."""
        self.plan_is_current = False
        """The user has not spoken since it was."""
        self.phase: Phase = "planning"
        self.journal = Journal()
        self.files = KnownFiles()
        self.last_test_run: Step | None = None
        self.last_code_change: Step | None = None
        self.since_code_change: Recent[Step] = Recent(_KEPT_COMMANDS)
        """The latest run of each command since code last changed, oldest first. Reading is left out."""
        self._before_stash: tuple[Step | None, dict[str, Step]] | None = None

    def this_turn(self) -> Iterator[Step]:
        """The steps since the user last spoke, newest first."""
        for step in reversed(self.steps):
            if step.number < self.journal.first_step:
                return
            yield step

    def begin(self, event: Event, reading: ParsedAction, workspace: Workspace | None = None) -> Step:
        """The next step. Only before the action can a `workspace` say what it replaces."""
        root = self._root or resolve(event.cwd or "/")
        changes = self.files.changes(event, reading, root, workspace, self._has_named)
        return Step(
            self.step_count + 1,
            event,
            reading,
            action_key(event),
            purpose_of(event, reading),
            changes,
            changed_code=any(change.affects_behaviour for change in changes),
        )

    def finish(self, begun: Step, event: Event) -> Step:
        """The step with the result that `event` brings."""
        outcome = read_outcome(event, begun.purpose)
        # A shell line that fails in a program has usually written its files first.
        had_effect = not outcome.failed or (event.type == "shell" and begun.purpose != "change")
        return Step(
            self.step_count + 1,
            event,
            begun.reading,
            begun.key,
            begun.purpose,
            outcome=outcome,
            changes=begun.changes if had_effect else (),
            changed_code=begun.changed_code and had_effect,
            is_waiting=is_waiting(event, begun.reading, outcome.output),
        )

    def observe(self, event: Event, reading: ParsedAction) -> None:
        """An action counts once it has a result."""
        if event.type == "prompt":
            self.journal = self.journal.next_turn(self.step_count + 1)
            self.plan_is_current = False
            self.phase = "planning"
        elif event.type == "plan" and event.plan:
            self.plan, self.plan_is_current = event.plan, True
            self.phase = event.plan.phase or self.phase
        elif event.is_after_action:
            self.record(self.finish(self.begin(event, reading), event))

    def record(self, step: Step) -> None:
        self.step_count = step.number
        self.steps = (*self.steps[1 - WINDOW :], self.absorb(step))

    def absorb(self, step: Step) -> Step:
        """Take in what a step did, a subagent's too, without counting it as this agent's. Abridges it."""
        self.files.observe(step)
        self.journal = self.journal.after(step)
        self.phase = self.phase_at(step)
        step = step.abridged()
        if step.changed_code:
            self.last_code_change = step
            self.since_code_change.clear()
        if step.reading.of(Kind.STASH):
            self._before_stash = self.last_test_run, dict(self.since_code_change)
        if step.event.type == "shell" and step.purpose != "look":
            self.since_code_change.remember(step.event.command, step)
        if step.ran_tests or (self.last_test_run and step.key == self.last_test_run.key):
            self.last_test_run = step
        if self._before_stash and _ends_by_unstashing(step):
            # What ran in between was a baseline, and says nothing of the work that is now back.
            self.last_test_run, commands = self._before_stash
            self.since_code_change.clear()
            self.since_code_change.update(commands)
        if step.changed_code or _ends_by_unstashing(step):
            self._before_stash = None
        return step

    def phase_at(self, step: Step) -> Phase:
        """Planning lasts until code changes. Review starts when changed code passes or is handed in."""
        if step.changed_code or (step.failed and step.ran_tests and self.phase == "review"):
            return "implementation"
        has_passed = step.ran_tests and step.outcome.is_known and not step.failed
        if self.phase == "implementation" and (has_passed or step.reading.of(Kind.COMMIT, Kind.PUSH)):
            return "review"
        return self.phase

    def _has_named(self, name: str) -> bool:
        """Whether a listing or a test run has shown that this file exists."""
        texts = [
            step.outcome.output
            for step in self.steps
            if name in step.outcome.output and _shows_paths(step, name)
        ]
        mention = rf"(?:^|\s|\./|`){re.escape(name)}(?:$|[\s:`,]|\.(?!\w))"
        return any(re.search(mention, text) for text in texts)


def _shows_paths(step: Step, name: str) -> bool:
    """A bare name such as `conf.py` could be a file in any folder."""
    if step.ran_tests:
        return "/" in name or "test" in name
    lists_the_root = (
        re.fullmatch(r"ls(?: -\w+)?(?: \.)?|git ls-files", step.event.command.strip()) is not None
    )
    return step.purpose == "look" and not step.failed and ("/" in name or lists_the_root)


def _ends_by_unstashing(step: Step) -> bool:
    commands = step.reading.commands
    return bool(commands) and commands[-1].args[:2] in (("stash", "pop"), ("stash", "apply"))
