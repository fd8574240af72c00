"""Sessions that are under way: each is judged in memory, and stored so that any process can carry it on."""

import re
import threading
from collections import OrderedDict
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from vibe_check.errors import InputError
from vibe_check.masking import mask_json
from vibe_check.mentor.events import Event
from vibe_check.mentor.holds.keeper import HoldKeeper
from vibe_check.mentor.lessons.learner import Learner
from vibe_check.mentor.reviewer.options import call_budget
from vibe_check.mentor.rules import compile_rule
from vibe_check.mentor.rules.constitution import Constitution
from vibe_check.mentor.rules.exemptions import Exemptions
from vibe_check.mentor.sessions.event_log import event_from_dict, event_to_dict
from vibe_check.mentor.sessions.live_session import LiveSession
from vibe_check.mentor.sessions.plan_record import plan_from_dict
from vibe_check.mentor.sessions.session import Session
from vibe_check.mentor.signals.pacing import DEFAULT_DOSAGE
from vibe_check.mentor.verdict import Verdict
from vibe_check.mentor.workspace import DiskWorkspace, LoggedWorkspace, Workspace
from vibe_check.scope import Scope
from vibe_check.settings import Settings
from vibe_check.store.database import Database
from vibe_check.store.events import EventLog, StoredEvent
from vibe_check.store.session_state import save_state

_SESSIONS_IN_MEMORY = 64
_EVENTS_RESTORED = 200
_PROMPTS_RESTORED = 5
_STORED_TEXT_CHARS = 16_000
# Each client puts its own prefix before a tool's name.
_OUR_TOOL = re.compile(r"(?:vibe_check|vibe_learn|(?:update|reset|check)_constitution)$")


@dataclass
class _Slot:
    lock: threading.Lock = field(default_factory=threading.Lock)
    session: LiveSession | None = None
    last_event_id: int = 0


class StoredSessions:
    """Only a `long_lived` process asks a model about them, since the answer comes after the event's own."""

    def __init__(
        self,
        settings: Settings,
        database: Database,
        constitution: Constitution,
        *,
        local: bool,
        long_lived: bool = False,
    ) -> None:
        self._settings = settings
        self._database = database
        self._constitution = constitution
        self._local = local
        self._long_lived = long_lived
        self._dosage = settings.number("VIBE_CHECK_DOSAGE", default=DEFAULT_DOSAGE, high=1)
        self._uses_lessons = settings.switch("USE_LEARNING_HISTORY", default=True)
        self._log = EventLog(database)
        self._exemptions = Exemptions(database)
        self._second_look = HoldKeeper(settings, database)
        self._slots: OrderedDict[Scope, _Slot] = OrderedDict()
        self._lock = threading.Lock()

    def review(self, scope: Scope, event: Event) -> Verdict:
        slot = self._slot(scope)
        with slot.lock:
            session = self._caught_up(scope, slot, event)
            self._prepare(scope, event)
            rules = [compile_rule(rule.text) for rule in self._constitution.rules(scope)]
            verdict = session.review(event, rules, self._exemptions.ids(scope))
            if verdict.stops and event.is_before_action:
                verdict = self._second_look.apply(scope, event, verdict)
            body = _shortened(mask_json(event_to_dict(event)))
            record = None if verdict.decision == "proceed" else mask_json(verdict.to_dict())
            step = session.run.pacing.steps + event.is_before_action
            with self._database.transaction():
                event_id = self._log.append(scope, body, record, step=step, risk=session.run.pacing.risk)
                if session.learner:
                    session.learner.observe(event, verdict, session.run, event_id)
                if session.watcher and self._long_lived:
                    session.watcher.observe(event, session.run, rules)
                save_state(self._database, scope, session.to_dict())
            slot.last_event_id = event_id
            return verdict

    def _prepare(self, scope: Scope, event: Event) -> None:
        if event.type == "prompt" and self._local:
            self._second_look.on_prompt(scope, event.cwd)
        elif event.type == "rule":
            self._constitution.add(scope, [event.text], "user")
        elif (
            event.type == "tool" and _OUR_TOOL.search(event.name) and event.input.get("sessionId") is not None
        ):
            self._constitution.bind(scope, str(event.input["sessionId"]).strip())

    def _slot(self, scope: Scope) -> _Slot:
        with self._lock:
            slot = self._slots.setdefault(scope, _Slot())
            self._slots.move_to_end(scope)
            if len(self._slots) > _SESSIONS_IN_MEMORY:
                self._slots.popitem(last=False)
            return slot

    def _caught_up(self, scope: Scope, slot: _Slot, event: Event) -> LiveSession:
        """The session, with whatever other processes have added to it."""
        missed = self._log.latest(scope, _EVENTS_RESTORED, after=slot.last_event_id)
        if slot.session is None:
            slot.session = self._new_session(scope, event)
            prompts = self._log.latest_of_type(scope, "prompt", _PROMPTS_RESTORED)
            missed = [prompt for prompt in prompts if missed and prompt.id < missed[0].id] + missed
        for stored in missed:
            slot.session.run.restore(_restored(stored))
            slot.last_event_id = stored.id
        # A plan check leaves the state alone, and memory holds more of it than the store does.
        if any(stored.type != "plan" for stored in missed):
            slot.session.load(self._log.state(scope))
        return slot.session

    def _new_session(self, scope: Scope, event: Event) -> LiveSession:
        watcher = None
        # A mistake in these settings is for `doctor` to report: it must not turn the guards off.
        with suppress(InputError):
            if budget := call_budget(self._settings):
                from vibe_check.mentor.reviewer.watcher import Watcher

                watcher = Watcher(self._settings, self._database, scope, budget)
        learner = Learner(self._database, scope) if self._uses_lessons else None
        return LiveSession(Session(self._workspace(scope, event), dosage=self._dosage), learner, watcher)

    def _workspace(self, scope: Scope, event: Event) -> Workspace:
        if self._local and event.cwd:
            return DiskWorkspace(scope.project, str(self._settings.user_home), str(self._settings.home))
        return LoggedWorkspace(event.cwd or "/project")


def _restored(stored: StoredEvent) -> Event:
    return (
        Event("plan", plan=plan_from_dict(stored.body))
        if stored.type == "plan"
        else event_from_dict(stored.body)
    )


def _shortened(value: Any) -> Any:
    """Long texts lose their middle: a command's start and its end say the most."""
    if isinstance(value, str) and len(value) > _STORED_TEXT_CHARS:
        half = _STORED_TEXT_CHARS // 2
        return f"{value[:half]}\n[… {len(value) - 2 * half:,} characters not stored …]\n{value[-half:]}"
    if isinstance(value, dict):
        return {key: _shortened(item) for key, item in value.items()}
    return [_shortened(item) for item in value] if isinstance(value, list) else value
