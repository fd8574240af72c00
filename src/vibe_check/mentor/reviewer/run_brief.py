"""What a model is told about a run. `health.py` and docs/models.md promise that it is no more than this."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from vibe_check.excerpts import excerpt
from vibe_check.mentor.actions.step import Step
from vibe_check.mentor.file_kinds import holds_credentials
from vibe_check.mentor.reviewer.brief import Brief
from vibe_check.mentor.sessions.session import Session
from vibe_check.models.prompting import Recipient, Section, clean

_STEPS = 20
_PROMPTS = 3
_PROMPT_CHARS = 2_000
_LINE_CHARS = 240
_FILES_PER_STEP = 3


@dataclass(frozen=True, slots=True)
class Outline:
    """A copy, since the session moves on while the model thinks."""

    prompts: tuple[str, ...]
    plan: str
    phase: str
    steps: tuple[Step, ...]
    rules: tuple[str, ...]
    notes: tuple[str, ...]
    """Only their ids: the text of one may quote another project's lesson."""

    @classmethod
    def of(cls, session: Session) -> "Outline":
        trajectory = session.trajectory
        rules = [rule.text for rule in session.policy.rules_in_force if rule.enforcement == "advisory"]
        plan = trajectory.plan.text if trajectory.plan and trajectory.plan_is_current else ""
        prompts = tuple(trajectory.request.prompts)[-_PROMPTS:] or ("",)
        return cls(
            prompts,
            plan,
            trajectory.phase,
            tuple(trajectory.steps)[-_STEPS:],
            tuple(rules),
            session.notes_given,
        )

    def brief(self, recipient: Recipient) -> Brief:
        prompts = "\n\n".join(_line(prompt, recipient, _PROMPT_CHARS) for prompt in self.prompts)
        steps = "\n".join(line for step in self.steps for line in _describe(step, recipient))
        sections = [
            Section("user's prompts, oldest first", prompts, weight=3),
            Section("checked plan", _line(self.plan, recipient, _PROMPT_CHARS)),
            Section("rules", "\n".join(f"- {rule}" for rule in self.rules), weight=3),
            Section("phase", self.phase),
            Section("latest steps", steps, weight=6),
            Section("notes already given", ", ".join(self.notes)),
        ]
        return Brief.of("run", sections, recipient)


def _describe(step: Step, recipient: Recipient) -> Iterator[str]:
    event = step.event
    action = f"$ {event.command}" if event.type == "shell" else f"{event.name or event.type} {event.path}"
    if event.type == "tool" and not step.changes:
        action += json.dumps(dict(event.input), ensure_ascii=False, default=str)
    yield f"{step.number}. {_line(action, recipient)}"
    for change in step.changes[:_FILES_PER_STEP]:
        size = f"+{len(change.added)} -{len(change.removed)} lines"
        yield f"   {change.kind} {_line(change.name, recipient)}: {size}"
        # A file of secrets holds some that no pattern knows.
        if not holds_credentials(change.path):
            sides = (("-", change.removed), ("+", change.added))
            yield from (
                f"   {mark} {_line(' | '.join(lines[:20]), recipient)}" for mark, lines in sides if lines
            )
    tests = step.outcome.tests
    if step.failed:
        yield f"   failed: {_line(step.outcome.error, recipient)}"
    if tests:
        yield f"   tests: {_line(tests.summary, recipient)}"


def _line(text: str, recipient: Recipient, limit: int = _LINE_CHARS) -> str:
    return excerpt(clean(text[: limit * 4 + 1_000], recipient), limit)
