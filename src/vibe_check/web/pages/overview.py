"""The first page: what needs the user now, and what was done for them this week."""

import time

from starlette.responses import PlainTextResponse, RedirectResponse, Response

from vibe_check.mentor.sessions.signal_records import MAX_INTERRUPTS, signal_records
from vibe_check.mentor.signals import guards
from vibe_check.store.browsing import SessionFilter
from vibe_check.store.recurrences import DAY_SECONDS
from vibe_check.store.turns import TurnLog
from vibe_check.web.pages.lessons import stored_corrections
from vibe_check.web.pages.reviews import reviews_since, use_of
from vibe_check.web.pages.sessions import session_rows
from vibe_check.web.templating import url
from vibe_check.web.visit import PageRequest

_WEEK_SECONDS = 7 * DAY_SECONDS
_ROWS = 5


def index(visit: PageRequest) -> Response:
    if visit.parameter("page"):
        # Bookmarks of the list of sessions have this address.
        return RedirectResponse(url("/sessions", project=visit.chosen_project, page=visit.parameter("page")))
    projects, trees, since = visit.projects, visit.chosen_trees, time.time() - _WEEK_SECONDS
    records = signal_records(visit.database, trees, since)
    reviews = reviews_since(visit, since)
    holds = [
        hold
        for hold in projects.holds
        if projects.state_of(hold) in ("waiting", "allowed")
        and (trees is None or hold.scope.project in trees)
    ]
    return visit.render(
        "overview.html",
        project=visit.chosen_project,
        rows=_ROWS,
        holds=sorted(holds, key=lambda hold: hold.allowed),
        offers=[
            (project, record)
            for project, record in records.overruled
            if visit.local and not projects.is_exempt(project, record.id)
        ],
        guard_ids=guards.SIGNAL_IDS,
        corrections=[
            lesson
            for lesson, rule in stored_corrections(visit, since)
            if rule is None and (trees is None or lesson.project in trees)
        ],
        records=records,
        max_interrupts=MAX_INTERRUPTS,
        losses=projects.losses([name for name in projects.known if trees is None or name in trees], since),
        receipts=TurnLog(visit.database).with_receipt(trees, since, _ROWS),
        reviews=reviews,
        use=use_of(reviews),
        active=visit.browser.count_sessions(SessionFilter(trees, since)),
        sessions=session_rows(visit, visit.browser.sessions(SessionFilter(trees), _ROWS)),
    )


def pulse(visit: PageRequest) -> Response:
    """Changes when a live page may have. An open page asks for this, which is cheaper than the page."""
    holds = ",".join(f"{hold.id}:{hold.state}" for hold in visit.projects.holds)
    return PlainTextResponse(f"{visit.browser.pulse()} {holds}")
