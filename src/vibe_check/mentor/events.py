"""What an agent did, or is about to do. Every entry point builds one of these."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

EventType = Literal["prompt", "rule", "shell", "read", "edit", "write", "tool", "stop", "start", "plan"]
Phase = Literal["planning", "implementation", "review"]
PlanStage = Literal["proposed", "approved", "todo"]
REVIEWER_AGENT = "vibe-check-reviewer"
"""Our subagent. An agent's call of it is a `tool` event of this name."""
ACTION_TYPES = frozenset({"shell", "read", "edit", "write", "tool"})


@dataclass(frozen=True, slots=True)
class Result:
    """How an action ended. Clients differ in what they report, so each part may be unknown."""

    output: str = ""
    exit_code: int | None = None
    failed: bool | None = None


@dataclass(frozen=True, slots=True)
class Plan:
    """A plan that an agent submits for review."""

    goal: str
    text: str
    user_prompt: str = ""
    progress: str = ""
    uncertainties: tuple[str, ...] = ()
    task_context: str = ""
    phase: Phase | None = None
    confidence: float | None = None
    previous_advice: str = ""
    rules: tuple[str, ...] = ()
    """Rules for this review alone."""
    provider: str | None = None
    model: str | None = None
    stage: PlanStage | None = None
    """Set for a plan that a client showed in a session, and not for one that was handed in for a check."""


@dataclass(frozen=True, slots=True)
class Event:
    """The fields are the event log's. An action with no `result` is about to run; with one, it has run.

    `start` is a session that began, resumed or was compacted: the agent may have forgotten its rules.
    """

    type: EventType
    session: str = ""
    cwd: str | None = None
    text: str = ""
    command: str = ""
    path: str = ""
    range: tuple[int, int] | None = None
    old: str = ""
    new: str = ""
    content: str = ""
    name: str = ""
    input: Mapping[str, Any] = field(default_factory=dict)
    """A tool's arguments. A patch is the tool `apply_patch` with its text under `patch`."""
    result: Result | None = None
    plan: Plan | None = None
    project: str | None = None
    """Names the project where there is no working directory to find it from."""
    agent: str = ""
    """The subagent that acted. Empty for the session's own agent, and for the user."""
    can_delegate: bool = False
    """The client can run our reviewer as a subagent."""
    instruction_files: tuple[str, ...] = ()
    """For a `start`: the files of the project that the client loads by itself, such as `AGENTS.md`."""

    @property
    def substance(self) -> tuple[str, ...]:
        """What makes two tries the same action, besides a tool's arguments. Its digests are stored."""
        return (self.command.strip(), self.path, self.old, self.new, self.content, self.name)

    @property
    def is_before_action(self) -> bool:
        return self.type in ACTION_TYPES and self.result is None

    @property
    def is_after_action(self) -> bool:
        return self.type in ACTION_TYPES and self.result is not None
