"""Sessions that are under way: each is judged in memory, and stored so that any process can carry it on."""

import re
import threading
from collections import OrderedDict
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from vibe_check.masking import mask_json
from vibe_check.mentor.event_log import event_from_dict, event_to_dict
from vibe_check.mentor.events import Event
from vibe_check.mentor.exemptions import Exemptions
from vibe_check.mentor.lessons.book import LessonBook
from vibe_check.mentor.pacing import DEFAULT_DOSAGE, Pacing
from vibe_check.mentor.plan_record import plan_from_dict
from vibe_check.mentor.rules import compile_rule
from vibe_check.mentor.rules.constitution import Constitution
from vibe_check.mentor.run import Run
from vibe_check.mentor.second_look import SecondLook
from vibe_check.mentor.verdict import Verdict
from vibe_check.mentor.workspace import DiskWorkspace, LoggedWorkspace, Workspace
from vibe_check.scope import Scope
from vibe_check.settings import Settings
from vibe_check.store.database import Database
from vibe_check.store.events import EventLog, StoredEvent

_SESSIONS_IN_MEMORY = 64
_EVENTS_RESTORED = 200
_PROMPTS_RESTORED = 5
_STORED_TEXT_CHARS = 16_000
# Each client puts its own prefix before a tool's name.
_OUR_TOOL = re.compile(r"(?:vibe_check|vibe_learn|(?:update|reset|check)_constitution)$")


@dataclass
class _Session:
    lock: threading.Lock = field(default_factory=threading.Lock)
    run: Run | None = None
    last_event_id: int = 0


class LiveSessions:
    def __init__(
        self, settings: Settings, database: Database, constitution: Constitution, *, local: bool
    ) -> None:
        self._settings = settings
        self._constitution = constitution
        self._local = local
        self._dosage = settings.number("VIBE_CHECK_DOSAGE", default=DEFAULT_DOSAGE, high=1)
        self._uses_lessons = settings.switch("USE_LEARNING_HISTORY", default=True)
        self._log = EventLog(database)
        self._lessons = LessonBook(database)
        self._exemptions = Exemptions(database)
        self._second_look = SecondLook(settings, database)
        self._sessions: OrderedDict[Scope, _Session] = OrderedDict()
        self._lock = threading.Lock()

    def review(self, scope: Scope, event: Event) -> Verdict:
        session = self._session(scope)
        with session.lock:
            run = self._caught_up(scope, session, event)
            self._prepare(scope, event)
            verdict = run.review(
                event,
                rules=[compile_rule(rule.text) for rule in self._constitution.rules(scope)],
                recall=partial(self._lessons.recall, scope) if self._uses_lessons else None,
                exempt=self._exemptions.ids(scope),
            )
            if verdict.stops and event.is_before_action:
                verdict = self._second_look.apply(scope, event, verdict)
            session.last_event_id = self._log.append(
                scope,
                _shortened(mask_json(event_to_dict(event))),
                None if verdict.decision == "proceed" else mask_json(verdict.to_dict()),
                state={"pacing": run.pacing.to_dict()},
            )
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

    def _session(self, scope: Scope) -> _Session:
        with self._lock:
            session = self._sessions.setdefault(scope, _Session())
            self._sessions.move_to_end(scope)
            if len(self._sessions) > _SESSIONS_IN_MEMORY:
                self._sessions.popitem(last=False)
            return session

    def _caught_up(self, scope: Scope, session: _Session, event: Event) -> Run:
        """The session's run, with whatever other processes have added to it."""
        missed = self._log.latest(scope, _EVENTS_RESTORED, after=session.last_event_id)
        if session.run is None:
            session.run = Run(self._workspace(scope, event), dosage=self._dosage)
            prompts = self._log.latest_of_type(scope, "prompt", _PROMPTS_RESTORED)
            missed = [prompt for prompt in prompts if missed and prompt.id < missed[0].id] + missed
        if missed:
            for stored in missed:
                session.run.restore(_restored(stored))
            if pacing := self._log.state(scope).get("pacing"):
                session.run.pacing = Pacing.from_dict(pacing)
                session.run.pacing.dosage = self._dosage
            session.last_event_id = missed[-1].id
        return session.run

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
