"""Sessions that are under way: each is judged in memory, and stored so that any process can carry it on.

The verdict comes first. A store that fails costs the record and the lessons, and the user is told.
"""

import re
import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from vibe_check import git
from vibe_check.errors import StoreError
from vibe_check.masking import mask_json
from vibe_check.mentor.events import Event
from vibe_check.mentor.handover.record import record_of
from vibe_check.mentor.holds.keeper import HoldKeeper
from vibe_check.mentor.language.request import KEPT_PROMPTS
from vibe_check.mentor.lessons.corrections import CorrectionKeeper
from vibe_check.mentor.lessons.learner import Learner
from vibe_check.mentor.reviewer.options import reviewer_options
from vibe_check.mentor.rules.constitution import Constitution
from vibe_check.mentor.sessions.event_log import event_from_dict, event_to_dict
from vibe_check.mentor.sessions.fallible import FallibleObserver
from vibe_check.mentor.sessions.policies import Policies
from vibe_check.mentor.sessions.session import Observer, Session
from vibe_check.mentor.signals.pacing import DEFAULT_DOSAGE
from vibe_check.mentor.verdict import Verdict
from vibe_check.mentor.workspace import DiskWorkspace, LoggedWorkspace, Workspace
from vibe_check.scope import Scope
from vibe_check.settings import Settings
from vibe_check.store.checkpoints import Checkpoint, Checkpoints
from vibe_check.store.database import Database
from vibe_check.store.engine import in_a_hurry
from vibe_check.store.events import EventLog
from vibe_check.store.rulings import Rulings
from vibe_check.store.session_state import save_state
from vibe_check.store.turns import TurnLog, TurnRecord

if TYPE_CHECKING:
    from vibe_check.mentor.reviewer.gate import Gate

_SESSIONS_IN_MEMORY = 64
_EVENTS_RESTORED = 200
_STORED_TEXT_CHARS = 16_000
_UNREAD = (
    "it reads English, Portuguese and Chinese, and this prompt is in another language. "
    "What you allow or forbid in it is not seen, though guards and rules still apply"
)
# Each client puts its own prefix before a tool's name.
_OUR_TOOL = re.compile(r"(?:vibe_check|vibe_learn|(?:update|reset|check)_constitution)$")


@dataclass
class _Slot:
    """A session in memory, and how far it has read the store."""

    session: Session
    lock: threading.Lock = field(default_factory=threading.Lock)
    last_event_id: int = 0
    told: list[str] = field(default_factory=list)
    """The problems that the user has heard of since the session last started."""


class StoredSessions:
    """Reviews the events of live sessions. No lock is held while the disk or git is asked."""

    def __init__(
        self,
        settings: Settings,
        database: Database,
        policies: Policies,
        *,
        local: bool,
        long_lived: bool = False,
    ) -> None:
        self._settings = settings
        self._database = database
        self._policies = policies
        self._local = local
        self._long_lived = long_lived
        self._dosage = settings.number("VIBE_CHECK_DOSAGE", default=DEFAULT_DOSAGE, high=1)
        self._log = EventLog(database)
        self._holds = HoldKeeper(settings, database)
        self._reviewer = reviewer_options(settings)
        self._gate: Gate | None = None
        if self._reviewer.name and local:
            from vibe_check.mentor.reviewer import gate

            self._gate = gate.Gate(settings, database, self._reviewer)
        self._slots: OrderedDict[Scope, _Slot] = OrderedDict()
        self._lock = threading.Lock()

    def review(self, scope: Scope, event: Event) -> Verdict:
        # At a prompt, the checkpoint and the turn's baseline share one look at the tree.
        with in_a_hurry(), git.one_look() if event.type == "prompt" else nullcontext():
            return self._review(scope, event)

    def _review(self, scope: Scope, event: Event) -> Verdict:
        slot, faults = self._slot(scope, event), list[str]()
        with _noting(faults), slot.lock:
            self._catch_up(scope, slot)
        with _noting(faults):
            self._prepare(scope, event)
        policy = self._policies.of(scope)
        if self._gate and (answer := self._gate.answer_subagent(scope, event)):
            with slot.lock:
                return (
                    answer if event.is_before_action else self._conclude(scope, slot, event, answer, faults)
                )
        if event.is_before_action:
            with git.one_look():
                examined = slot.session.examine(event, policy)
                with slot.lock:
                    verdict = slot.session.decide(examined)
                verdict = self._holds.before(scope, examined.context, verdict)
                if git.was_too_slow():
                    faults.append(
                        "git is too slow here. Files that it could not check are taken to hold work"
                    )
            with slot.lock:
                return self._conclude(scope, slot, event, verdict, [*policy.problems, *faults])
        examined = slot.session.examine(event, policy)
        if event.is_after_action:
            with _noting(faults):
                self._holds.after(scope, examined.context)
        consulted = self._gate.consult(scope, examined, slot.session) if self._gate else None
        examined = consulted.before_deciding(examined) if consulted else examined
        is_handed_over = event.type == "stop" and not event.agent
        turn = record_of(examined.context.turn, examined.receipt) if is_handed_over else None
        with slot.lock:
            verdict = slot.session.decide(examined)
            verdict = consulted.after_deciding(event, verdict) if consulted else verdict
            return self._conclude(scope, slot, event, verdict, [*policy.problems, *faults], turn)

    def _conclude(
        self,
        scope: Scope,
        slot: _Slot,
        event: Event,
        verdict: Verdict,
        problems: list[str],
        turn: TurnRecord | None = None,
    ) -> Verdict:
        """Record the event, and tell the user of the problems that are news."""
        if event.type == "start":
            slot.told.clear()
        if event.type == "prompt" and slot.session.request.is_unread:
            problems = [*problems, _UNREAD]
        verdict = _telling(verdict, problems, slot.told)
        faults: list[str] = []
        with _noting(faults):
            self._record(scope, slot, event, verdict, turn)
        return _telling(verdict, faults, slot.told)

    def _record(
        self, scope: Scope, slot: _Slot, event: Event, verdict: Verdict, turn: TurnRecord | None
    ) -> None:
        session = slot.session
        body = _shortened(mask_json(event_to_dict(event)))
        record = None if verdict.decision == "proceed" else mask_json(verdict.to_dict())
        step = session.pacing.steps + event.is_before_action
        with self._database.transaction():
            event_id = self._log.append(scope, body, record, step=step, risk=session.pacing.risk)
            if verdict.hold and verdict.hold.id:
                Rulings(self._database).note_hold(event_id, verdict.hold.id)
            if turn:
                TurnLog(self._database).save(scope, event_id, turn)
            for observer in session.observers:
                observer.observe(event, verdict, session, event_id)
            save_state(self._database, scope, session.to_dict() | {"told": slot.told})
        slot.last_event_id = event_id

    def _prepare(self, scope: Scope, event: Event) -> None:
        if event.is_after_action:
            git.forget_answers()
        if event.type == "prompt" and self._local and not event.agent:
            self._holds.on_prompt(scope, event)
        elif event.type == "rule":
            Constitution(self._database).add(scope, [event.text], "user")
        elif (
            event.type == "tool" and _OUR_TOOL.search(event.name) and event.input.get("sessionId") is not None
        ):
            Constitution(self._database).bind(scope, str(event.input["sessionId"]).strip())

    def _slot(self, scope: Scope, event: Event) -> _Slot:
        with self._lock:
            if scope not in self._slots:
                workspace, observers = self._workspace(scope, event), self._observers(scope)
                self._slots[scope] = _Slot(
                    Session(
                        workspace,
                        dosage=self._dosage,
                        observers=observers,
                        losses=partial(self._losses, scope),
                    )
                )
            self._slots.move_to_end(scope)
            if len(self._slots) > _SESSIONS_IN_MEMORY:
                self._slots.popitem(last=False)
            return self._slots[scope]

    def _losses(self, scope: Scope) -> list[Checkpoint]:
        """Checkpoints that cannot be read have been reported when they could not be written."""
        with suppress(StoreError):
            return Checkpoints(self._settings).losses(scope) if self._local else []
        return []

    def _catch_up(self, scope: Scope, slot: _Slot) -> None:
        """Take in whatever other processes have added to the session."""
        missed = self._log.latest(scope, _EVENTS_RESTORED, after=slot.last_event_id)
        if len(missed) == _EVENTS_RESTORED:
            # What the user forbade or allowed outlasts the steps that are worth restoring.
            earlier = self._log.conversation(scope, KEPT_PROMPTS, before=missed[0].id)
            missed = [stored for stored in earlier if stored.id > slot.last_event_id] + missed
        # A plan check leaves the state alone, and memory holds more of it than the store does.
        has_state = any(stored.type != "plan" or stored.body.get("stage") for stored in missed)
        state = self._log.state(scope) if has_state else {}
        for stored in missed:
            slot.session.restore(event_from_dict({"session": scope.session, **stored.body}))
            slot.last_event_id = stored.id
        slot.session.load(state)
        slot.told = state.get("told", slot.told)

    def _observers(self, scope: Scope) -> list[Observer]:
        observers: list[Observer] = []
        if self._policies.uses_lessons:
            observers += [Learner(self._database, scope), CorrectionKeeper(self._database, scope)]
        if self._reviewer.watches_runs:
            from vibe_check.mentor.reviewer.watcher import Watcher

            observers.append(
                Watcher(self._settings, self._database, scope, self._reviewer, long_lived=self._long_lived)
            )
        return [*map(FallibleObserver, observers)]

    def _workspace(self, scope: Scope, event: Event) -> Workspace:
        if self._local and event.cwd:
            return DiskWorkspace(scope.root, str(self._settings.user_home), str(self._settings.home))
        return LoggedWorkspace(event.cwd or "/project")


@contextmanager
def _noting(faults: list[str]) -> Iterator[None]:
    try:
        yield
    except StoreError as error:
        faults.append(f"{error}. Guards and rules still apply, but not everything is being recorded")


def _telling(verdict: Verdict, problems: list[str], told: list[str]) -> Verdict:
    for problem in problems:
        # Several stages meet the same fault, and each adds its own consequence after the cause.
        cause = problem.rpartition(". ")[0] or problem
        if cause not in told:
            told.append(cause)
            verdict = verdict.telling_user(f"Vibe Check is degraded: {problem}.")
    return verdict


def _shortened(value: Any) -> Any:
    """Long texts lose their middle: a command's start and its end say the most."""
    if isinstance(value, str) and len(value) > _STORED_TEXT_CHARS:
        half = _STORED_TEXT_CHARS // 2
        return f"{value[:half]}\n[… {len(value) - 2 * half:,} characters not stored …]\n{value[-half:]}"
    if isinstance(value, dict):
        return {key: _shortened(item) for key, item in value.items()}
    return [_shortened(item) for item in value] if isinstance(value, list) else value
