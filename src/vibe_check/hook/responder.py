"""From a payload to its reply. The judgement is the mentor's; this decides only how it can be delivered."""

import hashlib
import os
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from vibe_check.clients.base.dialect import PROBE_ANSWER, PROBE_SESSION, Dialect, Notice, Stage
from vibe_check.clients.base.fields import parse_payload
from vibe_check.clients.catalogue import identify
from vibe_check.errors import InputError, StoreError
from vibe_check.hook import channel
from vibe_check.hook.answers import Action, Answer, joined, passed_on, worded
from vibe_check.hook.deadline import within
from vibe_check.hook.faults import record_fault
from vibe_check.hook.memos import Memos
from vibe_check.hook.options import deadline_seconds
from vibe_check.masking import mask
from vibe_check.mentor.events import Event
from vibe_check.mentor.review import Mentor
from vibe_check.scope import Scope, project_root
from vibe_check.settings import Settings
from vibe_check.store.engine import in_a_hurry
from vibe_check.store.hooks import Delivery

_POLL_SECONDS = 0.01


def open_mentor(settings: Settings, *, long_lived: bool = False) -> Mentor:
    """A database address that cannot be used falls back to the default, like any bad setting of a hook."""
    try:
        return Mentor(settings, long_lived=long_lived)
    except (StoreError, InputError) as error:
        name = "VIBE_CHECK_DATABASE_URL"
        local = replace(
            settings,
            process_variables={**settings.process_variables, name: ""},
            home_variables={key: value for key, value in settings.home_variables.items() if key != name},
            mistakes={**(settings.mistakes or {}), name: str(error)},
        )
        return Mentor(local, long_lived=long_lived)


class Responder:
    def __init__(self, mentor: Mentor) -> None:
        self._mentor = mentor
        self._memos = Memos(lambda: mentor.database)
        self._deadline = deadline_seconds(mentor.settings)
        self.is_stuck = False
        """A review missed its deadline, and may still be running."""

    def respond(self, request: channel.Request, on_long_wait: Callable[[], None] = lambda: None) -> bytes:
        """Raises InputError for a payload it cannot read. `on_long_wait` hears that a model may be asked."""
        payload = parse_payload(request.payload)
        dialect = identify(request.client.removesuffix(channel.PLUGIN_MARK), payload, request.variables)
        notice = dialect.read(payload, request.variables, request.cwd)
        seconds = self._deadline
        if any(map(_may_wait_for_reviewer, notice.events)):
            seconds += channel.REVIEWER_SECONDS
            on_long_wait()
        try:
            answer = within(seconds, lambda: self._answer(request, dialect, notice))
        except Exception as error:  # noqa: BLE001 - no fault of ours may turn the guards off
            from vibe_check.hook.hasty import hasty_answer

            self.is_stuck = self.is_stuck or isinstance(error, TimeoutError)
            cause = record_fault(self._mentor.settings.home, request.client, error)
            answer = hasty_answer(self._mentor, dialect, notice, cause)
        return answer.packed(dialect, notice)

    def _answer(self, request: channel.Request, dialect: Dialect, notice: Notice) -> Answer:
        if not notice.events:
            return Answer()
        if notice.session == PROBE_SESSION:
            return self._answer_probe(notice)
        # Cursor has two events for one action about to run, and a user may have registered both.
        source = f"{request.client}/{notice.name}" if notice.stage is Stage.BEFORE else request.client
        with in_a_hurry():
            event_id, is_first = self._memos.claim(
                Delivery(_fingerprint(notice), notice.call_id, source, request.started_at)
            )
            if event_id and not is_first:
                return self._answer_again(event_id, dialect, notice)
            answer = Answer()
            try:
                answer = self._review(dialect, notice)
            finally:
                if event_id:
                    is_denial = answer.action in (Action.DENY, Action.ASK)
                    self._memos.settle(event_id, answer.action, answer.text if is_denial else "")
        return answer

    def _answer_probe(self, notice: Notice) -> Answer:
        """Uses the review, but records nothing."""
        from vibe_check.mentor.sessions.session import Session
        from vibe_check.mentor.workspace import LoggedWorkspace

        Session(LoggedWorkspace("/project")).review(notice.events[0])
        return Answer(Action.DENY, PROBE_ANSWER)

    def _answer_again(self, event_id: int, dialect: Dialect, notice: Notice) -> Answer:
        """A denial is repeated, unless the client is known to heed the first. The rest is said once."""
        if notice.stage is not Stage.BEFORE:
            return Answer()
        give_up = time.monotonic() + self._deadline
        while (outcome := self._memos.outcome(event_id)) is None:
            if time.monotonic() > give_up:
                if any(map(_may_wait_for_reviewer, notice.events)):
                    return Answer()
                raise TimeoutError("another hook's review of the same action did not finish")
            time.sleep(_POLL_SECONDS)
        action, reason, sources = outcome
        is_said = dialect.heeds_every_hook and len(set(sources.split())) > 1
        return Answer(Action(action), reason) if reason and not is_said else Answer()

    def _review(self, dialect: Dialect, notice: Notice) -> Answer:
        scope = Scope(self._project(notice), notice.session)
        if notice.stage is Stage.MESSAGE:
            self._memos.write(scope, "last-message", notice.events[0].text)
            return Answer()
        events = [*self._opening(scope, dialect, notice), *self._completed(scope, notice)]
        verdicts = [self._mentor.review(replace(event, project=scope.project)) for event in events]
        if brief := next((verdict.brief for verdict in verdicts if verdict.brief), ""):
            return Answer(Action.BRIEF, brief)
        stops = [verdict for verdict in verdicts if verdict.stops]
        for_user = joined([verdict.notice for verdict in verdicts])
        relayed = "" if dialect.user_key else passed_on(for_user)
        if stops and notice.stage is Stage.BEFORE:
            needs_user = all(verdict.hold and verdict.hold.needs_user for verdict in stops)
            action = Action.ASK if needs_user and notice.can_ask else Action.DENY
            return Answer(action, joined([worded(stops), relayed]), for_user)
        if stops and notice.stage is Stage.STOP and notice.can_hold:
            if not notice.agent:
                self._memos.write(scope, "held-message", events[-1].text)
                self._memos.write(scope, "hold-reason", worded(stops))
            return Answer(Action.HOLD_STOP, worded(stops), for_user)
        # By the next event, what a stop had for the user is out of date.
        note = joined([worded(verdicts), "" if notice.stage is Stage.STOP else relayed])
        note = self._deliverable(dialect, notice, scope, note)
        return Answer(Action.NOTE if note else Action.NONE, note, for_user)

    def _project(self, notice: Notice) -> str:
        """Where there is no git, an agent's `cd` into a subfolder must not leave its session behind."""
        root = project_root(notice.cwd) if notice.cwd else ""
        if not root or os.path.exists(os.path.join(root, ".git")):
            return root
        session = Scope(session=notice.session)
        earlier = self._memos.read(session, "project")
        if earlier and Path(root).is_relative_to(earlier):
            return earlier
        self._memos.write(session, "project", root)
        return root

    def _opening(self, scope: Scope, dialect: Dialect, notice: Notice) -> list[Event]:
        """Approving a plan with a cleared context starts a session whose prompt only its transcript has."""
        if notice.is_cleared:
            self._memos.write(scope, "cleared", "yes")
            return []
        if not self._memos.read(scope, "cleared"):
            return []
        missed = [] if notice.stage is Stage.PROMPT else dialect.unannounced_opening(notice)
        if missed or notice.stage in (Stage.PROMPT, Stage.STOP):
            self._memos.take(scope, "cleared")
        return missed

    def _completed(self, scope: Scope, notice: Notice) -> list[Event]:
        """The notice's events, with what only the session's earlier payloads can tell."""
        events = list(notice.events)
        if notice.stage is Stage.STOP and events[0].type == "stop" and not notice.agent:
            sent_apart = self._memos.take(scope, "last-message")
            held = self._memos.take(scope, "held-message")
            message = mask(events[0].text) or sent_apart
            # After a held stop, Gemini sends the message that was held in front of the new one.
            new_part = message if notice.can_hold else message.removeprefix(held).strip()
            return [replace(events[0], text=new_part or message)]
        if notice.stage is Stage.PROMPT:
            # Gemini and Cursor send our reason for holding a stop back as though the user had typed it.
            reason = self._memos.take(scope, "hold-reason")
            if reason and reason in mask(events[0].text):
                events = []
        if notice.compaction and notice.compaction != self._memos.read(scope, "compaction"):
            self._memos.write(scope, "compaction", notice.compaction)
            events.insert(0, Event("start", notice.session, notice.cwd))
        return events

    def _deliverable(self, dialect: Dialect, notice: Notice, scope: Scope, note: str) -> str:
        """A note that this event cannot deliver waits for the same agent's next one that can."""
        can_deliver = notice.name in dialect.context_events
        if not (can_deliver or (note and dialect.context_events)):
            return ""
        # A subagent that has stopped has no next event, so its parent is told.
        has_ended = bool(notice.agent) and notice.stage is Stage.STOP
        name = "note" if has_ended else f"note {notice.agent}".strip()
        note = f"About the report of subagent {notice.agent}: {note}" if has_ended else note
        waiting = self._memos.take(scope, name)
        text = joined([note, waiting] if note not in waiting else [waiting])
        if not can_deliver:
            self._memos.write(scope, name, text)
        return text if can_deliver else ""


def _may_wait_for_reviewer(event: Event) -> bool:
    return event.type == "stop" or (event.plan is not None and event.plan.stage == "proposed")


def _fingerprint(notice: Notice) -> str:
    """Leaves out what two hook formats may report differently for one event."""
    events = [replace(event, cwd=None, result=None) for event in notice.events]
    return hashlib.sha256(f"{notice.stage} {events!r}".encode()).hexdigest()
