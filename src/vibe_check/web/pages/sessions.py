"""The list of sessions, and one session's timeline and turns."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from starlette.responses import Response

from vibe_check import limits
from vibe_check.mentor.sessions.search import search_sessions
from vibe_check.mentor.sessions.timeline import Timeline, TimelineEntry
from vibe_check.scope import Scope
from vibe_check.store.browsing import NEWEST, Having, SessionFilter
from vibe_check.store.events import SessionSummary
from vibe_check.store.recurrences import DAY_SECONDS
from vibe_check.store.turns import TurnLog
from vibe_check.web.charts import RiskChart, risk_chart
from vibe_check.web.visit import PAGE_SIZE, NotFoundError, PageRequest

ENTRIES_PER_PAGE = 50
_TURNS_PER_PAGE = 10
_EVENTS_IN_CHART = 600
_EVENTS_IN_SPARKLINE = 80
_HAVING: dict[str, Having] = {"interrupt": "interrupt", "stop": "stop", "receipt": "receipt"}


@dataclass(frozen=True, slots=True)
class SessionRow:
    summary: SessionSummary
    title: str
    chart: RiskChart | None
    stops: int
    destroyed_work: bool


def index(visit: PageRequest) -> Response:
    query, having, days = visit.parameter("q").strip(), visit.parameter("with"), visit.number("days", 0)
    limits.require_within("search", query, limits.MAX_NAME_CHARS)
    browser, since = visit.browser, time.time() - days * DAY_SECONDS if days else 0.0
    wanted = SessionFilter(visit.chosen_trees, since, _HAVING.get(having))
    matches: Mapping[Scope, TimelineEntry | None] = search_sessions(browser, query, wanted) if query else {}
    if query:
        wanted = replace(wanted, among=set(matches))
    if having == "loss":
        lossy = _that_destroyed_work(visit, visit.projects.known)
        wanted = replace(wanted, among=lossy.intersection(matches) if query else lossy)
    total = browser.count_sessions(wanted)
    page = visit.fetch_page(total, lambda limit, offset: browser.sessions(wanted, limit, offset))
    return visit.render(
        "sessions.html",
        page=page,
        rows=session_rows(visit, page.items),
        matches=matches,
        total=total,
        project=visit.chosen_project,
        filters={"q": query or None, "with": having or None, "days": days or None},
    )


def session_rows(visit: PageRequest, summaries: Sequence[SessionSummary]) -> list[SessionRow]:
    lossy = _that_destroyed_work(visit, [summary.scope.project for summary in summaries])
    return [
        SessionRow(
            summary,
            Timeline(visit.database, summary.scope).title(),
            risk_chart(visit.browser.risk_before(summary.scope, NEWEST, _EVENTS_IN_SPARKLINE)),
            visit.browser.count_stops(summary.scope),
            summary.scope in lossy,
        )
        for summary in summaries
    ]


def show(visit: PageRequest) -> Response:
    summary = named_session(visit)
    scope, before = summary.scope, visit.number("before", NEWEST)
    timeline, tab = Timeline(visit.database, scope), visit.parameter("show")
    # The chart runs on past the page, so that in a short session it is the same on every page.
    later = visit.browser.risk_from(scope, before, _EVENTS_IN_CHART // 2)
    earlier = visit.browser.risk_before(scope, before, _EVENTS_IN_CHART - len(later))
    return visit.render(
        "session.html",
        summary=summary,
        project=scope.project,
        title=timeline.title(),
        pacing=timeline.pacing(),
        chart=risk_chart([*earlier, *later]),
        is_newest=before == NEWEST,
        show=tab if tab in ("interrupts", "turns") else None,
        held=[hold for hold in visit.projects.waiting if hold.scope == scope],
        **(_turns(visit, scope, before) if tab == "turns" else _entries(visit, scope, before)),
    )


def named_session(visit: PageRequest) -> SessionSummary:
    summary = visit.browser.session(Scope(visit.parameter("project"), visit.parameter("session")))
    if summary is None:
        raise NotFoundError("There is no such session. It may have expired, or been purged.")
    return summary


def _entries(visit: PageRequest, scope: Scope, before: int) -> dict[str, Any]:
    timeline = Timeline(visit.database, scope)
    only_interrupts = visit.parameter("show") == "interrupts"
    page = (
        timeline.interrupts(PAGE_SIZE, before) if only_interrupts else timeline.page(ENTRIES_PER_PAGE, before)
    )
    has_turns = page.entries and not only_interrupts
    turns = TurnLog(visit.database).of_session(scope, page.entries[-1].id, before) if has_turns else {}
    return {"entries": page.entries, "turns": turns, "older": page.older}


def _turns(visit: PageRequest, scope: Scope, before: int) -> dict[str, Any]:
    found = TurnLog(visit.database).before(scope, before, _TURNS_PER_PAGE + 1)
    shown = found[:_TURNS_PER_PAGE]
    return {"finished": shown, "older": shown[-1].stop_id if len(found) > len(shown) else None}


def _that_destroyed_work(visit: PageRequest, projects: Sequence[str]) -> set[Scope]:
    return {Scope(visit.projects.key(loss.project), loss.session) for loss in visit.projects.losses(projects)}
