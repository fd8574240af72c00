"""Keep an observer that reads the store from costing a verdict."""

from collections.abc import Iterable, Mapping
from typing import Any

from vibe_check.errors import StoreError
from vibe_check.mentor.events import Event
from vibe_check.mentor.sessions.session import Observer, Session
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.verdict import Signal, Verdict


class FallibleObserver:
    """An observer that adds nothing while the store fails. Recording the event reports the fault."""

    def __init__(self, observer: Observer) -> None:
        self._observer = observer
        self.state_key = observer.state_key

    def detect(self, context: ActionContext) -> Iterable[Signal]:
        try:
            return list(self._observer.detect(context))
        except StoreError:
            return ()

    def amend(self, event: Event, verdict: Verdict, session: Session) -> Verdict:
        try:
            return self._observer.amend(event, verdict, session)
        except StoreError:
            return verdict

    def observe(self, event: Event, verdict: Verdict, session: Session, event_id: int) -> None:
        self._observer.observe(event, verdict, session, event_id)

    def to_dict(self) -> dict[str, Any]:
        return self._observer.to_dict()

    def load(self, saved: Mapping[str, Any]) -> None:
        self._observer.load(saved)
