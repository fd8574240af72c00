"""What can be done about a false alarm: say so, and perhaps exempt its signal."""

from starlette.responses import Response

from vibe_check.errors import InputError
from vibe_check.mentor.holds.overrides import Overrides
from vibe_check.mentor.sessions.timeline import Timeline, TimelineEntry
from vibe_check.mentor.signals import guards
from vibe_check.scope import Scope
from vibe_check.store.rulings import Rulings
from vibe_check.web.pages.sessions import named_session
from vibe_check.web.visit import NotFoundError, PageRequest


def show(visit: PageRequest) -> Response:
    scope, entry = _interrupt(visit)
    return visit.render(
        "false_alarm.html",
        scope=scope,
        project=scope.project,
        entry=entry,
        offers=[
            (signal, _exemption(visit, scope, signal["id"], signal["evidence"]))
            for signal in entry.remarks[0].verdict.get("signals", ())
        ],
        guard_ids=guards.SIGNAL_IDS,
    )


def mark(visit: PageRequest) -> Response:
    scope, entry = _interrupt(visit)
    signal_id, is_false = visit.parameter("signal"), not visit.parameter("undo")
    signals = [signal for signal in entry.remarks[0].verdict.get("signals", ()) if signal["id"] == signal_id]
    if not signals:
        raise InputError("that event did not raise this signal")
    here = {"project": scope.project, "session": scope.session, "event": entry.id}
    exemption = visit.parameter("exempt")
    offered = (_exemption(visit, scope, signal_id, signal["evidence"]) for signal in signals)
    if exemption and exemption not in offered:
        return visit.refused("that exemption is no longer on offer.", "/false-alarm", **here)
    Rulings(visit.database).set_false_alarm(entry.id, signal_id, is_false=is_false)
    if exemption:
        return visit.done(Overrides(visit.database, scope.project).allow(exemption), "/held")
    notice = f"Counted against {signal_id}, which stays on." if is_false else "No longer a false alarm."
    return visit.done(notice, "/false-alarm", **here)


def _interrupt(visit: PageRequest) -> tuple[Scope, TimelineEntry]:
    scope = named_session(visit).scope
    entry = Timeline(visit.database, scope).entry(visit.number("event"))
    if entry is None or not entry.remarks:
        raise NotFoundError("The mentor said nothing about that event.")
    return scope, entry


def _exemption(visit: PageRequest, scope: Scope, signal_id: str, evidence: str) -> str:
    """The id that would exempt the signal. Exemptions are made on the machine where actions are judged."""
    if not visit.local:
        return ""
    return Overrides(visit.database, scope.project).exemption_for(signal_id, evidence) or ""
