"""What the transcript readers share: pairing each tool call with its result, in bounded memory."""

import io
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

from vibe_check.clients.base.calls import ToolReader, call_events, plan
from vibe_check.clients.base.fields import Fields
from vibe_check.errors import InputError
from vibe_check.mentor.events import Event, EventType, Result
from vibe_check.mentor.workspace.ledger import Recent
from vibe_check.settings import Settings

Numbered = tuple[int, Event]
"""An event, and the line that it came from."""
Rows = Iterator[tuple[int, Any]]
"""Each row of a file, after its line number."""

_MAX_OPEN_CALLS = 100
_MAX_REMEMBERED_IDS = 10_000


@dataclass(frozen=True, slots=True)
class Call:
    line: int
    name: str
    arguments: Fields
    where: Event
    """Its session, folder and agent."""
    so_far: Result | None = None
    """Set while it is known to be running."""


class Transcript(ABC):
    """Is fed one file's rows in order. A call that never ran becomes an event with no result."""

    client: ClassVar[str]
    tools: ClassVar[Mapping[str, ToolReader]]
    file_pattern: ClassVar[str]
    """Finds transcripts under `folder`."""

    def __init__(self) -> None:
        self.session = self.client
        self.cwd = ""
        self.agent = ""
        self.unread_calls = 0
        self._added: list[Numbered] = []
        self._open: dict[str, Call] = {}
        self._seen: Recent[None] = Recent(_MAX_REMEMBERED_IDS)
        self._last_message: Numbered | None = None

    @staticmethod
    @abstractmethod
    def folder(settings: Settings) -> Path:
        """Where the client keeps its transcripts."""

    @staticmethod
    @abstractmethod
    def recognises(row: Fields) -> bool:
        """Whether only this client writes such a row."""

    @staticmethod
    def changed_at(path: Path) -> float:
        return path.stat().st_mtime

    @staticmethod
    def rows_of_whole_file(stream: io.BufferedReader, since: float | None) -> Rows | None:
        """For a file of its own that is not JSON Lines. Of many sessions: those `since`, or the last."""
        return None

    @staticmethod
    def subagent_files(path: Path) -> list[Path]:
        """Those whose rows belong among this transcript's."""
        return []

    @abstractmethod
    def read(self, line: int, row: Fields) -> Iterator[Numbered]:
        """The events that this row completes."""

    def end_turn(self) -> Iterator[Numbered]:
        """The agent has stopped, if the last thing that it did was to speak."""
        for call_id in list(self._open):
            yield from self._close_call(call_id, self._open[call_id].so_far)
        if self._last_message:
            yield self._last_message
        self._last_message = None
        yield from self._deliver_added()

    def _is_new(self, identifier: str) -> bool:
        """Clients write a row again when it changes, and when a session is resumed."""
        if identifier in self._seen:
            return False
        if identifier:
            self._seen.remember(identifier, None)
        return True

    def _event(self, kind: EventType, text: str = "") -> Event:
        return Event(kind, self.session, self.cwd or None, text=text, agent=self.agent)

    def _user_said(self, line: int, words: str) -> Iterator[Numbered]:
        if words.strip():
            yield from self.end_turn()
            yield line, replace(self._event("prompt", words.strip()), agent="")

    def _user_added(self, line: int, words: str) -> None:
        """Words typed while the agent was at work. They count from its next call, and end no turn."""
        if words.strip() and all(words.strip() != event.text for _, event in self._added):
            self._added.append((line, self._event("prompt", words.strip())))

    def _deliver_added(self) -> Iterator[Numbered]:
        yield from self._added
        self._added = []

    def _agent_said(self, line: int, words: str) -> None:
        if words.strip():
            self._last_message = line, self._event("stop", words)

    def _forget_last_message(self) -> None:
        """The agent went on, or was cut off, so those words were not its report."""
        self._last_message = None

    def _open_call(self, call_id: str, line: int, name: str, arguments: Fields) -> Iterator[Numbered]:
        self._forget_last_message()
        yield from self._deliver_added()
        self._open[call_id] = Call(line, name, arguments, self._event("start"))
        if len(self._open) > _MAX_OPEN_CALLS:
            yield from self._close_call(next(iter(self._open)), None)

    def _open_tool(self, call_id: str) -> str | None:
        return self._open[call_id].name if call_id in self._open else None

    def _mark_running(self, call_id: str, output: str) -> None:
        if call_id in self._open:
            self._open[call_id] = replace(self._open[call_id], so_far=Result(output))

    def _output_so_far(self, call_id: str) -> str:
        call = self._open.get(call_id)
        return call.so_far.output if call and call.so_far else ""

    def _close_running(self) -> Iterator[Numbered]:
        for call_id, call in list(self._open.items()):
            if call.so_far:
                yield from self._close_call(call_id, call.so_far)

    def _close_call(self, call_id: str, result: Result | None) -> Iterator[Numbered]:
        call = self._open.pop(call_id, None)
        if call is None:
            return
        try:
            events = call_events(self.tools, call.name, call.arguments, call.where, result)
            if result and self.tools.get(call.name) is plan:
                events = call_events(self.tools, call.name, call.arguments, call.where) + events
        except InputError:
            # A model can leave out an argument. The client turns such a call down, and nothing is missed.
            self.unread_calls += bool(result and not result.failed)
            return
        for event in events:
            yield call.line, event


def folder_named_by(settings: Settings, variable: str, default: Path) -> Path:
    named = settings.process_variables.get(variable)
    return Path(named).expanduser() if named else default
