"""From a payload to its reply. The judgement is the mentor's; this decides only how it can be delivered."""

import hashlib
import json
import os
import time
from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from pathlib import Path

from vibe_check.clients.base.dialect import PROBE_ANSWER, PROBE_SESSION, Dialect, Notice, Reply, Stage
from vibe_check.clients.base.fields import parse_payload
from vibe_check.clients.catalogue import identify
from vibe_check.hook import channel
from vibe_check.hook.options import deadline_seconds
from vibe_check.masking import mask
from vibe_check.mentor.events import Event
from vibe_check.mentor.rendering import as_note
from vibe_check.mentor.review import Mentor
from vibe_check.mentor.verdict import Verdict, severity
from vibe_check.scope import Scope, project_root
from vibe_check.store.hooks import Delivery, HookStore

# Claude Code and Copilot cut longer output.
_MAX_TEXT_CHARS = 9_500
_POLL_SECONDS = 0.01


class Action(StrEnum):
    NONE = "none"
    NOTE = "note"
    DENY = "deny"
    ASK = "ask"
    HOLD_STOP = "hold-stop"


class Responder:
    def __init__(self, mentor: Mentor) -> None:
        self._mentor = mentor

    def respond(self, request: channel.Request) -> bytes:
        payload = parse_payload(request.payload)
        dialect = identify(request.client, payload, request.variables)
        notice = dialect.read(payload, request.variables, request.cwd)
        reply = _in_dialect(dialect, notice, *self._answer(request, dialect, notice))
        return channel.pack_reply(json.dumps(reply.output), reply.stderr, reply.exit_code)

    @property
    def _store(self) -> HookStore:
        return HookStore(self._mentor.database)

    def _answer(self, request: channel.Request, dialect: Dialect, notice: Notice) -> tuple[Action, str]:
        if not notice.events:
            return Action.NONE, ""
        if notice.session == PROBE_SESSION:
            return self._answer_probe(notice)
        # Cursor has two events for one action about to run, and a user may have registered both.
        source = f"{request.client}/{notice.name}" if notice.stage is Stage.BEFORE else request.client
        event_id, is_first = self._store.claim(
            Delivery(_fingerprint(notice), notice.call_id, source, request.started_at)
        )
        if not is_first:
            return self._answer_again(event_id, notice)
        action, text = Action.NONE, ""
        try:
            action, text = self._review(dialect, notice)
        finally:
            self._store.settle(event_id, action, text if action in (Action.DENY, Action.ASK) else "")
        return action, text

    def _answer_probe(self, notice: Notice) -> tuple[Action, str]:
        """Uses the store and the review, but records nothing."""
        from vibe_check.mentor.sessions.session import Session
        from vibe_check.mentor.workspace import LoggedWorkspace

        self._store.memo(Scope(session=notice.session), "project")
        Session(LoggedWorkspace("/project")).review(notice.events[0])
        return Action.DENY, PROBE_ANSWER

    def _answer_again(self, event_id: int, notice: Notice) -> tuple[Action, str]:
        """A denial is repeated, since nothing says which hook the client heeds. The rest is said once."""
        give_up = time.monotonic() + deadline_seconds(self._mentor.settings)
        while notice.stage is Stage.BEFORE and time.monotonic() < give_up:
            if outcome := self._store.outcome(event_id):
                action, reason = outcome
                return (Action(action), reason) if reason else (Action.NONE, "")
            time.sleep(_POLL_SECONDS)
        return Action.NONE, ""

    def _review(self, dialect: Dialect, notice: Notice) -> tuple[Action, str]:
        scope = Scope(self._project(notice), notice.session)
        if notice.stage is Stage.MESSAGE:
            self._store.write_memo(scope, "last-message", notice.events[0].text)
            return Action.NONE, ""
        events = self._completed(scope, notice)
        verdicts = [self._mentor.review(replace(event, project=scope.project)) for event in events]
        stops = [verdict for verdict in verdicts if verdict.stops]
        if stops and notice.stage is Stage.BEFORE:
            needs_user = all(verdict.hold and verdict.hold.needs_user for verdict in stops)
            return Action.ASK if needs_user and notice.can_ask else Action.DENY, _worded(stops)
        if stops and notice.stage is Stage.STOP and notice.can_hold:
            self._store.write_memo(scope, "held-message", events[-1].text)
            self._store.write_memo(scope, "hold-reason", _worded(stops))
            return Action.HOLD_STOP, _worded(stops)
        return self._pass_note(dialect, notice, scope, _worded(verdicts))

    def _project(self, notice: Notice) -> str:
        """Where there is no git, an agent's `cd` into a subfolder must not leave its session behind."""
        root = project_root(notice.cwd) if notice.cwd else ""
        if not root or os.path.exists(os.path.join(root, ".git")):
            return root
        session = Scope(session=notice.session)
        earlier = self._store.memo(session, "project")
        if earlier and Path(root).is_relative_to(earlier):
            return earlier
        self._store.write_memo(session, "project", root)
        return root

    def _completed(self, scope: Scope, notice: Notice) -> list[Event]:
        """The notice's events, with what only the session's earlier payloads can tell."""
        events = list(notice.events)
        if notice.stage is Stage.STOP:
            sent_apart = self._store.take_memo(scope, "last-message")
            held = self._store.take_memo(scope, "held-message")
            message = mask(events[0].text) or sent_apart
            # After a held stop, Gemini sends the message that was held in front of the new one.
            new_part = message if notice.can_hold else message.removeprefix(held).strip()
            return [replace(events[0], text=new_part or message)]
        if notice.stage is Stage.PROMPT:
            # Gemini and Cursor send our reason for holding a stop back as though the user had typed it.
            reason = self._store.take_memo(scope, "hold-reason")
            if reason and reason in mask(events[0].text):
                events = []
        if notice.compaction and notice.compaction != self._store.memo(scope, "compaction"):
            self._store.write_memo(scope, "compaction", notice.compaction)
            events.insert(0, Event("start", notice.session, notice.cwd))
        return events

    def _pass_note(self, dialect: Dialect, notice: Notice, scope: Scope, note: str) -> tuple[Action, str]:
        """A note that this event cannot deliver waits for the next one that can."""
        can_deliver = notice.name in dialect.context_events
        if not (can_deliver or (note and dialect.context_events)):
            return Action.NONE, ""
        with self._mentor.database.transaction():
            waiting = self._store.take_memo(scope, "note")
            text = _joined([note, waiting] if note not in waiting else [waiting])
            if can_deliver:
                return Action.NOTE if text else Action.NONE, text
            self._store.write_memo(scope, "note", text)
        return Action.NONE, ""


def _fingerprint(notice: Notice) -> str:
    """Leaves out what two hook formats may report differently for one event."""
    events = [replace(event, cwd=None, result=None) for event in notice.events]
    return hashlib.sha256(f"{notice.stage} {events!r}".encode()).hexdigest()


def _worded(verdicts: Sequence[Verdict]) -> str:
    gravest_first = sorted(verdicts, key=lambda verdict: -severity(verdict.decision))
    return _joined([as_note(verdict) for verdict in gravest_first if verdict.decision != "proceed"])


def _joined(texts: Sequence[str]) -> str:
    return "\n\n".join(dict.fromkeys(filter(None, texts)))[:_MAX_TEXT_CHARS]


def _in_dialect(dialect: Dialect, notice: Notice, action: Action, text: str) -> Reply:
    match action:
        case Action.NONE:
            return Reply()
        case Action.NOTE:
            return dialect.note(notice, text)
        case Action.ASK if notice.can_ask:
            return dialect.ask(notice, text)
        case Action.DENY | Action.ASK:
            return dialect.deny(notice, text)
        case Action.HOLD_STOP:
            return dialect.hold_stop(notice, text)
