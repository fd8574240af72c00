"""What all dialects share. The defaults are Claude Code's formats, which the others have partly adopted."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, ClassVar

from vibe_check.clients.base.calls import ToolReader, call_events
from vibe_check.clients.base.fields import Fields, as_arguments, content_text, required_text, text
from vibe_check.mentor.events import Event, Result

# What a client is told to wait. The hook gives up sooner by itself, so that it can record why.
CLIENT_TIMEOUT_SECONDS = 90
PROBE_SESSION = "vibe-check-probe"
PROBE_COMMAND = "echo vibe-check-probe"
# A probe is denied with these words, since `{}` is also what a broken hook prints.
PROBE_ANSWER = "Vibe Check answered this probe."


class Stage(StrEnum):
    START = "start"
    """A session began, resumed or was compacted."""
    PROMPT = "prompt"
    BEFORE = "before"
    AFTER = "after"
    MESSAGE = "message"
    """The agent's last words, from a client whose stop event lacks them."""
    STOP = "stop"
    OTHER = "other"


@dataclass(frozen=True, slots=True)
class Registration:
    """A hook event that a client must be told to send."""

    event: str
    matcher: str | None = None
    """None for every occurrence."""


@dataclass(frozen=True, slots=True)
class Notice:
    """One payload, understood."""

    name: str
    """The client's name for the hook event."""
    stage: Stage
    session: str
    cwd: str
    """The session's directory, which names its project."""
    events: tuple[Event, ...] = ()
    agent: str = ""
    call_id: str = ""
    can_ask: bool = False
    can_hold: bool = False
    """False for a stop that has been held already, so that no fault of ours can keep an agent going."""
    compaction: str = ""
    """Identifies the latest compaction, for a client that has no event for one."""
    transcript: str = ""
    is_cleared: bool = False
    """A session that starts in place of another. Its first prompt may pass no hook."""


@dataclass(frozen=True, slots=True)
class Reply:
    output: Fields = field(default_factory=dict)
    stderr: str = ""
    exit_code: int = 0
    preamble: Fields | None = None
    """An object on a line of its own, ahead of the answer."""

    @property
    def stdout(self) -> str:
        return "\n".join(json.dumps(part) for part in (self.preamble, self.output) if part is not None)


class Dialect:
    stages: ClassVar[Mapping[str, Stage]]
    """The events that are registered."""
    unregistered_stages: ClassVar[Mapping[str, Stage]] = {}
    """Events that are understood too, but say nothing that the registered ones don't."""
    context_events: ClassVar[frozenset[str]]
    """The events whose answer can carry a note to the model."""
    tools: ClassVar[Mapping[str, ToolReader]]
    shell_tool: ClassVar[str] = "Bash"
    heeds_every_hook: ClassVar[bool] = False
    """Whether a denial by one of its hooks is known to stand, whatever the others answer."""
    instruction_files: ClassVar[tuple[str, ...]] = ("AGENTS.md",)
    """The files of a project that the client gives its agent by itself."""
    user_key: ClassVar[str | None] = "systemMessage"
    """The key of an answer whose text is shown to the user, if there is one."""

    @property
    def registrations(self) -> tuple[Registration, ...]:
        return tuple(map(Registration, self.stages))

    def is_guest(self, entry: str, payload: Fields, environment: Mapping[str, str]) -> bool:
        """Whether this client sent the payload, through the hook that was installed for another."""
        return False

    def probe(self, cwd: str) -> dict[str, Any]:
        """A payload that is answered with `PROBE_ANSWER`, and of which nothing is kept."""
        return {
            "hook_event_name": next(name for name, stage in self.stages.items() if stage is Stage.BEFORE),
            "session_id": PROBE_SESSION,
            "cwd": cwd,
            "tool_name": self.shell_tool,
            "tool_input": {"command": PROBE_COMMAND},
        }

    def read(self, payload: Fields, environment: Mapping[str, str], cwd: str) -> Notice:
        """`environment` and `cwd` are those of the hook's process."""
        name = required_text(payload, "hook_event_name", "hookEventName")
        stage = self.stage(name, payload)
        session = text(payload, "session_id", "sessionId", "transcript_path") or "unnamed"
        cwd, agent = text(payload, "cwd") or cwd, text(payload, "agent_id")
        return Notice(
            name,
            stage,
            session,
            cwd,
            tuple(self.events(stage, payload, Event("start", session, cwd, agent=agent))),
            agent,
            call_id=text(payload, "tool_use_id"),
            can_ask=self.can_ask(payload, environment),
            can_hold=not payload.get("stop_hook_active"),
            transcript=text(payload, "transcript_path"),
            is_cleared=payload.get("source") == "clear",
        )

    def stage(self, name: str, payload: Fields) -> Stage:
        # With no id, a subagent's report would be taken for the end of its parent's turn.
        if name == "SubagentStop" and not payload.get("agent_id"):
            return Stage.OTHER
        return self.stages.get(name) or self.unregistered_stages.get(name, Stage.OTHER)

    def events(self, stage: Stage, payload: Fields, where: Event) -> list[Event]:
        """`where` is a `start` event with the session, folder and agent."""
        match stage:
            case Stage.START:
                return [replace(where, instruction_files=self.instruction_files)]
            case Stage.PROMPT:
                prompt = self.prompt(payload)
                return [replace(where, type="prompt", text=prompt)] if prompt else []
            case Stage.BEFORE | Stage.AFTER:
                name, arguments = self.call(payload)
                result = self.result(name, payload) if stage is Stage.AFTER else None
                return call_events(self.tools, name, arguments, where, result)
            case Stage.MESSAGE | Stage.STOP:
                return [replace(where, type="stop", text=self.last_message(payload))]
            case Stage.OTHER:
                return []

    def unannounced_opening(self, notice: Notice) -> list[Event]:
        """What a cleared session began with, if no hook was told."""
        return []

    def prompt(self, payload: Fields) -> str:
        """What the user wrote; empty if somebody else did."""
        return "" if payload.get("agent_id") else text(payload, "prompt")

    def call(self, payload: Fields) -> tuple[str, Fields]:
        return required_text(payload, "tool_name"), as_arguments(payload.get("tool_input"))

    def result(self, tool: str, payload: Fields) -> Result:
        return Result(content_text(payload.get("tool_response")))

    def last_message(self, payload: Fields) -> str:
        return text(payload, "last_assistant_message")

    def can_ask(self, payload: Fields, environment: Mapping[str, str]) -> bool:
        return False

    def deny(self, notice: Notice, reason: str) -> Reply:
        return Reply(hook_specific(notice, permissionDecision="deny", permissionDecisionReason=reason))

    def ask(self, notice: Notice, reason: str) -> Reply:
        return Reply(hook_specific(notice, permissionDecision="ask", permissionDecisionReason=reason))

    def hold_stop(self, notice: Notice, reason: str) -> Reply:
        return Reply({"decision": "block", "reason": reason})

    def note(self, notice: Notice, note: str) -> Reply:
        return Reply(hook_specific(notice, additionalContext=note))

    def hand_brief(self, notice: Notice, brief: str) -> Reply:
        """Starts the reviewer subagent with our brief as its prompt, in a client that can."""
        return Reply()

    def tell_user(self, reply: Reply, words: str) -> Reply:
        if not (words and self.user_key):
            return reply
        shown = "\n".join(filter(None, (reply.output.get(self.user_key), words)))
        return replace(reply, output={**reply.output, self.user_key: shown})


def hook_specific(notice: Notice, **output: str) -> dict[str, Any]:
    return {"hookSpecificOutput": {"hookEventName": notice.name, **output}}
