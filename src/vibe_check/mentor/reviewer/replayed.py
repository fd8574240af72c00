"""The briefs that a reviewer would have been sent during a past run."""

from vibe_check.mentor.events import Event
from vibe_check.mentor.reviewer.brief import Brief
from vibe_check.mentor.reviewer.moments import RunSchedule, waiting_brief, waiting_moment
from vibe_check.mentor.reviewer.run_brief import Outline
from vibe_check.mentor.sessions.session import Examined, Session
from vibe_check.models.prompting import Recipient

_RUN_REVIEWS = 10


class BriefWriter:
    """Follows one replayed session. Plans and hand-overs are not counted against a budget."""

    def __init__(self, recipient: Recipient) -> None:
        self._recipient = recipient
        self._schedule = RunSchedule()
        self._waiting: Brief | None = None

    def before_deciding(self, examined: Examined, session: Session) -> None:
        if waiting_moment(examined, session):
            self._waiting = waiting_brief(examined, self._recipient)

    def take(self, event: Event, session: Session) -> Brief | None:
        """The brief of the event that has just been judged, if it has one."""
        brief, self._waiting = self._waiting, None
        if self._schedule.is_due(event, session, _RUN_REVIEWS):
            self._schedule = self._schedule.next(session, is_awaiting=False)
            return Outline.of(session).brief(self._recipient)
        return brief
