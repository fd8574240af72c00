"""Held actions and exemptions: `vibe-check allow` in the browser."""

from collections.abc import Callable

from starlette.responses import Response

from vibe_check.errors import InputError
from vibe_check.mentor.holds.overrides import Overrides
from vibe_check.web.visit import PAGE_SIZE, PageRequest


def index(visit: PageRequest) -> Response:
    projects = visit.projects
    return visit.render(
        "held.html",
        page=visit.paged([hold for hold in projects.holds if hold.state != "run"]),
        ran=[hold for hold in projects.holds if hold.state == "run"][:PAGE_SIZE],
        exempt=[(project, item) for project in (*projects.known, "") for item in projects.exempt(project)],
    )


def allow(visit: PageRequest) -> Response:
    return _decide(visit, Overrides.allow)


def withdraw(visit: PageRequest) -> Response:
    return _decide(visit, Overrides.withdraw)


def _decide(visit: PageRequest, decision: Callable[[Overrides, str], str]) -> Response:
    given_id = visit.parameter("id")
    if visit.parameter("hold") and all(hold.id != given_id for hold in visit.projects.holds):
        return visit.refused("that hold has expired, or a new one has replaced it.", "/held")
    overrides = Overrides(visit.database, visit.project)
    try:
        return visit.done(decision(overrides, given_id), "/held")
    except InputError as error:
        return visit.refused(str(error), "/held")
