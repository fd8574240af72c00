"""The list of sessions, one session's timeline, and what can be done about a false alarm."""

from starlette.responses import PlainTextResponse, Response

from vibe_check.mentor.holds.overrides import Overrides
from vibe_check.mentor.sessions.timeline import Timeline
from vibe_check.scope import Scope
from vibe_check.store.browsing import NEWEST
from vibe_check.store.events import SessionSummary
from vibe_check.web.charts import risk_chart
from vibe_check.web.visit import PAGE_SIZE, NotFoundError, PageRequest

ENTRIES_PER_PAGE = 50
_EVENTS_IN_CHART = 600
_EVENTS_IN_SPARKLINE = 80


def index(visit: PageRequest) -> Response:
    project, browser = visit.request.query_params.get("project"), visit.browser
    page = visit.paged(browser.sessions(project, PAGE_SIZE + 1, visit.offset))
    rows = [
        (
            summary,
            Timeline(visit.database, summary.scope).title(),
            risk_chart(browser.risk_before(summary.scope, NEWEST, _EVENTS_IN_SPARKLINE)),
        )
        for summary in page.items
    ]
    totals = browser.totals(project)
    return visit.render(
        "sessions.html", page=page, rows=rows, totals=totals, project=project, projects=visit.projects
    )


def show(visit: PageRequest) -> Response:
    summary = _session(visit)
    timeline, before = Timeline(visit.database, summary.scope), visit.number("before", NEWEST)
    only_interrupts = visit.parameter("show") == "interrupts"
    page = (
        timeline.interrupts(PAGE_SIZE, before) if only_interrupts else timeline.page(ENTRIES_PER_PAGE, before)
    )
    # The chart runs on past the page, so that in a short session it is the same on every page.
    later = visit.browser.risk_from(summary.scope, before, _EVENTS_IN_CHART // 2)
    earlier = visit.browser.risk_before(summary.scope, before, _EVENTS_IN_CHART - len(later))
    return visit.render(
        "session.html",
        summary=summary,
        title=timeline.title(),
        pacing=timeline.pacing(),
        chart=risk_chart([*earlier, *later]),
        page=page,
        is_newest=before == NEWEST,
        only_interrupts=only_interrupts,
        held=[hold for hold in visit.holds if hold.scope == summary.scope and not hold.allowed],
    )


def false_alarm(visit: PageRequest) -> Response:
    scope = _session(visit).scope
    entry = Timeline(visit.database, scope).entry(visit.number("event"))
    if entry is None or not entry.remarks:
        raise NotFoundError("The mentor said nothing about that event.")
    allowance = Overrides(visit.database, scope.project)
    # Exemptions apply to actions, where they are judged.
    can_exempt = visit.local and entry.type != "plan"
    offers = [
        (signal, allowance.exemption_for(signal["id"], signal["evidence"]) if can_exempt else None)
        for signal in entry.remarks[0].verdict.get("signals", ())
    ]
    exempt = {item.id for item in allowance.exempt()} if can_exempt else set()
    return visit.render("false_alarm.html", scope=scope, entry=entry, offers=offers, exempt=exempt)


def pulse(visit: PageRequest) -> Response:
    """Changes when a live page may have. An open page asks for this, which is cheaper than the page."""
    holds = ",".join(f"{hold.id}:{hold.allowed:d}" for hold in visit.holds[:PAGE_SIZE])
    return PlainTextResponse(f"{visit.browser.newest_event_id()} {holds}")


def _session(visit: PageRequest) -> SessionSummary:
    summary = visit.browser.session(Scope(visit.parameter("project"), visit.parameter("session")))
    if summary is None:
        raise NotFoundError("There is no such session. It may have expired, or been purged.")
    return summary
